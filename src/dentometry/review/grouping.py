"""Which images the user says are one patient's, and the name that they then share."""

import secrets
from collections.abc import Iterable, Sequence
from itertools import combinations

from dentometry.core.errors import UsageError
from dentometry.io.identity import Identity, names_differ, seem_different
from dentometry.review.case import Case
from dentometry.review.workspace import Workspace


def group(workspace: Workspace, cases: Sequence[Case]) -> None:
    """Makes the cases one patient's, with all that already belongs to any of them."""
    for case in cases:
        case.open()
    members = list(dict.fromkeys(one for case in cases for one in workspace.patient_of(case)))
    identities = {member.listing.identity for member in members}
    if any(seem_different(*pair) for pair in combinations(identities, 2)):
        raise UsageError("These images have different patient IDs, names, birth dates or sexes.")
    token = secrets.token_hex(8)
    for member in members:
        member.set_patient(group=token)
    _share_name(members)


def ungroup(workspace: Workspace, case: Case) -> None:
    others, withdrawn = _others(workspace, case), _own_name(case)
    case.set_patient(group=None, shared_name=None)
    _share_name(others, withdrawn)


def rename(
    workspace: Workspace, case: Case, name: str | None, was: str | None, revision: str
) -> None:
    others = _others(workspace, case)
    for other in others:
        if names_differ(Identity(name), Identity(_own_name(other))):
            raise UsageError(
                f"This image belongs with {other.name.name}, which is of {_own_name(other)}. "
                "Take it out of that patient's images, or clear that name."
            )
    case.rename(name, was, revision)
    _share_name([case, *others], was)


def _others(workspace: Workspace, case: Case) -> list[Case]:
    return [one for one in workspace.patient_of(case) if one is not case]


def _own_name(case: Case) -> str | None:
    return None if case.typed().shared_name else case.listing.identity.name


def _share_name(members: Iterable[Case], withdrawn: str | None = None) -> None:
    """A name may also have come from an image that is not open."""
    own = {member: _own_name(member) for member in members}
    shared = {member: member.typed().shared_name for member in own if not own[member]}
    names = (*own.values(), *(name for name in shared.values() if name != withdrawn))
    name = next(filter(None, names), None)
    for member, current in shared.items():
        if current != name:
            member.set_patient(shared_name=name)

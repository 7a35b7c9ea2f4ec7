"""Which images are one patient's, and that patient's mouth."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from itertools import combinations
from typing import TypeVar

from dentometry.io.identity import Identity, name_words, seem_different
from dentometry.io.result import Result
from dentometry.perio.mouth import Film, Mouth, chart

K = TypeVar("K", bound=Hashable)
_TRUST = {"new": 0, "corrected": 1, "approved": 2}


def by_patient(identities: Mapping[K, Identity]) -> list[list[K]]:
    """Images that a patient ID or a user's group ties together, in the order given."""
    ties = _ties(identities)
    tied: dict[Hashable, list[K]] = defaultdict(list)
    for key, own in ties.items():
        for tie in own:
            tied[tie].append(key)
    first_of: dict[K, K] = {}
    patients: dict[K, list[K]] = defaultdict(list)
    for key in identities:
        reached = [] if key in first_of else [key]
        while reached:
            member = reached.pop()
            first_of[member] = key
            for tie in ties[member]:
                reached += tied.pop(tie, [])
        patients[first_of[key]].append(key)
    return list(patients.values())


def _ties(identities: Mapping[K, Identity]) -> dict[K, list[Hashable]]:
    bearers: dict[Hashable, set[Identity]] = defaultdict(set)
    for identity in identities.values():
        for mark in _marks(identity):
            bearers[mark].add(replace(identity, taken=None, group=None))
    of_several_people = {
        mark
        for mark, people in bearers.items()
        if any(seem_different(*two) for two in combinations(people, 2))
    }
    ties: dict[K, list[Hashable]] = {key: [] for key in identities}
    for key, identity in identities.items():
        for mark in _marks(identity):
            if mark not in of_several_people:
                ties[key].append(mark)
            elif identity.born or identity.name:  # Else it is anybody's.
                person = replace(identity, name=None, given_name=None, taken=None, group=None)
                ties[key].append((mark, person, name_words(identity)))
    return ties


def _marks(identity: Identity) -> list[Hashable]:
    marks = {"id": identity.patient_id, "group": identity.group}
    return [mark for mark in marks.items() if mark[1]]


def mouth_of(members: Iterable[tuple[Result, Identity]]) -> Mouth:
    """Of the periapicals. An image with several results counts once, by the most reviewed."""
    films: dict[Hashable, Film] = {}
    periapicals = [member for member in members if member[0].kind == "periapical"]
    for index, (result, identity) in enumerate(sorted(periapicals, key=_preference)):
        films[result.source.sha256 or index] = Film(
            result.teeth, result.patient.age, identity.taken, result.review.state == "approved"
        )
    return chart(list(films.values()))


def _preference(member: tuple[Result, Identity]) -> tuple[int, bool, bool, float]:
    result, _ = member
    losses = [site.bone_loss_pct or 0.0 for tooth in result.teeth for site in tooth.sites.values()]
    has_age = result.patient.age is not None
    return _TRUST[result.review.state], result.has_clinicians_work, has_age, max(losses, default=0)

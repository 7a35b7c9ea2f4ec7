"""Which images are one patient's, and that patient's mouth."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations
from typing import TypeVar

from dentometry.io.identity import Identity, are_different, name_words, names_differ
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
    bearers: dict[str, set[Identity]] = defaultdict(set)
    for identity in identities.values():
        if identity.patient_id:
            bearers[identity.patient_id].add(Identity(identity.name, born=identity.born))
    shared = {
        patient_id
        for patient_id, people in bearers.items()
        if any(are_different(*two) or names_differ(*two) for two in combinations(people, 2))
    }
    ties: dict[K, list[Hashable]] = {}
    for key, identity in identities.items():
        ties[key] = [identity.group] if identity.group else []
        if identity.patient_id and identity.patient_id not in shared:
            ties[key].append((identity.patient_id,))
        elif identity.patient_id and (identity.born or identity.name):  # Else it is anybody's.
            ties[key].append((identity.patient_id, identity.born, name_words(identity)))
    return ties


def mouth_of(members: Iterable[tuple[Result, Identity]]) -> Mouth:
    """Of the periapicals. An image with several results counts once, by the most reviewed."""
    films: dict[Hashable, Film] = {}
    periapicals = [member for member in members if member[0].kind == "periapical"]
    for index, (result, identity) in enumerate(sorted(periapicals, key=_preference)):
        films[result.source.sha256 or index] = Film(
            result.teeth, result.patient.age, identity.taken
        )
    return chart(list(films.values()))


def _preference(member: tuple[Result, Identity]) -> tuple[int, bool, bool, float]:
    result, _ = member
    losses = [site.bone_loss_pct or 0.0 for tooth in result.teeth for site in tooth.sites.values()]
    has_age = result.patient.age is not None
    return _TRUST[result.review.state], result.has_clinicians_work, has_age, max(losses, default=0)

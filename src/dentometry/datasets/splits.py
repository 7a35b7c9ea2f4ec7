"""The splits that a set gets where its labels name too few."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dentometry.core.errors import UsageError
from dentometry.core.tables import key
from dentometry.datasets.sample import Sample

ALL = "all"
FOLDS = tuple(f"fold{number}" for number in range(5))
TRAINING = ("train", "training")
VALIDATION = ("val", "valid", "validation")
TESTING = ("test", "testing", "external")
ROLES = ({"fit", *TRAINING}, set(VALIDATION), set(TESTING))
"""No image may have two of these, though splits may overlap in other ways."""
_KNOWN = {"tune", *FOLDS}.union(*ROLES)


def splits_named(*names: str) -> set[str]:
    """By the files and folders on the way to a label: `test`, or else a word, as in `test_set`."""
    whole = _KNOWN & {name.lower() for name in names}
    if whole.difference(FOLDS):
        return whole
    return {split for name in names for split in _splits_among_words(name)}


def roles_of(splits: Iterable[str]) -> list[str]:
    """One of the splits for each role that they have."""
    return [min(own) for role in ROLES if (own := role.intersection(splits))]


def _splits_among_words(name: str) -> set[str]:
    words = re.findall(r"fine_tune|fold\d|[a-z]+", key(name).replace("fold_", "fold"))
    # `train_test.csv` holds both, and does not say which is which.
    return _KNOWN.intersection(words) if len(roles_of(words)) < 2 else set()


def completed(samples: Sequence[Sample]) -> list[Sample]:
    """With `all`, and with `fit` and `tune` wherever there would be nothing to calibrate on."""
    added: dict[Sample, set[str]] = {}
    for kind in {sample.kind for sample in samples}:
        added |= _added([sample for sample in samples if sample.kind == kind])
    return [replace(s, splits=s.splits | {ALL} | added.get(s, set())) for s in samples]


def _added(samples: Sequence[Sample]) -> dict[Sample, set[str]]:
    named = {split for sample in samples for split in sample.splits}
    if named.isdisjoint({"fit", *TRAINING, *FOLDS}):
        loose = _folds([sample for sample in samples if not sample.splits])
        return {s: {FOLDS[fold], "fit" if fold else "tune"} for s, fold in loose.items()}
    if named.isdisjoint({"fit", "tune", *VALIDATION, *FOLDS}):
        training = _folds([s for s in samples if not s.splits.isdisjoint(TRAINING)])
        return {s: {"fit" if fold else "tune"} for s, fold in training.items()}
    return {}


def default_splits(samples: Sequence[Sample]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The splits to train on and those to calibrate on, where the user names none."""
    named = {split for sample in samples for split in sample.splits}
    folds = sorted(split for split in named if split.removeprefix("fold").isdecimal())
    for training, held_out in (
        (["fit"], ["tune"]),
        (TRAINING, (*VALIDATION, "tune")),
        (folds[1:], folds[:1]),
    ):
        unseen = [sample for sample in samples if sample.splits.isdisjoint(training)]
        if len(unseen) < len(samples) and any(s.splits & set(held_out) for s in unseen):
            return tuple(s for s in training if s in named), tuple(
                s for s in held_out if s in named
            )
    raise UsageError(
        f"among the splits {', '.join(sorted(named))} there is no pair to train and calibrate "
        "on, such as fit and tune, or train and val; name the splits, or add more patients"
    )


def _folds(samples: Sequence[Sample]) -> dict[Sample, int]:
    """The largest groups go first, each to the fold that is then smallest."""
    # Fold 0 is held out, so it gets the second group: the largest is better spent on training.
    sizes = dict.fromkeys((1, 0, *range(2, len(FOLDS))), 0)
    folds: dict[Sample, int] = {}
    for group in sorted(_groups(samples), key=len, reverse=True):
        fold = min(sizes, key=sizes.__getitem__)
        sizes[fold] += len(group)
        folds |= dict.fromkeys(group, fold)
    return folds


def _groups(samples: Sequence[Sample]) -> list[list[Sample]]:
    """Those that share a patient or a file, in an order that no renaming or listing changes."""
    leaders: dict[str, str] = {}

    def leader(member: str) -> str:
        while leaders.setdefault(member, member) != member:
            member = leaders[member]
        return member

    contents = {sample: _content(sample) for sample in samples}
    for sample, content in contents.items():
        if sample.patient:
            leaders[leader(content)] = leader(f"patient {sample.patient}")
    groups = defaultdict(list)
    for sample in sorted(samples, key=contents.__getitem__):
        groups[leader(contents[sample])].append(sample)
    return list(groups.values())


def _content(sample: Sample) -> str:
    try:
        return sample.digest()
    except OSError:
        return sample.name  # Whatever reads the image will say what is wrong with it.

"""Recognises a folder's layout, and picks its samples by `SET/SPLIT` or by `SPLIT`."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Protocol

from dentometry.core.errors import UsageError
from dentometry.datasets import (
    aariz,
    approved,
    coco,
    denpar,
    isbi2015,
    labelme,
    perio_kpt,
    point_table,
)
from dentometry.datasets.sample import Sample
from dentometry.datasets.splits import ALL, completed, default_splits, splits_named
from dentometry.datasets.survey import Survey, folders_in, label_folders, visible_in

__all__ = [
    "credits_for",
    "default_splits",
    "is_data_set",
    "layout_of",
    "load_set",
    "select",
    "sets_in",
    "survey",
]


class Layout(Protocol):
    """A module. It may also have a `CREDIT`, for samples that bring none of their own."""

    def holds(self, folder: Path) -> bool: ...
    def survey(self, folder: Path) -> Survey: ...


# The first that holds a folder reads it.
LAYOUTS: dict[str, Layout] = {
    "Aariz": aariz,
    "ISBI 2015": isbi2015,
    "COCO keypoints": coco,
    "perio-KPT": perio_kpt,
    "DenPAR": denpar,
    "a CSV of points": point_table,
    "LabelMe": labelme,
    "approved results": approved,
}
NESTING = ("LabelMe", "approved results")
"""These have a file for each image, and read the folders below too."""


def select(root: Path, selectors: Iterable[str]) -> list[Sample]:
    """The samples of splits such as `aariz/valid`, or `fit` where root is a set, each once."""
    load = cache(load_set)
    chosen: dict[Path, Sample] = {}
    for selector in selectors:
        name, _, split = selector.rstrip("/").rpartition("/")
        if not name and not (is_data_set(root) and _is_split(split, root, load(root))):
            name, split = split, ALL
        if is_data_set(root / name):
            samples = load(root / name)
        else:
            own = load(root) if is_data_set(root) else []
            samples = [s for s in own if name in (root.resolve().name, s.dataset, s.kind)]
        if not samples:
            raise UsageError(_no_such_set(root, name))
        found = {sample.path: sample for sample in samples if split in sample.splits}
        if not found:
            known = sorted({split for sample in samples for split in sample.splits})
            raise UsageError(f"{name or root} has no split '{split}'; it has {', '.join(known)}")
        chosen |= found
    return list(chosen.values())


def is_data_set(folder: Path) -> bool:
    return layout_of(folder) is not None


def sets_in(folder: Path) -> list[Path]:
    """The folder if it is a set, and otherwise the sets that it holds."""
    sets = [folder] if is_data_set(folder) else list(filter(is_data_set, visible_in(folder)))
    if not sets:
        raise UsageError(_no_such_set(folder, ""))
    return sets


def layout_of(folder: Path) -> str | None:
    if not folder.is_dir():
        return None
    if own := _own_layout(folder):
        return None if own not in NESTING and _has_sets_side_by_side(folder) else own
    below = set()
    for inner in folders_in(folder):
        if name := _own_layout(inner):
            below.add(name)
            if name not in NESTING or len(below) > 1:
                return None
    return below.pop() if below else None


def load_set(folder: Path) -> list[Sample]:
    """All the samples of one set, each with its splits and its credit."""
    found = survey(folder)
    if found.passed_over:
        first, count = found.passed_over[0], len(found.passed_over)
        others = f", and {count - 1} more that `dataset check` lists" if count > 1 else ""
        passed_over = f"Passed over {first.place} ({first.text.rstrip('.')}){others}."
        if not found.samples:
            raise UsageError(f"{folder} has no labelled image that can be used. {passed_over}")
        _say_once(passed_over)
    if not found.samples:
        raise UsageError(f"{folder} has no labelled image")
    return found.samples


def survey(folder: Path) -> Survey:
    name = layout_of(folder)
    if name is None:
        raise UsageError(_no_such_set(folder, ""))
    layout = LAYOUTS[name]
    try:
        found = layout.survey(folder)
    except UsageError:
        raise
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise UsageError(f"{folder} is not laid out as {name}: {error!r}") from error
    credit = getattr(layout, "CREDIT", None)
    samples = [replace(sample, credit=sample.credit or credit) for sample in found.samples]
    return Survey(completed(samples), found.passed_over)


def credits_for(samples: Iterable[Sample]) -> list[str]:
    by_set = sorted({(sample.dataset, sample.credit) for sample in samples if sample.credit})
    return list(dict.fromkeys(credit for _, credit in by_set))


def _own_layout(folder: Path) -> str | None:
    try:
        return next((name for name, layout in LAYOUTS.items() if layout.holds(folder)), None)
    except PermissionError:
        return None


def _has_sets_side_by_side(folder: Path) -> bool:
    """A set that is named as a split, such as `external`, does not make one set of its siblings."""
    named = label_folders(folder)[1:]
    others = (child for child in visible_in(folder) if child.is_dir() and child not in named)
    return any(_own_layout(c) for c in named if splits_named(c.name)) and any(
        map(_own_layout, others)
    )


def _is_split(word: str, root: Path, samples: list[Sample]) -> bool:
    """Or else it names a set, and stands for all of that."""
    return any(word in sample.splits for sample in samples) or not is_data_set(root / word)


@cache
def _say_once(line: str) -> None:
    """A command selects several times. With no logging set up, this goes to standard error."""
    logging.getLogger(__name__).warning("".join(filter(str.isprintable, line)))


def _no_such_set(root: Path, name: str) -> str:
    if not root.is_dir():
        return f"{root} is not a folder"
    if is_data_set(root):
        return f"{root} is one data set, and holds none named '{name}'; name a split alone: {ALL}"
    if sets := sorted(folder.name for folder in visible_in(root) if is_data_set(folder)):
        cause = f"has no data set '{name}'" if name else "is not one data set"
        return f"{root} {cause}; it holds {', '.join(sets)}. Write SET/SPLIT, as in {sets[0]}/{ALL}"
    folder = root / name if (root / name).is_dir() else root
    known = f"{folder} holds no labels in a known layout: {', '.join(LAYOUTS)}"
    if any(path.suffix.lower() == ".csv" for path in visible_in(folder)):
        return (
            f"{known}. A CSV needs the columns image, landmark, x, y; or image, S_x, S_y, N_x, ..."
        )
    return known

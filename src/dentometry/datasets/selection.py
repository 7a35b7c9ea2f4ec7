"""Recognises a folder's layout, and picks its samples by `SET/SPLIT` or by `SPLIT`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Protocol

from dentometry.core.errors import UsageError
from dentometry.datasets import aariz, isbi2015, periapical
from dentometry.datasets.sample import Sample
from dentometry.datasets.splits import ALL, completed, default_splits

__all__ = ["credits_for", "default_splits", "is_data_set", "layout_of", "load_set", "select"]


class Layout(Protocol):
    """A module. It may also have a `CREDIT`, for samples that bring none of their own."""

    def holds(self, folder: Path) -> bool: ...
    def load(self, folder: Path) -> list[Sample]: ...


# The first that holds a folder reads it.
LAYOUTS: dict[str, Layout] = {
    "Aariz": aariz,
    "ISBI 2015": isbi2015,
    "COCO keypoints": SimpleNamespace(
        holds=lambda folder: (folder / periapical.MARKER).exists(),
        load=periapical.load,
        CREDIT=periapical.CREDIT,
    ),
}


def select(root: Path, selectors: Iterable[str]) -> list[Sample]:
    """The samples of splits such as `aariz/valid`, or `fit` where root is a set, each once."""
    load = cache(load_set)
    chosen: dict[Path, Sample] = {}
    for selector in selectors:
        name, _, split = selector.rstrip("/").rpartition("/")
        if not name and not is_data_set(root):
            name, split = split, ALL
        folder = root / name
        if name and not is_data_set(folder):
            if not (is_data_set(root) and name in _names(root, load(root))):
                raise UsageError(_no_such_set(root, name))
            folder = root
        found = {sample.path: sample for sample in load(folder) if split in sample.splits}
        if not found:
            known = sorted({split for sample in load(folder) for split in sample.splits})
            raise UsageError(f"{name or root} has no split '{split}'; it has {', '.join(known)}")
        chosen |= found
    return list(chosen.values())


def is_data_set(folder: Path) -> bool:
    return layout_of(folder) is not None


def layout_of(folder: Path) -> str | None:
    if not folder.is_dir():
        return None
    return next((name for name, layout in LAYOUTS.items() if layout.holds(folder)), None)


def load_set(folder: Path) -> list[Sample]:
    """All the samples of one set, each with its splits and its credit."""
    name = layout_of(folder)
    if name is None:
        raise UsageError(_no_such_set(folder, ""))
    try:
        samples = LAYOUTS[name].load(folder)
    except UsageError:
        raise
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise UsageError(f"{folder} is not laid out as {name}: {error!r}") from error
    if not samples:
        raise UsageError(f"{folder} is laid out as {name}, but has no labelled image")
    credit = getattr(LAYOUTS[name], "CREDIT", None)
    return completed([replace(sample, credit=sample.credit or credit) for sample in samples])


def credits_for(samples: Iterable[Sample]) -> list[str]:
    by_set = sorted({(sample.dataset, sample.credit) for sample in samples if sample.credit})
    return list(dict.fromkeys(credit for _, credit in by_set))


def _names(root: Path, samples: list[Sample]) -> set[str]:
    """What a selector may call the set that root itself is."""
    return {root.resolve().name, samples[0].dataset, samples[0].kind}


def _no_such_set(root: Path, name: str) -> str:
    if not root.is_dir():
        return f"{root} is not a folder"
    if is_data_set(root):
        return f"{root} is one data set, and holds none named '{name}'; name a split alone: {ALL}"
    if sets := sorted(folder.name for folder in root.iterdir() if is_data_set(folder)):
        cause = f"has no data set '{name}'" if name else "is not one data set"
        return f"{root} {cause}; it holds {', '.join(sets)}. Write SET/SPLIT, as in {sets[0]}/{ALL}"
    folder = root / name if (root / name).is_dir() else root
    return f"{folder} holds no labels in a known layout: {', '.join(LAYOUTS)}"

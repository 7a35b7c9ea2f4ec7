"""Finds the files of a run, and gives each the name that its outputs will have."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.io.reader import is_radiograph_file
from dentometry.io.result import load
from dentometry.report.png import is_overlay

_SET_ASIDE = re.compile(r"\.earlier-\d+$")
_RESULT_BYTES = 2**16


@dataclass(frozen=True)
class Inputs:
    names: dict[Path, Path]
    """For each file, its name within the output folder, before `.json` or `.png` is added."""
    passed_over: int


def is_image_file(path: Path) -> bool:
    return is_radiograph_file(path) and not is_overlay(path)


def is_result_file(path: Path) -> bool:
    """Even a damaged one, so that it is refused by name."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            head = file.read(_RESULT_BYTES)
    except OSError:
        return True
    return all(key in head for key in (b'"format"', b'"spacing_source"', b'"review"'))


def is_current_result(path: Path) -> bool:
    """One that was set aside counts only if a clinician worked on it, and its image is there."""
    if not _SET_ASIDE.search(path.stem):
        return is_result_file(path)
    with suppress(RefusedError):
        stored = Stored(load(path), path) if is_result_file(path) else None
        return bool(stored and stored.result.has_clinicians_work and stored.image_path)
    return False


def gather(paths: Iterable[Path], is_wanted: Callable[[Path], bool] = is_image_file) -> Inputs:
    """The files that are named, and the wanted ones in the folders that are."""
    depths: dict[Path, tuple[Path, int]] = {}
    passed_over = 0
    for given in paths:
        if not given.is_dir():
            depths.setdefault(full_path(given), (given, 1))
            continue
        for path in sorted(given.rglob("*")):
            if is_wanted(path):
                depths.setdefault(full_path(path), (path, len(path.relative_to(given).parts)))
            elif not path.is_dir():
                passed_over += 1
    names = _distinct({full: depth for full, (_, depth) in depths.items()})
    return Inputs({depths[full][0]: name for full, name in names.items()}, passed_over)


def full_path(path: Path) -> Path:
    """A link keeps its own name, which is the one that the user knows."""
    return path.parent.resolve() / path.name


def _distinct(depths: dict[Path, int]) -> dict[Path, Path]:
    """Each path's last parts, and more of them where two would be alike, case apart."""
    while True:
        names = {path: Path(*path.parts[1:][-depth:]) for path, depth in depths.items()}
        counts = Counter(str(name).casefold() for name in names.values())
        twins = Counter(str(path).casefold() for path in names)
        clashes = [
            path
            for path, name in names.items()
            if counts[str(name).casefold()] > twins[str(path).casefold()]
            and depths[path] < len(path.parts)
        ]
        if not clashes:
            return names
        for path in clashes:
            depths[path] += 1

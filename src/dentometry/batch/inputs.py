"""Finds the files of a run, and gives each the name that its outputs will have."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.io.files import is_partial
from dentometry.io.reader import is_radiograph_file
from dentometry.io.result import load
from dentometry.report.png import is_overlay

_SET_ASIDE = re.compile(r"\.earlier-\d+$")
_RESULT_BYTES = 2**16


class _Paths(Mapping[Path, Path]):
    """Held as text, which takes a fraction of the memory. An archive may have a million."""

    def __init__(self, texts: dict[str, str]) -> None:
        self._texts = texts

    def __getitem__(self, path: Path) -> Path:
        return Path(self._texts[str(path)])

    def __iter__(self) -> Iterator[Path]:
        return map(Path, self._texts)

    def __len__(self) -> int:
        return len(self._texts)


@dataclass(frozen=True)
class Inputs:
    names: Mapping[Path, Path]
    """For each file, its name within the output folder, before `.json` or `.png` is added."""
    passed_over: int
    unreadable: list[RefusedError]
    """One for each folder that could not be listed."""
    links: list[Path]
    """To folders. They are among those passed over."""


def is_image_file(path: Path) -> bool:
    return is_radiograph_file(path) and not (is_overlay(path) or is_partial(path))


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
    as_given: dict[str, str] = {}
    depths: dict[str, int] = {}
    unreadable: list[RefusedError] = []
    passed_over, links = 0, []

    def add(path: Path, full: Path, depth: int) -> None:
        as_given.setdefault(str(full), str(path))
        depths.setdefault(str(full), depth)

    for given in paths:
        if not given.is_dir():
            add(given, full_path(given), 1)
            continue
        root = given.resolve()
        for below in _walk(given, Path(), unreadable):
            if is_wanted(path := given / below):
                add(path, root / below, len(below.parts))
                continue
            passed_over += 1
            if path.is_dir():
                links.append(path)
    names = {as_given[full]: name for full, name in _distinct(depths).items()}
    return Inputs(_Paths(names), passed_over, unreadable, links)


def _walk(root: Path, below: Path, unreadable: list[RefusedError]) -> Iterator[Path]:
    """In order, and with no list of the whole tree. A link to a folder is not followed."""
    try:
        with os.scandir(root / below) as found:
            entries = sorted((one.name, one.is_dir(follow_symlinks=False)) for one in found)
    except OSError as error:
        cause = f"the folder cannot be read ({error.strerror})"
        unreadable.append(RefusedError(f"{root / below}: {cause}. Check its permissions."))
        return
    for name, is_folder in entries:
        yield from _walk(root, below / name, unreadable) if is_folder else [below / name]


def full_path(path: Path) -> Path:
    """A link keeps its own name, which is the one that the user knows."""
    return path.parent.resolve() / path.name


def _distinct(depths: dict[str, int]) -> dict[str, str]:
    """Each path's last parts, and more of them where two would be alike, case apart."""
    while True:
        names = {path: _last_parts(path, depth) for path, depth in depths.items()}
        counts = Counter(map(str.casefold, names.values()))
        shared = {path: name for path, name in names.items() if counts[name.casefold()] > 1}
        twins = Counter(map(str.casefold, shared))
        clashes = [
            path
            for path, name in shared.items()
            if counts[name.casefold()] > twins[path.casefold()]
            and depths[path] < len(Path(path).parts)
        ]
        if not clashes:
            return names
        for path in clashes:
            depths[path] += 1


def _last_parts(path: str, count: int) -> str:
    return "/".join(Path(path).parts[1:][-count:])

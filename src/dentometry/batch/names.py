"""The names of an image's outputs, and of those that were set aside."""

import os
from itertools import count, takewhile
from pathlib import Path

from dentometry.batch.inputs import full_path
from dentometry.io.identity import TYPED_EXTENSION

EXTENSIONS = {
    "json": ".json",
    "png": ".png",
    "pdf": ".pdf",
    "sr": ".sr.dcm",
    "capture": ".sc.dcm",
    "patient": TYPED_EXTENSION,
}
_exists = os.path.exists  # `Path.exists` raises for a name that is too long.


def output_path(stem: Path, output: str) -> Path:
    return stem.with_name(stem.name + EXTENSIONS[output])


def possible_results(image: Path, out: Path, name: Path) -> set[Path]:
    """A run names an image by more or less of its path, and sets results aside."""
    parts = full_path(image).parts
    tails = {name, *(Path(*parts[start:]) for start in range(1, len(parts)))}
    return {path for tail in tails for path in versions_of(output_path(out / tail, "json"))}


def set_aside(first: Path, *others: Path) -> Path:
    """Renames files that belong together from `a.json` to `a.earlier-1.json`, and so on."""
    number = 1 + len(_numbers_in_use(first))
    for path in (first, *others):
        path.rename(_earlier_name(path, number))
    return _earlier_name(first, number)


def versions_of(path: Path) -> list[Path]:
    """The file and those that were set aside for it, as far as they exist."""
    numbers = _numbers_in_use(path) if _exists(path) else []
    return list(filter(_exists, [path, *(_earlier_name(path, number) for number in numbers)]))


def _numbers_in_use(path: Path) -> list[int]:
    """An image's outputs share them, so that no result is paired with another's report."""

    def is_used(number: int) -> bool:
        extensions = {_extension(path), *EXTENSIONS.values()}
        return any(_exists(_earlier_name(path, number, one)) for one in extensions)

    return list(takewhile(is_used, count(1)))


def _earlier_name(path: Path, number: int, extension: str | None = None) -> Path:
    own = _extension(path)
    return path.with_name(f"{path.name.removesuffix(own)}.earlier-{number}{extension or own}")


def _extension(path: Path) -> str:
    return max((path.suffix, *filter(path.name.endswith, EXTENSIONS.values())), key=len)

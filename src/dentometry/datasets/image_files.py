"""Finds the image that a label names, as people and spreadsheets write file names."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from dentometry.core.errors import RefusedError
from dentometry.datasets.survey import folders_in, visible_in
from dentometry.io.reader import is_radiograph_file


class ImageFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find(self, written: str, start: Path) -> Path | None:
        """By its path from `start`; or else by its name, with or without the extension."""
        exact = start / written.replace("\\", "/")
        if exact.is_file():
            return exact.resolve() if ".." in exact.parts else exact
        wanted = PureWindowsPath(written)
        found = self.named(wanted.name)
        if wanted.parent.name and not wanted.anchor:
            # Otherwise another patient's `scan.png` would stand in for a missing one.
            folder = _loose(wanted.parent.name)
            found = [p for p in found if p.parent == start or _loose(p.parent.name) == folder]
        elif len(found) > 1:
            found = [p for p in found if p.parent.name == wanted.parent.name] or found
        if len(found) > 1:
            listed = " or ".join(str(path.relative_to(self.folder)) for path in found[:2])
            raise RefusedError(f"'{written}' may be {listed}; give its path")
        return found[0] if found else None

    def named(self, name: str, within: Path | None = None) -> list[Path]:
        found = self._by_name.get((within, _loose(name)), [])
        return [path for path in found if is_radiograph_file(path)]

    @cached_property
    def _by_name(self) -> dict[tuple[Path | None, str], list[Path]]:
        index: dict[tuple[Path | None, str], list[Path]] = defaultdict(list)
        for folder in folders_in(self.folder):
            for path in visible_in(folder):
                for name in {_loose(path.name), _loose(path.stem)}:
                    index[None, name].append(path)
                    index[folder, name].append(path)
        return index


def _loose(name: str) -> str:
    """A spreadsheet turns 007 into 7."""
    name = " ".join(normalize("NFC", name).casefold().split())
    return str(int(name)) if name.isdecimal() else name

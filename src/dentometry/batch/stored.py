"""Opens a result file again, with the radiograph that it was made from."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath

from dentometry.analysis.measuring import measured
from dentometry.core.errors import RefusedError
from dentometry.core.radiograph import Radiograph
from dentometry.io.identity import Identity, identify
from dentometry.io.reader import read
from dentometry.io.result import Result, load

DROPPED = "radiographs"
"""The folder, among the results, that keeps the images that were dropped on the page."""


@dataclass
class Stored:
    """The image is looked for, and decoded, only when something asks for it."""

    result: Result
    path: Path
    """The result file's."""

    @classmethod
    def open(cls, path: Path) -> "Stored":
        return cls(measured(load(path)), path)

    @classmethod
    def of(cls, result: Result, path: Path, radiograph: Radiograph) -> "Stored":
        stored = cls(result, path)
        stored.radiograph = radiograph
        if radiograph.path:
            stored.image_path = radiograph.path
        return stored

    @cached_property
    def image_path(self) -> Path:
        """Where the image was; or, since folders get moved, beside the result or above it."""
        source = self.result.source
        if source.path is None:
            raise RefusedError(f"{self.path}: it names no radiograph. Analyse the file itself.")
        name = PureWindowsPath(source.path).name  # It splits at either kind of slash.
        here = self.path.absolute().parent
        nearby = [folder / name for folder in (here, here / DROPPED, here.parent)]
        for candidate in (Path(source.path), *nearby):
            if candidate.is_file():
                with candidate.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() == source.sha256:
                        return candidate
        raise RefusedError(
            f"{self.path}: its radiograph {source.path} is gone or has changed. "
            "Put the file back, or beside the result."
        )

    @cached_property
    def radiograph(self) -> Radiograph:
        return read(self.image_path)

    @cached_property
    def identity(self) -> Identity:
        return identify(self.image_path, self.result.source.sha256, self.path)

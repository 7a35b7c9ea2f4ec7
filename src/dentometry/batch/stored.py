"""Opens a result file again, with the radiograph that it was made from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dentometry.analysis.measuring import measured
from dentometry.core.radiograph import Radiograph
from dentometry.io.identity import Identity, identify
from dentometry.io.reader import read
from dentometry.io.result import Result, load
from dentometry.io.source_image import source_image
from dentometry.perio.numbering import Numbering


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

    def numbered(self, numbering: Numbering) -> "Stored":
        self.result = self.result.model_copy(update={"numbering": numbering})
        return self

    def without_pixels(self) -> "Stored":
        """To be kept while many other images are worked on."""
        light = Stored(self.result, self.path)
        light.image_path, light.identity = self.image_path, self.identity
        return light

    @cached_property
    def image_path(self) -> Path:
        return source_image(self.result.source, self.path)

    @cached_property
    def radiograph(self) -> Radiograph:
        return read(self.image_path)

    @cached_property
    def identity(self) -> Identity:
        return identify(self.image_path, self.result.source.sha256, self.path)

"""A decoded radiograph, and what its file says about it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["ceph", "periapical"]
Sex = Literal["female", "male"]
Pixels = NDArray[np.uint8]
SpacingSource = Literal[
    "option",
    "ruler",
    "PixelSpacing",
    "ImagerPixelSpacing/EstimatedRadiographicMagnificationFactor",
    "ImagerPixelSpacing",
    "NominalScannedPixelSpacing",
]


@dataclass(frozen=True)
class Spacing:
    """Millimetres per pixel."""

    x: float
    y: float
    source: SpacingSource

    def __post_init__(self) -> None:
        if not (0 < self.x < np.inf and 0 < self.y < np.inf):
            raise ValueError(f"a pixel spacing must be positive, not {self.x} by {self.y} mm")

    @classmethod
    def of_width(cls, mm: float, aspect: float, source: SpacingSource = "option") -> "Spacing":
        return cls(mm, mm * aspect, source)


@dataclass(frozen=True, eq=False)
class Radiograph:
    """Grey pixels as a viewer shows them. It never holds the patient's name or ID."""

    pixels: Pixels
    spacings: tuple[Spacing, ...] = ()
    """Every spacing that the file offers, the most trusted first."""
    aspect: float = 1.0
    """A pixel's height over its width. It holds even where the spacing is rejected."""
    path: Path | None = None
    sha256: str | None = None
    sop_instance_uid: str | None = None
    age: float | None = None
    sex: Sex | None = None
    laterality: Literal["left", "right"] | None = None
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.pixels.ndim != 2 or self.pixels.dtype != np.uint8:
            raise ValueError("a radiograph's pixels are a two-dimensional array of uint8")

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def spacing(self) -> Spacing | None:
        return self.spacings[0] if self.spacings else None

    @property
    def name(self) -> str:
        return str(self.path) if self.path else "the radiograph"

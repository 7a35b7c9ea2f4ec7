"""The settings of the Bayesian method, and the patches that its two screenings classify."""

from dataclasses import dataclass

import numpy as np

from dentometry.core.geometry import Affine, Size
from dentometry.models.picture import Image

PATCH = 91
DEPTHS = (32, 64, 128, 256)
"""The channels of the four clusters."""


@dataclass(frozen=True)
class Screening:
    mm_per_pixel: float
    stride: int
    """Pixels from one classified pixel to the next."""
    taught_stride: int
    taught_side: int
    """A training crop holds this many patches each way. With one, it is the paper's."""

    def __post_init__(self) -> None:
        if min(self.mm_per_pixel, self.stride, self.taught_stride, self.taught_side) <= 0:
            raise ValueError("a screening's settings must be above 0")


@dataclass(frozen=True)
class BayesianSettings:
    low: Screening
    high: Screening
    shared_trunk: bool
    hidden: int
    """The width of the first full layer."""
    score_sigma: float
    dropout: float = 0.2
    passes: int = 17
    region_mm: float = 40.0

    def __post_init__(self) -> None:
        if not (0 < self.dropout < 1 and self.passes > 1):
            raise ValueError("dropout must be between 0 and 1, and passes above 1")
        if min(self.hidden, self.score_sigma, self.region_mm) <= 0:
            raise ValueError("hidden, score_sigma and region_mm must be above 0")

    def trunks(self, landmarks: int) -> int:
        return 1 if self.shared_trunk else landmarks


def crop_size(cells: tuple[int, int], stride: int) -> Size:
    return PATCH + (cells[0] - 1) * stride, PATCH + (cells[1] - 1) * stride


def cells_to_crop(stride: int) -> Affine:
    """From an output's column and row to the pixel at the middle of its patch."""
    return Affine.shift((PATCH // 2,) * 2) @ Affine.scale(stride)


def as_input(crops: Image) -> Image:
    """Not standardised by crop: a patch must read the same whichever crop it is part of."""
    return np.asarray(crops / 64 - 2, np.float32)

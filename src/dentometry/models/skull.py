"""Where the cephalogram networks look: crops laid on the mean skull, not on the pixel grid.

The size and tilt of a crop come from the landmarks, so neither the file's resolution nor a
wrong spacing nor a tilted head changes what a network sees.
"""

from dataclasses import dataclass

import numpy as np

from dentometry.core.geometry import Affine, Array, Size, length

SKULL_SIZE: Size = (160, 160)
SKULL_MM_PER_PIXEL = 1.2
PATCH_SIZE: Size = (64, 64)
USUAL_DEVIATION_MM = 6.0
USUAL_FILM_MM = 240.0


@dataclass(frozen=True)
class SkullGeometry:
    mean_shape: tuple[tuple[float, float], ...]
    """In millimetres, a row for each landmark."""
    mm_per_pixel: float = SKULL_MM_PER_PIXEL
    patch_mm_per_pixel: float = 0.35
    detail_mm_per_pixel: float = 0.26
    wide_mm_per_pixel: float = 0.54


def align(mean_shape: Array, points: Array) -> Affine:
    """From the mean skull's millimetres to the picture. A few stray points do not sway it."""
    to_picture = Affine.similarity(mean_shape, points)
    for _ in range(3):
        deviation = length(to_picture.inverse()(points) - mean_shape) / USUAL_DEVIATION_MM
        to_picture = Affine.similarity(mean_shape, points, 1 / (1 + deviation**2))
    return to_picture


def skull_crop(to_picture: Affine, mm_per_pixel: float, size: Size) -> Affine:
    return to_picture @ Affine.scale(mm_per_pixel) @ Affine.centred(size)


def patch_crop(to_picture: Affine, centre: Array, size: Size) -> Affine:
    """Turned and scaled as `to_picture` is, about another centre."""
    return Affine(to_picture.linear, centre) @ Affine.centred(size)


def mean_shape_of(shapes_mm: Array) -> Array:
    """The Procrustes mean of (images, landmarks, 2) with NaN gaps, centred on its bounding box."""
    mean = np.nanmean(shapes_mm - np.nanmean(shapes_mm, axis=1, keepdims=True), axis=0)
    for _ in range(3):
        fits = [Affine.similarity(mean, shape) for shape in shapes_mm]
        mean = np.nanmean(
            [fit.inverse()(s) for fit, s in zip(fits, shapes_mm, strict=True)], axis=0
        )
        mean *= np.mean([fit.magnification for fit in fits])
    return np.asarray(mean - (mean.min(axis=0) + mean.max(axis=0)) / 2)

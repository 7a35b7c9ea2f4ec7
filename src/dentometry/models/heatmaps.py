"""The heatmap codec: a point becomes a distribution over cells, and back."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from dentometry.core.geometry import Array, Size
from dentometry.models.picture import Image

STRIDE = 4
TARGET_SD = 0.7 * STRIDE
"""In crop pixels: the narrowest Gaussian whose mean the grid of cells still keeps."""
TAUGHT_VARIANCE = 0.7 * TARGET_SD**2
"""Even a sure network draws the target's width, so most of that is not counted as doubt."""


def cell_centres(cells: int, stride: int = STRIDE) -> Array:
    return np.arange(cells, dtype=float) * stride + (stride - 1) / 2


@cache
def cell_grid(rows: int, columns: int, stride: int = STRIDE) -> Array:
    """(rows, columns, 2): the centre of each cell, in crop pixels."""
    return np.stack(np.meshgrid(cell_centres(columns, stride), cell_centres(rows, stride)), axis=-1)


def encode(points: Array, size: Size) -> Image:
    """For points (..., 2) in a crop, maps (..., rows, columns) that each sum to 1."""

    def profile(centres: Array, pixels: int) -> Array:
        distance = (cell_centres(pixels // STRIDE) - centres[..., None]) ** 2
        weight = np.exp((distance.min(axis=-1, keepdims=True) - distance) / (2 * TARGET_SD**2))
        return np.asarray(weight / weight.sum(axis=-1, keepdims=True))

    across, down = profile(points[..., 0], size[0]), profile(points[..., 1], size[1])
    return (down[..., :, None] * across[..., None, :]).astype(np.float32)


def probabilities(logits: Image) -> Image:
    weight = np.exp(logits - logits.max(axis=(-2, -1), keepdims=True))
    return np.asarray(weight / weight.sum(axis=(-2, -1), keepdims=True))


def decode(maps: Image, reach: float) -> tuple[Array, Array]:
    """Points (n, 2) and covariances (n, 2, 2), in crop pixels, from n maps of probabilities.

    A point is the mean within about `reach` pixels of the peak, so that a rival peak cannot drag
    it to somewhere between the two. The covariance is the whole map's, and does count the rival.
    """
    count, rows, columns = maps.shape
    xs, ys = cell_centres(columns), cell_centres(rows)
    points = cell_grid(rows, columns).reshape(-1, 2)[maps.reshape(count, -1).argmax(axis=1)]
    for _ in range(2):
        x, y = xs - points[:, :1], ys - points[:, 1:]
        across, down = (np.exp(-np.square(np.square(offsets / reach))) for offsets in (x, y))
        near = _moments(maps, [across, across * x], [down, down * y])
        points = points + near[:, (0, 1), (1, 0)] / near[:, 0, :1]
    x, y = xs - points[:, :1], ys - points[:, 1:]
    whole = _moments(maps, [x**0, x, x * x], [y**0, y, y * y])
    variances, axes = np.linalg.eigh(whole[:, ((0, 1), (1, 2)), ((2, 1), (1, 0))])
    variances = np.maximum(variances - TAUGHT_VARIANCE, TAUGHT_VARIANCE / 4)
    return points, (axes * variances[:, None]) @ axes.transpose(0, 2, 1)


def _moments(maps: Image, across: list[Array], down: list[Array]) -> Array:
    """Each map's sum under every pair of weights: [map, down, across]."""
    return np.stack(down, axis=1) @ maps @ np.stack(across, axis=2)


def longest_sd(covariances: Array) -> Array:
    return np.asarray(np.sqrt(np.linalg.eigvalsh(covariances)[..., -1]))


def sigmoid(logits: ArrayLike) -> Image:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits) / 2), np.float32)

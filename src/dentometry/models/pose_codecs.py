"""How the top-down donors see an object, and how each one's outputs stand for points.

Points are in the crop's pixels. A decoder gives them with the covariances that it proposes.
"""

import numpy as np

from dentometry.core.geometry import Affine, Array, Box, Size
from dentometry.models import heatmaps
from dentometry.models.picture import Image, reduction

CROP_SIZE: Size = (192, 256)
PADDING = 1.25
HEATMAP_SD = 2.0 * heatmaps.STRIDE
BINS_PER_PIXEL = 2
BIN_SDS = (4.9, 5.66)
BIN_SHARPNESS = 10.0
Outputs = dict[str, Image]


def object_crop(box: Box, size: Size = CROP_SIZE) -> Affine:
    low, high = np.reshape(box, (2, 2))
    scale = max(PADDING * float(((high - low) / size).max()), 1e-3)
    return Affine.shift((low + high) / 2) @ Affine.scale(scale) @ Affine.centred(size)


def encode_offsets(points: Array, size: Size = CROP_SIZE) -> Array:
    return np.asarray(Affine.centred(size)(points) / size)


def decode_offsets(outputs: Outputs, size: Size = CROP_SIZE) -> tuple[Array, Array]:
    points = Affine.centred(size).inverse()(outputs["offsets"] * size)
    return points, np.square(outputs["spreads"] * size)[..., None] * np.eye(2)


def encode_peaks(points: Array, size: Size = CROP_SIZE) -> Image:
    """Gaussians that peak at 1."""
    across, down = (
        np.exp(-0.5 * np.square((heatmaps.cell_centres(n // heatmaps.STRIDE) - c) / HEATMAP_SD))
        for n, c in zip(size, points.T[..., None], strict=True)
    )
    return np.asarray(down[:, :, None] * across[:, None, :], np.float32)


def decode_peaks(outputs: Outputs) -> tuple[Array, Array]:
    """The highest cell, moved a quarter of the way toward its higher neighbours."""
    maps = outputs["maps"]
    each = np.arange(len(maps))
    y, x = np.unravel_index(maps.reshape(len(maps), -1).argmax(axis=1), maps.shape[1:])
    down, across = np.array(np.gradient(maps, axis=(1, 2)))
    cells = np.stack([x, y], axis=1) + np.sign([across[each, y, x], down[each, y, x]]).T / 4
    points = reduction(heatmaps.STRIDE)(cells)
    # Cubing leaves the peaks and not the floor about them.
    weights = maps.clip(1e-4).reshape(len(maps), -1).astype(float) ** 3
    offsets = heatmaps.cell_grid(*maps.shape[1:]).reshape(-1, 2) - points[:, None]
    shares = weights / weights.sum(axis=1, keepdims=True)
    return points, (offsets * shares[..., None]).transpose(0, 2, 1) @ offsets


def encode_bins(points: Array, size: Size = CROP_SIZE) -> dict[str, Image]:
    """For each axis a distribution over half pixels: the softmax of a sharpened Gaussian."""
    encoded = {}
    axes = zip(("across", "down"), size, BIN_SDS, points.T[..., None], strict=True)
    for axis, pixels, sd, at in axes:
        gaps = (np.arange(pixels * BINS_PER_PIXEL) - at * BINS_PER_PIXEL) / sd
        logits = (BIN_SHARPNESS * np.exp(-0.5 * np.square(gaps))).astype(np.float32)
        encoded[axis] = heatmaps.probabilities(logits[:, None])[:, 0]
    return encoded


def decode_bins(outputs: Outputs) -> tuple[Array, Array]:
    points, variances = [], []
    for logits in (outputs["across"], outputs["down"]):
        pixels = np.arange(logits.shape[1]) / BINS_PER_PIXEL
        points.append(pixels[logits.argmax(axis=1)])
        # Squaring leaves out the even floor that the targets have.
        chances = heatmaps.probabilities(2 * logits[:, None])[:, 0]
        variances.append((chances * np.square(pixels - points[-1][:, None])).sum(axis=1) + 0.25)
    return np.transpose(points), np.transpose(variances)[..., None] * np.eye(2)

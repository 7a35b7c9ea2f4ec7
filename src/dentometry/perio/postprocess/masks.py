"""One mask for each tooth, from a segmenter's many or from the teeth's own outlines."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from dentometry.core.geometry import Affine, Array, dot, unit
from dentometry.perio.tooth import Tooth

Mask = NDArray[np.bool_]
MERGING_IOU = 0.1
OUTLINE_GRID = 384
"""Pixels along the longer side of all outlines: about 0.1 mm each."""


def merge(masks: Mask, scores: Array) -> list[Mask]:
    """Non-Maximum Merging: the best mask takes in all that overlap it, for as long as it grows."""
    areas = np.count_nonzero(masks, axis=(1, 2))
    waiting = np.array([i for i in np.argsort(-scores, kind="stable") if areas[i]], dtype=int)
    merged = []
    while len(waiting):
        union, waiting = masks[waiting[0]], waiting[1:]
        while len(waiting):
            shared = np.array([np.count_nonzero(masks[index] & union) for index in waiting])
            joins = shared > MERGING_IOU * (areas[waiting] + np.count_nonzero(union) - shared)
            if not joins.any():
                break
            union, waiting = union | masks[waiting[joins]].any(axis=0), waiting[~joins]
        merged.append(union)
    return merged


def largest_component(mask: Mask) -> Mask:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(mask, np.uint8))
    return np.asarray(labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())


def of_outlines(teeth: Sequence[Tooth], aspect: float) -> tuple[Mask, Array, Affine]:
    """The outlines as a segmenter would give them: masks, their scores, and the way to the file."""
    outlined = [tooth for tooth in teeth if len(tooth.outline) >= 3]
    if not outlined:
        return np.zeros((0, 1, 1), bool), np.zeros(0), Affine.scale(1)
    upright = _upright(max(outlined, key=lambda tooth: tooth.score), aspect)
    points = upright(np.concatenate([tooth.outline for tooth in outlined]))
    scale = Affine.scale(OUTLINE_GRID / max(np.ptp(points, axis=0).max(), 1.0))
    to_grid = Affine.shift((0.5, 0.5)) @ scale @ Affine.shift(-points.min(axis=0)) @ upright
    masks = np.array([filled(to_grid(tooth.outline), OUTLINE_GRID + 2) for tooth in outlined])
    return masks, np.array([tooth.score for tooth in outlined]), to_grid.inverse()


def _upright(tooth: Tooth, aspect: float) -> Affine:
    """A grid that turns and mirrors with the tooth holds the same pixels however the file lies."""
    square = Affine.scale(1, aspect)
    down = unit(square(tooth.rootward))
    across = np.array([down[1], -down[0]])
    if {"CEJ-m", "CEJ-d"} <= tooth.landmarks.keys():
        mesialward = square(tooth.landmarks["CEJ-m"].point - tooth.landmarks["CEJ-d"].point)
        across *= np.copysign(1, dot(mesialward, across))
    return Affine(np.array([across, down]), np.zeros(2)) @ square


def filled(polygon: Array, side: int) -> Mask:
    """The pixels whose centres lie within. OpenCV's fill would add half a pixel all round."""
    start, end = polygon, np.roll(polygon, -1, axis=0)
    heights = np.arange(side)[:, None]
    rows, crossed = np.nonzero((start[:, 1] <= heights) != (end[:, 1] <= heights))
    (x, y), (dx, dy) = start[crossed].T, (end - start)[crossed].T
    crossings = np.zeros((side, side + 1), bool)
    columns = np.ceil(x + (rows - y) * dx / dy).clip(0, side).astype(int)
    np.logical_xor.at(crossings, (rows, columns), True)
    return np.logical_xor.accumulate(crossings, axis=1)[:, :side]

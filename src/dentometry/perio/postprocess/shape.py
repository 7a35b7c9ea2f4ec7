"""A tooth's mask as edges, an orientation and two halves."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from dentometry.core.geometry import Affine, Array, cross, length
from dentometry.perio.postprocess.masks import Mask, largest_component

CANNY_THRESHOLDS = (100, 200)
INSIDE = 240
OUTLINE_TOLERANCE = 1.2
"""In half pixels of the mask: enough to smooth its stairs."""


@dataclass(frozen=True, eq=False)
class Shape:
    """In the file's frame with its pixels made square, so that distances are the patient's."""

    edges: Array
    outline: Array
    centroid: Array
    axis: Array
    """A unit vector. It does not say which end is the crown."""

    @classmethod
    def of(cls, mask: Mask, to_square: Affine) -> Shape:
        component = largest_component(mask)
        grey, to_mask = _at_half_pixels(component)
        placed = to_square @ to_mask
        rows, columns = np.nonzero(cv2.Canny(grey, *CANNY_THRESHOLDS, L2gradient=True))
        edges = placed(np.column_stack([columns, rows]))
        # Where the mask was stretched, some of its edge pixels stand for more edge than others.
        dx, dy = (cv2.Sobel(grey, cv2.CV_64F, *order)[rows, columns] for order in ((1, 0), (0, 1)))
        weights = length(np.column_stack([-dy, dx]) @ placed.linear.T) / np.hypot(dx, dy)
        centroid = to_square(np.argwhere(component).mean(axis=0)[::-1])
        return cls(edges, placed(_outline(grey)), centroid, principal_axis(edges, weights))

    @property
    def halves(self) -> tuple[Array, Array]:
        """The edges on either side of the axis through the centroid. Both have those on it."""
        beside = cross(self.axis, self.edges - self.centroid).round(6)
        return self.edges[beside <= 0], self.edges[beside >= 0]

    def nearest_edges(self, point: Array) -> Array:
        """Two rows: the nearest edge pixel of each half."""
        return np.array([half[length(half - point).argmin()] for half in self.halves])


def principal_axis(points: Array, weights: Array) -> Array:
    """From the second central moments. It points up, so its angle is from -90 to 90 degrees."""
    (xx, xy), (_, yy) = np.cov(points.T, aweights=weights, bias=True)
    clockwise = np.arctan2(-2 * xy, yy - xx) / 2
    return np.array([np.sin(clockwise), -np.cos(clockwise)])


def _at_half_pixels(mask: Mask) -> tuple[NDArray[np.uint8], Affine]:
    """A mask's edge runs between its pixels, where Canny would always pick the left and upper."""
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    grey = np.zeros((2 * height + 7, 2 * width + 7), np.uint8)
    grey[4:-3:2, 4:-3:2] = mask[y : y + height, x : x + width] * np.uint8(INSIDE)
    between = np.array([0.5, 1, 0.5])
    grey = np.asarray(cv2.sepFilter2D(grey, -1, between, between), np.uint8)
    return grey, Affine.shift((x - 2, y - 2)) @ Affine.scale(0.5)


def _outline(grey: NDArray[np.uint8]) -> Array:
    within = (grey >= INSIDE / 2).astype(np.uint8)
    contours, _ = cv2.findContours(within, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    polygon = cv2.approxPolyDP(max(contours, key=len), OUTLINE_TOLERANCE, closed=True)
    return np.asarray(polygon[:, 0], float)

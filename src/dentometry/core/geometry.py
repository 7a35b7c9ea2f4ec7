"""Plane geometry. Points are (x, y) with y down, on the last axis of an array."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Box = tuple[float, float, float, float]
"""x0, y0, x1, y1."""
Size = tuple[int, int]
"""Width, height."""
_IDENTITY = np.eye(2)


def length(vector: Array) -> Array:
    return np.asarray(np.hypot(vector[..., 0], vector[..., 1]))


def unit(vector: Array) -> Array:
    return vector / length(vector)[..., None]


def dot(u: Array, v: Array) -> Array:
    return u[..., 0] * v[..., 0] + u[..., 1] * v[..., 1]


def cross(u: Array, v: Array) -> Array:
    return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]


def signed_angle(u: Array, v: Array) -> Array:
    """Degrees from u to v, clockwise on the screen."""
    return np.asarray(np.degrees(np.arctan2(cross(u, v), dot(u, v))))


def angle(u: Array, v: Array) -> Array:
    """Degrees between u and v, from 0 to 180."""
    return np.abs(signed_angle(u, v))


def bounding_box(points: Array) -> Box:
    (x0, y0), (x1, y1) = points.min(axis=0), points.max(axis=0)
    return float(x0), float(y0), float(x1), float(y1)


def corners(box: Box) -> Array:
    x0, y0, x1, y1 = box
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], dtype=float)


def extent(size: tuple[float, float]) -> Box:
    """The outer edges of an image, whose first pixel is centred on (0, 0)."""
    return -0.5, -0.5, size[0] - 0.5, size[1] - 0.5


def inside(points: Array, box: Box, margin: float = 0.0) -> NDArray[np.bool_]:
    """Which points lie at least `margin` within the box. NaN lies nowhere."""
    low, high = np.add(box[:2], margin), np.subtract(box[2:], margin)
    return np.asarray(((points >= low) & (points <= high)).all(axis=-1))


def box_area(box: Box) -> float:
    return max(box[2] - box[0], 0.0) * max(box[3] - box[1], 0.0)


def shared_area(a: Box, b: Box) -> float:
    return box_area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def box_iou(a: Box, b: Box) -> float:
    shared = shared_area(a, b)
    return shared / (box_area(a) + box_area(b) - shared) if shared else 0.0


@dataclass(frozen=True, eq=False)
class Affine:
    """A map from one frame to another. `a @ b` applies b first."""

    linear: Array
    offset: Array

    @classmethod
    def shift(cls, offset: ArrayLike) -> Affine:
        return cls(_IDENTITY, np.asarray(offset, dtype=float))

    @classmethod
    def scale(cls, x: float, y: float | None = None) -> Affine:
        return cls(np.array([[x, 0.0], [0.0, x if y is None else y]]), np.zeros(2))

    @classmethod
    def turn(cls, degrees: float) -> Affine:
        """Clockwise on the screen."""
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        return cls(np.array([[cos, -sin], [sin, cos]]), np.zeros(2))

    @classmethod
    def centred(cls, size: tuple[float, float]) -> Affine:
        """From an image's pixels to a frame with its origin at the image's middle."""
        return cls.shift(((1 - size[0]) / 2, (1 - size[1]) / 2))

    @classmethod
    def similarity(cls, source: Array, target: Array, weights: Array | None = None) -> Affine:
        """The turn, scale and shift that best carry source onto target, skipping NaN points."""
        z, w = source @ np.array([1, 1j]), target @ np.array([1, 1j])
        known = np.isfinite(z + w)
        z, w = z[known], w[known]
        share = np.ones(len(z)) if weights is None else weights[known]
        share = share / share.sum()
        z_mean, w_mean = share @ z, share @ w
        gain = share @ ((w - w_mean) * (z - z_mean).conj()) / (share @ np.abs(z - z_mean) ** 2)
        offset = w_mean - gain * z_mean
        linear = np.array([[gain.real, -gain.imag], [gain.imag, gain.real]])
        return cls(linear, np.array([offset.real, offset.imag]))

    def __call__(self, points: ArrayLike) -> Array:
        return np.asarray(np.asarray(points, dtype=float) @ self.linear.T + self.offset)

    def __matmul__(self, first: Affine) -> Affine:
        return Affine(self.linear @ first.linear, self.linear @ first.offset + self.offset)

    def inverse(self) -> Affine:
        (a, b), (c, d) = self.linear.tolist()
        linear = np.array([[d, -b], [-c, a]]) / (a * d - b * c)
        return Affine(linear, -linear @ self.offset)

    def covariance(self, covariance: Array) -> Array:
        return self.linear @ covariance @ self.linear.T

    @property
    def magnification(self) -> float:
        (a, b), (c, d) = self.linear.tolist()
        return float(abs(a * d - b * c) ** 0.5)

"""Carries the landmarks' regions through any formula to a 95% interval."""

from collections.abc import Mapping

import numpy as np

from dentometry.core.geometry import Array
from dentometry.core.landmark import Landmark

INTERVAL_SDS = 1.96


def probe(landmarks: Mapping[str, Landmark], pixel: tuple[float, float]) -> dict[str, Array]:
    """Many tracings at once, for a formula that works on rows: (1 + 4n, 2) for each landmark.

    Row 0 is the tracing itself. Each later pair of rows moves one landmark by one SD, both ways
    along one axis of its region. Points are multiplied by the pixel's width and height.
    """
    points = np.array([(one.x, one.y) for one in landmarks.values()], float).reshape(-1, 1, 2)
    moves = np.array([one.region.deviations for one in landmarks.values()]).reshape(-1, 2, 2)
    rows = points.repeat(1 + 4 * len(landmarks), axis=1)
    own = np.arange(len(landmarks))[:, None]
    rows[own, 4 * own + (1, 3)] += moves
    rows[own, 4 * own + (2, 4)] -= moves
    return dict(zip(landmarks, rows * pixel, strict=True))


def standard_deviation(values: Array) -> float:
    return float(standard_deviations(values))


def standard_deviations(values: Array) -> Array:
    """The SDs of formulas. The last axis holds each one's values on the rows of `probe`.

    Each move is measured from row 0, so a formula with a fold, such as an angle near zero, does
    not seem certain because both moves change it alike.
    """
    squares = np.square(values[..., 1:] - values[..., :1])
    squares.sort()  # Else the points' order sways the sum.
    return np.asarray(np.sqrt(squares.sum(axis=-1) / 2))

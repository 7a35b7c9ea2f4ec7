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
    rows = {}
    for index, (name, landmark) in enumerate(landmarks.items()):
        points = np.tile(landmark.point, (1 + 4 * len(landmarks), 1))
        major, minor = landmark.region.deviations
        points[1 + 4 * index : 5 + 4 * index] += (major, -major, minor, -minor)
        rows[name] = points * pixel
    return rows


def standard_deviation(values: Array) -> float:
    """The SD of a formula, from its values on the rows of `probe`.

    Each move is measured from row 0, so a formula with a fold, such as an angle near zero, does
    not seem certain because both moves change it alike.
    """
    squares = np.sort(np.square(values[1:] - values[0]))  # Else the points' order sways the sum.
    return float(np.sqrt(squares.sum() / 2))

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
    points = np.array([landmark.point for landmark in landmarks.values()]).reshape(-1, 1, 2)
    rows = points.repeat(1 + 4 * len(landmarks), axis=1)
    for index, landmark in enumerate(landmarks.values()):
        deviations = landmark.region.deviations
        rows[index, 1 + 4 * index : 5 + 4 * index : 2] += deviations
        rows[index, 2 + 4 * index : 5 + 4 * index : 2] -= deviations
    return dict(zip(landmarks, rows * pixel, strict=True))


def standard_deviation(values: Array) -> float:
    """The SD of a formula, from its values on the rows of `probe`.

    Each move is measured from row 0, so a formula with a fold, such as an angle near zero, does
    not seem certain because both moves change it alike.
    """
    squares = np.sort(np.square(values[1:] - values[0]))  # Else the points' order sways the sum.
    return float(np.sqrt(squares.sum() / 2))

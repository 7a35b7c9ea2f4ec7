"""Which mask a tooth's keypoints belong to, and which half of it is mesial."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dentometry.core.geometry import Array, length
from dentometry.perio.postprocess.shape import Shape

Points = dict[str, Array]
SNAPPED = ("CEJ-m", "BL-m", "RL-m", "CEJ-d", "BL-d", "RL-d", "RL-c")
"""Masks seldom show a furcation, where roots overlap, and a resorbed ridge has no tooth."""


@dataclass(frozen=True, eq=False)
class Match:
    """A tooth's keypoints, each with its nearest edge on both halves of one mask."""

    shape: Shape
    points: Points
    nearest: Points

    @classmethod
    def of(cls, points: Points, shape: Shape) -> Match:
        return cls(shape, points, {name: shape.nearest_edges(at) for name, at in points.items()})

    def distances(self, name: str) -> Array:
        return length(self.nearest[name] - self.points[name])

    @property
    def mean_distance(self) -> float:
        return float(np.mean([self.distances(name).min() for name in self.points]))

    @property
    def mesial_half(self) -> int:
        """The one that most mesial points are nearer. Distal ones break a tie, then distances."""
        mesial, distal = (
            [np.subtract(*self.distances(name)) for name in self.points if name.endswith(side)]
            for side in ("-m", "-d")
        )
        for_second = np.sign(mesial).sum() or -np.sign(distal).sum() or sum(mesial) - sum(distal)
        return int(for_second > 0)

    @property
    def targets(self) -> Points:
        """Where the paper puts each point: on its side's half, and a central apex on the nearer."""
        mesial = self.mesial_half
        halves = {"m": mesial, "d": 1 - mesial}
        return {
            name: edges[halves.get(name[-1], int(self.distances(name).argmin()))]
            for name, edges in self.nearest.items()
        }


def best_match(points: Points, shapes: Sequence[Shape]) -> Match | None:
    """A mask that no tooth chooses is thereby dropped as a false one."""
    matches = [Match.of(points, shape) for shape in shapes] if points else []
    return min(matches, key=lambda match: match.mean_distance, default=None)

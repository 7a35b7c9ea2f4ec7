"""Finds each label a spot that is clear of the other labels, the points and the lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dentometry.core.geometry import Affine, Array, Box, length
from dentometry.report import palette
from dentometry.report.drawing import Dot, Label, Line, Shape, spaced

GAPS = (9.0, 17.0, 28.0, 42.0, 60.0, 85.0, 120.0)
LEADER_FROM = 20.0
INK_COST = 4
_TURNS = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.tile(np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]), (len(GAPS), 1))
_GAPS = np.repeat(GAPS, len(_TURNS))


@dataclass(frozen=True, eq=False)
class Placed:
    """In display units."""

    label: Label
    box: Box
    leader: Array | None
    """A line to the anchor, for a label that had to go far from it."""

    @property
    def leader_line(self) -> Line | None:
        """It starts clear of the point."""
        if self.leader is None:
            return None
        start, end = self.leader
        gap = min(6 / max(float(length(end - start)), 1.0), 1.0)
        return Line(np.array([start + gap * (end - start), end]), palette.INK, 1.0, 0.8)

    @property
    def centre(self) -> Array:
        return np.asarray(np.reshape(self.box, (2, 2)).mean(axis=0))


def place(
    shapes: Sequence[Shape],
    to_display: Affine,
    frame: Box,
    size_of: Callable[[Label], tuple[float, float]],
) -> list[Placed]:
    dots = to_display(np.reshape([s.centre for s in shapes if isinstance(s, Dot)], (-1, 2)))
    lines = [spaced(to_display(s.points), 7.0) for s in shapes if isinstance(s, Line)]
    ink = np.vstack([np.empty((0, 2)), *lines])
    labels = [shape for shape in shapes if isinstance(shape, Label)]
    anchors = to_display(np.reshape([label.anchor for label in labels], (-1, 2)))
    crowding = (length(anchors[:, None] - anchors) < 50).sum(axis=1)
    taken = np.empty((0, 4))
    placed = []
    # Labels in a crowd have the fewest good spots, so they choose first.
    for index in np.argsort(-crowding, kind="stable"):
        label, anchor = labels[index], anchors[index]
        half = np.array(size_of(label)) / 2
        to_edge = 1 / np.abs(_DIRECTIONS / half).max(axis=1)
        centres = anchor + _DIRECTIONS * (to_edge + _GAPS)[:, None]
        centres = np.clip(centres, np.add(frame[:2], half + 4), np.subtract(frame[2:], half + 4))
        nearest = np.clip(anchor, centres - half, centres + half)
        gaps = length(nearest - anchor)
        wish = to_display.linear @ label.toward
        strays = _least_distance(nearest, dots) < gaps - 1
        cost = (
            1000 * _hits(centres, half + 2, taken[:, :2], taken[:, 2:])
            + 300 * _hits(centres, half + 5, dots)
            + 15 * strays  # Nearer another point, it would be read as that one's.
            + 0.9 * np.maximum(gaps, _GAPS)
            - label.insistence * _DIRECTIONS @ wish / max(float(length(wish)), 1e-9)
        )
        # Lines are many points, so they are counted only where that may change the choice.
        cheapest = cost.argmin(keepdims=True)
        hopeful = cost <= cost[cheapest] + INK_COST * _hits(centres[cheapest], half, ink)
        near_ink = ink[_least_distance(ink, anchor[None]) < GAPS[-1] + 2 * half[0]]
        cost[hopeful] += INK_COST * _hits(centres[hopeful], half, near_ink)
        best = int(cost.argmin())
        taken = np.vstack([taken, [*centres[best], *half]])
        (x0, y0), (x1, y1) = centres[best] - half, centres[best] + half
        is_led = label.has_leader or gaps[best] > LEADER_FROM or strays[best]
        leader = np.array([anchor, nearest[best]]) if is_led else None
        placed.append(Placed(label, (x0, y0, x1, y1), leader))
    return placed


def _least_distance(points: Array, others: Array) -> Array:
    squares = (others[:, :1] - points[:, 0]) ** 2 + (others[:, 1:] - points[:, 1]) ** 2
    return np.asarray(np.sqrt(squares.min(axis=0, initial=np.inf)))


def _hits(centres: Array, half: Array, others: Array, halves: Array | float = 0.0) -> Array:
    """For each candidate box, how many of the other boxes or points it touches."""
    reach = (half + halves).T
    across = np.abs(centres[:, :1] - others[:, 0]) < reach[0]
    down = np.abs(centres[:, 1:] - others[:, 1]) < reach[1]
    return np.asarray((across & down).sum(axis=1), dtype=float)

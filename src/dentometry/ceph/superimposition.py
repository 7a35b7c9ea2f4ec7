"""Lays one tracing on another, rigidly and in millimetres, and says how far each point moved."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dentometry.ceph.facing import facing
from dentometry.ceph.landmarks import LANDMARKS
from dentometry.core.geometry import Array, cross, dot, length, unit
from dentometry.core.intervals import probe
from dentometry.core.landmark import Landmark, Region

SHORTEST_LINE_MM = 20.0
"""Two points this close are misplaced, and would steer the line by their errors."""


@dataclass(frozen=True)
class Base:
    """The line from `back` to `front` keeps its direction, and the point `at` its place."""

    name: str
    line: str
    back: str
    front: str
    at: str
    landmarks: tuple[str, ...]
    """Those whose shift on this base means something."""


BASES = (
    Base("Cranial base", "S–N", "S", "N", "S", tuple(LANDMARKS)),
    Base("Maxilla", "ANS–PNS", "PNS", "ANS", "ANS", ("ANS", "PNS", "A", "U1", "U1A", "U5", "U6")),
    Base(
        "Mandible",
        "Go–Me",
        "Go",
        "Me",
        "Me",
        ("Me", "Go", "Ar", "Co", "B", "Pog", "Gn", "L1", "L1A", "L5", "L6"),
    ),
)


@dataclass(frozen=True)
class Shift:
    """Millimetres along the base's line, and at right angles to it."""

    forward: float
    down: float
    region: Region
    """Where 95% of the shifts would end if nothing had moved."""

    @property
    def distance(self) -> float:
        return float(np.hypot(self.forward, self.down))

    @property
    def uncertainty(self) -> float:
        """How far the region reaches in the shift's direction."""
        if self.distance < 1e-3:
            return self.region.radii[0]
        return self.distance / self.region.reach(np.array([self.forward, self.down]))

    @property
    def exceeds(self) -> bool:
        return self.distance > self.uncertainty


@dataclass(frozen=True, eq=False)
class Superimposition:
    base: Base
    before: dict[str, Array]
    """Forward and down from the point of registration, as is `after`."""
    after: dict[str, Array]
    shifts: dict[str, Shift]


class UnregisteredError(ValueError):
    """A tracing cannot be laid on a base. The message ends a sentence about that tracing."""


def registered(
    landmarks: Mapping[str, Landmark], pixel: tuple[float, float], base: Base
) -> dict[str, Array]:
    """The base's landmarks in its frame, on the rows of `probe`.

    Each row has a frame of its own, so the errors of the line's ends reach every point.
    """
    if missing := [name for name in (base.back, base.front) if name not in landmarks]:
        raise UnregisteredError(f"has no {' or '.join(missing)}")
    rows = probe(landmarks, pixel)
    side = facing({name: points[0] for name, points in rows.items()})
    if side is None:
        raise UnregisteredError("has too few points to show which way the face looks")
    line = rows[base.front] - rows[base.back]
    if length(line[0]) < SHORTEST_LINE_MM:
        raise UnregisteredError(f"has {base.back} and {base.front} too close together")
    forward, sign = unit(line), 1 if side == "right" else -1
    offsets = {name: rows[name] - rows[base.at] for name in base.landmarks if name in rows}
    return {
        name: np.column_stack([dot(forward, offset), sign * cross(forward, offset)])
        for name, offset in offsets.items()
    }


def superimpose(
    base: Base, before: Mapping[str, Array], after: Mapping[str, Array]
) -> Superimposition:
    """Takes two `registered` tracings."""
    shifts = {}
    for name in base.landmarks:
        if name != base.at and name in before and name in after:
            moves = np.vstack([rows[1:] - rows[0] for rows in (before[name], after[name])])
            forward, down = (after[name][0] - before[name][0]).tolist()
            shifts[name] = Shift(forward, down, Region.of(moves.T @ moves / 2))
    first, second = ({name: rows[0] for name, rows in one.items()} for one in (before, after))
    return Superimposition(base, first, second, shifts)

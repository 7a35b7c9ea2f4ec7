"""The lines and distances that measures are built from."""

from collections.abc import Mapping
from functools import cached_property

from dentometry.core.geometry import Array, angle, cross, dot, length, unit


class Tracing:
    """Landmarks of a face that looks right, with y down, at any tilt. Each may be many rows.

    Lines are unit vectors. One through two points that coincide is NaN, so that no angle is
    measured against it.
    """

    def __init__(self, points: Mapping[str, Array]) -> None:
        self.points = points
        self.lines: dict[tuple[str, str], Array] = {}
        self.lengths: list[tuple[str, str]] = []

    def vector(self, start: str, end: str) -> Array:
        return self.points[end] - self.points[start]

    def line(self, start: str, end: str) -> Array:
        if (start, end) not in self.lines:
            self.lines[start, end] = unit(self.vector(start, end))
        return self.lines[start, end]

    def distance(self, start: str, end: str) -> Array:
        self.lengths.append((start, end))
        return length(self.vector(start, end))

    def corner(self, first: str, vertex: str, last: str) -> Array:
        return angle(self.line(vertex, first), self.line(vertex, last))

    def ahead_of(self, point: str, top: str, bottom: str) -> Array:
        """How far a point lies in front of the line that runs down through two others."""
        return cross(self.vector(top, point), self.line(top, bottom))

    def ahead_along(self, plane: Array, point: str, other: str) -> Array:
        """How far a point lies in front of another, along a plane."""
        return dot(plane, self.vector(other, point))

    def below(self, plane: Array, point: str, other: str) -> Array:
        """How far a point lies below another, at right angles to a plane."""
        return cross(plane, self.vector(other, point))

    # The planes all point forward, and the incisors from apex to tip.

    @property
    def cranial_base(self) -> Array:
        return self.line("S", "N")

    @property
    def frankfort(self) -> Array:
        return self.line("Po", "Or")

    @property
    def maxillary(self) -> Array:
        return self.line("PNS", "ANS")

    @property
    def mandibular(self) -> Array:
        return self.line("Go", "Me")

    @cached_property
    def occlusal(self) -> Array:
        """The bisected plane. Molar and premolar cusps lie too close together to steer a line."""
        return unit(self.vector("U6", "U1") + self.vector("L6", "L1"))

    @property
    def upper_incisor(self) -> Array:
        return self.line("U1A", "U1")

    @property
    def lower_incisor(self) -> Array:
        return self.line("L1A", "L1")

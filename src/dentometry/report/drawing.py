"""Plain shapes, from which any format can draw a result.

Positions and an ellipse's radii are in the image's pixels. Widths, a dot's radius and type sizes
are in display units, of which about a thousand span the picture, whatever the image's size.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dentometry.core.geometry import Affine, Array, length
from dentometry.core.landmark import Landmark
from dentometry.io.result import ImageInfo
from dentometry.report import palette


@dataclass(frozen=True, eq=False)
class Line:
    points: Array
    colour: str
    width: float = 1.5
    opacity: float = 1.0
    dashed: bool = False
    closed: bool = False
    fill_opacity: float = 0.0


@dataclass(frozen=True, eq=False)
class Ellipse:
    centre: Array
    radii: tuple[float, float]
    angle_deg: float
    colour: str
    opacity: float
    fill_opacity: float

    def outline(self) -> Line:
        turn = np.linspace(0, 2 * np.pi, 36, endpoint=False)
        upright = np.column_stack([np.cos(turn), np.sin(turn)]) * self.radii
        points = Affine.turn(self.angle_deg)(upright) + self.centre
        return Line(
            points, self.colour, 1.0, self.opacity, closed=True, fill_opacity=self.fill_opacity
        )


@dataclass(frozen=True, eq=False)
class Dot:
    centre: Array
    colour: str
    radius: float = 3.5


@dataclass(frozen=True, eq=False)
class Label:
    """Text near its anchor. `labels.place` finds the spot, since that depends on the scale."""

    anchor: Array
    text: str
    toward: Array
    """The side of the anchor that it would rather be on."""
    colour: str = palette.INK
    size: float = 16
    background: str | None = None
    insistence: float = 9
    """What the side is worth, where touching a line costs 4 and covering a point 300."""
    has_leader: bool = False
    """Even when it is near its anchor."""


@dataclass(frozen=True, eq=False)
class Text:
    """Text at a fixed spot, for a chart."""

    centre: Array
    """Halfway up the capitals, at the text's start, middle or end, as `align` says."""
    text: str
    colour: str = palette.INK
    size: float = 16
    bold: bool = False
    align: Literal["left", "centre", "right"] = "centre"


Shape = Line | Ellipse | Dot | Label | Text


def pixel_shape(image: ImageInfo) -> Array:
    """Multiplying by this makes the pixels square."""
    aspect = image.spacing_mm[1] / image.spacing_mm[0] if image.spacing_mm else image.aspect
    return np.array([1.0, aspect])


def region(landmark: Landmark, colour: str, opacity: float, fill_opacity: float) -> Ellipse:
    radii, angle_deg = landmark.region.radii, landmark.region.angle_deg
    return Ellipse(landmark.point, radii, angle_deg, colour, opacity, fill_opacity)


def casing(line: Line) -> Line:
    """A dark edge to paint under a line, which keeps it visible on bright bone."""
    return replace(
        line, colour=palette.SHADOW, width=line.width + 2.4, opacity=0.38, fill_opacity=0
    )


def smooth(points: Array, steps: int = 12) -> Array:
    """A curve through the points: centripetal Catmull-Rom, which never loops or overshoots far."""
    points = points[np.r_[True, length(np.diff(points, axis=0)) > 1e-9]]
    if len(points) < 3:
        return points
    chords = np.diff(points, axis=0)
    times = np.sqrt(length(chords))[:, None]
    slopes = chords / times
    inner = (slopes[:-1] * times[1:] + slopes[1:] * times[:-1]) / (times[:-1] + times[1:])
    tangents = np.vstack([slopes[0], inner, slopes[-1]])
    t = np.linspace(0, 1, steps, endpoint=False)[:, None, None]
    bend = times * t * (1 - t) * ((1 - t) * tangents[:-1] - t * tangents[1:])
    curve = points[:-1] + chords * t**2 * (3 - 2 * t) + bend
    return np.vstack([curve.transpose(1, 0, 2).reshape(-1, 2), points[-1]])


def spaced(points: Array, step: float, most: int = 2000) -> Array:
    """Points at even distances along a line."""
    along = np.r_[0, np.cumsum(length(np.diff(points, axis=0)))]
    at = np.linspace(0, along[-1], min(int(along[-1] / step), most) + 2)
    return np.column_stack([np.interp(at, along, axis) for axis in points.T])

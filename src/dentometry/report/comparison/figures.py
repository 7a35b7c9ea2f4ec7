"""The superimposed tracings, as shapes in millimetres, on a face that looks right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dentometry.ceph.facing import SKETCH
from dentometry.ceph.superimposition import Superimposition
from dentometry.core.geometry import Affine, Array, Box, bounding_box, signed_angle
from dentometry.io.result import Result
from dentometry.report import ceph_drawing, palette
from dentometry.report.comparison.changes import Comparison
from dentometry.report.comparison.tables import title
from dentometry.report.drawing import Dot, Label, Line, Shape, smooth

BEFORE, AFTER, EXCEEDS = palette.BLUE, palette.ORANGE, palette.MAGENTA
LEGEND = [(BEFORE, "Before"), (AFTER, "After"), (EXCEEDS, "Shift beyond the uncertainty")]
OUTLINES = (("ANS", "A"), ("B", "Pog", "Gn", "Me"), ("Co", "Ar"), ("U6", "U5"), ("L6", "L5"))
MARGIN_MM = 8.0
BAR_MM = 10


@dataclass(frozen=True, eq=False)
class Figure:
    """For a dark ground, as the overlays are."""

    title: str
    frame: Box
    shapes: list[Shape]
    legend: list[tuple[str, str]]
    """Colours, and what they stand for."""

    def fitted(self, area: Box) -> Affine:
        """The map that shows the frame as large as it can be, in the middle of the area."""
        frame, room = np.reshape(self.frame, (2, 2)), np.reshape(area, (2, 2))
        scale = Affine.scale(float((np.diff(room, axis=0) / np.diff(frame, axis=0)).min()))
        return Affine.shift(room.mean(axis=0)) @ scale @ Affine.shift(-frame.mean(axis=0))


def figures(comparison: Comparison) -> list[Figure]:
    return [_figure(found, comparison) for found in comparison.superimpositions]


def _figure(found: Superimposition, comparison: Comparison) -> Figure:
    base = found.base
    line = np.subtract(SKETCH[base.front], SKETCH[base.back], dtype=float)
    upright = Affine.turn(float(signed_angle(np.array([1.0, 0.0]), line)))
    before, after = (
        {name: upright(point) for name, point in points.items()}
        for points in (found.before, found.after)
    )
    first, second = _drawn(comparison.before, before), _drawn(comparison.after, after)
    # The later tracing is dashed, so that the earlier one shows where nothing moved.
    lines = [
        *(replace(one, colour=BEFORE, dashed=False) for one in _lines(first, before)),
        *(replace(one, colour=AFTER, dashed=True) for one in _lines(second, after)),
    ]
    moved = [name for name, shift in found.shifts.items() if shift.exceeds]
    lines += [Line(np.array([before[name], after[name]]), EXCEEDS, 3.5) for name in moved]
    dots = [Dot(point, BEFORE, 4.0) for point in before.values()]
    dots += [Dot(point, AFTER, 2.6) for point in after.values()]
    labels = {
        label.text: replace(label, size=14, colour=EXCEEDS if label.text in moved else palette.INK)
        for label in (*first, *second)
        if isinstance(label, Label)
    }
    ink = np.vstack([*(one.points for one in lines), *(dot.centre for dot in dots)])
    x0, y0, x1, y1 = bounding_box(ink)
    frame = x0 - MARGIN_MM, y0 - MARGIN_MM, x1 + MARGIN_MM, y1 + MARGIN_MM
    return Figure(title(base), frame, [*lines, *dots, *labels.values(), *_bar(frame)], LEGEND)


def _drawn(result: Result, points: dict[str, Array]) -> list[Shape]:
    """The usual drawing, of an image whose pixels are the figure's millimetres."""
    landmarks = {name: replace(result.landmarks[name], x=x, y=y) for name, (x, y) in points.items()}
    image = result.image.model_copy(update={"spacing_mm": (1.0, 1.0)})
    return ceph_drawing.draw(result.model_copy(update={"landmarks": landmarks, "image": image}))


def _lines(shapes: list[Shape], points: dict[str, Array]) -> Iterator[Line]:
    """Without the casings and the dashed planes, which would bury two tracings."""
    for shape in shapes:
        if isinstance(shape, Line) and shape.colour != palette.SHADOW and not shape.dashed:
            yield shape
    for names in OUTLINES:
        if points.keys() >= set(names):
            yield Line(smooth(np.array([points[name] for name in names])), BEFORE, 1.4)


def _bar(frame: Box) -> list[Shape]:
    start = np.array([frame[0] + 3, frame[3] - 3])
    ends = np.array([start, np.add(start, (BAR_MM, 0))])
    text = Label(ends[1], f"{BAR_MM} mm", np.array([1.0, 0.0]), palette.MUTED, 13)
    return [Line(ends, palette.MUTED, 2.0), text]

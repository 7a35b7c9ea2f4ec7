"""The stages of the post-processing on one radiograph, after figures 3 and 4 of Banks et al."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import cv2
import numpy as np

from dentometry.core.geometry import Affine, Array, dot, length, signed_angle
from dentometry.core.radiograph import Radiograph
from dentometry.perio.postprocess import Postprocess
from dentometry.perio.postprocess.masks import Mask
from dentometry.perio.postprocess.matching import Match
from dentometry.perio.postprocess.shape import Shape
from dentometry.perio.postprocess.snapping import Snapping
from dentometry.report import palette, png
from dentometry.report.canvas import Canvas, wrap
from dentometry.report.drawing import Dot, Line
from dentometry.report.picture import backdrop, paint_shape

SOFTWARE = f"{png.SOFTWARE} of stages"
COLUMNS, GAP, CAPTION = 4, 14, 92
ROOM = 440, 600
MASK_COLOURS = (palette.TEAL, palette.VIOLET, palette.ORANGE, palette.BLUE, palette.YELLOW)
GIVEN, NEAREST, OTHER = palette.MAGENTA, palette.TEAL, palette.YELLOW
MESIAL, DISTAL = palette.BLUE, palette.ORANGE


@dataclass(frozen=True, eq=False)
class Stages:
    masks: Mask
    merged: Sequence[Mask]
    to_square: Affine
    """From the masks to the frame of the shapes."""
    shapes: Sequence[Shape]
    snappings: Sequence[Snapping]
    mode: Postprocess
    aspect: float

    @property
    def matches(self) -> list[Match]:
        return [one.match for one in self.snappings if one.match and one.is_trusted]


@dataclass(frozen=True, eq=False)
class Edge:
    pixels: Array
    colour: str


@dataclass(frozen=True, eq=False)
class Words:
    at: Array
    text: str


Mark = Line | Dot | Edge | Words


def render(stages: Stages, radiograph: Radiograph) -> bytes:
    shown = np.multiply(radiograph.size, (1, radiograph.aspect))
    zoom = (ROOM / shown).min()
    width, height = (max(round(side), 1) for side in shown * zoom)
    grey = backdrop(radiograph, (width, height))
    across, down = ROOM[0] + GAP, height + CAPTION
    size = COLUMNS * across + GAP, len(PANELS) // COLUMNS * down + GAP
    canvas = Canvas(size, palette.PAGE)
    for index, (title, legend, marks) in enumerate(PANELS):
        left, top = GAP + index % COLUMNS * across, GAP + index // COLUMNS * down
        x = left + (ROOM[0] - width) // 2
        canvas.image.paste(grey, (x, top))
        placed = Affine.shift((x, top)) @ Affine.scale(zoom)
        with canvas.within((x, top, x + width, top + height)):
            _paint(canvas, marks(stages), placed @ Affine.shift((0.5, radiograph.aspect / 2)))
        heading = f"{index + 1}. {title.format(mode=stages.mode)}"
        canvas.text((left, top + height + 20), heading, 20, bold=True)
        for row, line in enumerate(wrap(legend, 16, ROOM[0])):
            canvas.text((left, top + height + 45 + 21 * row), line, 16, palette.MUTED)
    return png.encoded(canvas, SOFTWARE)


def _paint(canvas: Canvas, marks: Iterable[Mark], to_canvas: Affine) -> None:
    for mark in marks:
        if isinstance(mark, Edge):
            canvas.specks(to_canvas(mark.pixels), 1.1, mark.colour)
        elif isinstance(mark, Words):
            x, y = to_canvas(mark.at).tolist()
            canvas.text((x, y), mark.text, 18, align="centre", bold=True, halo=True)
        else:
            paint_shape(canvas, mark, to_canvas)


def _filled(masks: Iterable[Mask], to_square: Affine) -> Iterator[Mark]:
    for mask, colour in zip(masks, cycle(MASK_COLOURS)):
        grey = np.ascontiguousarray(mask, np.uint8)
        for contour in cv2.findContours(grey, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            yield Line(to_square(contour[:, 0]), colour, 1.2, closed=True, fill_opacity=0.22)


def _axis(shape: Shape) -> Line:
    along = dot(shape.edges - shape.centroid, shape.axis)
    ends = shape.centroid + np.outer([along.min(), along.max()], shape.axis)
    return Line(ends, palette.INK, 1.6, dashed=True)


def _link(point: Array, edge: Array, colour: str) -> Iterator[Mark]:
    yield from (Line(np.array([point, edge]), colour, 1.4), Dot(edge, colour, 4))


def _orientations(stages: Stages) -> Iterator[Mark]:
    for shape in stages.shapes:
        degrees = round(float(signed_angle(np.array([0.0, -1.0]), shape.axis)))
        yield from (Edge(shape.edges, NEAREST), _axis(shape), Words(shape.centroid, f"{degrees}°"))


def _halves(stages: Stages) -> Iterator[Mark]:
    for shape in stages.shapes:
        yield from map(Edge, shape.halves, (palette.VIOLET, palette.YELLOW))
        yield from (_axis(shape), Dot(shape.centroid, palette.INK, 3.5))


def _nearest_edges(stages: Stages) -> Iterator[Mark]:
    yield from (Edge(shape.edges, palette.GREY) for shape in stages.shapes)
    gaps = [(m.distances(name).min(), at) for m in stages.matches for name, at in m.points.items()]
    if gaps:
        _, point = max(gaps, key=lambda gap: gap[0])  # The furthest from its edge shows best.
        edges = np.concatenate([shape.nearest_edges(point) for shape in stages.shapes])
        for rank, edge in reversed(list(enumerate(edges[length(edges - point).argsort()]))):
            yield from _link(point, edge, OTHER if rank else NEAREST)
        yield Dot(point, GIVEN, 3)


def _matching(stages: Stages) -> Iterator[Mark]:
    yield from (Edge(shape.edges, palette.GREY) for shape in stages.shapes)
    for match, colour in zip(stages.matches, cycle(MASK_COLOURS)):
        yield Edge(match.shape.edges, colour)
        for name, point in match.points.items():
            edge = match.nearest[name][match.distances(name).argmin()]
            yield from (Line(np.array([point, edge]), colour, 1.4), Dot(point, colour, 4))


def _vote(stages: Stages) -> Iterator[Mark]:
    for match in stages.matches:
        for index, half in enumerate(match.shape.halves):
            is_mesial = index == match.mesial_half
            yield Edge(half, MESIAL if is_mesial else DISTAL)
            yield Words((half.mean(axis=0) + match.shape.centroid) / 2, "M" if is_mesial else "D")
        for name, point in match.points.items():
            if colour := {"m": MESIAL, "d": DISTAL}.get(name[-1]):
                yield Dot(point, colour, 4)


def _moves(stages: Stages) -> Iterator[Mark]:
    yield from (Edge(match.shape.edges, palette.GREY) for match in stages.matches)
    square = Affine.scale(1, stages.aspect)
    for one in stages.snappings:
        for name, landmark in one.before.landmarks.items():
            start, end = square([landmark.point, one.after.landmarks[name].point])
            if (start != end).any():
                yield from _link(start, end, NEAREST)
            yield Dot(start, GIVEN, 2.5)


PANELS: tuple[tuple[str, str, Callable[[Stages], Iterable[Mark]]], ...] = (
    (
        "Masks",
        "The segmenter's, or else the teeth's own outlines.",
        lambda stages: _filled(stages.masks, stages.to_square),
    ),
    (
        "Merged",
        "Masks that overlap by an IoU above 0.1 become one.",
        lambda stages: _filled(stages.merged, stages.to_square),
    ),
    ("Orientation", "The largest component's edges, and their principal axis.", _orientations),
    ("Halves", "Each mask is split along its axis, through its centroid.", _halves),
    (
        "Nearest edges",
        "One keypoint (pink), its nearest edge (green), and that of every other half (yellow).",
        _nearest_edges,
    ),
    (
        "Matching",
        "A tooth's keypoints take the mask at the least mean distance. Grey masks are dropped.",
        _matching,
    ),
    ("Vote", "Mesial is the half nearest to most mesial (blue) points.", _vote),
    (
        "Snapped: {mode}",
        "From the model's points (pink) to the edge (green). Furcation points stay.",
        _moves,
    ),
)

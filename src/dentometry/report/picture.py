"""Paints the radiograph, and a drawing over it, into a part of a canvas."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from dentometry.core.geometry import Affine, Array, Box, Size, bounding_box
from dentometry.core.radiograph import Radiograph
from dentometry.io.result import Result
from dentometry.report import labels, palette
from dentometry.report.canvas import Canvas, text_width
from dentometry.report.drawing import Dot, Ellipse, Label, Line, Shape, pixel_shape

TRACING_MARGIN = 0.2
FEWEST_POINTS_TO_ZOOM = 10
TONES = [round(level - 0.24 * level**2 / 255) for level in range(256)]
"""Darker highlights, so that the colours stand out on enamel and on overexposed bone."""


def paint(
    canvas: Canvas, area: Box, result: Result, radiograph: Radiograph, shapes: Sequence[Shape]
) -> None:
    room = np.subtract(area[2:], area[:2])
    low, high = part_to_show(result, radiograph, room)
    shown = (high - low) * pixel_shape(result.image)
    size = np.maximum(np.round(shown * (room / shown).min()), 1)
    corner = np.round(area[:2] + (room - size) / 2)
    (x, y), (width, height) = map(int, corner), map(int, size)

    canvas.fill(area, palette.SHADOW)
    canvas.image.paste(backdrop(radiograph, (width, height), (*low, *high)), (x, y))

    to_canvas = Affine.shift(corner) @ Affine.scale(*size / (high - low)) @ Affine.shift(0.5 - low)
    with canvas.within(area):
        for shape in shapes:
            paint_shape(canvas, shape.outline() if isinstance(shape, Ellipse) else shape, to_canvas)
        for placed in labels.place(shapes, to_canvas, area, label_size):
            paint_label(canvas, placed)


def backdrop(radiograph: Radiograph, size: Size, view: Box | None = None) -> Image.Image:
    """The radiograph, or a part of it, at this size and ready to be drawn on."""
    source = Image.fromarray(radiograph.pixels)
    return source.resize(size, Image.Resampling.BICUBIC, view, reducing_gap=1.0).point(TONES)


def part_to_show(result: Result, radiograph: Radiograph, room: Array) -> tuple[Array, Array]:
    """The corners of the part to show. On a whole skull the points of the face would be a clot."""
    size = np.array(radiograph.size, dtype=float)
    if len(result.landmarks) < FEWEST_POINTS_TO_ZOOM:
        return np.zeros(2), size
    square = pixel_shape(result.image)
    box = bounding_box(np.array([landmark.point for landmark in result.landmarks.values()]))
    wanted = np.subtract(box[2:], box[:2]) * square * (1 + 2 * TRACING_MARGIN)
    extent = np.clip(room * (wanted / room).max() / square, size / 8, size)
    low = np.clip(np.add(box[:2], box[2:]) / 2 - extent / 2, 0, size - extent)
    return low, np.minimum(low + extent, size)


def paint_shape(canvas: Canvas, shape: Shape, to_canvas: Affine) -> None:
    if isinstance(shape, Line):
        points = to_canvas(shape.points)
        points = np.vstack([points, points[0]]) if shape.closed else points
        canvas.line(
            points, shape.colour, shape.width, shape.opacity, shape.dashed, shape.fill_opacity
        )
    elif isinstance(shape, Dot):
        x, y = to_canvas(shape.centre)
        canvas.dot((x, y), shape.radius + 1.3, palette.SHADOW)
        canvas.dot((x, y), shape.radius, shape.colour)


def label_size(label: Label) -> tuple[float, float]:
    across, down = (16, 10) if label.background else (2, -1)
    return text_width(label.text, label.size, bold=True) + across, label.size + down


def paint_label(canvas: Canvas, placed: labels.Placed) -> None:
    label, (x, y) = placed.label, placed.centre
    if leader := placed.leader_line:
        paint_shape(canvas, leader, Affine.scale(1))
    if label.background:
        canvas.box(placed.box, label.background, 7, 0.88)
    canvas.text((x, y), label.text, label.size, label.colour, "centre", True, not label.background)

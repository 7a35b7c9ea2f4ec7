"""Paints a drawing's shapes as vectors. The canvas is in display units, with y down."""

from collections.abc import Sequence
from dataclasses import replace

from reportlab.pdfgen.canvas import Canvas

from dentometry.core.geometry import Affine, Box
from dentometry.report import labels, palette
from dentometry.report.canvas import BEFORE, CAP_HEIGHT
from dentometry.report.drawing import Dot, Ellipse, Line, Shape, Text
from dentometry.report.pdf import text
from dentometry.report.picture import label_size
from dentometry.report.wording import with_minus


def paint(canvas: Canvas, shapes: Sequence[Shape], to_display: Affine, frame: Box) -> None:
    canvas.setLineJoin(1)
    for shape in shapes:
        if isinstance(shape, Line | Ellipse):
            _line(canvas, shape.outline() if isinstance(shape, Ellipse) else shape, to_display)
        elif isinstance(shape, Dot):
            x, y = to_display(shape.centre)
            for colour, edge in ((palette.SHADOW, 1.3), (shape.colour, 0)):
                canvas.setFillColor(text.ink(colour), 1)
                canvas.circle(x, y, shape.radius + edge, stroke=0, fill=1)
        elif isinstance(shape, Text):
            _text(canvas, replace(shape, centre=to_display(shape.centre)))
    for placed in labels.place(shapes, to_display, frame, label_size):
        _label(canvas, placed)


def _line(canvas: Canvas, line: Line, to_display: Affine) -> None:
    first, *rest = to_display(line.points).round(1).tolist()
    path = canvas.beginPath()
    path.moveTo(*first)
    for point in rest:
        path.lineTo(*point)
    if line.closed:
        path.close()
    canvas.setLineWidth(line.width)
    canvas.setDash([7.5, 5] if line.dashed else [])
    canvas.setStrokeColor(text.ink(line.colour), line.opacity)
    canvas.setFillColor(text.ink(line.colour), line.fill_opacity)
    canvas.drawPath(path, stroke=line.width > 0, fill=line.fill_opacity > 0)


def _label(canvas: Canvas, placed: labels.Placed) -> None:
    label, (x0, y0, x1, y1) = placed.label, placed.box
    if leader := placed.leader_line:
        _line(canvas, leader, Affine.scale(1))
    if label.background:
        canvas.setFillColor(text.ink(label.background), 0.88)
        canvas.roundRect(x0, y0, x1 - x0, y1 - y0, 7, stroke=0, fill=1)
    words = Text(placed.centre, label.text, label.colour, label.size, bold=True)
    _text(canvas, words, halo=not label.background)


def _text(canvas: Canvas, shape: Text, halo: bool = False) -> None:
    words, font = with_minus(shape.text), text.BOLD if shape.bold else text.REGULAR
    x, y = shape.centre
    x -= BEFORE[shape.align] * canvas.stringWidth(words, font, shape.size)
    for outline in (True, False) if halo else (False,):
        canvas.saveState()
        canvas.transform(1, 0, 0, -1, x, y + shape.size * CAP_HEIGHT / 2)
        canvas.setFont(font, shape.size)
        canvas.setFillColor(text.ink(shape.colour), 1)
        if outline:
            canvas.setDash([])
            canvas.setLineWidth(3.5)
            canvas.setStrokeColor(text.ink(palette.SHADOW), 1)
        canvas.drawString(0, 0, words, mode=1 if outline else 0)
        canvas.restoreState()

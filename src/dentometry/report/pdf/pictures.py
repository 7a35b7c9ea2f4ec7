"""Drawings that take their place on a page: over a radiograph, or on their own."""

import io
from collections.abc import Sequence

import numpy as np
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Flowable

from dentometry.core.geometry import Affine, Array
from dentometry.core.radiograph import Radiograph
from dentometry.io.result import Result
from dentometry.report import palette
from dentometry.report.canvas import CAP_HEIGHT
from dentometry.report.drawing import Dot, Ellipse, Line, Shape, pixel_shape
from dentometry.report.panel import Swatch
from dentometry.report.pdf import shapes, text
from dentometry.report.picture import backdrop, part_to_show

UNIT = 0.46
"""Points to a display unit, so that labels stay readable however small the picture is."""
DOTS_PER_POINT = 200 / 72
LEGEND_COLUMNS, LEGEND_LEADING = 4, 13.5
Legend = Sequence[tuple[Swatch, str, str]]


class Overlay(Flowable):
    """Shapes over the radiograph, with a legend and a caption. It fills what is left of the page.

    `heights` are the least and the most for the radiograph itself, in points.
    """

    spaceAfter = 4  # noqa: N815

    def __init__(
        self,
        result: Result,
        radiograph: Radiograph,
        drawing: Sequence[Shape],
        legend: Legend = (),
        caption: str = "",
        heights: tuple[float, float] = (300, 500),
    ) -> None:
        super().__init__()
        self.result, self.radiograph, self.drawing = result, radiograph, drawing
        self.legend, self.heights = legend, heights
        self.caption = text.paragraph(caption, text.NOTE)

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        rows = -(-len(self.legend) // LEGEND_COLUMNS)
        self.below = self.caption.wrap(width, height)[1] + rows * LEGEND_LEADING + 9
        room = np.array([width, np.clip(height - self.below - 1, *self.heights)])
        self.low, self.high = part_to_show(self.result, self.radiograph, room)
        shown = (self.high - self.low) * pixel_shape(self.result.image)
        self.size: Array = np.maximum(shown * (room / shown).min(), 1)
        self.width, self.height = width, float(self.size[1]) + self.below
        return self.width, self.height

    def draw(self) -> None:
        self._picture()
        for index, entry in enumerate(self.legend):
            row, column = divmod(index, LEGEND_COLUMNS)
            y = self.below - 5 - (row + 0.5) * LEGEND_LEADING
            self._key(column * self.width / LEGEND_COLUMNS, y, *entry)
        self.caption.drawOn(self.canv, 0, 0)

    def _picture(self) -> None:
        canvas, (width, height), (low, high) = self.canv, self.size, (self.low, self.high)
        across, down = np.ceil(self.size * DOTS_PER_POINT).astype(int).tolist()
        jpeg = io.BytesIO()
        backdrop(self.radiograph, (across, down), (*low, *high)).save(jpeg, "JPEG", quality=80)
        canvas.saveState()
        canvas.translate((self.width - width) / 2, self.below)
        canvas.drawImage(ImageReader(jpeg), 0, 0, width, height)
        edge = canvas.beginPath()
        edge.rect(0, 0, width, height)
        canvas.clipPath(edge, stroke=0)
        canvas.transform(UNIT, 0, 0, -UNIT, 0, height)
        to_display = Affine.scale(*self.size / UNIT / (high - low)) @ Affine.shift(0.5 - low)
        shapes.paint(canvas, self.drawing, to_display, (0, 0, width / UNIT, height / UNIT))
        canvas.restoreState()

    def _key(self, x: float, y: float, swatch: Swatch, colour: str, name: str) -> None:
        """On a dark chip, since the colours are chosen for a radiograph and not for paper."""
        canvas, middle = self.canv, np.array([22.0, 0.0])
        sample: list[Shape] = [Line(np.array([[6, 0], [38, 0]]), colour, 3.5, 1, swatch != "line")]
        if swatch == "region":
            sample = [Ellipse(middle, (14, 8), 0, colour, 0.8, 0.25), Dot(middle, colour)]
        canvas.saveState()
        canvas.transform(UNIT, 0, 0, UNIT, x, y)
        canvas.setFillColor(palette.RULE)
        canvas.roundRect(0, -11, 44, 22, 4, stroke=0, fill=1)
        shapes.paint(canvas, sample, Affine.scale(1), (0, -11, 44, 11))
        canvas.restoreState()
        canvas.setFont(text.REGULAR, text.NOTE.fontSize)
        canvas.setFillColor(text.INK)
        canvas.drawString(x + 25, y - text.NOTE.fontSize * CAP_HEIGHT / 2, name)


class Diagram(Flowable):
    """Shapes in a frame of their own, of `size` display units, across the width that it gets."""

    spaceAfter = 4  # noqa: N815

    def __init__(self, drawing: Sequence[Shape], size: tuple[float, float]) -> None:
        super().__init__()
        self.drawing, self.size = drawing, size

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width, self.height = width, width * self.size[1] / self.size[0]
        return self.width, self.height

    def draw(self) -> None:
        unit = self.width / self.size[0]
        self.canv.transform(unit, 0, 0, -unit, 0, self.height)
        shapes.paint(self.canv, self.drawing, Affine.scale(1), (0, 0, *self.size))

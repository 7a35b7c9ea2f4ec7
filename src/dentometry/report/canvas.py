"""Anti-aliased lines, boxes and text on a Pillow image."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dentometry.core.geometry import Affine, Array, Box, Size, bounding_box
from dentometry.report import palette
from dentometry.report.drawing import spaced

FONTS = Path(__file__).with_name("fonts")
OVERSAMPLING = 3
_SIGN = re.compile(r"(?<![^\s(])-(?=\d)")
_CAP_HEIGHT = 0.714

Align = Literal["left", "centre", "right"]


@cache
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    file = FONTS / ("OpenSans-Semibold.ttf" if bold else "OpenSans-Regular.ttf")
    return ImageFont.truetype(file, size)


def _typeset(text: str) -> str:
    return _SIGN.sub("−", text)


@lru_cache(maxsize=2048)
def text_width(text: str, size: float, bold: bool = False) -> float:
    return _font(size, bold).getlength(_typeset(text))


@lru_cache(maxsize=512)
def _lettering(text: str, size: float, bold: bool, halo: int) -> tuple[Image.Image, int, int]:
    """A mask and its offset from the baseline's start. Most text recurs in every picture."""
    font, text = _font(size, bold), _typeset(text)
    x0, y0, x1, y1 = map(int, font.getbbox(text, anchor="ls", stroke_width=halo))
    mask = Image.new("L", (x1 - x0, y1 - y0))
    ImageDraw.Draw(mask).text((-x0, -y0), text, 255, font, "ls", stroke_width=halo)
    return mask, x0, y0


def shorten(text: str, size: float, width: float, bold: bool = False) -> str:
    if text_width(text[:400], size, bold) <= width:
        return text[:400]
    text = text[: int(4 * width / size)]
    while text and text_width(f"{text}…", size, bold) > width:
        text = text[: -1 - len(text) // 20]
    return f"{text}…"


def wrap(text: str, size: float, width: float) -> list[str]:
    lines: list[str] = []
    used = width
    for word in text.split():
        needed = text_width(f" {word}", size)
        if lines and used + needed <= width:
            lines[-1] += f" {word}"
            used += needed
        else:
            lines.append(shorten(word, size, width))
            used = needed
    return lines


class Canvas:
    """Coordinates are pixels, from the outer corner of the first one."""

    def __init__(self, size: Size, colour: str) -> None:
        self.image = Image.new("RGB", size, colour)
        self.clip: Box = (0, 0, *size)

    @contextmanager
    def within(self, box: Box) -> Iterator[None]:
        """Cuts lines and fills off at the box."""
        outer, self.clip = self.clip, box
        try:
            yield
        finally:
            self.clip = outer

    @contextmanager
    def _mask(self, box: Box, colour: str) -> Iterator[tuple[ImageDraw.ImageDraw, Affine]]:
        """Pillow has no anti-aliasing, so each shape is drawn larger, on a mask of its own size."""
        x0, y0 = (int(max(box[i] - 1, self.clip[i])) for i in (0, 1))
        x1, y1 = (int(min(box[i] + 2, self.clip[i])) for i in (2, 3))
        visible = x1 > x0 and y1 > y0
        size = ((x1 - x0) * OVERSAMPLING, (y1 - y0) * OVERSAMPLING) if visible else (1, 1)
        mask = Image.new("L", size)
        yield ImageDraw.Draw(mask), Affine.scale(OVERSAMPLING) @ Affine.shift((-x0, -y0))
        if visible:
            self.image.paste(colour, (x0, y0), mask.reduce(OVERSAMPLING))

    def line(
        self,
        points: Array,
        colour: str,
        width: float,
        opacity: float = 1.0,
        dashed: bool = False,
        fill_opacity: float = 0.0,
    ) -> None:
        # A wild point must not send Pillow on a walk of millions of pixels.
        points = np.clip(points, -4 * self.image.width, 5 * self.image.width)
        x0, y0, x1, y1 = bounding_box(points)
        with self._mask((x0 - width, y0 - width, x1 + width, y1 + width), colour) as (pen, to_mask):
            runs = [to_mask(points)]
            if fill_opacity and len(points) > 2:
                pen.polygon(runs[0].ravel().tolist(), round(255 * fill_opacity))
            if dashed:
                steps = spaced(runs[0], 2.5 * OVERSAMPLING)
                runs = [steps[start : start + 4] for start in range(0, len(steps) - 1, 5)]
            for run in runs:
                pen.line(run.ravel().tolist(), round(255 * opacity), round(width * OVERSAMPLING))

    def box(self, box: Box, colour: str, radius: float = 0.0, opacity: float = 1.0) -> None:
        x0, y0, x1, y1 = box
        if (x1 - x0) * (y1 - y0) > 20_000 and opacity == 1:
            # A large box needs smoothing only at its corners.
            for x in (x0 + radius, x1 - radius):
                for y in (y0 + radius, y1 - radius):
                    self.dot((x, y), radius, colour)
            self.fill((x0 + radius, y0, x1 - radius, y1), colour)
            self.fill((x0, y0 + radius, x1, y1 - radius), colour)
            return
        with self._mask(box, colour) as (pen, to_mask):
            low, high = to_mask([box[:2], box[2:]]).round()
            ends = (*low, *np.maximum(high - 1, low))
            pen.rounded_rectangle(ends, radius * OVERSAMPLING, round(255 * opacity))

    def fill(self, box: Box, colour: str) -> None:
        x0, y0, x1, y1 = map(round, box)
        self.image.paste(colour, (x0, y0, x1, y1))

    def dot(self, centre: tuple[float, float], radius: float, colour: str) -> None:
        x, y = centre
        with self._mask((x - radius, y - radius, x + radius, y + radius), colour) as (pen, to_mask):
            low, high = to_mask([(x - radius, y - radius), (x + radius, y + radius)]).round()
            pen.ellipse((*low, *np.maximum(high - 1, low)), 255)

    def specks(self, centres: Array, radius: float, colour: str) -> None:
        """Many small dots at once."""
        x0, y0, x1, y1 = bounding_box(centres)
        box = x0 - radius, y0 - radius, x1 + radius, y1 + radius
        with self._mask(box, colour) as (pen, to_mask):
            for speck in np.hstack([to_mask(centres - radius), to_mask(centres + radius)]).tolist():
                pen.ellipse(speck, 255)

    def text(
        self,
        at: tuple[float, float],
        text: str,
        size: float,
        colour: str = palette.INK,
        align: Align = "left",
        bold: bool = False,
        halo: bool = False,
    ) -> float:
        """Centres the capitals on `at`'s height, and returns where the text ends."""
        width = text_width(text, size, bold)
        x = round(at[0] - width * {"left": 0, "centre": 0.5, "right": 1}[align])
        y = round(at[1] + size * _CAP_HEIGHT / 2)
        for ink, stroke in [(palette.SHADOW, 2)] * halo + [(colour, 0)]:
            mask, left, top = _lettering(text, size, bold, stroke)
            self.image.paste(ink, (x + left, y + top), mask)
        return x + width

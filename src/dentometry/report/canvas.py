"""Anti-aliased lines, boxes and text on a Pillow image."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Literal
from unicodedata import normalize

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dentometry.core.geometry import Array, Box, Size, bounding_box
from dentometry.report import palette
from dentometry.report.drawing import spaced
from dentometry.report.wording import with_minus

FONTS = Path(__file__).with_name("fonts")
OVERSAMPLING = 3
CAP_HEIGHT = 0.714
BEFORE = {"left": 0.0, "centre": 0.5, "right": 1.0}
"""The share of a text that lies before its anchor."""
_EM = 2048

Align = Literal["left", "centre", "right"]
Stamp = tuple[Image.Image, int, int]
"""A mask, and its offset from the baseline's start."""


@cache
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    file = FONTS / ("OpenSans-Semibold.ttf" if bold else "OpenSans-Regular.ttf")
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


def _typeset(text: str) -> str:
    return normalize("NFC", with_minus(text))


@lru_cache(maxsize=2048)
def _advance(letter: str, bold: bool) -> float:
    """In ems. At a small size, hinting would round it to whole pixels."""
    return _font(_EM, bold).getlength(letter) / _EM


def _starts(text: str, size: float, bold: bool) -> list[float]:
    """Of each letter, and lastly where the text ends."""
    return list(accumulate((size * _advance(letter, bold) for letter in text), initial=0.0))


@lru_cache(maxsize=2048)
def text_width(text: str, size: float, bold: bool = False) -> float:
    return _starts(_typeset(text), size, bold)[-1]


@lru_cache(maxsize=2048)
def _glyph(letter: str, size: float, bold: bool, halo: int) -> Stamp:
    font = _font(size, bold)
    x0, y0, x1, y1 = map(int, font.getbbox(letter, anchor="ls", stroke_width=halo))
    mask = Image.new("L", (x1 - x0, y1 - y0))
    ImageDraw.Draw(mask).text((-x0, -y0), letter, 255, font, "ls", stroke_width=halo)
    return mask, x0, y0


@lru_cache(maxsize=512)
def _lettering(text: str, size: float, bold: bool, halo: int) -> Stamp:
    """Set letter by letter, since Pillow shapes and renders every glyph anew, which is slow."""
    starts, pad = _starts(text, size, bold), round(size / 2) + halo
    left, top = -pad, -round(size) - pad
    mask = Image.new("L", (round(starts[-1]) + 2 * pad, pad - top))
    for letter, start in zip(text, starts, strict=False):
        glyph, x, y = _glyph(letter, size, bold, halo)
        mask.paste(255, (round(start) + x - left, y - top), glyph)
    x0, y0, *_ = inked = mask.getbbox() or (0, 0, 0, 0)
    return mask.crop(inked), left + x0, top + y0


@lru_cache(maxsize=512)
def _blob(size: Size, ends: tuple[int, ...], radius: float | None, level: int) -> Image.Image:
    """A rounded box or, with no radius, an ellipse. The same few recur in every picture."""
    mask = _oversampled(size)
    if radius is None:
        ImageDraw.Draw(mask).ellipse(ends, level)
    else:
        ImageDraw.Draw(mask).rounded_rectangle(ends, radius * OVERSAMPLING, level)
    return mask.reduce(OVERSAMPLING)


def _oversampled(size: Size) -> Image.Image:
    """Pillow has no anti-aliasing, so each shape is drawn larger, on a mask of its own size."""
    return Image.new("L", (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING))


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

    def _window(self, box: Box) -> tuple[tuple[int, int], Size]:
        """The corner and the size of the pixels that a shape in this box may touch."""
        x0, y0 = int(max(box[0] - 1, self.clip[0])), int(max(box[1] - 1, self.clip[1]))
        x1, y1 = int(min(box[2] + 2, self.clip[2])), int(min(box[3] + 2, self.clip[3]))
        return (x0, y0), (max(x1 - x0, 0), max(y1 - y0, 0))

    @contextmanager
    def _pen(
        self, points: Array, reach: float, colour: str
    ) -> Iterator[tuple[ImageDraw.ImageDraw, Array]]:
        """For drawing within `reach` of the points, which it gives in the pen's own pixels."""
        x0, y0, x1, y1 = bounding_box(points)
        corner, size = self._window((x0 - reach, y0 - reach, x1 + reach, y1 + reach))
        mask = _oversampled(size)
        yield ImageDraw.Draw(mask), (points - corner) * OVERSAMPLING
        if all(size):
            self.image.paste(colour, corner, mask.reduce(OVERSAMPLING))

    def _stamp(self, box: Box, colour: str, radius: float | None, opacity: float = 1.0) -> None:
        corner, size = self._window(box)
        if all(size):
            x0, y0, x1, y1 = (round(OVERSAMPLING * (box[i] - corner[i % 2])) for i in range(4))
            ends = x0, y0, max(x1 - 1, x0), max(y1 - 1, y0)
            self.image.paste(colour, corner, _blob(size, ends, radius, round(255 * opacity)))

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
        with self._pen(points, width, colour) as (pen, path):
            runs = [path]
            if fill_opacity and len(points) > 2:
                pen.polygon(path.ravel().tolist(), round(255 * fill_opacity))
            if dashed:
                steps = spaced(path, 2.5 * OVERSAMPLING)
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
        else:
            self._stamp(box, colour, radius, opacity)

    def fill(self, box: Box, colour: str) -> None:
        x0, y0, x1, y1 = map(round, box)
        self.image.paste(colour, (x0, y0, x1, y1))

    def dot(self, centre: tuple[float, float], radius: float, colour: str) -> None:
        x, y = centre
        self._stamp((x - radius, y - radius, x + radius, y + radius), colour, None)

    def specks(self, centres: Array, radius: float, colour: str) -> None:
        """Many small dots at once."""
        with self._pen(centres, radius, colour) as (pen, spots):
            reach = radius * OVERSAMPLING
            for speck in np.hstack([spots - reach, spots + reach]).tolist():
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
        x = round(at[0] - width * BEFORE[align])
        y = round(at[1] + size * CAP_HEIGHT / 2)
        for ink, stroke in [(palette.SHADOW, 2)] * halo + [(colour, 0)]:
            mask, left, top = _lettering(_typeset(text), size, bold, stroke)
            self.image.paste(ink, (x + left, y + top), mask)
        return x + width

"""Fonts, inks and paragraph styles, and the one way from plain text to a paragraph."""

import unicodedata
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

from reportlab.lib.colors import Color, HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

from dentometry.report.canvas import FONTS
from dentometry.report.wording import printable

INK, MUTED, RULE, TINT = "#18212e", "#5b6777", "#d3d9e1", "#f2f5f8"
NAVY, AMBER, CRIMSON, GREEN = "#1c4e80", "#a35c00", "#b3205a", "#1b6e4a"

REGULAR, BOLD = "OpenSans-Regular", "OpenSans-Semibold"
LONGEST_CELL = 256
# Open Sans lacks letters that names need: Azerbaijani, Yoruba, pinyin, polytonic Greek.
_SPARES = {REGULAR: "NotoSans-Regular", BOLD: "NotoSans-Semibold"}
_SPARE_FONTS = Path(__file__).with_name("fonts")


def _load(folder: Path, name: str) -> set[str]:
    """Registers a font, and returns its characters."""
    font = TTFont(name, folder / f"{name}.ttf")
    registerFont(font)
    return set(map(chr, font.face.charToGlyph))


_USUAL = _load(FONTS, REGULAR) & _load(FONTS, BOLD)


@cache
def _spare() -> set[str]:
    """Few reports need these fonts, and they are slow to load."""
    return _load(_SPARE_FONTS, _SPARES[REGULAR]) & _load(_SPARE_FONTS, _SPARES[BOLD])


def _is_known(character: str) -> bool:
    return character in _USUAL or character in _spare()


@cache
def ink(colour: str) -> Color:
    """ReportLab tries to evaluate a string as Python each time that it is given one."""
    return HexColor(colour)


def style(size: float, colour: str = INK, font: str = REGULAR, **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        font, fontName=font, fontSize=size, leading=1.35 * size, textColor=ink(colour), **more
    )


TITLE = style(15, NAVY, BOLD)
HEADING = style(10.5, NAVY, BOLD, spaceBefore=14, spaceAfter=4, keepWithNext=True)
LEAD = style(10, font=BOLD)
BODY = style(8.5, spaceAfter=2)
STRONG = style(8.5, font=BOLD)
CAPTION = style(7, MUTED)
NOTE = style(7.5, MUTED, spaceAfter=1.5)


def paragraph(text: str, look: ParagraphStyle = BODY) -> Paragraph:
    return Paragraph(markup(text, look.fontName), look)


def markup(text: str, font: str = REGULAR) -> str:
    """Plain text for a `Paragraph`. A character that no font has is spelt as its code point."""
    groups = groupby(_spelt(text), _USUAL.__contains__)
    runs = ((usual, escape("".join(run))) for usual, run in groups)
    return "".join(r if usual else f'<font name="{_SPARES[font]}">{r}</font>' for usual, r in runs)


def for_cell(text: str) -> str:
    """A table's row cannot run on to the next page, so what a user wrote there has a limit."""
    spelt = _spelt(text)
    return spelt if len(spelt) <= LONGEST_CELL else f"{spelt[:LONGEST_CELL]}…"


def can_print(text: str) -> bool:
    return all(map(_is_known, _composed(text)))


def _spelt(text: str) -> str:
    return "".join(c if _is_known(c) else f"[U+{ord(c):04X}]" for c in _composed(text))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


def one_line(text: str, look: ParagraphStyle, width: float) -> Paragraph:
    """Cut short with an ellipsis, and ready to be drawn."""
    kept = text[: int(4 * width / look.fontSize)]
    while True:
        line = paragraph(kept if kept == text else f"{kept}…", look)
        if line.wrap(width, look.leading)[1] <= look.leading:
            return line
        kept = kept[: -1 - len(kept) // 10]

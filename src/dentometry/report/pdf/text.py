"""Fonts, inks and paragraph styles, and the one way from plain text to a paragraph."""

import re
import unicodedata
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

from dentometry.report.canvas import FONTS
from dentometry.report.wording import printable

INK, MUTED, RULE, TINT = "#18212e", "#5b6777", "#d3d9e1", "#f2f5f8"
NAVY, AMBER, CRIMSON, GREEN = "#1c4e80", "#a35c00", "#b3205a", "#1b6e4a"

REGULAR, BOLD = "OpenSans-Regular", "OpenSans-Semibold"
CAP_HEIGHT = 0.714
# Open Sans lacks letters that names need: Azerbaijani, Yoruba, pinyin, polytonic Greek.
_SPARES = {REGULAR: "NotoSans-Regular", BOLD: "NotoSans-Semibold"}
_SIGN = re.compile(r"(?<![^\s(])-(?=\d)")


def _load(folder: Path, name: str) -> set[str]:
    """Registers a font, and returns its characters."""
    font = TTFont(name, folder / f"{name}.ttf")
    registerFont(font)
    return set(map(chr, font.face.charToGlyph))


_USUAL = _load(FONTS, REGULAR) & _load(FONTS, BOLD)
_RARE = set.intersection(*(_load(Path(__file__).with_name("fonts"), f) for f in _SPARES.values()))


def style(size: float, colour: str = INK, font: str = REGULAR, **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        font, fontName=font, fontSize=size, leading=1.35 * size, textColor=colour, **more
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
    whole = unicodedata.normalize("NFC", printable(text))
    spelt = "".join(c if c in _USUAL or c in _RARE else f"[U+{ord(c):04X}]" for c in whole)
    runs = ((usual, escape("".join(run))) for usual, run in groupby(spelt, _USUAL.__contains__))
    return "".join(r if usual else f'<font name="{_SPARES[font]}">{r}</font>' for usual, r in runs)


def one_line(text: str, look: ParagraphStyle, width: float) -> Paragraph:
    """Cut short with an ellipsis, and ready to be drawn."""
    kept = text[: int(4 * width / look.fontSize)]
    while True:
        line = paragraph(kept if kept == text else f"{kept}…", look)
        if line.wrap(width, look.leading)[1] <= look.leading:
            return line
        kept = kept[: -1 - len(kept) // 10]


def figures(text: str) -> str:
    """With true minus signs. Not for a name or an ID, whose hyphens must stay."""
    return _SIGN.sub("−", text)

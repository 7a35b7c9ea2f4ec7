"""The overlay: the radiograph with its drawing, a panel and a footer, as a PNG."""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from dentometry.core.radiograph import Radiograph
from dentometry.io.result import Result
from dentometry.report import (
    ceph_drawing,
    ceph_panel,
    palette,
    perio_drawing,
    perio_panel,
    picture,
    wording,
)
from dentometry.report.canvas import Canvas, wrap

SIZE = WIDTH, HEIGHT = 1800, 1200
MARGIN = 20
PANEL_WIDTH = 648
PANEL_PADDING = 28
FOOTER_SIZE = 15
FOOTER_LEADING = 23
MOST_WARNING_LINES = 8

SOFTWARE = "Dentometry overlay"
UNIVERSAL = f"{SOFTWARE} with Universal numbers"
"""The mark that lets an overlay be drawn again as it was asked for."""
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEAD_BYTES = 256
_RGB, _UP_FILTER = 2, 2


def render(result: Result, radiograph: Radiograph) -> bytes:
    mark = UNIVERSAL if result.numbering == "universal" else SOFTWARE
    return encoded(painted(result, radiograph), mark)


def painted(result: Result, radiograph: Radiograph) -> Canvas:
    """The picture holds no file name or path, since that may be a patient's name."""
    canvas = Canvas(SIZE, palette.PAGE)
    left, right, bottom = WIDTH - MARGIN - PANEL_WIDTH, WIDTH - MARGIN, HEIGHT - MARGIN
    footer_top = _footer(canvas, result, left - 2 * MARGIN)
    canvas.box((left, MARGIN, right, bottom), palette.PANEL, 14)
    pad = PANEL_PADDING
    draw, paint_panel = (
        (ceph_drawing.draw, ceph_panel.paint)
        if result.kind == "ceph"
        else (perio_drawing.draw, perio_panel.paint)
    )
    paint_panel(canvas, (left + pad, MARGIN + pad, right - pad, bottom - MARGIN), result)
    area = MARGIN, MARGIN, left - MARGIN, footer_top - 12
    picture.paint(canvas, area, result, radiograph, draw(result))
    return canvas


def encoded(canvas: Canvas, software: str = SOFTWARE) -> bytes:
    """Pillow's own writer tries every filter on every row, which takes three times as long."""
    width, height = canvas.image.size
    pixels = np.asarray(canvas.image).reshape(height, -1)
    rows = np.full((height, 1 + 3 * width), _UP_FILTER, np.uint8)
    rows[0, 1:] = pixels[0]
    np.subtract(pixels[1:], pixels[:-1], out=rows[1:, 1:])
    # Pillow's zlib-ng is far faster than Python's zlib. It leaves a palette image's row as it is,
    # behind a filter byte of 0, so all rows go in as one, without the first one's filter byte.
    as_one = Image.frombuffer("P", (rows.size - 1, 1), rows.ravel()[1:], "raw", "P", 0, 1)
    deflated = as_one.tobytes("zip", "P", False, 1)
    chunks = (
        b"IHDR" + struct.pack(">IIBB3x", width, height, 8, _RGB),
        _mark(software),
        b"IDAT" + deflated,
        b"IEND",
    )
    return _SIGNATURE + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


def _mark(software: str) -> bytes:
    return f"tEXtSoftware\0{software}".encode()


def is_overlay(path: str | Path, software: str = SOFTWARE) -> bool:
    """Whether `encoded` made this file, with a mark that starts as `software` does."""
    try:
        if not Path(path).is_file():  # Opening a pipe would wait for ever.
            return False
        with Path(path).open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except (OSError, ValueError):
        return False
    return head.startswith(_SIGNATURE) and _mark(software) in head


def _footer(canvas: Canvas, result: Result, width: float) -> float:
    lines = [
        *warning_lines(wording.warnings(result), width, "result file"),
        *footer_lines(wording.cautions(result), width, palette.INK),
        *footer_lines([wording.provenance(result)], width, palette.MUTED)[:3],
    ]
    return paint_footer(canvas, lines)


def footer_lines(paragraphs: list[str], width: float, colour: str) -> list[tuple[str, str]]:
    return [(line, colour) for text in paragraphs for line in wrap(text, FOOTER_SIZE, width)]


def warning_lines(warnings: list[str], width: float, full_list: str) -> list[tuple[str, str]]:
    lines = footer_lines(warnings, width, palette.ORANGE)
    if len(lines) > MOST_WARNING_LINES:
        rest = f"The rest of the warnings are in the {full_list}."
        lines[MOST_WARNING_LINES - 1 :] = [(rest, palette.ORANGE)]
    return lines


def paint_footer(canvas: Canvas, lines: list[tuple[str, str]]) -> float:
    """Returns the height at which it starts."""
    top = HEIGHT - MARGIN - FOOTER_LEADING * len(lines)
    for index, (line, colour) in enumerate(lines):
        canvas.text((MARGIN, top + (index + 0.5) * FOOTER_LEADING), line, FOOTER_SIZE, colour)
    return top

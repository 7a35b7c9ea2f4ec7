"""A comparison as a PNG. It holds no file name, since that may be a patient's name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dentometry.core.geometry import Box
from dentometry.core.radiograph import Radiograph
from dentometry.report import labels, palette, panel, perio_drawing, picture, png
from dentometry.report.canvas import Canvas, shorten
from dentometry.report.comparison.changes import Comparison
from dentometry.report.comparison.figures import AFTER, BEFORE, EXCEEDS, Figure, figures
from dentometry.report.comparison.notes import WARNING, notes, summary
from dentometry.report.comparison.tables import Table, tables
from dentometry.report.png import MARGIN, WIDTH

PANEL_WIDTH = 600
TITLE_HEIGHT = 50
ROW = 27
COLUMNS = (262, 346, 426, 544)
"""The right edges of a table's figures, from the panel's left."""
# It starts as an overlay's does, so folder walks pass the file over.
_SOFTWARE = f"{png.SOFTWARE} of a comparison"


def render(comparison: Comparison, radiographs: Sequence[Radiograph]) -> bytes:
    """Periapicals need their two radiographs, and cephalograms none."""
    canvas = Canvas(png.SIZE, palette.PAGE)
    bottom = _footer(canvas, comparison) - 14
    right = WIDTH - 2 * MARGIN - PANEL_WIDTH
    area = MARGIN, MARGIN, right, bottom
    if radiographs:
        _films(canvas, area, comparison, radiographs)
    else:
        _tracings(canvas, area, figures(comparison))
    canvas.box((right + MARGIN, MARGIN, WIDTH - MARGIN, bottom), palette.PANEL, 14)
    pad = MARGIN + png.PANEL_PADDING
    _panel(canvas, (right + pad, pad, WIDTH - pad, bottom - MARGIN), comparison)
    return png.encoded(canvas, _SOFTWARE)


def is_ours(path: Path) -> bool:
    return png.is_overlay(path, _SOFTWARE)


def _card(canvas: Canvas, box: Box, title: str, colour: str = palette.INK) -> Box:
    """Returns the room under the title."""
    x0, y0, x1, y1 = box
    canvas.box(box, palette.PANEL, 14)
    canvas.text((x0 + 20, y0 + 28), title, 19, colour, bold=True)
    return x0 + 10, y0 + TITLE_HEIGHT, x1 - 10, y1 - 10


def _films(
    canvas: Canvas, area: Box, comparison: Comparison, radiographs: Sequence[Radiograph]
) -> None:
    x0, y0, x1, y1 = area
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    boxes = (x0, y0, x - 6, y1), (x + 6, y0, x1, y1)
    if all(width > 1.2 * height for width, height in (film.size for film in radiographs)):
        boxes = (x0, y0, x1, y - 6), (x0, y + 6, x1, y1)
    for box, (when, result), radiograph, colour in zip(
        boxes, comparison.results.items(), radiographs, (BEFORE, AFTER), strict=True
    ):
        room = _card(canvas, box, when.capitalize(), colour)
        picture.paint(canvas, room, result, radiograph, perio_drawing.draw(result))


def _tracings(canvas: Canvas, area: Box, found: list[Figure]) -> None:
    x0, y0, x1, y1 = area
    if not found:
        _card(canvas, area, "The tracings could not be superimposed")
        return
    split = x0 + 0.6 * (x1 - x0) if found[1:] else x1
    edges = [y0, y0 + 0.42 * (y1 - y0), y1 + 12] if found[2:] else [y0, y1 + 12]
    boxes = [(x0, y0, split, y1)]
    boxes += [(split + 12, edges[i], x1, edges[i + 1] - 12) for i in range(len(found) - 1)]
    for figure, box in zip(found, boxes, strict=True):
        left, top, right, bottom = _card(canvas, box, figure.title)
        _paint(canvas, (left, top, right, bottom - 34 * (figure is found[0])), figure)
    x = x0 + 20
    for colour, text in found[0].legend:
        ends = np.array([[x, y1 - 26], [x + 24, y1 - 26]])
        canvas.line(ends, colour, 3, dashed=colour == AFTER)
        x = canvas.text((x + 33, y1 - 26), text, 15) + 28


def _paint(canvas: Canvas, area: Box, figure: Figure) -> None:
    to_canvas = figure.fitted(area)
    for shape in figure.shapes:
        picture.paint_shape(canvas, shape, to_canvas)
    for placed in labels.place(figure.shapes, to_canvas, area, picture.label_size):
        picture.paint_label(canvas, placed)


def _panel(canvas: Canvas, area: Box, comparison: Comparison) -> None:
    found = tables(comparison)
    colour = EXCEEDS if any(any(table.exceeds) for table in found) else palette.BLUE
    caption, _, headline = summary(comparison).removesuffix(".").rpartition(": ")
    detail = "Such rows are pink. The JSON, CSV and PDF list every row."
    y = panel.heading(canvas, area, "Comparison", caption, headline, detail, colour) + 10
    if comparison.before.kind == "ceph":
        found = [_main_rows(table, index == 0) for index, table in enumerate(found)]
    found = [table for table in found if table.rows]
    # Each table takes three rows for its heads, and the short ones leave their share to the rest.
    room = int((area[3] - y) / ROW) - 3 * len(found)
    most = max(n for n in range(room + 1) if sum(min(n, len(t.rows)) for t in found) <= room)
    for table in found:
        y = _table(canvas, area, y, table, most)


def _main_rows(table: Table, with_usual: bool) -> Table:
    usual = ("SNA", "SNB", "ANB", "Wits appraisal", "FMA", "IMPA", "Overjet", "Overbite")
    kept = [
        index
        for index, row in enumerate(table.rows)
        if table.exceeds[index] or (with_usual and row[0] in usual)
    ]
    rows, exceeds = [table.rows[i] for i in kept], [table.exceeds[i] for i in kept]
    return replace(table, rows=rows, exceeds=exceeds)


def _table(canvas: Canvas, area: Box, y: float, table: Table, most: int) -> float:
    """Returns the height at which it ends. If not all rows fit, those that exceed come first."""
    left, _, right, _ = area
    order = sorted(range(len(table.rows)), key=lambda index: not table.exceeds[index])
    canvas.text((left, y + ROW), table.title, 17, bold=True)
    if more := order[most:]:
        beyond = sum(table.exceeds[i] for i in more)
        text = f"And {beyond} more beyond the uncertainty" if beyond else "Not all rows are shown"
        canvas.text((right, y + ROW), text, 13, palette.MUTED, "right")
    y += 2 * ROW
    panel.rule(canvas, area, y + ROW / 2)
    lines = [(table.headers, 13, palette.MUTED)]
    lines += [
        (table.rows[i], 14, EXCEEDS if table.exceeds[i] else palette.INK)
        for i in sorted(order[:most])
    ]
    for cells, size, colour in lines:
        bold = colour == EXCEEDS
        canvas.text((left, y), shorten(cells[0], size, 188, bold), size, colour, bold=bold)
        for cell, edge in zip(cells[1:-1], COLUMNS, strict=True):
            canvas.text((left + edge, y), cell, size, colour, "right", bold)
        y += ROW
    return y


def _footer(canvas: Canvas, comparison: Comparison) -> float:
    paragraphs, width = notes(comparison), WIDTH - 2 * MARGIN
    warnings = [text for text in paragraphs if text.startswith(WARNING)]
    rest = " ".join(text for text in paragraphs if not text.startswith(WARNING))
    lines = png.warning_lines(warnings, width, "JSON file")
    return png.paint_footer(canvas, lines + png.footer_lines([rest], width, palette.MUTED))

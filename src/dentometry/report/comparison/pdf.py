"""A comparison as a PDF, for the patient's record."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from reportlab.platypus import Flowable, KeepTogether

from dentometry.core.radiograph import Radiograph
from dentometry.io.identity import Identity
from dentometry.io.result import Review
from dentometry.report import palette, perio_drawing
from dentometry.report.comparison.changes import Comparison
from dentometry.report.comparison.figures import Figure, figures
from dentometry.report.comparison.notes import WARNING, notes, summary
from dentometry.report.comparison.tables import Table, tables
from dentometry.report.pdf import blocks, document, shapes, text
from dentometry.report.pdf.pictures import UNIT, Overlay
from dentometry.report.wording import NOT_A_DEVICE, with_minus

TITLE = "Comparison of two radiographs"
PICTURE_HEIGHT = 400
_STATES = get_args(Review.model_fields["state"].annotation)


def render(
    comparison: Comparison, radiographs: Sequence[Radiograph], identities: Sequence[Identity]
) -> bytes:
    """Periapicals need their two radiographs, and cephalograms none."""
    results = comparison.results
    lines = [line for line in notes(comparison) if line != NOT_A_DEVICE]  # The footer says it.
    story: list[Flowable] = []
    for (when, result), identity in zip(results.items(), identities, strict=True):
        story += [text.paragraph(when.capitalize(), text.LEAD), blocks.patient(identity, result)]
    story += [
        *blocks.notices([line for line in lines if line.startswith(WARNING)]),
        text.paragraph(summary(comparison), text.style(10, font=text.BOLD, spaceAfter=6)),
        *(_films(comparison, radiographs) if radiographs else _tracings(figures(comparison))),
        *blocks.notes(line for line in lines if not line.startswith(WARNING)),
        *map(_table, tables(comparison)),
    ]
    for when, result in results.items():
        if result.has_clinicians_work:
            story += blocks.review(result, f"Review of the image {when}")
    # Each page's head shows the less reviewed of the two.
    review = Review(state=min((one.review.state for one in results.values()), key=_STATES.index))
    patient = max(identities, key=lambda one: (bool(one.patient_id), bool(one.name)))
    return document.build(TITLE, patient, review, story, TITLE)


def is_ours(path: Path) -> bool:
    return document.subject_of(path) == TITLE


def _films(comparison: Comparison, radiographs: Sequence[Radiograph]) -> Iterator[Flowable]:
    row = [
        Overlay(result, film, perio_drawing.draw(result), (), when.capitalize(), (230, 230))
        for (when, result), film in zip(comparison.results.items(), radiographs, strict=True)
    ]
    yield blocks.grid([row], (1, 1), [])


def _tracings(found: list[Figure]) -> Iterator[Flowable]:
    if not found:
        return
    first, *rest = found
    row: list[blocks.Cell] = [_Tracing(first, PICTURE_HEIGHT, with_legend=True)]
    if rest:
        row.append([_Tracing(one, (PICTURE_HEIGHT + 4) / len(rest) - 4) for one in rest])
    padding = [("LEFTPADDING", *blocks.ALL, 0), ("RIGHTPADDING", *blocks.ALL, 4)]
    yield blocks.grid([row], (3, 2)[: len(row)], padding, splitInRow=0)


class _Tracing(Flowable):
    spaceAfter = 4  # noqa: N815

    def __init__(self, figure: Figure, height: float, with_legend: bool = False) -> None:
        super().__init__()
        self.figure, self.height = figure, height
        self.legend = figure.legend if with_legend else []

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width = width
        return self.width, self.height

    def draw(self) -> None:
        canvas = self.canv
        canvas.setFillColor(palette.PANEL)
        canvas.roundRect(0, 0, self.width, self.height, 4, stroke=0, fill=1)
        canvas.setFont(text.BOLD, 8.5)
        canvas.setFillColor(palette.INK)
        canvas.drawString(8, self.height - 14, self.figure.title)
        x = 8.0
        for colour, name in self.legend:
            canvas.setFillColor(colour)
            canvas.drawString(x, 8, name)
            x += canvas.stringWidth(name) + 14
        canvas.transform(UNIT, 0, 0, -UNIT, 0, self.height)
        area = 8, 40, self.width / UNIT - 8, self.height / UNIT - (44 if self.legend else 8)
        shapes.paint(canvas, self.figure.shapes, self.figure.fitted(area), area)


def _table(table: Table) -> Flowable:
    marks: list[blocks.Command] = []
    for row, exceeds in enumerate(table.exceeds, start=1):
        if exceeds:
            cells = (0, row), (-1, row)
            marks += [("TEXTCOLOR", *cells, text.CRIMSON), ("FONTNAME", *cells, text.BOLD)]
    rows = [[with_minus(cell) for cell in row] for row in table.rows]
    body = blocks.table(table.headers, rows, (30, 13, 13, 13, 18, 11), range(1, 6), marks)
    return KeepTogether([blocks.heading(table.title), body])

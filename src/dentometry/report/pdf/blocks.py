"""The parts of a page: the patient's particulars, cards, notices and tables."""

from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath
from typing import Any

from reportlab.platypus import Flowable, Table

from dentometry.io.identity import Identity
from dentometry.io.result import Result
from dentometry.report import corrections
from dentometry.report.pdf import text
from dentometry.report.pdf.document import WIDTH, approval, day
from dentometry.report.pdf.text import paragraph
from dentometry.report.wording import MISSING, REVIEW_STATES, Statement, with_minus

Cell = str | Flowable | list[Flowable]
"""A plain string neither wraps nor finds rare letters, so it is for the report's own words."""
Command = tuple[Any, ...]
ALL = (0, 0), (-1, -1)
GAP = 8
_STATE = text.style(8.5, font=text.BOLD, spaceAfter=2, keepWithNext=True)


def patient(identity: Identity, result: Result) -> Table:
    age, sex, path = result.patient.age, result.patient.sex, result.source.path
    return facts(
        {
            "Patient": identity.name,
            "Patient ID": identity.patient_id,
            "Born": day(identity.born) if identity.born else None,
            "Age": None if age is None else f"{round(age, 1):g} years",
            "Sex": sex and sex.capitalize(),
            "Radiograph taken": day(identity.taken) if identity.taken else None,
            "File": path and PureWindowsPath(path).name,  # It splits at either kind of slash.
        },
        spans={"Patient": 3, "Patient ID": 2, "File": 3},
        columns=6,
    )


def facts(values: dict[str, str | None], spans: dict[str, int], columns: int = 4) -> Table:
    """Captioned values, in rows. `spans` gives the columns of those that take several."""
    cells: list[Cell] = []
    commands: list[Command] = [("BOTTOMPADDING", *ALL, 5), ("LEFTPADDING", *ALL, 0)]
    for caption, value in values.items():
        row, column = divmod(len(cells), columns)
        if more := spans.get(caption, 1) - 1:
            commands.append(("SPAN", (column, row), (column + more, row)))
        value_line = paragraph(text.for_cell(value or MISSING), text.STRONG if value else text.NOTE)
        cells += [[paragraph(caption, text.CAPTION), value_line], *[""] * more]
    rows = [cells[start : start + columns] for start in range(0, len(cells), columns)]
    return grid(rows, [1] * columns, [("TOPPADDING", *ALL, 0), *commands], spaceAfter=3)


def review(result: Result, title: str = "Review") -> list[Flowable]:
    """Who approved the result, and all that was changed in it."""
    signed = approval(result.review)
    state = f"Approved {signed}" if signed else REVIEW_STATES[result.review.state]
    changes = corrections.lines(result) or ["No point was moved, added or removed."]
    return [heading(title), paragraph(state, _STATE), *map(paragraph, changes)]


def summary(statements: Sequence[Statement]) -> Table:
    """A verdict that is still open has the colour of a caution."""
    rows = [
        [
            paragraph(one.topic, text.style(8.5, text.MUTED)),
            paragraph(
                one.verdict, text.style(8.5, text.AMBER if one.is_open else text.INK, text.BOLD)
            ),
            paragraph(text.for_cell(with_minus(one.detail)), text.NOTE),
        ]
        for one in statements
    ]
    commands: list[Command] = [
        ("BACKGROUND", *ALL, text.TINT),
        ("LINEBELOW", (0, 0), (-1, -2), 0.8, "#ffffff"),
        ("VALIGN", *ALL, "MIDDLE"),
        ("TOPPADDING", *ALL, 3.5),
        ("BOTTOMPADDING", *ALL, 4),
    ]
    return grid(rows, (18, 37, 45), commands)


def notices(lines: Sequence[str]) -> list[Flowable]:
    """What the reader must not miss."""
    commands: list[Command] = [
        ("BACKGROUND", *ALL, "#fdf5e6"),
        ("LINEBEFORE", *ALL, 2, text.AMBER, "butt"),
        ("LEFTPADDING", *ALL, 9),
    ]
    rows = [[paragraph(line)] for line in lines]
    return [grid(rows, [1], commands, splitInRow=30)] if rows else []


def notes(lines: Iterable[str]) -> list[Flowable]:
    return [paragraph(line, text.NOTE) for line in lines]


def heading(title: str) -> Flowable:
    return paragraph(title, text.HEADING)


def table(
    header: Sequence[Cell],
    rows: Sequence[Sequence[Cell]],
    shares: Sequence[float],
    right: Iterable[int] = (),
    commands: Sequence[Command] = (),
) -> Table:
    """Ruled rows under a header that every page repeats. `right` are the columns of figures."""
    ruled: list[Command] = [
        ("VALIGN", *ALL, "MIDDLE"),
        ("TOPPADDING", *ALL, 1),
        ("BOTTOMPADDING", *ALL, 1.5),
        ("LINEBELOW", *ALL, 0.4, text.ink(text.RULE)),
        ("BACKGROUND", (0, 0), (-1, 0), text.TINT),
        ("FONT", (0, 0), (-1, 0), text.REGULAR, 7, 9.5),
        ("TEXTCOLOR", (0, 0), (-1, 0), text.ink(text.MUTED)),
        *(("ALIGN", (column, 0), (column, -1), "RIGHT") for column in right),
    ]
    return grid([header, *rows], shares, [*ruled, *commands], repeatRows=1, spaceAfter=3)


def grid(
    rows: Sequence[Sequence[Cell]],
    shares: Sequence[float],
    commands: Sequence[Command],
    **options: Any,
) -> Table:
    """As wide as the page."""
    plain: list[Command] = [
        ("FONT", *ALL, text.REGULAR, text.BODY.fontSize, text.BODY.leading),
        ("TEXTCOLOR", *ALL, text.ink(text.INK)),
        ("VALIGN", *ALL, "TOP"),
    ]
    widths = [WIDTH * share / sum(shares) for share in shares]
    options = {"spaceAfter": GAP} | options
    return Table([list(row) for row in rows], widths, style=[*plain, *commands], **options)

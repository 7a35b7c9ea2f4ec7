"""A4 pages that each say whose they are and who has reviewed them."""

import io
import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from threading import Lock
from urllib.parse import quote, unquote

from reportlab import rl_config
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate

from dentometry.io.identity import Identity
from dentometry.io.result import Review
from dentometry.report import wording
from dentometry.report.pdf import text

LEFT, BOTTOM, TOP = 46.0, 50.0, A4[1] - 84
WIDTH = A4[0] - 2 * LEFT
_STATE_WIDTH = 0.44 * WIDTH
_STATE_INKS = {"new": text.AMBER, "corrected": text.AMBER, "approved": text.GREEN}
_NAMELESS = "No patient name or ID is known"
_MARK = b"% Dentometry report of "
_TAIL_BYTES = 240
# ReportLab's fonts and settings are shared by all documents.
_BUILDING = Lock()


def build(
    title: str, identity: Identity, review: Review, story: Sequence[Flowable], subject: str
) -> bytes:
    """`subject` says what it is a report of, such as an image's hash, for `subject_of`."""

    def furnish(canvas: Canvas, _: BaseDocTemplate) -> None:
        _header(canvas, title, identity, review)
        _footer(canvas)

    file = io.BytesIO()
    frame = Frame(LEFT, BOTTOM, WIDTH, TOP - BOTTOM, 0, 0, 0, 0)
    document = BaseDocTemplate(
        file,
        pagesize=A4,
        pageTemplates=[PageTemplate(frames=[frame], onPage=furnish)],
        title=title,
        author="",
        subject="",
        creator="Dentometry",
        lang="en",
        initialFontName=text.REGULAR,
    )
    with _BUILDING:
        # ASCII85 would make the picture a quarter larger, in slow Python.
        before, rl_config.useA85 = rl_config.useA85, 0
        try:
            document.build(list(story), canvasmaker=_Numbered)
        finally:
            rl_config.useA85 = before
    body, _, ending = file.getvalue().rpartition(b"startxref")
    return body + _MARK + f"{quote(subject)}\nstartxref".encode() + ending


def subject_of(path: Path) -> str | None:
    """None unless `build` made this file. Signing or annotating it gives it another ending."""
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            return None
        with path.open("rb") as file:
            file.seek(-_TAIL_BYTES, io.SEEK_END)
            found = re.search(_MARK + rb"(\S*)\nstartxref\s+\d+\s+%%EOF\s*\Z", file.read())
    except (OSError, ValueError):
        return None
    return found and unquote(found[1])


def day(when: date) -> str:
    """The month is a word, since 03/04 is two different days in two countries."""
    return f"{when.day} {when:%b} {when.year}"


def approval(review: Review) -> str:
    """When and by whom, as far as is known."""
    at, by = review.approved_at, review.approved_by
    parts = [f"on {day(at)} at {at:%H:%M %Z}" if at else None, by and f"by {by}"]
    return " ".join(filter(None, parts)) if review.state == "approved" else ""


def _header(canvas: Canvas, title: str, identity: Identity, review: Review) -> None:
    room = WIDTH - _STATE_WIDTH - 10
    patient = " · ".join(filter(None, (identity.name, identity.patient_id))) or _NAMELESS
    text.one_line(title, text.TITLE, room).drawOn(canvas, LEFT, TOP + 30)
    text.one_line(patient, text.style(8.5, text.MUTED), room).drawOn(canvas, LEFT, TOP + 18)
    state = wording.REVIEW_STATES[review.state].rstrip(".")
    for words, look, y in (
        (state, text.style(9.5, _STATE_INKS[review.state], text.BOLD, alignment=TA_RIGHT), 32),
        (approval(review), text.style(8.5, text.MUTED, alignment=TA_RIGHT), 18),
    ):
        line = text.one_line(words, look, _STATE_WIDTH)
        line.drawOn(canvas, LEFT + WIDTH - _STATE_WIDTH, TOP + y)
    canvas.setStrokeColor(text.NAVY)
    canvas.line(LEFT, TOP + 11, LEFT + WIDTH, TOP + 11)


def _footer(canvas: Canvas) -> None:
    canvas.setStrokeColor(text.RULE)
    canvas.setLineWidth(0.5)
    canvas.line(LEFT, BOTTOM - 8, LEFT + WIDTH, BOTTOM - 8)
    made = f"Report of {day(date.today())}. {wording.NOT_A_DEVICE}"
    text.one_line(made, text.NOTE, WIDTH).drawOn(canvas, LEFT, BOTTOM - 22.5)
    canvas.doForm(f"number{canvas.getPageNumber()}")


class _Numbered(Canvas):
    """Fills in each page's number at the end, when the count is known."""

    def save(self) -> None:
        count = self.getPageNumber() - 1
        for page in range(1, count + 1):
            self.beginForm(f"number{page}")
            self.setFont(text.REGULAR, text.NOTE.fontSize)
            self.setFillColor(text.MUTED)
            self.drawRightString(LEFT + WIDTH, BOTTOM - 20, f"Page {page} of {count}")
            self.endForm()
        super().save()

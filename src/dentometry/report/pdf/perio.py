"""The pages of a periapical: its picture, its sites and findings, then the patient's mouth."""

from collections.abc import Iterator

from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, Spacer

from dentometry.core.radiograph import Radiograph
from dentometry.io.result import Result
from dentometry.perio.bone_loss import Site
from dentometry.perio.mouth import Mouth
from dentometry.perio.numbering import Numbering
from dentometry.perio.staging import STAGE_II_FROM, STAGE_III_ABOVE, Stage
from dentometry.report import (
    mouth_drawing,
    mouth_wording,
    perio_drawing,
    perio_panel,
    perio_wording,
    wording,
)
from dentometry.report.pdf import blocks, chart, text
from dentometry.report.pdf.pictures import Diagram, Overlay
from dentometry.report.wording import quantity, with_minus

TITLE = "Periodontal bone loss"
LOSS = chart.Scale(
    (0, 100),
    ((0, STAGE_III_ABOVE), (0, STAGE_II_FROM)),
    {
        0: "0",
        STAGE_II_FROM: f"{STAGE_II_FROM:g}",
        STAGE_III_ABOVE: f"{STAGE_III_ABOVE:g}",
        100: "100%",
    },
)
STAGE_INKS: dict[Stage | None, str] = {"I": text.AMBER, "II": text.AMBER, "III-IV": text.CRIMSON}
HOW_TO_READ = (
    "Bone loss is the share of the root's support that is lost beyond the healthy gap below the "
    "cemento-enamel junction (CEJ). The dot is the value and the line its 95% interval."
)
OTHERS_REVIEW = "The review state of this report holds for its own radiograph, not for the others."


def story(result: Result, radiograph: Radiograph, mouth: Mouth | None) -> Iterator[Flowable]:
    legend = perio_panel.LEGEND if result.teeth or result.findings else ()
    drawing = perio_drawing.draw(result)
    tallest = max(380 - 28 * len(result.teeth), 250)  # Leaves room for the table.
    yield Overlay(result, radiograph, drawing, legend, wording.provenance(result), (220, tallest))
    title = blocks.heading("Sites and findings")
    title.keepWithNext = False  # It would take the whole of a long table to the next page.
    yield from (CondPageBreak(90), title)
    if result.teeth:
        yield _sites(result)
    if worst := perio_wording.worst_site(result):
        name, site = worst
        yield text.paragraph(
            f"Worst site: {name}, {perio_wording.loss(site)} bone loss (95% interval "
            f"{perio_wording.loss_interval(site)}), stage {perio_wording.stage(site)}.",
            text.style(8.5, font=text.BOLD, spaceBefore=6, spaceAfter=2),
        )
    yield text.paragraph(perio_wording.unmeasured(result))
    yield from map(text.paragraph, perio_wording.findings(result))
    said = [HOW_TO_READ] * bool(result.teeth) + perio_wording.notes(result)
    yield Spacer(0, 5)
    yield from blocks.notes(said)
    if mouth and mouth.teeth:
        yield _mouth(mouth, result.numbering, " ".join(said))


def _mouth(mouth: Mouth, numbering: Numbering, said: str) -> Flowable:
    title = "Patient summary"
    parts: list[Flowable] = [blocks.summary(mouth_wording.summary(mouth, numbering))]
    notes = [note for note in mouth_wording.notes(mouth) if note not in said]
    if mouth.films > 1:
        title += f", from {mouth.films} radiographs"
        drawing = mouth_drawing.draw(mouth, numbering, mouth_drawing.ON_PAPER)
        parts.append(Diagram(drawing, mouth_drawing.SIZE))
        notes.append(OTHERS_REVIEW)
    return KeepTogether([blocks.heading(title), *parts, *blocks.notes(notes)])


def _sites(result: Result) -> Flowable:
    rows: list[list[blocks.Cell]] = []
    commands: list[blocks.Command] = [
        *(("FONTNAME", (column, 1), (column, -1), text.BOLD) for column in (0, 2, 5)),
        ("TEXTCOLOR", (0, 1), (0, -1), text.NAVY),
        ("TEXTCOLOR", (3, 1), (3, -1), text.MUTED),
        *(("LEFTPADDING", (column, 0), (column, -1), 16) for column in (4, 5, 7)),
    ]
    for index, tooth in enumerate(result.teeth):
        first = len(rows) + 1
        for side, site in tooth.sites.items():
            rows.append(["", side, *_site(site), ""])
            at = 5, len(rows)
            commands.append(("TEXTCOLOR", at, at, STAGE_INKS.get(site.stage, text.MUTED)))
        rows[first - 1][0] = perio_wording.tooth_name(result, index)
        rows[first - 1][-1] = tooth.furcation or ""
        ink = text.CRIMSON if tooth.furcation == "involved" else text.MUTED
        commands += [
            ("TEXTCOLOR", (7, first), (7, first), ink),
            ("NOSPLIT", (0, first), (-1, len(rows))),
            *(("SPAN", (column, first), (column, len(rows))) for column in (0, 7)),
        ]
    header: list[blocks.Cell] = [
        "Tooth", "Site", "Bone loss", "95% interval", chart.Ticks(LOSS), "Stage", "CEJ to bone",
        "Furcation",
    ]  # fmt: skip
    return blocks.table(header, rows, (38, 44, 50, 62, 130, 66, 56, 62), (2, 3, 6), commands)


def _site(site: Site) -> list[blocks.Cell]:
    loss, ink = site.bone_loss_pct, STAGE_INKS.get(site.stage, text.NAVY)
    return [
        perio_wording.loss(site),
        perio_wording.loss_interval(site),
        "" if loss is None else chart.Mark(LOSS, loss, site.interval, ink),
        perio_wording.stage(site),
        with_minus(quantity(site.cej_to_bone_mm, "mm")),
    ]

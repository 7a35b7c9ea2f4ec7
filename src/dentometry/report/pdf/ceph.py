"""The pages of a cephalogram: its tracing, then every analysis against its norms."""

import re
from collections.abc import Iterator

from reportlab.platypus import Flowable, KeepTogether, Paragraph

from dentometry.ceph.analyses import Norm
from dentometry.ceph.landmarks import LANDMARKS
from dentometry.core.radiograph import Radiograph
from dentometry.io.result import Result
from dentometry.report import ceph_drawing, ceph_panel, ceph_wording, wording
from dentometry.report.pdf import blocks, chart, text
from dentometry.report.pdf.pictures import Overlay
from dentometry.report.wording import quantity, span, with_minus

TITLE = "Cephalometric analysis"
SDS = chart.Scale((-4, 4), ((-2, 2), (-1, 1)), {-2: "−2 SD", 0: "0", 2: "+2 SD"})
SEVERITIES = (text.NAVY, text.AMBER, text.CRIMSON)
HOW_TO_READ = (
    "The dot is the value and the line its 95% interval. The bands lie within one and two "
    "standard deviations (SD) of the norm, and an arrow marks a value beyond four. A norm "
    "with no SD cannot be charted."
)


def story(result: Result, radiograph: Radiograph) -> Iterator[Flowable]:
    legend = ceph_panel.legend(result) if result.landmarks else []
    overlay = Overlay(
        result, radiograph, ceph_drawing.draw(result), legend, wording.provenance(result)
    )
    if all(measure.value is None for measure in result.measures.values()):
        yield from blocks.notices(["Too few points have been placed for any measure."])
        overlay.heights = (300, 420)
        yield overlay
        return
    yield blocks.summary(ceph_wording.summary(result))
    yield overlay
    analyses = result.norms or {"Measures": dict.fromkeys(result.measures)}
    for name, norms in analyses.items():
        yield _analysis(result, name, norms)
    yield blocks.heading("Notes")
    yield from blocks.notes(_notes(result, analyses))


def _analysis(result: Result, name: str, norms: dict[str, Norm | None]) -> Flowable:
    rows: list[list[blocks.Cell]] = []
    commands: list[blocks.Command] = [
        ("FONTNAME", (1, 1), (1, -1), text.BOLD),
        ("TEXTCOLOR", (2, 1), (2, -1), text.MUTED),
        ("LEFTPADDING", (3, 0), (3, -1), 12),
        ("RIGHTPADDING", (3, 0), (3, -1), 0),
    ]
    for row, (key, norm) in enumerate(norms.items(), 1):
        measure = ceph_wording.measure_of(result, key)
        off_by, mark = "", None
        if norm and (sds := ceph_wording.deviation(measure.value, norm)) is not None:
            low, high = (ceph_wording.deviation(e, norm) for e in measure.interval or (None, None))
            severity = ceph_wording.severity(sds)
            ends = None if low is None or high is None else (low, high)
            off_by, mark = f"{sds:+z.1f} SD", chart.Mark(SDS, sds, ends, SEVERITIES[severity])
            commands.append(
                ("TEXTCOLOR", (4, row), (4, row), SEVERITIES[severity] if severity else text.MUTED)
            )
        rows.append(
            [
                text.paragraph(text.for_cell(ceph_wording.name(key))),
                with_minus(quantity(measure.value, measure.unit)),
                with_minus(span(measure.interval, measure.unit)),
                _norm(norm),
                with_minus(off_by),
                mark or "",
            ]
        )
    title = text.paragraph(text.for_cell(name), text.style(9.5, text.NAVY, text.BOLD))
    header: list[blocks.Cell] = [title, "Value", "95% interval", "Norm", "Off by", chart.Ticks(SDS)]
    table = blocks.table(header, rows, (117, 47, 69, 149, 37, 89), (1, 2, 4), commands)
    # The work itself. Where its figures were looked up is for the result file and the manual.
    cited = (re.split(", via |; SD via ", norm.source)[0] for norm in norms.values() if norm)
    sources = "; ".join(dict.fromkeys(cited))
    credit = text.style(6.5, text.MUTED, leftIndent=6, spaceAfter=8)
    return KeepTogether(
        [table, text.paragraph(f"Norms: {sources or 'none for this patient'}", credit)]
    )


def _norm(norm: Norm | None) -> Paragraph:
    note = text.markup(text.for_cell(norm.note)) if norm and norm.note else ""
    small = f'<font size="6.5" color="{text.MUTED}">{note}</font>'
    return Paragraph(f"{with_minus(ceph_wording.norm_text(norm))} {small}", text.BODY)


def _notes(result: Result, analyses: dict[str, dict[str, Norm | None]]) -> Iterator[str]:
    listed = [(key, norm) for norms in analyses.values() for key, norm in norms.items()]
    yield HOW_TO_READ
    yield ceph_wording.BISECTED
    yield from ceph_wording.gaps(result, listed)
    names = (f"{one.name} ({key})" for key, one in LANDMARKS.items() if key in result.landmarks)
    yield f"Points: {', '.join(names)}."

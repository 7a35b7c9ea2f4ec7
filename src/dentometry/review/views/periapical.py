"""A periapical's teeth and findings, and its patient's mouth."""

from collections import Counter
from dataclasses import asdict

from dentometry.io.result import Result
from dentometry.perio.bone_loss import MeasuredTooth
from dentometry.perio.mouth import Mouth
from dentometry.perio.numbering import FDI_NUMBERS, Numbering, number_in
from dentometry.perio.staging import STAGE_II_FROM, STAGE_III_ABOVE
from dentometry.perio.tooth import FINDINGS, Side
from dentometry.report import mouth_drawing, mouth_wording, palette, perio_wording
from dentometry.report.wording import quantity
from dentometry.review.views import Json, shapes


def figures(result: Result) -> Json:
    counts = Counter(tooth.fdi for tooth in result.teeth)
    return {
        "teeth": [
            {
                "name": perio_wording.tooth_name(result, index),
                "fdi": tooth.fdi,
                "is_doubled": tooth.fdi is not None and counts[tooth.fdi] > 1,
                "roots": tooth.roots,
                "box": tooth.box,
                "furcation": tooth.furcation,
                "sites": {side: _site(tooth, side) for side in tooth.sites},
            }
            for index, tooth in enumerate(result.teeth)
        ],
        "findings": [
            {"kind": finding.kind, "name": FINDINGS[finding.kind]} for finding in result.findings
        ],
        "numbers": [[fdi, number_in(result.numbering, fdi)] for fdi in FDI_NUMBERS],
        "notes": [
            perio_wording.unmeasured(result),
            *perio_wording.findings(result),
            *perio_wording.notes(result),
        ],
    }


def _site(tooth: MeasuredTooth, side: Side) -> Json:
    site = tooth.sites[side]
    return {
        "why_missing": None if site.interval else perio_wording.why_missing(tooth, side),
        "loss": perio_wording.loss(site),
        "interval": perio_wording.loss_interval(site) if site.interval else "",
        "stage": perio_wording.stage(site),
        "mm": quantity(site.cej_to_bone_mm, "mm"),
        "colour": palette.STAGES[site.stage] if site.stage else palette.MUTED,
        "percent": site.bone_loss_pct,
        "range": site.interval,
        "bands": [(0, STAGE_III_ABOVE / 100), (0, STAGE_II_FROM / 100)],
    }


def mouth(charted: Mouth, numbering: Numbering) -> Json:
    return {
        "summary": [asdict(line) for line in mouth_wording.summary(charted, numbering)],
        "notes": mouth_wording.notes(charted),
        "frame": (0, 0, *mouth_drawing.SIZE),
        "shapes": shapes.encode(mouth_drawing.draw(charted, numbering, mouth_drawing.ON_SCREEN)),
    }

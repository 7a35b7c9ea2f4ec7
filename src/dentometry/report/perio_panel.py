"""The panel beside a periapical: the worst site, and bone loss by tooth and site."""

from dentometry.core.geometry import Box
from dentometry.io.result import Result
from dentometry.perio.bone_loss import Site
from dentometry.perio.staging import STAGE_II_FROM, STAGE_III_ABOVE
from dentometry.report import palette, panel, perio_drawing, perio_wording
from dentometry.report.canvas import Canvas, wrap
from dentometry.report.wording import NOT_KNOWN, quantity

TALLEST_ROW, SHORTEST_ROW = 46, 21
TOOTH_GAP = 0.4
"""In rows."""
# From the panel's left edge.
SIDE, LOSS, INTERVAL, CHART, CHART_WIDTH, STAGE = 58, 178, 262, 280, 130, 428
LEGEND: tuple[tuple[panel.Swatch, str, str], ...] = (
    ("line", palette.STAGES["none"], "No stage"),
    ("line", palette.STAGES["uncertain"], "Uncertain"),
    ("dashes", palette.STAGES[None], "No percentage"),
    ("line", palette.STAGES["I"], f"Stage I, under {STAGE_II_FROM:g}%"),
    ("line", palette.STAGES["II"], f"Stage II, to {STAGE_III_ABOVE:g}%"),
    ("line", palette.STAGES["III-IV"], f"Stage III-IV, over {STAGE_III_ABOVE:g}%"),
    ("region", perio_drawing.OUTLINE, "Point, 95% region"),
    ("dashes", perio_drawing.FINDING, "Finding"),
)


def paint(canvas: Canvas, area: Box, result: Result) -> None:
    headline, detail, colour = NOT_KNOWN, "No site has a percentage", palette.GREY
    if worst := perio_wording.worst_site(result):
        name, site = worst
        headline = f"{perio_wording.loss(site)} bone loss at {name}"
        interval = perio_wording.loss_interval(site)
        detail = f"95% interval {interval}%, stage {perio_wording.stage(site)}"
        colour = palette.STAGES[site.stage]
    top = panel.heading(
        canvas, area, "Periodontal bone loss", "Worst site", headline, detail, colour
    )
    bottom = panel.notes(canvas, area, perio_wording.notes(result))
    bottom = panel.legend(canvas, area, bottom, LEGEND)
    left, _, right, _ = area
    summary = [perio_wording.unmeasured(result), *perio_wording.findings(result)]
    lines = [line for text in summary for line in wrap(text, 16, right - left - 40)]
    height = 26 * len(lines) + 24
    y = top + 16
    if result.teeth:
        y = _teeth(canvas, (left, top + 28, right, bottom - height - 20), result) + 6
    canvas.box((left, y, right, y + height), palette.CARD, 10)
    for index, line in enumerate(lines):
        canvas.text((left + 20, y + 25 + 26 * index), line, 16)


def _teeth(canvas: Canvas, area: Box, result: Result) -> float:
    """Returns the height at which the rows end."""
    teeth = result.teeth
    left, y, right, bottom = area
    canvas.text((left, y), "Tooth", 13, palette.MUTED)
    canvas.text((left + LOSS, y), "Bone loss", 13, palette.MUTED, "right")
    canvas.text((left + INTERVAL, y), "Interval", 13, palette.MUTED, "right")
    canvas.text((left + CHART, y), "0", 13, palette.MUTED)
    canvas.text((left + CHART + CHART_WIDTH, y), "100%", 13, palette.MUTED, "right")
    canvas.text((left + STAGE, y), "Stage", 13, palette.MUTED)
    canvas.text((right, y), "CEJ to bone", 13, palette.MUTED, "right")
    y += 16
    rows = [2 + 0.75 * bool(tooth.furcation) + TOOTH_GAP for tooth in teeth]
    height = max(min((bottom - y) / sum(rows), TALLEST_ROW), SHORTEST_ROW)
    if y + sum(rows) * height > bottom + 1:
        bottom -= SHORTEST_ROW
    for index, (tooth, count) in enumerate(zip(teeth, rows, strict=True)):
        panel.rule(canvas, area, y)
        if y + count * height > bottom + 1:
            more = f"And {len(teeth) - index} more, in the result file."
            canvas.text((left, y + 14), more, 14, palette.MUTED)
            return y + SHORTEST_ROW
        first = y + height * (TOOTH_GAP + 1) / 2
        middle = first + height / 2
        canvas.box((left, middle - 16, left + 42, middle + 16), perio_drawing.OUTLINE, 7)
        name = perio_wording.tooth_name(result, index)
        canvas.text((left + 21, middle), name, 19, palette.SHADOW, "centre", bold=True)
        for row, (side, site) in enumerate(tooth.sites.items()):
            _site(canvas, area, first + row * height, side, site)
        if tooth.furcation:
            involved = tooth.furcation == "involved"
            colour = perio_drawing.FINDING if involved else palette.MUTED
            at = left + SIDE, first + 1.88 * height
            text = "Furcation involved" if involved else "Furcation lesion not seen"
            canvas.text(at, text, 14, colour, bold=involved)
        y += count * height
    return y


def _site(canvas: Canvas, area: Box, y: float, side: str, site: Site) -> None:
    left, _, right, _ = area
    colour = palette.STAGES[site.stage] if site.stage else palette.MUTED
    canvas.text((left + SIDE, y), side, 15, palette.MUTED)
    canvas.text((left + LOSS, y), perio_wording.loss(site), 18, palette.INK, "right", bold=True)
    canvas.text((left + INTERVAL, y), perio_wording.loss_interval(site), 14, palette.MUTED, "right")
    canvas.text((left + STAGE, y), perio_wording.stage(site), 16, colour, bold=True)
    canvas.text((right, y), quantity(site.cej_to_bone_mm, "mm"), 15, palette.INK, "right")
    if site.bone_loss_pct is not None:
        track = left + CHART, left + CHART + CHART_WIDTH
        bands = (0, STAGE_III_ABOVE / 100), (0, STAGE_II_FROM / 100)
        ends = site.interval and (site.interval[0] / 100, site.interval[1] / 100)
        panel.chart(canvas, track, y, bands, site.bone_loss_pct / 100, ends, colour)

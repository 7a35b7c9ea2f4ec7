"""The panel beside a cephalogram: the skeletal class, and key measures against their norms."""

from dentometry.ceph.analyses import Norm
from dentometry.core.geometry import Box
from dentometry.io.result import Result
from dentometry.report import ceph_drawing, ceph_wording, palette, panel
from dentometry.report.canvas import Canvas, shorten
from dentometry.report.wording import NOT_KNOWN, printable, quantity, span

GROUPS = {
    "Jaws": ("SNA", "SNB", "ANB", "Wits", "APDI", "facial-angle", "convexity"),
    "Vertical pattern": ("FMA", "SN-GoGn", "MMPA", "ODI", "gonial", "Y-axis"),
    "Incisors": (
        "U1-MxP", "IMPA", "interincisal", "overjet", "overbite", "U1-APog-mm", "L1-APog-mm",
    ),
    "Profile": ("UL-E", "LL-E", "soft-convexity"),
}  # fmt: skip
# These take the places of others that have no value, so a model of 19 points fills the panel too.
RESERVES = (
    "U1-APog-mm", "L1-APog-mm", "APDI", "ODI", "soft-convexity", "facial-angle", "convexity",
    "gonial", "Y-axis",
)  # fmt: skip
ROWS = 14
CHART_SDS = 4
CHART_WIDTH = 168
VALUE, NORM, NORM_WIDTH = 290, 312, 104  # From the panel's left edge.
GROUP_HEIGHT = 34
TALLEST_ROW = 50


def paint(canvas: Canvas, area: Box, result: Result) -> None:
    anb = ceph_wording.measure_of(result, "ANB")
    detail = f"From ANB {quantity(anb.value, 'deg')}, 95% interval {span(anb.interval, 'deg')}"
    if anb.value is None:
        detail = f"No ANB: {'; '.join(ceph_wording.why_missing(result, ['ANB']))}"
    headline = ceph_wording.skeletal(result) or NOT_KNOWN
    title = "Cephalometric analysis"
    top = panel.heading(canvas, area, title, "Skeletal class", headline, detail, palette.BLUE)

    bottom = panel.notes(canvas, area, [ceph_wording.BISECTED] * _has_occlusal_plane(result))
    bottom = panel.legend(canvas, area, bottom, legend(result))
    groups = _groups(result)
    if not groups:
        return
    y = top + 26
    left, _, right, _ = area
    chart = right - CHART_WIDTH / 2
    canvas.text((left + VALUE, y), "Value, 95% interval", 13, palette.MUTED, "right")
    canvas.text((left + NORM, y), "Norm", 13, palette.MUTED)
    for sds, text in ((-2, "-2 SD"), (0, "0"), (2, "+2 SD")):
        canvas.text(
            (chart + sds * CHART_WIDTH / 2 / CHART_SDS, y), text, 13, palette.MUTED, "centre"
        )
    y -= GROUP_HEIGHT / 2 + 2
    room = bottom - 8 - y - GROUP_HEIGHT * len(groups)
    height = min(room / sum(map(len, groups.values())), TALLEST_ROW)
    for name, keys in groups.items():
        canvas.text((left, y + GROUP_HEIGHT - 15), name.upper(), 13, palette.BLUE, bold=True)
        y += GROUP_HEIGHT
        panel.rule(canvas, area, y - 3)
        for key in keys:
            _row(canvas, (left, y, right, y + height), result, key)
            y += height


def _groups(result: Result) -> dict[str, list[str]]:
    wanted = [*(key for keys in GROUPS.values() for key in keys if key not in RESERVES), *RESERVES]
    shown = [key for key in wanted if ceph_wording.measure_of(result, key).value is not None][:ROWS]
    groups = {name: [key for key in keys if key in shown] for name, keys in GROUPS.items()}
    return {name: keys for name, keys in groups.items() if keys}


def _has_occlusal_plane(result: Result) -> bool:
    return {"U6", "L6", "U1", "L1"} <= result.landmarks.keys()


def legend(result: Result) -> list[tuple[panel.Swatch, str, str]]:
    points = result.landmarks
    entries: list[tuple[bool, tuple[panel.Swatch, str, str]]] = [
        (True, ("region", ceph_drawing.POINT, "Point, 95% region")),
        (True, ("line", ceph_drawing.PLANE, "Skeletal planes")),
        (_has_occlusal_plane(result), ("dashes", ceph_drawing.PLANE, "Occlusal plane")),
        ("U1A" in points or "L1A" in points, ("line", ceph_drawing.TEETH, "Incisors (schematic)")),
        (True, ("line", ceph_drawing.SKIN, "Profile (schematic)")),
        ({"Prn", "PogS"} <= points.keys(), ("dashes", ceph_drawing.SKIN, "E-line")),
        (
            any(point.source == "edited" for point in points.values()),
            ("region", ceph_drawing.EDITED, "Corrected point"),
        ),
    ]
    return [entry for drawn, entry in entries if drawn]


def norm_to_chart(result: Result, key: str) -> tuple[str, Norm | None]:
    """The first analysis's norm that can be charted, or else the first norm."""
    found = [(name, norm) for name, norms in result.norms.items() if (norm := norms.get(key))]
    return min(found, key=lambda named: named[1].sd is None) if found else ("", None)


def _row(canvas: Canvas, row: Box, result: Result, key: str) -> None:
    left, top, right, bottom = row
    y, measure = (top + bottom) / 2, result.measures[key]
    analysis, norm = norm_to_chart(result, key)
    sds = ceph_wording.deviation(measure.value, norm)
    severity = 0 if sds is None else ceph_wording.severity(sds)
    colour = palette.SEVERITIES[severity]
    canvas.text((left, y), ceph_wording.name(key), 17)
    value, interval = quantity(measure.value, measure.unit), span(measure.interval, measure.unit)
    canvas.text(
        (left + VALUE, y - 8), value, 18, colour if severity else palette.INK, "right", True
    )
    canvas.text((left + VALUE, y + 10), interval, 13, palette.MUTED, "right")
    if norm is None:
        canvas.text((left + NORM, y), "No norm", 13, palette.MUTED)
        return
    canvas.text((left + NORM, y - 8), shorten(ceph_wording.norm_text(norm), 15, NORM_WIDTH), 15)
    source = shorten(printable(analysis), 13, NORM_WIDTH)
    canvas.text((left + NORM, y + 10), source, 13, palette.MUTED)
    if sds is not None:

        def position(value: float) -> float:
            return 0.5 + (ceph_wording.deviation(value, norm) or 0.0) / CHART_SDS / 2

        bands = [(0.5 - n / CHART_SDS / 2, 0.5 + n / CHART_SDS / 2) for n in (2, 1)]
        ends = measure.interval and (position(measure.interval[0]), position(measure.interval[1]))
        track = right - CHART_WIDTH, right
        panel.chart(canvas, track, y, bands, 0.5 + sds / CHART_SDS / 2, ends, colour)

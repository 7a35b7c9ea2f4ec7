"""A cephalogram's summary, and one analysis as a deviation chart."""

from dataclasses import asdict

from dentometry.ceph.analyses import Norm
from dentometry.ceph.measures import MEASURES
from dentometry.io.result import Result
from dentometry.report import ceph_drawing, ceph_panel, ceph_wording
from dentometry.report.drawing import Shape
from dentometry.report.wording import printable, quantity, span
from dentometry.review.views import Json

Sections = dict[str, list[tuple[str, str, Norm | None]]]


def drawing(result: Result, analysis: str | None) -> list[Shape]:
    return ceph_drawing.draw(result, result.norms.get(analysis or ""))


def sections(result: Result, analysis: str | None) -> Sections:
    """By title: each measure, whose norm it has, and that norm. No analysis gives an overview."""
    if analysis in result.norms:
        return {analysis: [(key, "", norm) for key, norm in result.norms[analysis].items()]}
    return {
        title: [(key, *ceph_panel.norm_to_chart(result, key)) for key in keys]
        for title, keys in ceph_panel.GROUPS.items()
    }


def figures(result: Result, analysis: str | None) -> Json:
    shown = sections(result, analysis)
    listed = [(key, norm) for rows in shown.values() for key, _, norm in rows]
    notes = [ceph_wording.BISECTED] * ceph_drawing.needs_occlusal_plane(dict(listed))
    notes += ceph_wording.gaps(result, listed)
    if None in (result.patient.age, result.patient.sex):
        notes.append("Some norms depend on age and sex, which you can give under Details.")
    return {
        "analyses": list(result.norms),
        "summary": [asdict(statement) for statement in ceph_wording.summary(result)],
        "sections": [
            {"title": printable(title), "rows": [_row(result, *row) for row in rows]}
            for title, rows in shown.items()
        ],
        "notes": notes,
    }


def _row(result: Result, key: str, whose: str, norm: Norm | None) -> Json:
    measure = ceph_wording.measure_of(result, key)
    sds = ceph_wording.deviation(measure.value, norm)
    ends = [ceph_wording.deviation(end, norm) for end in measure.interval or ()]
    return {
        "key": key,
        "name": ceph_wording.name(key),
        "value": quantity(measure.value, measure.unit),
        "interval": span(measure.interval, measure.unit) if measure.interval else "",
        "norm": ceph_wording.norm_text(norm),
        "norm_note": printable(", ".join(filter(None, [whose, norm.note if norm else None]))),
        "norm_source": printable(norm.source) if norm else "",
        "sds": _charted(sds),
        "interval_sds": [_charted(end) for end in ends],
        "severity": 0 if sds is None else ceph_wording.severity(sds),
        "needs": MEASURES[key].needs if key in MEASURES else (),
    }


def _charted(sds: float | None) -> float | None:
    """No finer than the screen shows, or the page would redraw rows that a drag leaves alone."""
    return sds and round(sds, 2)

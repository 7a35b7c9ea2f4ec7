"""A student's points beside the result's. Nothing of it is saved."""

from dataclasses import replace

import numpy as np

from dentometry.analysis.measuring import measured
from dentometry.core.errors import UsageError
from dentometry.core.geometry import length
from dentometry.io.result import Result
from dentometry.report import ceph_drawing, ceph_wording, palette
from dentometry.report.drawing import Dot, Line, Shape, casing
from dentometry.report.wording import distance, quantity
from dentometry.review.edits.edit import Position
from dentometry.review.views import Json, cephalogram, shapes

WITHIN, BEYOND = palette.TEAL, palette.MAGENTA


def marked(result: Result, placed: dict[str, Position], analysis: str | None) -> Json:
    if not placed or not placed.keys() <= result.landmarks.keys():
        raise UsageError("Place at least one of this cephalogram's points first.")
    given = {name: result.landmarks[name] for name in placed}
    own = {name: replace(given[name], x=x, y=y) for name, (x, y) in placed.items()}
    offsets = {name: own[name].point - given[name].point for name in placed}
    is_within = {name: given[name].region.reach(offsets[name]) <= 1 for name in placed}

    drawing: list[Shape] = ceph_drawing.draw(result.model_copy(update={"landmarks": given}), ())
    for name, point in own.items():
        colour = WITHIN if is_within[name] else BEYOND
        line = Line(np.array([given[name].point, point.point]), colour, 2.0)
        drawing += [casing(line), line, Dot(point.point, colour, 4.5)]

    sizes = {name: float(length(offsets[name] * (result.image.spacing_mm or 1))) for name in own}
    return {
        "shapes": shapes.encode(drawing),
        "label_spots": shapes.label_spots(drawing, result),
        "mean_error": distance(np.array(list(offsets.values())), result.image),
        "errors": [
            {"name": name, "error": distance(offsets[name], result.image), "ok": is_within[name]}
            for name in sorted(placed, key=lambda name: -sizes[name])
        ],
        "measures": _measures(
            result, measured(result.model_copy(update={"landmarks": own})), analysis
        ),
    }


def _measures(result: Result, students: Result, analysis: str | None) -> list[list[str]]:
    """Each measure that the student's points give: its name, their value and the result's."""
    keys = [key for rows in cephalogram.sections(result, analysis).values() for key, _, _ in rows]
    pairs = {key: [ceph_wording.measure_of(one, key) for one in (students, result)] for key in keys}
    return [
        [ceph_wording.name(key), *(quantity(one.value, one.unit) for one in pair)]
        for key, pair in pairs.items()
        if pair[0].value is not None
    ]

"""From landmarks to measures with 95% intervals."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite

import numpy as np

from dentometry.ceph.facing import facing
from dentometry.ceph.formulas import MEASURES, MeasureDefinition, Unit
from dentometry.ceph.tracing import Tracing
from dentometry.core.geometry import Array
from dentometry.core.intervals import INTERVAL_SDS, probe, standard_deviations
from dentometry.core.landmark import Landmark

__all__ = ["MEASURES", "Measure", "MeasureDefinition", "Unit", "measure", "values"]

_MIRROR = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class Measure:
    value: float | None
    unit: Unit
    interval: tuple[float, float] | None


@np.errstate(all="ignore")
def measure(
    landmarks: Mapping[str, Landmark],
    pixel: tuple[float, float],
    in_mm: bool,
    interval_scales: Mapping[str, float],
) -> dict[str, Measure]:
    """Every measure, with no value where it cannot be had.

    `pixel` is a pixel's width and height. Unless it is `in_mm`, only their ratio counts.
    `interval_scales` holds the calibrated widening of each measure's interval.
    """
    found = _evaluate(probe(landmarks, pixel))
    sds = standard_deviations(np.array([*found.values()], ndmin=2))
    reaches = dict(zip(found, (INTERVAL_SDS * sds).tolist(), strict=False))
    measures = {}
    for key, definition in MEASURES.items():
        value = interval = None
        if key in found and (in_mm or definition.unit != "mm"):
            value = float(found[key][0])
            reach = reaches[key] * interval_scales.get(key, 1.0)
            interval = (value - reach, value + reach) if isfinite(reach) else None
        measures[key] = Measure(value, definition.unit, interval)
    return measures


@np.errstate(all="ignore")
def values(points: Mapping[str, Array]) -> dict[str, float | None]:
    """Every measure of plain points in millimetres. A NaN point counts as missing."""
    found = _evaluate({name: np.array([point], dtype=float) for name, point in points.items()})
    return {key: float(found[key][0]) if key in found else None for key in MEASURES}


def _evaluate(rows: Mapping[str, Array]) -> dict[str, Array]:
    """The measures that have a value in row 0, on all rows."""
    side = facing({name: points[0] for name, points in rows.items()})
    if side == "right":
        return _facing_right(rows)
    mirrored = _facing_right({name: points * _MIRROR for name, points in rows.items()})
    if side == "left":
        return mirrored
    # With too few points to tell front from back, only what does not depend on that is known.
    return {
        key: found
        for key, found in _facing_right(rows).items()
        if key in mirrored and np.isclose(found[0], mirrored[key][0])
    }


def _facing_right(rows: Mapping[str, Array]) -> dict[str, Array]:
    tracing = Tracing(rows)
    present = set(rows)
    results = {
        key: definition.formula(tracing)
        for key, definition in MEASURES.items()
        if present.issuperset(definition.needs)
    }
    return {key: found for key, found in results.items() if isfinite(found[0])}

"""The metrics of Lee et al. and of the ISBI 2015 challenge, and the coverage of regions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dentometry.ceph.measures import MEASURES, measure, values
from dentometry.core.errors import UsageError
from dentometry.core.geometry import length
from dentometry.datasets.sample import Points, Sample
from dentometry.evaluation.cases import Case
from dentometry.evaluation.challenge import CHALLENGE_MEASURES, challenge_class
from dentometry.evaluation.scorecard import (
    Cell,
    Plot,
    Scorecard,
    Table,
    mean,
    percent,
    rank_correlation,
    share_within,
)
from dentometry.models.manifest import family

LIMITS_MM = (2.0, 2.5, 3.0, 4.0)
LIMITS = {"mm": LIMITS_MM, "px": ()}
"""Success is defined in millimetres, so pixels have no rates."""


@dataclass(frozen=True)
class PointError:
    name: str
    device: str
    unit: Literal["mm", "px"]
    """Pixels where the image has no spacing."""
    distance: float
    """Infinite for a labelled point that the model did not give."""
    reach: float
    area: float


@dataclass(frozen=True)
class MeasureError:
    key: str
    truth: float
    value: float
    reach: float


def point_errors(
    case: Case, names: Sequence[str], truth: Points | None = None
) -> Iterator[PointError]:
    sample, landmarks = case.sample, case.calibrated.landmarks
    truth, pixel = _truth(sample) if truth is None else truth, _pixel(sample)
    unit: Literal["mm", "px"] = "mm" if sample.spacing_mm else "px"
    for name in names:
        if name in truth and name in landmarks:
            offset, region = truth[name] - landmarks[name].point, landmarks[name].region
            error, area = float(length(offset * pixel)), region.area * pixel[0] * pixel[1]
            yield PointError(name, sample.device, unit, error, region.reach(offset), area)
        elif name in truth:
            yield PointError(name, sample.device, unit, np.inf, np.inf, np.nan)


def measure_errors(case: Case) -> Iterator[MeasureError]:
    sample, pixel = case.sample, _pixel(case.sample)
    truths = values({name: point * pixel for name, point in _truth(sample).items()})
    in_mm = bool(sample.spacing_mm)
    given = measure(case.calibrated.landmarks, pixel, in_mm, case.calibration.interval_scales)
    for key, truth in truths.items():
        value, interval = given[key].value, given[key].interval
        if truth is not None and value is not None and interval and interval[1] > value:
            yield MeasureError(key, truth, value, abs(truth - value) / (interval[1] - value))


def region_reaches(case: Case) -> list[tuple[str, float]]:
    errors = point_errors(case, list(case.seen.landmarks))
    return [(family(error.name), error.reach) for error in errors]


def interval_reaches(case: Case) -> list[tuple[str, float]]:
    return [(error.key, error.reach) for error in measure_errors(case)]


def score(cases: Sequence[Case], names: Sequence[str]) -> Scorecard:
    """In millimetres, of the images that have a spacing; in pixels if none has."""
    samples = [case.sample for case in cases]
    labelled = dict.fromkeys(name for sample in samples for name in sample.landmarks)
    if labelled.keys().isdisjoint(names):
        raise UsageError(
            f"the model gives none of the labelled landmarks ({', '.join(labelled)}); "
            f"it gives {', '.join(names)}"
        )
    spaced = [case for case in cases if case.sample.spacing_mm]
    scored, unit = (spaced, "mm") if spaced else (cases, "px")
    errors = [error for case in scored for error in point_errors(case, names)]
    given = [error for error in errors if np.isfinite(error.distance)]
    measures = [error for case in cases for error in measure_errors(case)]
    overall = dict(zip(_point_columns(unit), _point_row(errors, unit), strict=True))
    left_out = {
        "images with no spacing": len(cases) - len(spaced),
        "points left alone, and not scored": sum(len(sample.left_alone) for sample in samples),
    }
    headline: dict[str, Cell] = {
        **{what: count for what, count in left_out.items() if count},
        f"mean radial error, {unit}": overall[unit],
        f"SD of the error, {unit}": overall["SD"],
        **{f"within {mm:g} mm, %": overall[f"≤{mm:g} %"] for mm in LIMITS[unit]},
        "landmarks not given": len(errors) - len(given),
        f"mean region, {unit}²": overall[f"{unit}²"],
        "rank correlation of region and error": rank_correlation(
            [error.area for error in given], [error.distance for error in given]
        ),
    }
    by_name = {name: [error for error in errors if error.name == name] for name in names}
    devices = sorted({error.device for error in errors})
    groups = {device: [error for error in errors if error.device == device] for device in devices}
    readers = {
        f"against the {reader} reader": [
            error
            for case in scored
            for error in point_errors(case, names, case.sample.readers.get(reader, {}))
        ]
        for reader in dict.fromkeys(reader for sample in samples for reader in sample.readers)
    }
    plotted = ("mm", "≤2 %", "held %") if spaced else ("px", "held %")
    tables = [
        _point_table("Landmarks", by_name, unit, plotted),
        _point_table("Devices and readers", groups | readers, unit),
        *([*_class_tables(measures), _measure_table(measures)] if measures else []),
    ]
    furthest = 5 if spaced else max((error.distance for error in given), default=1.0)
    limits = np.linspace(0, furthest, 51).tolist()
    curves = {
        name: share_within([error.distance for error in group], limits)
        for name, group in groups.items()
    }
    plot = Plot("Successful detection", f"radius, {unit}", "share of points", curves)
    return Scorecard(headline, tables, [plot])


def _truth(sample: Sample) -> Points:
    """A model's point that was left alone is no truth, and has no error."""
    return {name: p for name, p in sample.landmarks.items() if name not in sample.left_alone}


def _pixel(sample: Sample) -> tuple[float, float]:
    width = sample.spacing_mm or 1.0
    return width, width * sample.aspect


def _point_columns(unit: str) -> list[str]:
    return ["points", unit, "SD", *(f"≤{mm:g} %" for mm in LIMITS[unit]), "held %", f"{unit}²"]


def _point_row(errors: Sequence[PointError], unit: str) -> list[Cell]:
    given = [error for error in errors if np.isfinite(error.distance)]
    distances = [error.distance for error in given]
    return [
        len(errors),
        mean(distances),
        float(np.std(distances)) if given else None,
        *(percent(error.distance <= mm for error in errors) for mm in LIMITS[unit]),
        percent(error.reach <= 1 for error in given),
        mean(error.area for error in given),
    ]


def _point_table(
    title: str, groups: dict[str, list[PointError]], unit: str, plotted: tuple[str, ...] = ()
) -> Table:
    rows: list[list[Cell]] = [
        [name, *_point_row(group, unit)] for name, group in groups.items() if group
    ]
    return Table(title, ["", *_point_columns(unit)], rows, plotted)


def _class_tables(measures: Sequence[MeasureError]) -> list[Table]:
    scores: list[list[Cell]] = []
    confusion: list[list[Cell]] = []
    for key in CHALLENGE_MEASURES:
        pairs = [
            (challenge_class(key, error.truth), challenge_class(key, error.value))
            for error in measures
            if error.key == key
        ]
        label = "SN-GoGn (the paper's FMA)" if key == "SN-GoGn" else key
        classes = sorted({true for true, _ in pairs})
        recalls = [
            percent(given == c for true, given in pairs if true == c) or 0.0 for c in classes
        ]
        scores.append([label, percent(true == given for true, given in pairs), mean(recalls)])
        confusion += [
            [key, c, *(pairs.count((c, given)) for given in (1, 2, 3, 4))] for c in classes
        ]
    columns = ("accuracy %", "mean recall %")
    return [
        Table("The challenge's classes", ["", *columns], scores, columns),
        Table(
            "Confusion matrices",
            ["", "true class", "given 1", "given 2", "given 3", "given 4"],
            confusion,
        ),
    ]


def _measure_table(measures: Sequence[MeasureError]) -> Table:
    rows: list[list[Cell]] = []
    for key, definition in MEASURES.items():
        if own := [error for error in measures if error.key == key]:
            differences = [error.value - error.truth for error in own]
            held = percent(error.reach <= 1 for error in own)
            rows.append(
                [key, definition.unit, mean(map(abs, differences)), mean(differences), held]
            )
    return Table("Measures", ["", "unit", "mean error", "bias", "interval holds %"], rows)

"""Sizes a model's regions and intervals on held-out cases, and checks that by cross-validation."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from dentometry.core.errors import UsageError
from dentometry.datasets.sample import Sample
from dentometry.evaluation import ceph_metrics, conformal, perio_errors, usual_errors
from dentometry.evaluation.cases import Case, under
from dentometry.evaluation.scorecard import Cell, percent
from dentometry.models.manifest import Calibration

T = TypeVar("T")
Reaches = Callable[[Case], list[tuple[str, float]]]
REACHES: dict[str, tuple[Reaches, Reaches]] = {
    "ceph": (ceph_metrics.region_reaches, ceph_metrics.interval_reaches),
    "periapical": (perio_errors.region_reaches, perio_errors.interval_reaches),
}
FOLDS = 5
_UNFITTED = Calibration()
"""Marks a case for which the other folds had too few points."""


def fit(cases: Sequence[Case]) -> Calibration:
    """Regions first, since the intervals are made from them.

    Where sets differ in placement, the first set that has a landmark or a measure sets its size.

    Corrected results show only the errors that somebody chose to correct. Those are mostly the
    large ones, but may as well be small touches, so they can widen a scale and never narrow it.
    """
    samples = [case.sample for case in cases]
    check_enough_points(samples)
    if any(map(_left_alone, samples)):
        before = cases[0].calibration
        usual = before.usual_errors
    else:
        before, usual = Calibration(), usual_errors.fit(_by_first_set(usual_errors.misses, cases))
    of_regions, of_intervals = REACHES[cases[0].sample.kind]
    shaped = Calibration(usual_errors=usual)
    regions = conformal.scales(_by_first_set(of_regions, under(shaped, cases)))
    widest = max(before.region_scales.values(), default=0.0)
    regions = {k: max(scale, before.region_scales.get(k, widest)) for k, scale in regions.items()}

    sized = under(Calibration(usual_errors=usual, region_scales=regions), cases)
    reaches = _by_first_set(of_intervals, sized)
    # A user's own landmarks make no measure, and few measures rest on moved points alone.
    intervals = conformal.scales(reaches) if len(reaches) >= conformal.FEWEST else {}
    intervals = {k: max(s, before.interval_scales.get(k, 0.0)) for k, s in intervals.items()}
    return Calibration(
        usual_errors=usual, region_scales=regions, interval_scales=intervals, images=len(cases)
    )


def check_enough_points(samples: Sequence[Sample]) -> None:
    """Needs no model, so it can be asked before a training run is spent."""
    left_alone = sum(map(_left_alone, samples))
    placed = sum(map(_points, samples)) - left_alone
    if placed >= conformal.FEWEST:
        return
    others = f", since the {left_alone} that were left where a model put them cannot count"
    raise UsageError(
        f"{placed} independently placed points are too few to calibrate on"
        f"{others if left_alone else ''}. It takes {conformal.FEWEST}; "
        f"{'correct or trace' if left_alone else 'give'} more images"
    )


def cross_validated(cases: Sequence[Case]) -> list[Case]:
    """Each case under a calibration that was fitted without it."""
    validated = []
    for fold in range(FOLDS):
        try:
            fitted = fit([case for index, case in enumerate(cases) if index % FOLDS != fold])
        except UsageError:
            fitted = _UNFITTED
        validated += under(fitted, cases[fold::FOLDS])
    return validated


def coverage(cases: Sequence[Case], how: str) -> dict[str, Cell]:
    fitted = [case for case in cases if case.calibration is not _UNFITTED]
    return {
        f"{what} hold, {how}, %": percent(
            reach <= 1 for case in fitted for _, reach in reaches(case)
        )
        for what, reaches in zip(
            ("regions", "intervals"), REACHES[cases[0].sample.kind], strict=True
        )
    }


def _points(sample: Sample) -> int:
    ridges = sum(finding.point is not None for finding in sample.findings)
    return len(sample.landmarks) + sum(len(tooth.points) for tooth in sample.teeth) + ridges


def _left_alone(sample: Sample) -> int:
    ridges = sum(finding.left_alone for finding in sample.findings)
    return len(sample.left_alone) + sum(len(tooth.left_alone) for tooth in sample.teeth) + ridges


def _by_first_set(
    keyed: Callable[[Case], list[tuple[str, T]]], cases: Sequence[Case]
) -> list[tuple[str, T]]:
    owners: dict[str, str] = {}
    return [
        (key, value)
        for case in cases
        for key, value in keyed(case)
        if owners.setdefault(key, case.sample.dataset) == case.sample.dataset
    ]

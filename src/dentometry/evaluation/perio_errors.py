"""How each labelled tooth, keypoint and site of a periapical compares with the model's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dentometry.analysis.measuring import measured_teeth
from dentometry.core.geometry import length
from dentometry.core.intervals import INTERVAL_SDS, standard_deviation
from dentometry.core.landmark import Landmark
from dentometry.datasets.sample import LabelledTooth
from dentometry.evaluation.cases import Case
from dentometry.evaluation.tooth_matching import Matches, as_tooth, by_position, match
from dentometry.models.manifest import family
from dentometry.perio.bone_loss import (
    MeasuredTooth,
    Scale,
    depths,
    mean_diagonal,
    measure_teeth,
    percent_lost,
)
from dentometry.perio.tooth import APEXES, SIDES
from dentometry.perio.tooth_size import scale_from_teeth


@dataclass(frozen=True)
class ToothPair:
    label: LabelledTooth
    truth: MeasuredTooth
    named: MeasuredTooth | None
    placed: MeasuredTooth | None
    """The same prediction, by position."""


@dataclass(frozen=True)
class KeypointError:
    name: str
    share: float
    """Of the image's mean tooth-box diagonal; infinite for a point that was not given."""
    reach: float


def tooth_matches(case: Case) -> Matches:
    teeth, sample = case.seen.teeth, case.sample
    labels = [tooth.box for tooth in sample.teeth]
    return match(labels, [t.box for t in teeth], [t.score for t in teeth], sample.unmeasurable)


def finding_matches(case: Case, kind: str) -> list[tuple[int, int | None]]:
    """Each sure label's index with its prediction's, among all the image's findings."""
    labels = {
        i: f.box for i, f in enumerate(case.sample.findings) if f.kind == kind and not f.doubtful
    }
    given = {i: f for i, f in enumerate(case.seen.findings) if f.kind == kind}
    found = match(
        list(labels.values()),
        [f.box for f in given.values()],
        [f.score for f in given.values()],
        [],
    )
    indices = list(given)
    return [
        (i, None if j is None else indices[j]) for i, j in zip(labels, found.given, strict=True)
    ]


def _scale(case: Case) -> Scale:
    truths = [as_tooth(label, case.sample.jaw) for label in case.sample.teeth]
    aspect = case.sample.aspect
    return scale_from_teeth(case.seen.teeth or truths, aspect) or Scale((1, aspect))


def tooth_pairs(case: Case) -> list[ToothPair]:
    scale, seen = _scale(case), case.calibrated
    truths = measure_teeth([as_tooth(label, case.sample.jaw) for label in case.sample.teeth], scale)
    indices = tooth_matches(case).given
    turned = list(seen.teeth)
    for truth, index in zip(truths, indices, strict=True):
        if index is not None:
            turned[index] = by_position(truth, turned[index])
    widening = case.calibration.interval_scales, case.calibration.bone_level_sd_mm
    named = measured_teeth(seen.teeth, scale, *widening)
    placed = measured_teeth(turned, scale, *widening)
    return [
        ToothPair(label, truth, *((None, None) if i is None else (named[i], placed[i])))
        for label, truth, i in zip(case.sample.teeth, truths, indices, strict=True)
    ]


def keypoint_errors(case: Case, *, placed: bool) -> Iterator[KeypointError]:
    """A model's point that was left alone is no truth, and has no error."""
    diagonal = mean_diagonal([tooth.box for tooth in case.sample.teeth])

    def error(name: str, truth: np.ndarray, landmarks: dict[str, Landmark]) -> KeypointError:
        if name not in landmarks:
            return KeypointError(name, np.inf, np.inf)
        offset = truth - landmarks[name].point
        return KeypointError(
            name, float(length(offset)) / diagonal, landmarks[name].region.reach(offset)
        )

    for pair in tooth_pairs(case):
        given = pair.placed if placed else pair.named
        for name, point in pair.label.points.items():
            if name not in pair.label.left_alone:
                yield error(name, point, given.landmarks if given else {})
    for label, index in finding_matches(case, "ARR"):
        ridge = case.sample.findings[label].point
        if ridge is not None and diagonal and not case.sample.findings[label].left_alone:
            yield error(
                "ARR", ridge, {} if index is None else case.calibrated.findings[index].landmarks
            )


def region_reaches(case: Case) -> list[tuple[str, float]]:
    errors = keypoint_errors(case, placed=True)
    return [(family(error.name), error.reach) for error in errors if np.isfinite(error.reach)]


def interval_reaches(case: Case) -> list[tuple[str, float]]:
    """Of the part of the interval that the regions make, before it is cut off at zero."""
    pixel, reaches = _scale(case).pixel, []
    factor = INTERVAL_SDS * case.calibration.interval_scales.get("bone_loss_pct", 1.0)
    for pair in tooth_pairs(case):
        for side in SIDES:
            rests_on = {f"CEJ-{side[0]}", f"BL-{side[0]}", *APEXES[pair.label.roots]}
            if rests_on & pair.label.left_alone:
                continue
            truth, given = (t and depths(t, side, pixel) for t in (pair.truth, pair.placed))
            if truth and given and truth[1] is not None and given[1] is not None:
                lost = percent_lost(given[0], given[1])
                miss = abs(lost[0] - percent_lost(truth[0], truth[1])[0])
                reaches.append(("bone_loss_pct", float(miss) / (factor * standard_deviation(lost))))
    return reaches

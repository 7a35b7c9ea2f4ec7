"""How unsure the model was, to put first what most needs a clinician's eye."""

from statistics import fmean

from dentometry.analysis.measuring import readers_radius_mm, scale_of
from dentometry.io.result import Result
from dentometry.review.edits.points import points_of

NOTHING_FOUND = 4.0
PER_WARNING = 0.25


def doubt_of(result: Result) -> float:
    """The model's regions over those of readers, on average. Corrections do not change it."""
    mm = scale_of(result).pixel[0]
    ratios = [
        landmark.region.radii[0] * mm / readers_radius_mm(point.name)
        for point in points_of(result)
        if point.finding is None and (landmark := point.by_model(result))
    ]
    return fmean(ratios) + PER_WARNING * len(result.warnings) if ratios else NOTHING_FOUND

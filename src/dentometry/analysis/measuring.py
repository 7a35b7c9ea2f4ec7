"""From a result's landmarks to all its figures, whether a model or a clinician placed them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from dentometry.analysis import spacing as spacings
from dentometry.analysis.misplaced import MISPLACED, misplaced
from dentometry.ceph.facing import SKETCH
from dentometry.ceph.landmarks import landmark_radius_mm
from dentometry.ceph.measures import measure
from dentometry.core.landmark import Landmark, Region
from dentometry.io.result import Result
from dentometry.models import skull
from dentometry.models.observation import Observation
from dentometry.perio.bone_loss import MeasuredTooth, Scale, measure_teeth
from dentometry.perio.tooth import KEYPOINTS, READERS_RADIUS_MM, Finding, Tooth
from dentometry.perio.tooth_size import scale_from_teeth

USUAL_FILM_MM = {"ceph": skull.USUAL_FILM_MM, "periapical": 40.0}
UNKNOWN_SIZE_SD = 0.3
Owner = TypeVar("Owner", bound=Tooth | Finding)


def measured(result: Result) -> Result:
    """The result with its measures, and the regions of its edited points, made afresh."""
    result = _with_possible_spacing(result)
    scale, model = scale_of(result), result.model
    update: dict[str, Any]
    if result.kind == "ceph":
        landmarks = _sized(result.landmarks, scale)
        in_mm = result.image.spacing_mm is not None
        update = {
            "landmarks": landmarks,
            "measures": measure(landmarks, scale.pixel, in_mm, model.interval_scales),
        }
    else:
        teeth = [_with_sized(tooth, scale) for tooth in result.teeth]
        update = {
            "teeth": measured_teeth(teeth, scale, model.interval_scales, model.bone_level_sd_mm),
            "findings": [_with_sized(finding, scale) for finding in result.findings],
        }
    others = [line for line in result.warnings if not line.startswith(MISPLACED)]
    update["warnings"] = [*others, *misplaced(result, scale.pixel)]
    review = result.review
    is_altered = review.approved_digest is not None and review.approved_digest != result.digest()
    if is_altered or (review.state == "new" and result.has_clinicians_work):
        update["review"] = review.as_corrected()
    return result.model_copy(update=update)


def measured_teeth(
    teeth: Sequence[Tooth], scale: Scale, interval_scales: dict[str, float], bone_level_sd_mm: float
) -> list[MeasuredTooth]:
    return measure_teeth(teeth, scale, interval_scales.get("bone_loss_pct", 1.0), bone_level_sd_mm)


def scale_of(result: Result) -> Scale:
    """The spacing; without one, an estimate from which no length is reported."""
    image = result.image
    if image.spacing_mm:
        return Scale(image.spacing_mm)
    if from_teeth := scale_from_teeth(result.teeth, image.aspect):
        return from_teeth
    width = USUAL_FILM_MM[result.kind] / max(image.width, image.height * image.aspect)
    names = [name for name in result.landmarks if name in SKETCH]
    if len(names) > len(SKETCH) / 4:
        points = np.array([result.landmarks[name].point for name in names]) * (1, image.aspect)
        sketch = np.array([SKETCH[name] for name in names])
        width = float(np.sqrt(sketch.var(axis=0).sum() / max(points.var(axis=0).sum(), 1.0)))
    return Scale((width, width * image.aspect), UNKNOWN_SIZE_SD)


def readers_radius_mm(name: str) -> float:
    return READERS_RADIUS_MM if name in KEYPOINTS else landmark_radius_mm(name)


def _with_possible_spacing(result: Result) -> Result:
    """A tracing by hand shows only bit by bit whether the file's spacing fits the anatomy."""
    if not result.image.spacings_to_check:
        return result
    seen = Observation(result.landmarks, tuple(result.teeth))
    used, objections = spacings.choose(result.image.spacings_to_check, seen)
    others = [line for line in result.warnings if not line.startswith(spacings.OBJECTION)]
    return result.model_copy(
        update={"image": result.image.with_spacing(used), "warnings": [*others, *objections]}
    )


def _with_sized(owner: Owner, scale: Scale) -> Owner:
    return replace(owner, landmarks=_sized(owner.landmarks, scale))


def _sized(landmarks: dict[str, Landmark], scale: Scale) -> dict[str, Landmark]:
    """A point that a clinician placed is as sure as readers usually agree."""
    return {
        name: replace(point, region=Region.disc(readers_radius_mm(name), scale.pixel))
        if point.source == "edited"
        else point
        for name, point in landmarks.items()
    }

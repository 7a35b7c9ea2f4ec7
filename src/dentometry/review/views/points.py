"""The points that can be moved or placed, the least certain first."""

from dentometry.ceph.landmarks import LANDMARKS
from dentometry.core.landmark import LandmarkDefinition
from dentometry.io.result import Result
from dentometry.perio.tooth import KEYPOINTS
from dentometry.report.perio_wording import tooth_name
from dentometry.report.wording import distance, printable
from dentometry.review.edits.points import Point, lies_on_furcation, points_of
from dentometry.review.views import Json


def points(result: Result) -> list[Json]:
    """In the order of the model's regions, so that it holds while points are moved."""

    def vagueness(point: Point) -> float:
        by_model = point.by_model(result)
        return by_model.region.radii[0] if by_model else 0.0

    listed = list(points_of(result))
    ranked = sorted(enumerate(listed), key=lambda entry: -vagueness(entry[1]))
    return [_point(result, point) | {"order": order} for order, point in ranked]


def _point(result: Result, point: Point) -> Json:
    owner, by_model = point.owner_in(result), point.by_model(result)
    landmark, label = owner.landmarks.get(point.name), printable(point.name)
    described = (LANDMARKS | KEYPOINTS).get(point.name, LandmarkDefinition(label, ""))
    if landmark is None:
        status = "Removed" if by_model else "Not placed"
    elif landmark.source == "model":
        status = f"± {distance(landmark.region.longest_radius, result.image)}"
    elif by_model:
        status = f"Moved {distance(landmark.point - by_model.point, result.image)}"
    else:
        status = "Placed by hand"
    return {
        "id": f"{point.tooth}:{point.finding}:{point.name}",
        "point": point.model_dump(),
        "label": label if point.tooth is None else f"{tooth_name(result, point.tooth)} {label}",
        "name": described.name,
        "definition": described.definition,
        "status": status,
        "at": landmark and (landmark.x, landmark.y),
        "model_at": by_model and (by_model.x, by_model.y),
        "is_edited": landmark != by_model,
        "is_hidden": lies_on_furcation(owner, point.name),
    }

"""Moving, placing, removing and resetting one point."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from dentometry.ceph.landmarks import LANDMARKS
from dentometry.core.errors import UsageError
from dentometry.core.landmark import Landmark, Region
from dentometry.io.result import Record, Result
from dentometry.models.observation import LEFT_OUT, left_out
from dentometry.perio.tooth import FURCATION_LEVELS, Finding, Tooth, axis_of, keypoints_of
from dentometry.review.edits.edit import Edit, Position, check_in_image, item, replaced

Owner = Result | Tooth | Finding


class Point(Record):
    """A cephalogram's landmark, or a keypoint of the tooth or finding with that index."""

    name: str
    tooth: int | None = None
    finding: int | None = None

    def owner_in(self, result: Result) -> Owner:
        if self.tooth is not None:
            return item(result.teeth, self.tooth)
        return result if self.finding is None else item(result.findings, self.finding)

    def by_model(self, result: Result) -> Landmark | None:
        owner = self.owner_in(result)
        present = owner.landmarks.get(self.name)
        return present.by_model if present else owner.removed.get(self.name)


def points_of(result: Result) -> Iterator[Point]:
    """Every point that the result has or could have."""
    if result.kind == "ceph":
        yield from (Point(name=name) for name in LANDMARKS | result.landmarks | result.removed)
    for index, tooth in enumerate(result.teeth):
        yield from (Point(name=name, tooth=index) for name in keypoints_of(tooth.roots))
    for index, finding in enumerate(result.findings):
        if finding.kind == "ARR":
            yield Point(name="ARR", finding=index)


class PointEdit(Edit):
    point: Point

    @abstractmethod
    def landmark(self, by_model: Landmark | None) -> Landmark | None:
        """What takes the point's place."""

    def change(self, result: Result, norms: Path | None) -> Result:
        if self.point not in points_of(result):
            raise UsageError("This image has no such point.")
        owner = self.point.owner_in(result)
        landmarks, removed = dict(owner.landmarks), dict(owner.removed)
        for name in _moving_together(owner, self.point.name):
            by_model = self.point.model_copy(update={"name": name}).by_model(result)
            if landmark := self.landmark(by_model):
                landmarks[name] = landmark
                removed.pop(name, None)
            else:
                landmarks.pop(name, None)
                removed |= {name: by_model} if by_model else {}
        if isinstance(owner, Result):
            warnings = _still_true(result.warnings, landmarks)
            update = {"landmarks": landmarks, "removed": removed, "warnings": warnings}
            return result.model_copy(update=update)
        owner = replace(owner, landmarks=landmarks, removed=removed)
        if isinstance(owner, Tooth):
            teeth = replaced(result.teeth, self.point.tooth or 0, along_its_points(owner))
            return result.model_copy(update={"teeth": teeth})
        findings = replaced(result.findings, self.point.finding or 0, owner)
        return result.model_copy(update={"findings": findings})


class MovePoint(PointEdit):
    op: Literal["move"]
    to: Position

    def change(self, result: Result, norms: Path | None) -> Result:
        check_in_image(result, self.to)
        return super().change(result, norms)

    def landmark(self, by_model: Landmark | None) -> Landmark:
        placed = Landmark(*self.to, Region((1, 1), 0), "edited")  # Measuring sizes the region.
        if by_model is None:
            return placed
        position = by_model.x, by_model.y
        return replace(placed, model_position=position, model_region=by_model.region)


class RemovePoint(PointEdit):
    op: Literal["remove"]

    def landmark(self, by_model: Landmark | None) -> None:
        return None


class ResetPoint(PointEdit):
    op: Literal["reset"]

    def landmark(self, by_model: Landmark | None) -> Landmark | None:
        return by_model


def lies_on_furcation(owner: Owner, name: str) -> bool:
    """As a bone level in the furcation does where no lesion is seen."""
    points = owner.landmarks
    if name not in FURCATION_LEVELS or not {name, "FA"} <= points.keys():
        return False
    return bool(np.array_equal(points[name].point, points["FA"].point))


def _moving_together(owner: Owner, name: str) -> list[str]:
    """Left behind by the furcation's apex, the bone levels on it would read as a lesion."""
    carried = FURCATION_LEVELS if name == "FA" else ()
    return [name, *(level for level in carried if lies_on_furcation(owner, level))]


def along_its_points(tooth: Tooth) -> Tooth:
    """With the axis from its apexes to its neck. Without them all, the axis stays."""
    points = {name: landmark.point for name, landmark in tooth.landmarks.items()}
    necks = [points.get(name) for name in ("CEJ-m", "CEJ-d")]
    apexes = [points.get(name) for name in keypoints_of(tooth.roots) if name.startswith("RL")]
    if any(point is None for point in (*necks, *apexes)):
        return tooth
    axis_deg, crown = axis_of(np.array(necks).mean(axis=0) - np.array(apexes).mean(axis=0))
    return replace(tooth, axis_deg=axis_deg, crown=crown)


def _still_true(warnings: list[str], landmarks: dict[str, Landmark]) -> list[str]:
    """A point that the model left out may since have been placed."""
    kept: list[str] = []
    for line in warnings:
        if line.startswith(LEFT_OUT):
            names = line.removeprefix(LEFT_OUT).removesuffix(".").split(", ")
            kept += left_out([name for name in names if name not in landmarks])
        else:
            kept.append(line)
    return kept

"""Turns one image's COCO annotations into landmarks, or into teeth and findings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from dentometry.core.errors import UsageError
from dentometry.core.geometry import Array, Box, box_area, inside
from dentometry.core.radiograph import Kind
from dentometry.datasets.cleaning import (
    jaw_of,
    midline,
    placed_once,
    roots_of,
    strays,
    tooth_from,
    upright,
)
from dentometry.datasets.coco_file import Annotation, Category
from dentometry.datasets.loose_points import BareTooth, LoosePoint, match_points
from dentometry.datasets.sample import LabelledFinding, LabelledTooth, Points, Sample
from dentometry.datasets.spelling import (
    HEALTHY_MARK,
    are_teeth,
    class_named,
    keypoint_named,
    landmark_named,
    roots_named,
)
from dentometry.perio.tooth import FINDINGS, KEYPOINTS


class Reader:
    def __init__(
        self, path: Path, categories: Sequence[Category], origin: float, is_ours: bool
    ) -> None:
        self.path, self.origin = path, origin
        self.categories = {category.id: category for category in categories}
        names = [name for category in categories for name in _names(category)]
        if not names:
            raise UsageError(f"{path} has no category with keypoints; export COCO keypoints")
        if any(roots_named(one.name) for one in categories) and not any(map(keypoint_named, names)):
            raise UsageError(f"{path}: a tooth's keypoints must be named {', '.join(KEYPOINTS)}")
        self.kind: Kind = "periapical" if are_teeth(names) else "ceph"
        self.has_findings = any(class_named(one.name) in FINDINGS for one in categories)
        # Two that differ only in case, as N and n, stay apart.
        folded = Counter(name.casefold() for name in set(names))
        self.respelt = {
            n: landmark_named(n) for n in names if folded[n.casefold()] == 1 and not is_ours
        }

    def labelled(self, sample: Sample, annotations: Sequence[Annotation]) -> Sample:
        notes = list(sample.notes)
        fill = self._with_landmarks if sample.kind == "ceph" else self._with_teeth
        return replace(fill(sample, annotations, notes), notes=tuple(notes))

    def _refusal(self, annotation: Annotation, cause: str) -> UsageError:
        return UsageError(f"{self.path}, annotation {annotation.id}: {cause}")

    def _category(self, annotation: Annotation) -> Category:
        if annotation.category_id not in self.categories:
            raise self._refusal(annotation, f"there is no category {annotation.category_id}")
        return self.categories[annotation.category_id]

    def _points(self, annotation: Annotation) -> list[tuple[str, Array]]:
        names, values = _names(self._category(annotation)), annotation.keypoints
        if not values:
            return []
        if len(values) != 3 * len(names):
            cause = f"{len(values)} keypoint values, where its category needs {3 * len(names)}"
            raise self._refusal(annotation, f"it has {cause}")
        rows = zip(names, np.reshape(values, (-1, 3)), strict=True)
        return [(name, row[:2] - self.origin) for name, row in rows if row[2] > 0]

    def _box(self, annotation: Annotation) -> Box | None:
        """As it was before any turn."""
        if annotation.bbox is None or not any(annotation.bbox):
            return None
        x, y, width, height = annotation.bbox
        x, y = x - self.origin, y - self.origin
        return x, y, x + width, y + height

    def _outline(self, annotation: Annotation) -> Array | None:
        """The largest polygon. A run-length mask is not read."""
        polygons = annotation.segmentation if isinstance(annotation.segmentation, list) else []
        if any(len(polygon) % 2 for polygon in polygons):
            raise self._refusal(annotation, "a polygon has an odd number of values")
        # With only two values of x, it is the box again, as some exporters repeat it.
        rings = [np.reshape(p, (-1, 2)) - self.origin for p in polygons if len(set(p[::2])) > 2]
        return max(rings, key=lambda ring: cv2.contourArea(ring.astype(np.float32)), default=None)

    def _with_landmarks(
        self, sample: Sample, annotations: Sequence[Annotation], notes: list[str]
    ) -> Sample:
        attributes = [annotation.attributes for annotation in annotations]
        given = [named for one in annotations if not one.iscrowd for named in self._points(one)]
        points = [(self.respelt.get(name) or name, point) for name, point in given]
        return replace(
            sample,
            landmarks=placed_once(points, notes),
            readers={
                reader: {name: np.array(point) for name, point in own.items()}
                for one in attributes
                for reader, own in one.readers.items()
            },
            left_alone=frozenset(name for one in attributes for name in one.left_alone),
        )

    def _with_teeth(
        self, sample: Sample, annotations: Sequence[Annotation], notes: list[str]
    ) -> Sample:
        drawn: list[tuple[Annotation, int | None, list[tuple[str, Array]]]] = []
        unmeasurable, findings, loose = [], [], []
        for annotation in annotations:
            category, box = self._category(annotation), self._box(annotation)
            name = class_named(category.name)
            points = [(keypoint_named(n) or n, xy) for n, xy in self._points(annotation)]
            if name in FINDINGS and box and box_area(box) > 1:
                findings.append(_finding(annotation, name, box, dict(points)))
            elif name in (None, *FINDINGS) and len(category.keypoints) == 1:
                loose += [LoosePoint(*named) for named in points]
            elif name in FINDINGS:
                notes.append(f"annotation {annotation.id}, {name}, is left out: it has no box")
            elif annotation.iscrowd or not (
                name or points or category.name.strip().lower() == "tooth"
            ):
                unmeasurable += [upright(box, annotation.attributes.rotation)[0]] if box else []
            else:
                drawn.append((annotation, roots_named(category.name), points))
        findings, loose = _with_ridge_points(findings, loose)
        if loose:
            boxed = [(one, points) for one, _, points in drawn if self._box(one)]
            matches = match_points([self._bare(one) for one, _ in boxed], loose)
            for point, match in zip(loose, matches, strict=True):
                if match:
                    boxed[match.tooth][1].append((point.name, point.point))
                else:
                    notes.append(point.unmatched)
        teeth = []
        for annotation, roots, points in drawn:
            once = placed_once(points, notes, f" in annotation {annotation.id}")
            try:
                teeth.append(self._tooth(annotation, roots, once, notes))
            except UsageError:
                raise
            except ValueError as error:
                notes.append(f"annotation {annotation.id} is left out: {error}")
        return replace(
            sample,
            jaw=sample.jaw or jaw_of(teeth),
            teeth=tuple(teeth),
            unmeasurable=tuple(unmeasurable),
            findings=tuple(findings),
        )

    def _bare(self, annotation: Annotation) -> BareTooth:
        box, axis_deg = self._box(annotation), annotation.attributes.axis_deg
        if box and annotation.attributes.rotation:
            box, axis_deg = upright(box, annotation.attributes.rotation)
        return BareTooth(box or (0, 0, 0, 0), self._outline(annotation), axis_deg)

    def _tooth(
        self, annotation: Annotation, roots: int | None, points: Points, notes: list[str]
    ) -> LabelledTooth:
        attributes, bare = annotation.attributes, self._bare(annotation)
        is_healthy = points.pop(HEALTHY_MARK, None) is not None
        notes += strays(points, roots or roots_of(points))
        tooth = tooth_from(
            bare.box if any(bare.box) else None,
            roots,
            points,
            outline=bare.outline,
            axis_deg=bare.axis_deg,
            position=attributes.position,
            mesial_known=attributes.mesial_known,
            furcation="healthy" if is_healthy else attributes.furcation,
        )
        return replace(
            tooth,
            roots_known=tooth.roots_known and attributes.roots_known,
            apex_cut=attributes.apex_cut,
            left_alone=frozenset(attributes.left_alone),
        )


def _names(category: Category) -> list[str]:
    """Where each point is a category of its own, its one keypoint is often just numbered."""
    names = [name.strip() for name in category.keypoints]
    is_unnamed = len(names) == 1 and re.fullmatch(r"(?i)(new-|key)?(point)?[ _-]?\d*", names[0])
    return [category.name.strip()] if is_unnamed else names


def _finding(annotation: Annotation, name: str, box: Box, points: Points) -> LabelledFinding:
    line, rotation = annotation.attributes.line, annotation.attributes.rotation
    course = midline(box, rotation) if rotation and name == "PLS" else None
    return LabelledFinding(
        kind="ARR" if name == "ARR" else "PLS",
        box=upright(box, rotation)[0],
        doubtful=bool(annotation.iscrowd),
        point=points.get("ARR") if name == "ARR" else None,
        line=np.array(line) if line else course,
        left_alone=bool(annotation.attributes.left_alone),
    )


def _with_ridge_points(
    findings: list[LabelledFinding], loose: list[LoosePoint]
) -> tuple[list[LabelledFinding], list[LoosePoint]]:
    """An ARR box takes the loose ARR point in it, if there is just one."""
    filled = []
    for found in findings:
        own = [one for one in loose if one.name == "ARR" and inside(one.point, found.box, -2)]
        if found.kind == "ARR" and found.point is None and len(own) == 1:
            found = replace(found, point=own[0].point)
            loose = [one for one in loose if one is not own[0]]
        filled.append(found)
    return filled, loose

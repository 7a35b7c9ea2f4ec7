"""Makes samples of loose named points, as LabelMe and plain tables have them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from dentometry.core.geometry import Array, bounding_box, corners, inside, length
from dentometry.datasets.cleaning import jaw_of, placed_once, tooth_from
from dentometry.datasets.headers import with_header, with_numbered_patients
from dentometry.datasets.sample import (
    LabelledFinding,
    LabelledTooth,
    Points,
    Sample,
    mean_of_readers,
)
from dentometry.datasets.spelling import (
    are_teeth,
    class_named,
    keypoint_named,
    landmark_named,
    roots_named,
)
from dentometry.perio.tooth import FINDINGS, KEYPOINTS

LINE_MARGIN = 12.0
"""In pixels, from a PLS that is drawn as a line to its box, as the bundled model learnt them."""


@dataclass(frozen=True, eq=False)
class Mark:
    name: str
    point: Array
    reader: str = ""
    tooth: str = ""


@dataclass(frozen=True, eq=False)
class Shape:
    """A box, as two corners; an outline; or the line of a PLS."""

    name: str
    vertices: Array
    tooth: str = ""
    is_line: bool = False

    @property
    def finding(self) -> str | None:
        known = class_named(self.name)
        return known if known in FINDINGS else None


@dataclass
class Tracing:
    path: Path
    marks: list[Mark] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    splits: set[str] = field(default_factory=set)
    spacing_mm: float | None = None
    patient: str | None = None
    device: str | None = None
    notes: list[str] = field(default_factory=list)


def samples_from(tracings: Sequence[Tracing], folder: Path) -> list[Sample]:
    """They are periapicals if most points are a tooth's keypoints."""
    names = [mark.name for tracing in tracings for mark in tracing.marks]
    of_teeth = are_teeth(names)
    spellings = {n: keypoint_named(n) or n for n in names} if of_teeth else _spellings(tracings)
    has_findings = any(shape.finding for tracing in tracings for shape in tracing.shapes)
    samples = []
    for tracing in tracings:
        marks = [replace(mark, name=spellings[mark.name]) for mark in tracing.marks]
        sample = Sample(
            name=tracing.path.stem,
            path=tracing.path,
            kind="periapical" if of_teeth else "ceph",
            dataset=folder.resolve().name,
            splits=frozenset(tracing.splits),
            device=tracing.device or folder.resolve().name,
            spacing_mm=tracing.spacing_mm,
            patient=tracing.patient,
            findings_known=has_findings or not of_teeth,
        )
        notes = list(tracing.notes)
        if of_teeth:
            sample = _with_teeth(sample, marks, tracing.shapes, notes)
        else:
            readers = by_reader(marks, notes)
            named = {reader: points for reader, points in readers.items() if reader}
            sample = replace(sample, landmarks=mean_of_readers(readers), readers=named)
        samples.append(with_header(replace(sample, notes=tuple(notes))))
    return with_numbered_patients(samples)


def _spellings(tracings: Sequence[Tracing]) -> dict[str, str]:
    """Ours, or else the commonest. Two that one reader gives one image, as N and n, stay apart."""
    counts = Counter(mark.name for tracing in tracings for mark in tracing.marks)
    usual = {name.casefold(): name for name, _ in reversed(counts.most_common())}
    together: Counter[str] = Counter()
    for tracing in tracings:
        given = {(mark.reader, mark.tooth, mark.name) for mark in tracing.marks}
        folded = Counter((reader, tooth, name.casefold()) for reader, tooth, name in given)
        together.update({name for (_, _, name), count in folded.items() if count > 1})
    # On a few images only, that is a point placed twice.
    apart = {name for name, count in together.items() if 2 * count > len(tracings)}
    return {
        n: n if n.casefold() in apart else landmark_named(n) or usual[n.casefold()] for n in counts
    }


def by_reader(marks: Sequence[Mark], notes: list[str], where: str = "") -> dict[str, Points]:
    placed = defaultdict(list)
    for mark in marks:
        placed[mark.reader].append((mark.name, mark.point))
    readers = {
        reader: placed_once(own, notes, f"{where} by {reader}" if reader else where)
        for reader, own in placed.items()
    }
    return {reader: points for reader, points in readers.items() if points}


def _with_teeth(
    sample: Sample, marks: Sequence[Mark], shapes: Sequence[Shape], notes: list[str]
) -> Sample:
    if unknown := sorted({mark.name for mark in marks} - KEYPOINTS.keys()):
        notes.append(f"{', '.join(unknown)}: not a tooth's keypoint, and left out")
    findings = _findings(shapes, [mark for mark in marks if mark.name == "ARR"], notes)
    frames = {
        shape.tooth or f"in shape {number}": shape
        for number, shape in enumerate(shapes, 1)
        if not shape.finding
    }
    groups: dict[str, list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.name in KEYPOINTS and mark.name != "ARR":
            groups[mark.tooth or _holder(frames, mark.point)].append(mark)
    for label in [label for label in groups if label and label not in frames]:
        free = {name: shape for name, shape in frames.items() if name not in groups}
        if holder := _holder(free, np.mean([mark.point for mark in groups[label]], axis=0)):
            frames[label] = frames.pop(holder)
    teeth, unmeasurable = [], []
    for label in groups | frames:
        where = f" on tooth {label}" if label else ""
        points, frame = mean_of_readers(by_reader(groups[label], notes, where)), frames.get(label)
        if frame and not points:
            unmeasurable.append(bounding_box(frame.vertices))
            continue
        try:
            teeth.append(_tooth(points, frame))
        except ValueError as error:
            notes.append(f"the points{where} are left out: {error}")
    return replace(
        sample,
        jaw=jaw_of(teeth),
        teeth=tuple(teeth),
        unmeasurable=tuple(unmeasurable),
        findings=findings,
    )


def _tooth(points: Points, frame: Shape | None) -> LabelledTooth:
    return tooth_from(
        bounding_box(frame.vertices) if frame else None,
        roots_named(frame.name) if frame else None,
        points,
        outline=frame.vertices if frame and len(frame.vertices) > 2 else None,
    )


def _holder(frames: dict[str, Shape], point: Array) -> str:
    """The shape that a point lies deepest in, or just beside: CEJs lie on a tooth's very edge."""
    import cv2

    depths = {}
    for label, shape in frames.items():
        box = bounding_box(shape.vertices)
        if inside(point, box, -0.05 * float(length(np.subtract(box[2:], box[:2])))):
            ring = shape.vertices if len(shape.vertices) > 2 else corners(box)
            depths[label] = cv2.pointPolygonTest(ring.astype(np.float32), point.tolist(), True)
    return max(depths, key=depths.__getitem__, default="")


def _findings(
    shapes: Sequence[Shape], ridges: list[Mark], notes: list[str]
) -> tuple[LabelledFinding, ...]:
    findings = []
    for shape in shapes:
        box = bounding_box(shape.vertices)
        if shape.finding == "ARR":
            own = [mark for mark in ridges if inside(mark.point, box, -1.0)]
            ridges = [mark for mark in ridges if mark not in own]
            point = mean_of_readers(by_reader(own, notes)).get("ARR")
            findings.append(LabelledFinding("ARR", box, False, point, None))
        elif shape.is_line:
            box = bounding_box(np.reshape(box, (2, 2)) + np.outer((-1, 1), [LINE_MARGIN] * 2))
            findings.append(LabelledFinding("PLS", box, False, None, shape.vertices))
        elif shape.finding == "PLS":
            findings.append(LabelledFinding("PLS", box, False, None, None))
    if ridges:
        notes.append("an ARR point lies in no ARR box, and is left out")
    return tuple(findings)

"""The four donor models of Banks et al.: boxes of five classes, each with named keypoints."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dentometry.core.geometry import Array, Box, bounding_box, box_area, length
from dentometry.core.landmark import REGION_SDS, Landmark, Region
from dentometry.core.radiograph import Radiograph
from dentometry.models import pose_codecs
from dentometry.models.bundle import Bundle
from dentometry.models.detections import TOOTH_CLASSES, Detections, detect, segment
from dentometry.models.manifest import DETECTOR, SEGMENTER
from dentometry.models.observation import NO_TOOTH, Observation
from dentometry.models.periapical import EDGE_MARGIN, box_in_file, check_film_size
from dentometry.models.picture import Picture
from dentometry.perio.tooth import APEXES, KEYPOINTS, Finding, Tooth, axis_of, keypoints_of
from dentometry.perio.tooth_size import has_neck

DECODERS: dict[str, Callable[[pose_codecs.Outputs], tuple[Array, Array]]] = {
    "deeppose": pose_codecs.decode_offsets,
    "hrnet": pose_codecs.decode_peaks,
    "rtmpose": pose_codecs.decode_bins,
}
YOLO_SD = 0.05
"""YOLO proposes no spread, so its regions are discs of this share of the box's mean side."""
NECK = ("CEJ-m", "BL-m", "CEJ-d", "BL-d")
EVIDENCE_WEIGHT = 2.0
USUAL_TOOTH_MM = 22.0
APEX_MARGIN = 0.05
"""As a share of the box's length. A cut root's apex is mostly found just within the edge."""


@dataclass(frozen=True, eq=False)
class Pose:
    """An object's eleven keypoints, in the picture."""

    points: Array
    covariances: Array
    hidden: frozenset[str] = frozenset()


def observe(bundle: Bundle, picture: Picture, _radiograph: Radiograph) -> Observation:
    method, graphs = bundle.manifest.method, bundle.manifest.graphs
    found = detect(bundle, DETECTOR if DETECTOR in graphs else method, picture)
    ends = found.to_picture(found["boxes"].reshape(-1, 2, 2))
    boxes = [bounding_box(box) for box in ends]
    poses = _from_crops(bundle, picture, boxes) if DETECTOR in graphs else _from_cells(found, boxes)
    teeth, findings = [], []
    for kind, box, score, pose in zip(
        found.classes, ends, found.scores.tolist(), poses, strict=True
    ):
        in_file = box_in_file(box, picture)
        if kind >= TOOTH_CLASSES:
            is_ridge = kind == TOOTH_CLASSES
            landmarks = _landmarks(pose, ("ARR",) if is_ridge else (), picture, 0)
            findings.append(
                Finding(
                    kind="ARR" if is_ridge else "PLS", box=in_file, score=score, landmarks=landmarks
                )
            )
        elif tooth := _tooth(kind + 1, in_file, score, pose, picture):
            teeth.append(tooth)
    if not teeth:
        return Observation(warnings=(NO_TOOTH,))
    # By the boxes, since a donor that is unsure of the sides draws its necks too narrow.
    check_film_size(picture, USUAL_TOOTH_MM / max(max(_sides(tooth.box)) for tooth in teeth))
    best = max(tooth.score for tooth in teeth)
    return Observation(
        teeth=tuple(sorted(teeth, key=lambda tooth: tooth.box[0] + tooth.box[2])),
        findings=tuple(findings),
        evidence=EVIDENCE_WEIGHT * float(np.log(best / (1.001 - best))),
        masks=segment(bundle, SEGMENTER, picture) if SEGMENTER in graphs else None,
    )


def _from_cells(found: Detections, boxes: list[Box]) -> list[Pose]:
    return [
        Pose(
            found.to_picture(points),
            np.tile(YOLO_SD**2 * box_area(box) * np.eye(2), (len(KEYPOINTS), 1, 1)),
            frozenset(name for name, odds in zip(KEYPOINTS, visible, strict=True) if odds < 0),
        )
        for box, points, visible in zip(boxes, found["points"], found["visible"], strict=True)
    ]


def _from_crops(bundle: Bundle, picture: Picture, boxes: list[Box]) -> list[Pose]:
    method, poses = bundle.manifest.method, []
    for crop in map(pose_codecs.object_crop, boxes):
        outputs = bundle.run(method, [picture.crop(crop, pose_codecs.CROP_SIZE)])
        points, covariances = DECODERS[method]({k: v[0] for k, v in outputs.items()})
        poses.append(Pose(crop(points), crop.covariance(covariances)))
    return poses


def _landmarks(
    pose: Pose, names: tuple[str, ...], picture: Picture, margin: float
) -> dict[str, Landmark]:
    """Those that lie `margin` within the picture."""
    to_file = picture.to_file
    return {
        name: Landmark.of(to_file(point), to_file.covariance(covariance))
        for name, point, covariance in zip(KEYPOINTS, pose.points, pose.covariances, strict=True)
        if name in names and picture.clearance(point) > margin
    }


def _tooth(roots: int, box: Box, score: float, pose: Pose, picture: Picture) -> Tooth | None:
    points = dict(zip(KEYPOINTS, pose.points, strict=True))
    margin = EDGE_MARGIN * float(length(points["CEJ-m"] - points["CEJ-d"]))
    cut = {
        name
        for name in APEXES[roots]
        if name in pose.hidden or picture.clearance(points[name]) < APEX_MARGIN * max(_sides(box))
    }
    names = tuple(name for name in keypoints_of(roots) if name not in cut)
    landmarks = _landmarks(pose, names, picture, -margin)
    if not landmarks.keys() >= set(NECK):
        return None
    neck = (points["CEJ-m"] + points["CEJ-d"]) / 2
    crownward = neck - np.mean([points[name] for name in APEXES[roots]], axis=0)
    if cut or crownward[1] >= 0:
        crownward = np.array([0.0, -1.0])
    axis_deg, crown = axis_of(picture.to_file.linear @ crownward)
    tooth = Tooth(
        roots=roots,
        fdi=None,
        box=box,
        axis_deg=axis_deg,
        crown=crown,
        score=score,
        landmarks=landmarks,
        outline=(),
    )
    return tooth if has_neck(tooth) else _doubted(tooth)


def _sides(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def _doubted(tooth: Tooth) -> Tooth:
    """A donor that cannot tell mesial from distal may put both on one side: a tooth's width off."""
    region = Region((REGION_SDS * min(_sides(tooth.box)),) * 2, 0.0)
    doubted = {name: replace(tooth.landmarks[name], region=region) for name in NECK}
    return replace(tooth, landmarks=tooth.landmarks | doubted)

"""The whole-picture tasks of Banks et al.: boxes, with keypoints or with masks."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from torch import Tensor

from dentometry.core.geometry import Affine, Array, bounding_box, box_area, corners, inside
from dentometry.datasets.sample import Sample, stack
from dentometry.models.detections import CLASSES, EDGES_TO_CROP, MASK_STRIDE
from dentometry.perio.tooth import KEYPOINTS
from dentometry.training import augment
from dentometry.training.networks.layers import STRIDES, Tensors
from dentometry.training.networks.pyramid import Design
from dentometry.training.networks.rtmdet import RtmDet
from dentometry.training.networks.yolo import YoloPose, YoloSeg
from dentometry.training.objectives.rtmdet import rtmdet_loss
from dentometry.training.objectives.yolo import pose_loss, segmentation_loss
from dentometry.training.tasks.films import Film, both_ways
from dentometry.training.tasks.task import Example, Task

LEAST_IN_VIEW = 0.5
OTHER_DEVICE_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class LabelledObject:
    kind: int
    outline: Array
    points: Array
    """A row for each of the eleven keypoints, NaN where it is not to be taught."""


def objects_in(film: Film) -> list[LabelledObject]:
    names = tuple(KEYPOINTS)
    teeth = [
        LabelledObject(
            t.roots - 1, t.outline if t.outlined else corners(t.box), stack(t.points, names)
        )
        for t in film.labels.teeth
    ]
    return teeth + [
        LabelledObject(
            CLASSES.index(found.kind),
            corners(found.box),
            stack({} if found.point is None else {"ARR": found.point}, names),
        )
        for found in film.labels.findings
        if not found.doubtful
    ]


class ObjectTask(Task):
    design = Design(scores=CLASSES, stride=STRIDES[0])

    def __init__(self, samples: list[Sample], side: int) -> None:
        self.size = (side, side)
        self.films = both_ways(samples)
        self.objects = [self.taught(film) for film in self.films]
        self.most = max(1, *map(len, self.objects))

    def taught(self, film: Film) -> list[LabelledObject]:
        return objects_in(film)

    def example(self, rng: Generator) -> Example:
        index = int(rng.integers(len(self.films)))
        picture, side = self.films[index].picture, self.size[0]
        middle, zoom = Affine.centred(self.size), augment.log_uniform(rng, 0.88, 1.25)
        crop = picture.whole(self.size) @ middle.inverse() @ Affine.scale(zoom) @ middle
        crop = crop @ augment.jitter(rng, self.size, degrees=4, stretch=0.05, shift=0.03 * side)
        image = picture.crop(crop, self.size)
        if rng.random() < OTHER_DEVICE_SHARE:
            image = augment.other_device(rng, image)
        to_edges, shown = (crop @ EDGES_TO_CROP).inverse(), []
        for one in self.objects[index]:
            outline, points = to_edges(one.outline), to_edges(one.points)
            points[~inside(points, (0, 0, side, side))] = np.nan
            in_view = outline.clip(0, side)
            if box_area(bounding_box(in_view)) > LEAST_IN_VIEW * box_area(bounding_box(outline)):
                shown.append(LabelledObject(one.kind, in_view, points))
        empty = LabelledObject(0, np.zeros((1, 2)), stack({}, tuple(KEYPOINTS)))
        return image, self.targets(shown + [empty] * (self.most - len(shown)))

    def targets(self, objects: list[LabelledObject]) -> dict[str, ArrayLike]:
        return {
            "classes": [one.kind for one in objects],
            "boxes": [bounding_box(one.outline) for one in objects],
            "points": [one.points for one in objects],
        }


class RtmDetTask(ObjectTask):
    def network(self) -> RtmDet:
        return RtmDet(len(CLASSES), self.size[0])

    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor:
        return rtmdet_loss(outputs, targets)


class YoloPoseTask(ObjectTask):
    def network(self) -> YoloPose:
        return YoloPose(len(CLASSES), len(KEYPOINTS), self.size[0])

    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor:
        return pose_loss(outputs, targets)


class YoloSegTask(ObjectTask):
    design = Design(scores=("tooth",), stride=STRIDES[0])

    def __init__(self, samples: list[Sample], side: int) -> None:
        super().__init__([sample for sample in samples if is_outlined(sample)], side)

    def taught(self, film: Film) -> list[LabelledObject]:
        teeth = objects_in(film)[: len(film.labels.teeth)]
        return [LabelledObject(0, tooth.outline, tooth.points) for tooth in teeth]

    def targets(self, objects: list[LabelledObject]) -> dict[str, ArrayLike]:
        masks = (augment.polygon_mask(self.size, EDGES_TO_CROP(one.outline)) for one in objects)
        coarse = (self.size[0] // MASK_STRIDE,) * 2
        shrunk = [cv2.resize(mask, coarse, interpolation=cv2.INTER_AREA) for mask in masks]
        return super().targets(objects) | {"masks": np.array(shrunk)}

    def network(self) -> YoloSeg:
        return YoloSeg(1, self.size[0])

    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor:
        return segmentation_loss(outputs, targets)


def is_outlined(sample: Sample) -> bool:
    return bool(sample.teeth) and all(tooth.outlined for tooth in sample.teeth)

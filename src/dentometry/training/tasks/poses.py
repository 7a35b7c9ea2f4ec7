"""The top-down tasks of Banks et al.: the keypoints of the one object that a crop is about."""

from abc import abstractmethod

import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from dentometry.core.geometry import Array, bounding_box, extent, inside
from dentometry.datasets.sample import Sample
from dentometry.models import pose_codecs
from dentometry.models.picture import Image
from dentometry.perio.tooth import KEYPOINTS
from dentometry.training import augment
from dentometry.training.networks.deeppose import DeepPose, Flow
from dentometry.training.networks.hrnet import HrNet
from dentometry.training.networks.layers import Tensors
from dentometry.training.networks.pyramid import Design
from dentometry.training.networks.rtmpose import RtmPose
from dentometry.training.tasks.films import both_ways
from dentometry.training.tasks.objects import OTHER_DEVICE_SHARE, objects_in
from dentometry.training.tasks.task import Example, Task


class PoseTask(Task):
    size = pose_codecs.CROP_SIZE
    design = Design(maps=tuple(KEYPOINTS))

    def __init__(self, samples: list[Sample]) -> None:
        self.objects = [
            (film.picture, one)
            for film in both_ways(samples)
            for one in objects_in(film)
            if np.isfinite(one.points).any()
        ]

    @abstractmethod
    def encode(self, points: Array) -> dict[str, Image]: ...

    @abstractmethod
    def errors(self, outputs: Tensors, targets: Tensors) -> Tensor:
        """One for each keypoint of each crop."""

    def example(self, rng: Generator) -> Example:
        picture, one = self.objects[rng.integers(len(self.objects))]
        crop = pose_codecs.object_crop(bounding_box(one.outline))
        crop = crop @ augment.jitter(rng, self.size, degrees=7, stretch=0.08, shift=6)
        image, points = picture.crop(crop, self.size), crop.inverse()(one.points)
        if rng.random() < OTHER_DEVICE_SHARE:
            image = augment.other_device(rng, image)
        known = inside(points, extent(self.size))
        return image, {"known": known, **self.encode(np.nan_to_num(points))}

    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor:
        known = targets["known"]
        return (self.errors(outputs, targets) * known).sum() / known.sum().clamp(min=1)


class DeepPoseTask(PoseTask):
    def network(self) -> DeepPose:
        self.flow = Flow()
        return DeepPose(len(KEYPOINTS), self.flow)

    def encode(self, points: Array) -> dict[str, Image]:
        return {"offsets": pose_codecs.encode_offsets(points).astype(np.float32)}

    def errors(self, outputs: Tensors, targets: Tensors) -> Tensor:
        """Residual log-likelihood (Li et al., 2021): a Laplace density that the flow corrects."""
        spreads = outputs["spreads"] + 1e-6
        misses = (targets["offsets"] - outputs["offsets"]) / spreads * targets["known"][..., None]
        unlikeliness: Tensor = (spreads.log() + 2**0.5 * misses.abs()).sum(2) - self.flow(misses)
        return unlikeliness


class HrNetTask(PoseTask):
    def network(self) -> HrNet:
        return HrNet(len(KEYPOINTS))

    def encode(self, points: Array) -> dict[str, Image]:
        return {"maps": pose_codecs.encode_peaks(points)}

    def errors(self, outputs: Tensors, targets: Tensors) -> Tensor:
        return (outputs["maps"] - targets["maps"]).square().sum((2, 3))


class RtmPoseTask(PoseTask):
    def network(self) -> RtmPose:
        return RtmPose(len(KEYPOINTS), self.size)

    def encode(self, points: Array) -> dict[str, Image]:
        return pose_codecs.encode_bins(points)

    def errors(self, outputs: Tensors, targets: Tensors) -> Tensor:
        across, down = (
            functional.kl_div(outputs[axis].log_softmax(2), targets[axis], reduction="none").sum(2)
            for axis in ("across", "down")
        )
        return across + down

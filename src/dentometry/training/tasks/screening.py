"""The two screenings of Lee et al.: is this pixel true or false for the landmark?"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from dentometry.core.geometry import Affine, Array, length
from dentometry.datasets.sample import Sample
from dentometry.models import screening
from dentometry.models.heatmaps import cell_grid
from dentometry.models.picture import Image
from dentometry.models.screening import BayesianSettings, Screening
from dentometry.training import augment
from dentometry.training.networks.bayesian import PixelClassifier
from dentometry.training.networks.layers import Tensors
from dentometry.training.networks.pyramid import Design
from dentometry.training.tasks.cephalogram import CephalogramTask, School
from dentometry.training.tasks.task import Example

TRUE_SHARE = 200 / (200 + 500)


class ScreeningTask(CephalogramTask):
    """A crop is centred on a pixel drawn as the paper draws them, and all its pixels are taught."""

    true_mm: float
    false_mm: tuple[float, float]
    unaligned_share, other_device_share = 0.0, 0.7

    def __init__(
        self,
        samples: list[Sample],
        names: Sequence[str],
        schools: dict[str, School],
        settings: BayesianSettings,
        level: Screening,
    ) -> None:
        super().__init__(samples, names, schools)
        self.settings, self.level = settings, level
        cells = (level.taught_side,) * 2
        self.size = screening.crop_size(cells, level.taught_stride)
        self.design = Design(maps=self.names, stride=level.stride)
        self.cells = screening.cells_to_crop(level.taught_stride)(cell_grid(*cells, stride=1))
        chances = np.isfinite(self.points[..., 0]) * self.chances[:, None]
        self.image_chances = chances / chances.sum(axis=0)

    def network(self) -> PixelClassifier:
        return PixelClassifier(len(self.names), self.settings, self.level)

    def example(self, rng: Generator) -> Example:
        if self.settings.shared_trunk:
            image, labels = self._crop(rng, int(rng.integers(len(self.names))))
            return image[None], {"labels": labels}
        drawn = [self._crop(rng, row) for row in range(len(self.names))]
        own = [labels[row] for row, (_, labels) in enumerate(drawn)]
        return np.array([image for image, _ in drawn]), {"labels": own}

    def inputs(self, crops: list[Image]) -> Image:
        return screening.as_input(np.array(crops))

    def _crop(self, rng: Generator, row: int) -> tuple[Image, Array]:
        index = rng.choice(len(self.samples), p=self.image_chances[:, row])
        to_mm = self.alignments[index].inverse()
        points = to_mm(self.points[index])
        if rng.random() < TRUE_SHARE:
            pixel = points[row] + _in_ring(rng, 0, self.true_mm)
        else:
            pixel = self._false_pixel(rng, index, points[row])
        zoom, degrees = 1.0, 4.0
        if rng.random() < self.unaligned_share:
            zoom, degrees = augment.log_uniform(rng, 0.7, 1.45), 10.0
        change = augment.jitter(rng, (1, 1), degrees, stretch=0.05, shift=0)
        middle = self.cells[len(self.cells) // 2, len(self.cells) // 2]
        scale = Affine.scale(zoom * self.level.mm_per_pixel)
        crop = Affine.shift(pixel) @ change @ scale @ Affine.shift(-middle)
        image = self.pictures[index].crop(self.alignments[index] @ crop, self.size)
        if rng.random() < self.other_device_share:
            image = augment.other_device(rng, image)
        distance = length(crop(self.cells) - points[:, None, None])
        is_false = (distance > self.false_mm[0]) & (distance <= self.false_mm[1])
        return image, np.select([distance <= self.true_mm, is_false], [1.0, 0.0], np.nan)

    def _false_pixel(self, rng: Generator, index: int, point: Array) -> Array:
        return point + _in_ring(rng, *self.false_mm)

    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor:
        """Softmax cross-entropy, with true and false pixels in the paper's proportion."""
        labels = targets["labels"]
        errors = functional.binary_cross_entropy_with_logits(
            outputs["maps"], labels.nan_to_num(), reduction="none"
        )
        true, false = (
            (errors * (labels == label)).sum() / (labels == label).sum().clamp(min=1)
            for label in (1, 0)
        )
        return TRUE_SHARE * true + (1 - TRUE_SHARE) * false


class LowScreeningTask(ScreeningTask):
    """Its first look is at a picture whose scale and tilt are not yet known."""

    true_mm, false_mm = 18.0, (18.0, np.inf)
    unaligned_share, other_device_share = 0.4, 0.8

    def _false_pixel(self, rng: Generator, index: int, point: Array) -> Array:
        to_mm = self.alignments[index].inverse()
        return to_mm(rng.random(2) * self.pictures[index].size)


class HighScreeningTask(ScreeningTask):
    true_mm, false_mm = 0.9, (2.1, 40.0)


def _in_ring(rng: Generator, inner: float, outer: float) -> Array:
    return Affine.turn(rng.uniform(0, 360))((np.sqrt(rng.uniform(inner**2, outer**2)), 0))

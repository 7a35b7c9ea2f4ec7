"""The two cephalogram tasks: all landmarks on the whole skull, then each on its own patch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator
from torch import Tensor

from dentometry.ceph.facing import SKETCH
from dentometry.core.geometry import Affine, Array, bounding_box, corners, extent, inside
from dentometry.datasets.sample import Sample, stack
from dentometry.io.reader import read
from dentometry.models import skull, triage
from dentometry.models.observation import NotFoundError
from dentometry.models.picture import Picture
from dentometry.models.skull import PATCH_SIZE, SKULL_SIZE
from dentometry.training import augment
from dentometry.training.networks.layers import Tensors
from dentometry.training.networks.pyramid import Design
from dentometry.training.objectives.heatmaps import point_loss
from dentometry.training.tasks.task import Example, Task

NEIGHBOUR_WEIGHT = 0.5


@dataclass(frozen=True)
class School:
    """How to learn from a data set whose readers place some landmarks in their own way."""

    share: float = 1.0
    """How often its images are drawn, relative to the others."""
    apart: tuple[str, ...] = ()
    """These get patch channels of their own, which teach the network but are never reported."""
    ignored: tuple[str, ...] = ()


@cache
def upright(path: Path) -> Picture:
    """As a model will be shown it. A picture that is not recognised is taken as it is."""
    radiograph = read(path)
    picture = Picture.of(radiograph.pixels, radiograph.aspect)
    try:
        found = triage.recognise(picture)
    except NotFoundError:
        return picture
    return found.views[0].on_its_own() if found.kind == "ceph" else picture


def _spacing(sample: Sample, picture: Picture) -> float:
    """It only sets the size of the mean skull, so an estimate will do."""
    if sample.spacing_mm:
        return sample.spacing_mm
    names = [name for name in sample.landmarks if name in SKETCH]
    if len(names) < len(SKETCH) / 4:
        return skull.USUAL_FILM_MM / max(picture.size)
    points = picture.to_file.inverse()(stack(sample.landmarks, names))
    sketch = np.array([SKETCH[name] for name in names], dtype=float)
    return Affine.similarity(points, sketch).magnification


class CephalogramTask(Task):
    def __init__(
        self, samples: list[Sample], names: Sequence[str], schools: dict[str, School]
    ) -> None:
        self.samples = samples
        self.names = tuple(names)
        self.schools = [schools.get(sample.dataset, School()) for sample in samples]
        self.pictures = [upright(sample.path) for sample in samples]
        self.points = np.array(
            [
                picture.to_file.inverse()(stack(sample.landmarks, names))
                for picture, sample in zip(self.pictures, samples, strict=True)
            ]
        )
        for points, school in zip(self.points, self.schools, strict=True):
            points[np.isin(names, school.ignored)] = np.nan
        spacings = np.array(list(map(_spacing, samples, self.pictures)))
        self.mean_shape = skull.mean_shape_of(self.points * spacings[:, None, None])
        self.alignments = [skull.align(self.mean_shape, points) for points in self.points]
        shares = np.array([school.share for school in self.schools])
        self.chances = shares / shares.sum()

    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor:
        return point_loss(outputs["maps"], targets["points"], targets["weights"])


class SkullTask(CephalogramTask):
    """The network is run on the whole picture, then again on the skull that it found there."""

    size = SKULL_SIZE

    def __init__(
        self, samples: list[Sample], names: Sequence[str], schools: dict[str, School]
    ) -> None:
        super().__init__(samples, names, schools)
        self.design = Design(maps=self.names)

    def example(self, rng: Generator) -> Example:
        index = rng.choice(len(self.samples), p=self.chances)
        crop = skull.skull_crop(self.alignments[index], skull.SKULL_MM_PER_PIXEL, SKULL_SIZE)
        if rng.random() < 0.45:
            crop = crop @ augment.jitter(rng, SKULL_SIZE, degrees=4, stretch=0.05, shift=4)
        else:
            zoom = augment.log_uniform(rng, 0.95, 2.8)
            middle = Affine.centred(SKULL_SIZE)
            offset = rng.uniform(-1, 1, 2) * (8 + 36 * (1 - 1 / zoom))
            crop = crop @ middle.inverse() @ Affine.scale(zoom) @ Affine.shift(offset) @ middle
            crop = crop @ augment.jitter(rng, SKULL_SIZE, degrees=12, stretch=0.05, shift=0)
        to_crop = crop.inverse()
        picture = self.pictures[index]
        image = picture.crop(crop, SKULL_SIZE, augment.frame_grey(rng))
        if rng.random() < 0.35:
            window = to_crop(_tighter_window(rng, self.points[index]))
            image = augment.keep_within(image, window, augment.frame_grey(rng))
        # Points beyond the picture's edge are still taught: that is how they are known to be out.
        points = to_crop(self.points[index])
        weights = inside(points, extent(SKULL_SIZE))
        return augment.other_device(rng, image), {"points": points, "weights": weights}


def _tighter_window(rng: Generator, points: Array) -> Array:
    x0, y0, x1, y1 = bounding_box(points[np.isfinite(points[:, 0])])
    left, top, right, bottom = rng.uniform(-0.15, 0.7, 4) * (y1 - y0)
    return corners((x0 - left, y0 - top, x1 + right, y1 + bottom))


class PatchTask(CephalogramTask):
    """One network for all landmarks. Every landmark in a patch is taught, not only its own."""

    size = PATCH_SIZE
    mm_per_pixel = (0.27, 0.48)

    def __init__(
        self, samples: list[Sample], names: Sequence[str], schools: dict[str, School]
    ) -> None:
        super().__init__(samples, names, schools)
        own = [f"{dataset}:{name}" for dataset, school in schools.items() for name in school.apart]
        self.design = Design(maps=(*names, *own), context=False)
        self.targets = np.full((len(samples), len(self.design.maps), 2), np.nan)
        for index, (sample, school) in enumerate(zip(samples, self.schools, strict=True)):
            for name, point in zip(names, self.points[index], strict=True):
                channel = f"{sample.dataset}:{name}" if name in school.apart else name
                self.targets[index, self.design.maps.index(channel)] = point
        known = np.isfinite(self.targets[..., 0])
        # Crowded landmarks are also taught in each other's patches, so lone ones are drawn more.
        gaps = np.linalg.norm(self.mean_shape[:, None] - self.mean_shape, axis=-1)
        loneliness = dict(zip(names, (gaps < 10).sum(axis=1) ** -0.5, strict=True))
        appeal = [loneliness.get(channel) or 0.5 for channel in self.design.maps]
        chances = (known * self.chances[:, None] * appeal).ravel()
        self.cumulative = chances.cumsum() / chances.sum()

    def example(self, rng: Generator) -> Example:
        drawn = int(np.searchsorted(self.cumulative, rng.random()))
        index, channel = divmod(drawn, len(self.design.maps))
        mm_per_pixel = augment.log_uniform(rng, *self.mm_per_pixel)
        scaled = self.alignments[index] @ Affine.scale(mm_per_pixel)
        crop = skull.patch_crop(scaled, self.targets[index, channel], self.size)
        miss = (12 if rng.random() < 0.2 else 6) * self.size[0] / PATCH_SIZE[0]
        crop = crop @ augment.jitter(rng, self.size, degrees=6, stretch=0.06, shift=miss)
        picture = self.pictures[index]
        image = picture.crop(crop, self.size, augment.frame_grey(rng))
        points = crop.inverse()(self.targets[index])
        weights = NEIGHBOUR_WEIGHT * inside(points, extent(self.size), margin=7)
        weights[channel] = inside(points[channel], extent(self.size), margin=2)
        return augment.other_device(rng, image), {"points": points, "weights": weights}


class DetailTask(PatchTask):
    """A second, finer opinion on the same patches."""

    size = (80, 80)
    mm_per_pixel = (0.21, 0.31)


class WideTask(PatchTask):
    """An opinion from further away, for the landmarks that no sharp edge marks."""

    mm_per_pixel = (0.44, 0.66)

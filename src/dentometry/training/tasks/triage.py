"""Telling a thumbnail's kind, turn, handedness and polarity."""

import cv2
import numpy as np
from numpy.random import Generator
from torch import Tensor

from dentometry.core.geometry import Affine, Array, bounding_box, corners
from dentometry.datasets.sample import Sample
from dentometry.models.picture import Image, Picture, turned
from dentometry.models.tooth_frame import channels
from dentometry.models.triage import KINDS, SCORES, THUMBNAIL_SIZE, THUMBNAIL_STRETCH, TURNS
from dentometry.training import augment, other_views, wrong_images
from dentometry.training.networks.layers import Tensors
from dentometry.training.networks.pyramid import Design
from dentometry.training.objectives.heatmaps import binary_loss, class_loss
from dentometry.training.tasks.films import Film, mesial_is_right
from dentometry.training.tasks.task import Example, Task, picture_of
from dentometry.training.wrong_images import as_picture

SHARES = {"ceph": 0.14, "periapical": 0.43, "bitewing": 0.07, "other": 0.36}


class TriageTask(Task):
    size = THUMBNAIL_SIZE
    design = Design(scores=SCORES)

    def __init__(self, samples: list[Sample]) -> None:
        self.skulls = [sample for sample in samples if sample.kind == "ceph"]
        self.films = [Film.upright(s, mirrored=False) for s in samples if s.kind == "periapical"]
        self.toothed = [film for film in self.films if film.labels.teeth]

    def example(self, rng: Generator) -> Example:
        kind = str(rng.choice(KINDS, p=[SHARES[kind] for kind in KINDS]))
        quarters, mirror, invert = int(rng.integers(4)), rng.random() < 0.5, rng.random() < 0.4
        mirrored = np.nan
        if kind == "ceph":
            picture, mirrored = self._skull(rng), float(mirror)
        elif kind == "bitewing":
            picture = as_picture(other_views.bitewing(rng, self.toothed))
        elif kind == "other":
            picture = self._wrong(rng)
        elif rng.random() < 0.1:
            # The other jaw's cusps at the edge do not make a bitewing.
            depths = rng.uniform(0.02, 0.1), rng.uniform(0.55, 0.75)
            picture = as_picture(other_views.in_occlusion(rng, self.toothed, *depths))
        else:
            film = self.films[rng.integers(len(self.films))]
            picture = film.picture
            if rng.random() < 0.35:
                picture = picture.part(film.random_window(rng))
            sides = {mesial_is_right(tooth) for tooth in film.labels.teeth}
            if len(sides) == 1 and quarters == 0:
                mirrored = float(mirror == sides.pop())
        image = augment.other_device(rng, _thumbnail(rng, picture))
        image = turned(turned(255 - image if invert else image, 0, mirror), quarters, False)
        known = 1 if kind in ("ceph", "periapical") else np.nan
        targets = {"turn": quarters * known, "inverted": invert * known}
        return image, {"kind": KINDS.index(kind), "mirrored": mirrored, **targets}

    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor:
        scores = outputs["scores"]
        return (
            class_loss(scores[:, channels(SCORES, KINDS)], targets["kind"])
            + class_loss(scores[:, channels(SCORES, TURNS)], targets["turn"])
            + 0.5 * binary_loss(scores[:, SCORES.index("mirrored")], targets["mirrored"])
            + binary_loss(scores[:, SCORES.index("inverted")], targets["inverted"])
        )

    def _skull(self, rng: Generator) -> Picture:
        """As it is, or collimated to the face, at times so tightly that a landmark is lost."""
        sample = self.skulls[rng.integers(len(self.skulls))]
        picture = picture_of(sample.path)
        if rng.random() < 0.5:
            return picture
        face = np.array(bounding_box(np.array(list(sample.landmarks.values()))))
        window = face + (-1, -1, 1, 1) * rng.uniform(-0.08, 0.6, 4) * (face[3] - face[1])
        return picture.part(bounding_box(window.reshape(2, 2).clip(0, picture.size)))

    def _wrong(self, rng: Generator) -> Picture:
        sample = self.skulls[rng.integers(len(self.skulls))]
        choice = rng.random()
        if choice < 0.34:
            return other_views.fragment(rng, sample, of_teeth=choice < 0.2)
        if choice < 0.43:
            return as_picture(other_views.from_the_front(rng, sample))
        if choice < 0.46:
            return as_picture(other_views.full_mouth(rng, self.toothed))
        if choice < 0.54:
            film = self.films[rng.integers(len(self.films))]
            real = picture_of(sample.path) if rng.random() < 0.4 else film.picture
            image = wrong_images.shuffled(rng, real)
        else:
            image = wrong_images.drawn(rng)
        return as_picture(image, augment.log_uniform(rng, 0.5, 2.0))


def _thumbnail(rng: Generator, picture: Picture) -> Image:
    """At times tilted, with its corners cut as a sensor's or a film's are, or among clutter."""
    crop = picture.whole(THUMBNAIL_SIZE, THUMBNAIL_STRETCH)
    if rng.random() < 0.5:
        middle = Affine.centred(picture.size)
        zoom = augment.log_uniform(rng, 0.95, 1.7)
        change = (
            Affine.turn(rng.normal(0, 13))
            @ Affine.shift(rng.uniform(-0.4, 0.4, 2) * (zoom - 1) * picture.size)
            @ Affine.scale(zoom)
        )
        crop = middle.inverse() @ change @ middle @ crop
    crop = crop @ augment.jitter(rng, THUMBNAIL_SIZE, degrees=0.5, stretch=0.06, shift=0.7)
    image = augment.other_processing(rng, picture.crop(crop, THUMBNAIL_SIZE))
    window = _cut_corners(corners(picture.box), rng.uniform(-0.3, 0.15))
    outside: float | Image = rng.choice([0, 255, int(rng.integers(256))], p=[0.5, 0.35, 0.15])
    if rng.random() < 0.08:
        page = cv2.resize(wrong_images.document(rng), THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
        outside = np.asarray(np.abs(page - rng.uniform(0, 255)), np.float32)
    return augment.keep_within(image, crop.inverse()(window), outside)


def _cut_corners(polygon: Array, share: float) -> Array:
    ends = [polygon + max(share, 0) * (np.roll(polygon, way, axis=0) - polygon) for way in (1, -1)]
    return np.stack(ends, axis=1).reshape(-1, 2)

"""Finding the measurable teeth and the resorbed ridges on a whole periapical."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from dentometry.core.geometry import Affine, Array, Box, bounding_box, corners, inside
from dentometry.datasets.sample import Sample
from dentometry.models import heatmaps
from dentometry.models.picture import Picture
from dentometry.models.tooth_frame import (
    FILM_MAPS,
    FILM_SCORES,
    FILM_SIZE,
    FILM_STRETCH,
    FILM_STRIDE,
    FRAME_OFFSETS,
    OFFSET_UNIT,
    POSITIONS,
    RIDGE_OFFSETS,
    ROOTS,
    ToothFrame,
    channels,
)
from dentometry.training import augment, other_views, wrong_images
from dentometry.training.networks.layers import Tensors
from dentometry.training.networks.pyramid import Design
from dentometry.training.objectives.heatmaps import binary_loss, class_loss, distance_loss
from dentometry.training.tasks.films import (
    Film,
    both_ways,
    is_measurable,
    mesial_target,
    visible_outline,
)
from dentometry.training.tasks.task import Example, Task

CELLS = heatmaps.cell_grid(FILM_SIZE[1] // FILM_STRIDE, FILM_SIZE[0] // FILM_STRIDE, FILM_STRIDE)
CORE = 0.35
"""Cells at least this hot describe their object."""


class DetectionTask(Task):
    size = FILM_SIZE
    design = Design(maps=FILM_MAPS, scores=FILM_SCORES, stride=FILM_STRIDE)

    def __init__(self, samples: list[Sample], wrong_share: float) -> None:
        self.wrong_share = wrong_share
        self.skulls = [sample for sample in samples if sample.kind == "ceph"]
        self.films = both_ways(samples)
        appeal = np.array([_appeal(film.labels) for film in self.films])
        self.chances = appeal / appeal.sum()

    def example(self, rng: Generator) -> Example:
        film = self.films[rng.choice(len(self.films), p=self.chances)]
        wrong = rng.random() < self.wrong_share
        if wrong:
            film = _wrong_film(rng, film, self.skulls)
        window = film.random_window(rng) if rng.random() < 0.4 else film.picture.box
        crop = _view(rng, film.picture, window)
        to_crop = crop.inverse()
        image = film.picture.crop(crop, FILM_SIZE)
        image = augment.keep_within(image, to_crop(corners(window)), augment.frame_grey(rng))
        targets = _tooth_targets(film.labels, window, to_crop)
        targets |= _ridge_targets(film.labels, window, to_crop)
        upper = np.nan if wrong or not film.labels.jaw else film.labels.jaw == "upper"
        return augment.other_device(rng, image), {**targets, "upper": upper}

    def loss(self, outputs: Tensors, targets: Tensors) -> Tensor:
        def maps(*group: str) -> Tensor:
            return outputs["maps"][:, channels(FILM_MAPS, group)]

        return (
            3 * _heat_loss(maps("tooth")[:, 0], targets["tooth"])
            + 1.5 * _heat_loss(maps("ARR")[:, 0], targets["ARR"])
            + 6 * distance_loss(maps(*FRAME_OFFSETS).movedim(1, -1), targets["frame"])
            + 1.5 * distance_loss(maps(*RIDGE_OFFSETS).movedim(1, -1), targets["ridge"])
            + 0.4 * class_loss(maps(*POSITIONS), targets["position"])
            + 0.3 * class_loss(maps(*ROOTS), targets["roots"])
            + 0.5 * binary_loss(maps("mesial-right")[:, 0], targets["mesial-right"])
            + 0.3 * binary_loss(outputs["scores"][:, 0], targets["upper"])
        )


def _appeal(sample: Sample) -> float:
    """Front teeth and resorbed ridges are rare, so their films are drawn more often."""
    front = any(tooth.position in (1, 2, 3) for tooth in sample.teeth)
    return 1.0 + front + any(found.kind == "ARR" for found in sample.findings)


def _wrong_film(rng: Generator, film: Film, skulls: list[Sample]) -> Film:
    """No periapical, or one the wrong way round, so that the heat can tell which way is right."""
    choice, picture = rng.random(), film.picture
    if choice < 0.1:
        picture = picture.turned(2)
    elif choice < 0.2:
        picture = picture.turned(int(rng.choice([0, 0, 2]))).negative()
    elif choice < 0.5 and skulls:
        picture = other_views.fragment(rng, skulls[rng.integers(len(skulls))], of_teeth=True)
        picture = picture.turned(int(rng.choice([0, 0, 2])), rng.random() < 0.5)
    else:
        image = wrong_images.shuffled(rng, picture) if choice > 0.94 else wrong_images.drawn(rng)
        picture = wrong_images.as_picture(image, augment.log_uniform(rng, 0.7, 1.4))
    return Film(picture, replace(film.labels, teeth=(), findings=(), findings_known=True))


def _view(rng: Generator, picture: Picture, window: Box) -> Affine:
    crop = Affine.shift(window[:2]) @ picture.part(window).whole(FILM_SIZE, FILM_STRETCH)
    if rng.random() < 0.2:
        return crop @ augment.jitter(rng, FILM_SIZE, degrees=0.5, stretch=0.01, shift=0.5)
    middle = Affine.shift((np.add(window[:2], window[2:])) / 2)
    zoom = Affine.scale(augment.log_uniform(rng, 1.0, 1.6 if rng.random() < 0.3 else 1.15))
    tilt = middle @ Affine.turn(rng.normal(0, 9)) @ zoom @ middle.inverse()
    return tilt @ crop @ augment.jitter(rng, FILM_SIZE, degrees=1, stretch=0.06, shift=4)


def _heat(centre: Array, axes: Array) -> Array:
    """A Gaussian over the cells, with one SD along each column of `axes`."""
    steps = (CELLS - centre) @ np.linalg.inv(axes).T
    return np.asarray(np.exp(-np.square(steps).sum(axis=-1) / 2))


def _offsets(points: Array, core: NDArray[np.bool_]) -> Array:
    return (points[None] - CELLS[core][:, None]).reshape(-1, points.size) / OFFSET_UNIT


def _unknown(*depth: int) -> Array:
    return np.full((*CELLS.shape[:2], *depth), np.nan)


def _tooth_targets(labels: Sample, window: Box, to_crop: Affine) -> dict[str, Array]:
    targets = {name: _unknown() for name in ("position", "roots", "mesial-right")}
    targets |= {"tooth": np.zeros(CELLS.shape[:2]), "frame": _unknown(len(FRAME_OFFSETS))}
    for tooth in labels.teeth:
        if not is_measurable(tooth, window):
            continue
        ends = to_crop(ToothFrame.around(visible_outline(tooth, window), tooth.axis_deg).ends)
        axes = np.column_stack([0.14 * (ends[0] - ends[1]), 0.2 * (ends[2] - ends[3])])
        heat = _heat(ends.mean(axis=0), axes)
        core = (heat > CORE) & (heat > targets["tooth"])
        targets["tooth"] = np.maximum(targets["tooth"], heat)
        targets["frame"][core] = _offsets(ends, core)
        targets["position"][core] = tooth.position - 1 if tooth.position else np.nan
        targets["roots"][core] = tooth.roots - 1 if tooth.roots_known else np.nan
        targets["mesial-right"][core] = mesial_target(tooth)
    return targets


def _ridge_targets(labels: Sample, window: Box, to_crop: Affine) -> dict[str, Array]:
    nothing = np.zeros(CELLS.shape[:2]) if labels.findings_known else _unknown()
    targets = {"ARR": nothing, "ridge": _unknown(len(RIDGE_OFFSETS))}
    for found in labels.findings:
        if found.kind != "ARR":
            continue
        start, end = np.reshape(
            bounding_box(corners(found.box).clip(window[:2], window[2:])), (2, 2)
        )
        if (end - start).min() < 1:
            continue
        heat = _heat(
            to_crop((start + end) / 2), to_crop.linear * (end - start) * 0.25 + 2 * np.eye(2)
        )
        if found.doubtful or found.point is None or not inside(found.point, window):
            targets["ARR"][heat > 0.1] = np.nan
        else:
            targets["ARR"] = np.maximum(targets["ARR"], heat)
            points = to_crop([start, end, found.point])
            targets["ridge"][heat > CORE] = _offsets(points, heat > CORE)
    return targets


def _heat_loss(logits: Tensor, heat: Tensor) -> Tensor:
    """Cross-entropy that spends itself on the cells that are still wrong."""
    known = heat.isfinite()
    logits, heat = logits[known], heat[known]
    entropy = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    return (entropy * (logits.sigmoid() - heat).abs()).sum() / heat.sum().clamp(min=40)

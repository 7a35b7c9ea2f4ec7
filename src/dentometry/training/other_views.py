"""Mock-ups of the dental views that the data lacks, pieced together from those that it has."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from dentometry.core.geometry import Affine, Array, bounding_box, corners
from dentometry.datasets.sample import Sample, stack
from dentometry.models.picture import Image, Picture
from dentometry.training.augment import blur, log_uniform
from dentometry.training.tasks.films import Film
from dentometry.training.tasks.task import picture_of
from dentometry.training.wrong_images import SIDE


def tooth_row(rng: Generator, film: Film, depth: float) -> Image:
    """A film from its cusps down, set level. `depth` is the strip's height over its width."""
    teeth = film.labels.teeth
    level = Affine.turn(-rng.uniform(0.3, 1) * np.mean([tooth.axis_deg for tooth in teeth]))
    cusps = np.mean([level(tooth.outline)[:, 1].min() for tooth in teeth])
    left, _, right, _ = bounding_box(level(corners(film.picture.box)))
    width = film.picture.size[0] * rng.uniform(0.8, 1.0)
    start = ((left + right - width) / 2, cusps - rng.uniform(-0.01, 0.04) * width)
    crop = level.inverse() @ Affine.shift(start) @ Affine.scale(width / SIDE)
    row = film.picture.crop(crop, (SIDE, max(round(depth * SIDE), 2)))
    return row[:, ::-1] if rng.random() < 0.5 else row


def in_occlusion(rng: Generator, films: Sequence[Film], upper: float, lower: float) -> Image:
    """Two rows of teeth that face each other, each to this depth."""
    first, second = (films[index] for index in rng.integers(len(films), size=2))
    above, below = tooth_row(rng, first, upper)[::-1], tooth_row(rng, second, lower)
    above = above * (np.quantile(below, 0.8) + 1) / (np.quantile(above, 0.8) + 1)
    overlap = int(rng.integers(1, min(len(above), 8)))
    seam = np.maximum(above[-overlap:], below[:overlap])
    return np.vstack([above[:-overlap], seam, below[overlap:]])


def bitewing(rng: Generator, films: Sequence[Film]) -> Image:
    depth, share = rng.uniform(0.6, 1.0), rng.uniform(0.36, 0.64)
    return in_occlusion(rng, films, depth * share, depth * (1 - share))


def full_mouth(rng: Generator, films: Sequence[Film]) -> Image:
    """Both jaws from end to end, as in a panoramic view or a mount of many films."""
    depth, gap = rng.uniform(0.6, 1.2), int(rng.choice([0, 20]))
    pairs = [in_occlusion(rng, films, depth, depth)[: round(1.8 * depth * SIDE)] for _ in range(3)]
    rim = int(rng.uniform(0, 1) * SIDE)
    half = np.hstack([np.pad(pair, ((rim, rim), (0, gap)), "edge") for pair in pairs])
    return np.hstack([half, half[:, ::-1]])


def fragment(rng: Generator, sample: Sample, of_teeth: bool) -> Picture:
    """Too little of a cephalogram to measure. Its teeth look much like a periapical."""
    skull = picture_of(sample.path)
    eye, chin, incisor, jaw = stack(sample.landmarks, ("Or", "Me", "L1", "Go"))
    face = chin[1] - eye[1]
    if of_teeth:
        middle = incisor + rng.uniform(0, 0.55) * (jaw - incisor) + rng.normal(0, 0.15 * face, 2)
    else:
        middle = (eye + jaw) / 2 + rng.normal(0, 0.5 * face, 2)
    reach = face * rng.uniform(0.12, 0.32 if of_teeth else 0.48) * rng.uniform(0.8, 1.2, 2)
    middle = middle.clip(reach, skull.size - reach)
    return skull.part(bounding_box(np.array([middle - reach, middle + reach])))


def from_the_front(rng: Generator, sample: Sample) -> Image:
    """Part of a cephalogram beside its mirror image: the jaws, or the whole height of the head."""
    picture = picture_of(sample.path)
    ear, eye, chin, molars = stack(sample.landmarks, ("Po", "Or", "Me", "PNS"))
    face = chin[1] - eye[1]
    panoramic = rng.random() < 0.5
    reach: Array = rng.uniform(0, 0.4, 3) + (0 if panoramic else np.array([0.5, 0.8, 0]))
    left, top, bottom = (
        ear[0] - reach[0] * face,
        eye[1] - reach[1] * face,
        chin[1] + reach[2] * face,
    )
    right = chin[0] + rng.uniform(-0.1, 0.15) * face if panoramic else molars[0]
    part = picture.part((left, top, right, bottom))
    half = part.crop(part.whole((SIDE // 2, SIDE), 4), (SIDE // 2, SIDE))
    both = np.hstack([half, blur(half, 0.5)[:, ::-1] * np.float32(rng.uniform(0.85, 1.1))])
    aspect = log_uniform(rng, 1.6, 2.2) if panoramic else log_uniform(rng, 0.7, 1.1)
    return np.asarray(cv2.resize(both, (round(aspect * SIDE), SIDE)), np.float32)

"""Labelled periapicals as both periapical tasks see them: crowns up, and sometimes cut short."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from dentometry.core.errors import UsageError
from dentometry.core.geometry import Affine, Array, Box, bounding_box, corners, inside, shared_area
from dentometry.datasets.cleaning import jaw_of
from dentometry.datasets.sample import LabelledTooth, Sample, stack
from dentometry.models.picture import Picture
from dentometry.training.tasks.task import picture_of

SITES = ("CEJ-m", "CEJ-d", "BL-m", "BL-d")
LEAST_AREA = 16
"""In pixels. Less of a tooth than this within its picture is a slip of the label."""


@dataclass(frozen=True, eq=False)
class Film:
    picture: Picture
    labels: Sample
    """In the picture's frame, not the file's."""

    @classmethod
    def upright(cls, sample: Sample, mirrored: bool) -> "Film":
        jaw = sample.jaw or jaw_of(sample.teeth)
        picture = picture_of(sample.path).turned(2 if jaw == "upper" else 0, mirrored)
        labels = _moved(sample, picture.to_file.inverse(), mirrored)
        teeth = tuple(
            tooth
            for tooth in labels.teeth
            if shared_area(bounding_box(tooth.outline), picture.box) >= LEAST_AREA
        )
        return cls(picture, replace(labels, jaw=jaw, teeth=teeth))

    def random_window(self, rng: Generator) -> Box:
        """A smaller picture: trimmed at the edges, or cut through the roots like a bitewing."""
        width, height = self.picture.size
        left, top, right, bottom = rng.uniform(-0.12, 0.18, 4).clip(0)
        if rng.random() < 0.55:
            bottom = rng.uniform(0.05, 0.55)
        return left * width, 0.6 * top * height, (1 - right) * width, (1 - bottom) * height


def both_ways(samples: list[Sample]) -> list[Film]:
    """But for those whose teeth cannot be turned crowns up. Only a film with none has no jaw."""
    periapicals = [sample for sample in samples if sample.kind == "periapical"]
    lost = [s for s in periapicals if s.teeth and not (s.jaw or jaw_of(s.teeth))]
    if lost:
        logging.getLogger(__name__).warning(
            f"Left out {lost[0].path} and {len(lost) - 1} more: "
            "the points do not show whether the crowns point up or down."
        )
    usable = [sample for sample in periapicals if sample not in lost]
    films = [Film.upright(sample, mirrored) for sample in usable for mirrored in (False, True)]
    if not any(film.labels.teeth for film in films):
        raise UsageError("there is no labelled tooth to learn from in these splits")
    return films


def is_measurable(tooth: LabelledTooth, window: Box) -> bool:
    """Whether the window holds both sites. The middle of the box stands in for a missing point."""
    needed = stack(tooth.points, SITES)
    if np.isnan(needed).any():
        ring = corners(tooth.box)
        core = ring.mean(axis=0) + (0.7, 0.3) * (ring - ring.mean(axis=0))
        needed = np.vstack([needed[np.isfinite(needed[:, 0])], core])
    return bool(inside(needed, window, -2).all())


def visible_outline(tooth: LabelledTooth, window: Box) -> Array:
    seen = inside(tooth.outline, window)
    rim = seen | np.roll(seen, 1) | np.roll(seen, -1)
    kept = tooth.outline[rim] if rim.any() else tooth.outline
    return np.asarray(kept.clip(window[:2], window[2:]))


def mesial_is_right(tooth: LabelledTooth) -> bool:
    """By the two CEJs, or else by where the points that have a side lie in the outline."""
    level = Affine.turn(-tooth.axis_deg)
    if {"CEJ-m", "CEJ-d"} <= tooth.points.keys():
        return bool(level(tooth.points["CEJ-m"] - tooth.points["CEJ-d"])[0] > 0)
    left, _, right, _ = bounding_box(level(tooth.outline))
    signs = {"-m": 1, "-d": -1}
    votes = [
        signs.get(name[-2:], 0) * (level(point)[0] - (left + right) / 2)
        for name, point in tooth.points.items()
    ]
    return bool(sum(votes) > 0)


def mesial_target(tooth: LabelledTooth) -> float:
    has_sides = any(name.endswith(("-m", "-d")) for name in tooth.points)
    return mesial_is_right(tooth) if tooth.mesial_known and has_sides else np.nan


def _moved(sample: Sample, move: Affine, mirrored: bool) -> Sample:
    def box(box: Box) -> Box:
        return bounding_box(move(corners(box)))

    def maybe(points: Array | None) -> Array | None:
        return None if points is None else move(points)

    teeth = tuple(
        replace(
            tooth,
            box=box(tooth.box),
            outline=move(tooth.outline),
            axis_deg=-tooth.axis_deg if mirrored else tooth.axis_deg,
            points={name: move(point) for name, point in tooth.points.items()},
        )
        for tooth in sample.teeth
    )
    findings = tuple(
        replace(found, box=box(found.box), point=maybe(found.point), line=maybe(found.line))
        for found in sample.findings
    )
    unmeasurable = tuple(map(box, sample.unmeasurable))
    return replace(sample, teeth=teeth, findings=findings, unmeasurable=unmeasurable)

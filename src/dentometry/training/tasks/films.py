"""Labelled periapicals as both periapical tasks see them: crowns up, and sometimes cut short."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from dentometry.core.geometry import Affine, Array, Box, bounding_box, corners, inside
from dentometry.datasets.sample import LabelledTooth, Sample, stack
from dentometry.models.picture import Picture
from dentometry.training.tasks.task import picture_of


@dataclass(frozen=True, eq=False)
class Film:
    picture: Picture
    labels: Sample
    """In the picture's frame, not the file's."""

    @classmethod
    def upright(cls, sample: Sample, mirrored: bool) -> "Film":
        picture = picture_of(sample.path).turned(2 if sample.jaw == "upper" else 0, mirrored)
        return cls(picture, _moved(sample, picture.to_file.inverse(), mirrored))

    def random_window(self, rng: Generator) -> Box:
        """A smaller picture: trimmed at the edges, or cut through the roots like a bitewing."""
        width, height = self.picture.size
        left, top, right, bottom = rng.uniform(-0.12, 0.18, 4).clip(0)
        if rng.random() < 0.55:
            bottom = rng.uniform(0.05, 0.55)
        return left * width, 0.6 * top * height, (1 - right) * width, (1 - bottom) * height


def both_ways(samples: list[Sample]) -> list[Film]:
    periapicals = [sample for sample in samples if sample.kind == "periapical"]
    return [Film.upright(sample, mirrored) for sample in periapicals for mirrored in (False, True)]


def is_measurable(tooth: LabelledTooth, window: Box) -> bool:
    return bool(inside(stack(tooth.points, ("CEJ-m", "CEJ-d", "BL-m", "BL-d")), window, -2).all())


def visible_outline(tooth: LabelledTooth, window: Box) -> Array:
    seen = inside(tooth.outline, window)
    rim = seen | np.roll(seen, 1) | np.roll(seen, -1)
    return np.asarray(tooth.outline[rim].clip(window[:2], window[2:]))


def mesial_is_right(tooth: LabelledTooth) -> bool:
    across = Affine.turn(-tooth.axis_deg)(tooth.points["CEJ-m"] - tooth.points["CEJ-d"])
    return bool(across[0] > 0)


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

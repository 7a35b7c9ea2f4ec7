"""Pairs a model's teeth and findings with the labelled ones, and their sides by nearness."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dentometry.core.geometry import Box, box_area, box_iou, length, shared_area
from dentometry.core.landmark import Landmark, Region
from dentometry.datasets.sample import LabelledTooth
from dentometry.perio.tooth import Tooth

LEAST_IOU = 0.5


@dataclass(frozen=True)
class Matches:
    given: list[int | None]
    """For each label, the index of the prediction that found it."""
    false_alarms: int


def match(
    labels: Sequence[Box], boxes: Sequence[Box], scores: Sequence[float], ignored: Sequence[Box]
) -> Matches:
    """As COCO does: by falling score, and a box mostly within an ignored one is no false alarm."""
    given: list[int | None] = [None] * len(labels)
    false_alarms = 0
    for index in np.argsort(scores)[::-1].tolist():
        box = boxes[index]
        overlaps = [
            box_iou(box, label) * (taken is None)
            for label, taken in zip(labels, given, strict=True)
        ]
        if max(overlaps, default=0) >= LEAST_IOU:
            given[int(np.argmax(overlaps))] = index
        elif all(shared_area(box, other) < LEAST_IOU * box_area(box) for other in ignored):
            false_alarms += 1
    return Matches(given, false_alarms)


def as_tooth(label: LabelledTooth, jaw: str | None) -> Tooth:
    """So that the truth is measured by the same code as the prediction."""
    exact = Region((0.0, 0.0), 0.0)
    return Tooth(
        roots=label.roots,
        fdi=None,
        box=label.box,
        axis_deg=label.axis_deg,
        crown="down" if jaw == "upper" else "up",
        score=1.0,
        landmarks={name: Landmark(x, y, exact) for name, (x, y) in label.points.items()},
        outline=(),
    )


def sides_are_swapped(truth: Tooth, given: Tooth) -> bool:
    """By the first level that the label has on a side and the prediction on both."""
    for level in ("CEJ", "BL", "RL"):
        other = {f"{level}-m": f"{level}-d", f"{level}-d": f"{level}-m"}
        labelled = [name for name in other if name in truth.landmarks]
        if labelled and other.keys() <= given.landmarks.keys():
            return sum(_distance(truth, n, given, other[n]) for n in labelled) < sum(
                _distance(truth, name, given, name) for name in labelled
            )
    return False


def _distance(truth: Tooth, theirs: str, given: Tooth, ours: str) -> float:
    return float(length(given.landmarks[ours].point - truth.landmarks[theirs].point))


def by_position(truth: Tooth, given: Tooth) -> Tooth:
    """The prediction with its sides named after the labelled sides that they are nearest."""
    if not sides_are_swapped(truth, given):
        return given
    other = {"-m": "-d", "-d": "-m"}
    renamed = {n[:-2] + other.get(n[-2:], n[-2:]): point for n, point in given.landmarks.items()}
    return replace(given, landmarks=renamed)

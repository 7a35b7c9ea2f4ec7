"""Gives a tooth its mask's outline and axis, and moves its keypoints onto that mask's edge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dentometry.core.geometry import Affine, Array, Box, bounding_box, corners, dot, unit
from dentometry.core.landmark import Landmark, Region
from dentometry.perio.postprocess import Postprocess, guards
from dentometry.perio.postprocess.matching import SNAPPED, Match, best_match
from dentometry.perio.postprocess.shape import Shape
from dentometry.perio.tooth import Tooth, axis_of


@dataclass(frozen=True, eq=False)
class Snapping:
    before: Tooth
    after: Tooth
    """Its regions are still those from before: see `widened`."""
    match: Match | None = None
    is_trusted: bool = False
    """Whether the matched mask was taken to be this tooth."""


def snap(
    tooth: Tooth, shapes: Sequence[Shape], mode: Postprocess, aspect: float, image: Box
) -> Snapping:
    """`aspect` is a pixel's height over its width, and nothing is moved out of `image`."""
    square = Affine.scale(1, aspect)
    points = {name: square(at.point) for name, at in tooth.landmarks.items() if name in SNAPPED}
    match = best_match(points, shapes)
    if match is None:
        return Snapping(tooth, tooth)
    box, rootward = bounding_box(square(corners(tooth.box))), unit(square(tooth.rootward))
    if mode != "paper" and not guards.is_that_tooth(match, box, rootward):
        return Snapping(tooth, tooth, match)

    def in_file(points: Array) -> Array:
        return np.asarray(square.inverse()(points).clip(image[:2], image[2:]))

    after, shape = tooth, match.shape
    # A model that outlines its own teeth has seen more of their axes than the outlines show.
    if mode == "paper" or (not tooth.outline and guards.axes_agree(match, tooth.roots, rootward)):
        rootward = shape.axis * np.copysign(1, dot(shape.axis, rootward))
        axis_deg, crown = axis_of(square.inverse()(-rootward))
        after = replace(after, axis_deg=axis_deg, crown=crown)
    else:
        match = Match.of(points, replace(shape, axis=rootward))
    if not tooth.outline:
        outline = in_file(shape.outline).round(1).tolist()
        after = replace(after, outline=tuple((x, y) for x, y in outline))

    landmarks = dict(tooth.landmarks)
    if mode != "none":
        moves = match.targets if mode == "paper" else guards.harmless(match, box, rootward)
        for name, target in moves.items():
            x, y = in_file(target).tolist()
            landmarks[name] = replace(landmarks[name], x=x, y=y)
    return Snapping(tooth, replace(after, landmarks=landmarks), match, is_trusted=True)


def widened(after: Tooth, before: Tooth) -> Tooth:
    """Grows calibrated regions by each point's move, since the move itself may be the error.

    Seen from its new place, the truth's second moment is the covariance plus the move's square.
    """

    def grown(landmark: Landmark, move: Array) -> Landmark:
        spread = np.vstack([landmark.region.deviations, move])
        return replace(landmark, region=Region.of(spread.T @ spread)) if move.any() else landmark

    landmarks = {
        name: grown(landmark, landmark.point - before.landmarks[name].point)
        for name, landmark in after.landmarks.items()
    }
    return replace(after, landmarks=landmarks)

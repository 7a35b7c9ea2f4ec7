"""Checks the landmarks that a method placed on a cephalogram, and leaves out those unseen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dentometry.core.geometry import Affine, Array, length
from dentometry.core.landmark import Landmark
from dentometry.models import heatmaps, skull
from dentometry.models.masks import masked
from dentometry.models.observation import NotFoundError, Observation, ScoreMaps, left_out
from dentometry.models.picture import Image, Picture

EDGE_MARGIN_MM = 1.5
LEAST_SPAN = 0.7
"""The share of the face's height and depth that must be in view."""
CRANIAL_BASE = ("S", "N")
STRANGEST_MM = 11.0
VAGUEST_MM = 2.4
"""Limits on the median distance from the mean skull, and on the heatmaps' median SD."""
EVIDENCE_WEIGHT = 8.0


@dataclass(frozen=True, eq=False)
class Placing:
    """In the picture, a row for each landmark."""

    points: Array
    covariances: Array
    guesses: Array
    """From the first, coarse look."""
    to_picture: Affine
    """From the mean skull."""
    score_maps: tuple[ScoreMaps, ...]
    found: NDArray[np.bool_] | bool = True


def aligned_on(mean_shape: Array, guesses: Array) -> Affine:
    _require(np.ptp(guesses, axis=0).any())
    to_picture = skull.align(mean_shape, guesses)
    _require(to_picture.magnification > 0.5)
    return to_picture


def checked(
    placing: Placing,
    names: tuple[str, ...],
    mean_shape: Array,
    picture: Picture,
    overview: tuple[Image, Affine],
) -> Observation:
    """`overview` is a crop of the whole skull, and where it lies in the picture."""
    points, covariances = placing.points, placing.covariances
    # A landmark out of view is mostly found just within it, so its whole region must be in view.
    reaches, mm = 2 * heatmaps.longest_sd(covariances), placing.to_picture.magnification
    clearances = np.minimum(picture.clearance(points), picture.clearance(placing.guesses))
    seen = clearances > reaches + EDGE_MARGIN_MM * mm
    seen &= placing.found & ~masked(*overview, points, reaches, mm)
    _require(_is_whole(names, mean_shape, seen))
    strangeness = length(skull.align(mean_shape, points).inverse()(points) - mean_shape)
    vagueness = np.sqrt(np.trace(covariances, axis1=1, axis2=2) / 2) / mm
    _require(np.median(strangeness) < STRANGEST_MM and np.median(vagueness) < VAGUEST_MM)

    points, covariances = picture.to_file(points), picture.to_file.covariance(covariances)
    landmarks = {
        name: Landmark.of(points[row], covariances[row])
        for row, name in enumerate(names)
        if seen[row]
    }
    return Observation(
        landmarks=landmarks,
        warnings=left_out([name for name in names if name not in landmarks]),
        evidence=EVIDENCE_WEIGHT * float(np.log(VAGUEST_MM / np.median(vagueness))),
        from_mean_skull=picture.to_file @ placing.to_picture,
        score_maps=placing.score_maps,
    )


def _require(plausible: bool | np.bool_) -> None:
    if not plausible:
        raise NotFoundError(
            "no whole skull in side view was found. Use a lateral cephalogram that shows the "
            "face from the ear to the nose and chin."
        )


def _is_whole(names: tuple[str, ...], mean_shape: Array, seen: NDArray[np.bool_]) -> bool:
    base = seen[np.isin(names, CRANIAL_BASE)]
    if seen.mean() <= 0.5 or (base.size and not base.any()):
        return False
    return bool((np.ptp(mean_shape[seen], axis=0) > LEAST_SPAN * np.ptp(mean_shape, axis=0)).all())

"""Which way each landmark's error usually lies on the skull, whatever the image.

A heatmap knows what is unclear in one image, but not where readers differ in all of them.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from dentometry.core.geometry import Array
from dentometry.evaluation.cases import Case
from dentometry.models.manifest import Covariance

HEATMAPS_WORTH = 5
"""The heatmaps' mean shape counts as much as this many errors."""
FAR = 3.0
"""An error of this many times the median square has half the say of a small one."""
Miss = tuple[Array, Array]
"""An error and the proposed region's covariance, in the mean skull's millimetres."""


def misses(case: Case) -> list[tuple[str, Miss]]:
    if case.seen.from_mean_skull is None:
        return []
    to_skull, truths = case.seen.from_mean_skull.inverse(), case.sample.landmarks
    return [
        (
            name,
            (
                to_skull.linear @ (truths[name] - landmark.point),
                to_skull.covariance(landmark.region.covariance),
            ),
        )
        for name, landmark in case.seen.landmarks.items()
        if name in truths
    ]


def fit(named: Iterable[tuple[str, Miss]]) -> dict[str, Covariance]:
    """Shaped like the errors, and as large as the median heatmap, so that both have a like say."""
    by_name = defaultdict(list)
    for name, miss in named:
        by_name[name].append(miss)
    return {name: _usual(*map(np.array, zip(*own, strict=True))) for name, own in by_name.items()}


def _usual(errors: Array, proposed: Array) -> Covariance:
    typical = _of_unit_area(_of_unit_area(proposed).mean(axis=0))
    squares = np.einsum("ni,ij,nj->n", errors, np.linalg.inv(typical), errors)
    weights = 1 / (squares + FAR * np.median(squares) + 1e-12)
    seen = np.einsum("n,ni,nj->ij", weights, errors, errors)
    shape = _of_unit_area(seen + HEATMAPS_WORTH / (2 * (FAR + 1)) * typical)
    (xx, xy), (_, yy) = shape * np.median(np.linalg.det(proposed)) ** 0.5
    return round(xx, 5), round(xy, 5), round(yy, 5)


def _of_unit_area(covariances: Array) -> Array:
    return np.asarray(covariances / np.linalg.det(covariances)[..., None, None] ** 0.5)

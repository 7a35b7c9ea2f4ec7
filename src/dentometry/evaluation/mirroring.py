"""Whether labels lie the same way round as the anatomy in their image."""

from collections.abc import Iterator, Mapping

import numpy as np

from dentometry.analysis.observing import observe
from dentometry.ceph.facing import facing
from dentometry.core.errors import RefusedError
from dentometry.core.geometry import Array, length
from dentometry.core.radiograph import Radiograph
from dentometry.datasets.sample import Points, Sample, stack
from dentometry.models import triage
from dentometry.models.field import find_field
from dentometry.models.observation import NotFoundError
from dentometry.models.picture import Picture

NEAR_SHARE = 0.04
"""Of the image's longer side: a label that near to one of the model's points is on the anatomy."""
LEAST_WIDTH = 0.1
"""Of their length. Points that are nearer to one line have no handedness to speak of."""


def upright_landmarks(sample: Sample, radiograph: Radiograph) -> Points | None:
    """The labels, in a view whose face looks right. None if it shows no face that is known."""
    try:
        found = triage.recognise(
            find_field(Picture.canonical(radiograph.pixels, radiograph.aspect))
        )
    except NotFoundError:
        return None
    hands = {bool(np.linalg.det(view.to_file.linear) > 0) for view in found.views}
    if found.kind != "ceph" or found.log_odds < 0 or len(hands) > 1:
        return None
    to_view = found.views[0].to_file.inverse()
    return {name: to_view(point) for name, point in sample.landmarks.items()}


def mirrored_faces(uprights: Mapping[Sample, Points]) -> Iterator[tuple[Sample, str]]:
    """Our landmarks say which way they face. A user's own are held against the set's others."""
    names = list(dict.fromkeys(name for points in uprights.values() for name in points))
    shapes = {s: _shape(stack(points, names)) for s, points in uprights.items() if points}
    usual = np.nanmedian(list(shapes.values()), axis=0)
    for sample, shape in shapes.items():
        side = facing(uprights[sample])
        if side == "left":
            yield sample, "its labels are mirrored: they face away from the face in the image"
        elif side is None and len(shapes) > 2 and _is_mirror_image(shape, usual):
            yield sample, "its labels are mirrored, against those of the other images"


def has_mirrored_teeth(sample: Sample, radiograph: Radiograph) -> bool:
    """Whether they miss the teeth that the bundled model finds, and their mirror image does not."""
    labelled = np.array([point for tooth in sample.teeth for point in tooth.points.values()])
    try:
        _, seen = observe(radiograph, "periapical")
    except RefusedError:
        return False
    given = np.array([one.point for tooth in seen.teeth for one in tooth.landmarks.values()])
    if not (len(labelled) and len(given)):
        return False

    def miss(points: Array) -> float:
        return float(np.median(length(points[:, None] - given).min(axis=1)))

    last, near = np.subtract(radiograph.size, 1), NEAR_SHARE * max(radiograph.size)
    mirrored = min(miss(np.where(axis, last - labelled, labelled)) for axis in np.eye(2))
    return mirrored < near and miss(labelled) > max(3 * mirrored, near / 2)


def _shape(points: Array) -> Array:
    centred = points - np.nanmean(points, axis=0)
    return np.asarray(centred / max(np.sqrt(np.nanmean(centred**2)), 1e-9))


def _is_mirror_image(shape: Array, usual: Array) -> bool:
    known = np.isfinite(shape + usual).all(axis=1)
    if known.sum() < 3:
        return False
    shape, usual = _shape(shape[known]), _shape(usual[known])
    long, short = np.linalg.svd(usual, compute_uv=False)
    return bool(short > LEAST_WIDTH * long and np.linalg.det(usual.T @ shape) < 0)

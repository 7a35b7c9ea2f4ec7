"""Finds cephalometric landmarks: on the whole skull first, then on patches about each guess."""

from functools import lru_cache

import numpy as np

from dentometry.core.geometry import Affine, Array, inside, length
from dentometry.core.radiograph import Radiograph
from dentometry.models import heatmaps, skull
from dentometry.models.bundle import Bundle
from dentometry.models.observation import Observation, ScoreMaps
from dentometry.models.picture import Image, Picture
from dentometry.models.placing import Placing, aligned_on, checked

SKULL_REACH, PATCH_REACH = 12.0, 20.0
SHARED_PATCH_MM = 5.0
"""Landmarks this close on the mean skull share a patch."""
PATCH_MARGIN = 14
"""In pixels. A patch has a say on every landmark whose guess lies this far inside it."""
GUESS_SD_MM = 2.5


def observe(bundle: Bundle, picture: Picture, _radiograph: Radiograph) -> Observation:
    geometry, names = bundle.manifest.skull, bundle.manifest.landmarks
    assert geometry is not None
    mean_shape, size = np.array(geometry.mean_shape), bundle.manifest.graphs["skull"].size
    whole = picture.whole(size)
    to_picture = aligned_on(mean_shape, whole(_on_skull(bundle, picture.crop(whole, size))))
    aligned = skull.skull_crop(to_picture, geometry.mm_per_pixel, size)
    skull_image = picture.crop(aligned, size)
    guesses = aligned(_on_skull(bundle, skull_image))
    to_picture = aligned_on(mean_shape, guesses)

    groups = _neighbours(geometry.mean_shape)
    finenesses = {
        "patch": geometry.patch_mm_per_pixel,
        "detail": geometry.detail_mm_per_pixel,
        "wide": geometry.wide_mm_per_pixel,
    }
    looks = [
        _on_patches(
            bundle, graph, picture, to_picture @ Affine.scale(mm_per_pixel), guesses, groups
        )
        for graph, mm_per_pixel in finenesses.items()
        if graph in bundle.manifest.graphs
    ]
    rows, opinions, spreads = map(np.concatenate, zip(*(look[:3] for look in looks), strict=True))
    points, covariances = _combine(rows, opinions, spreads, len(names))
    # Along a direction in which the patches are unsure, the view of the whole skull has a say.
    doubt = (GUESS_SD_MM * to_picture.magnification) ** 2 * np.eye(2)
    pull = covariances @ np.linalg.solve(covariances + doubt, (guesses - points)[..., None])
    points += pull[..., 0]

    placing = Placing(points, covariances, guesses, to_picture, tuple(look[3] for look in looks))
    return checked(placing, names, mean_shape, picture, (skull_image, aligned))


def _on_skull(bundle: Bundle, image: Image) -> Array:
    logits = bundle.run("skull", [image])["maps"]
    points, _ = heatmaps.decode(heatmaps.probabilities(logits[0]), SKULL_REACH)
    return points


@lru_cache(maxsize=8)
def _neighbours(mean_shape: tuple[tuple[float, float], ...]) -> list[list[int]]:
    close = length(np.array(mean_shape)[:, None] - mean_shape) < SHARED_PATCH_MM
    groups, left = [], np.ones(len(mean_shape), bool)
    while left.any():
        members = close[((close & left).sum(axis=1) * left).argmax()] & left
        groups.append(np.flatnonzero(members).tolist())
        left &= ~members
    return groups


def _on_patches(
    bundle: Bundle,
    graph: str,
    picture: Picture,
    to_picture: Affine,
    guesses: Array,
    groups: list[list[int]],
) -> tuple[Array, Array, Array, ScoreMaps]:
    """Several opinions on each landmark: its row, a point, a covariance and a heatmap."""
    size = bundle.manifest.graphs[graph].size
    centres = np.array([guesses[group].mean(axis=0) for group in groups])
    crops = [skull.patch_crop(to_picture, centre, size) for centre in centres]
    logits = bundle.run(graph, [picture.crop(crop, size) for crop in crops])["maps"]

    # All patches share one turn and scale.
    about_centre = skull.patch_crop(to_picture, np.zeros(2), size)
    has_say = inside(
        about_centre.inverse()(guesses - centres[:, None]), (0, 0, *size), PATCH_MARGIN
    )
    for patch, group in enumerate(groups):
        has_say[patch, group] = True
    patches, rows = np.nonzero(has_say)
    chances = heatmaps.probabilities(logits[patches, rows])
    points, covariances = heatmaps.decode(chances, PATCH_REACH)
    to_file = picture.to_file
    return (
        rows.astype(float),
        about_centre(points) + centres[patches],
        about_centre.covariance(covariances),
        ScoreMaps(chances, to_file @ about_centre, centres[patches] @ to_file.linear.T),
    )


def _combine(rows: Array, points: Array, covariances: Array, count: int) -> tuple[Array, Array]:
    """Sharper opinions weigh more, and their disagreement widens the region."""
    weights = (rows == np.arange(count)[:, None]) / np.trace(covariances, axis1=1, axis2=2)
    weights /= weights.sum(axis=1, keepdims=True)
    means = weights @ points
    apart = points - means[rows.astype(int)]
    spreads = covariances + apart[:, :, None] * apart[:, None, :]
    return means, (weights @ spreads.reshape(-1, 4)).reshape(count, 2, 2)

"""Finds the tooth and the side of keypoints that were labelled apart from any box.

Banks et al. give each point to the box whose centre is nearest from left to right, which fails on
tilted teeth. Here each tooth is tried in many poses, its sides compete for the points, and a
point that has no clear place is listed instead.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product

import cv2
import numpy as np

from dentometry.core.geometry import Affine, Array, Box, corners, length
from dentometry.datasets.cleaning import long_axis

SURE = 0.9
"""The least probability at which a point is given to a place."""
ROUNDS = 25
TILTS = np.arange(-60, 61, 6.0)
WIDTHS = (0.26, 0.33, 0.41, 0.5, 0.6, 0.74, 0.92)
"""Over the tooth's length."""
NECKS = (0.15, 0.24, 0.33, 0.42, 0.52)
"""The CEJ's depth, where 0 is the cusps and 1 the apex."""
ON_SURFACE = 0.012
"""How far a point lies from its tooth's outline, as an SD and a share of the tooth's length."""
PROFILE = np.array([(0.6, 0), (1, 0.1), (1, 0.2), (0.75, 0.4), (0.55, 0.85), (0.25, 1)])
"""One side of a usual tooth: its distance from the axis in half widths, by depth."""


@dataclass(frozen=True)
class Place:
    """Where one keypoint lies, in half widths across the tooth and in its length along it."""

    level: str
    side: int
    """-1 for the image's left, 1 for its right, 0 for neither."""
    across_sd: float
    depth: float
    """Below the neck; an apex's is below the cusps."""
    depth_sd: float
    odds: float
    """That it is labelled, against the density of points that belong nowhere."""


PLACES = (
    *(Place("CEJ", side, 0.14, 0.0, 0.05, 2.0) for side in (-1, 1)),
    *(Place("BL", side, 0.17, 0.12, 0.1, 1.0) for side in (-1, 1)),
    Place("RL", 0, 0.45, 0.92, 0.12, 8.0),
    Place("FA", 0, 0.25, 0.17, 0.1, 2.0),
    Place("FBL", 0, 0.3, 0.22, 0.15, 2.0),
)
SIDES = np.array([place.side for place in PLACES])


@dataclass(frozen=True, eq=False)
class BareTooth:
    box: Box
    outline: Array | None = None
    axis_deg: float | None = None


@dataclass(frozen=True, eq=False)
class LoosePoint:
    name: str
    """A keypoint's name, or just its level: CEJ, BL or RL."""
    point: Array
    away: Array | None = None
    """For the end of a bone line: the way that the line runs from it."""

    @property
    def level(self) -> str:
        return self.name.partition("-")[0]

    @property
    def unmatched(self) -> str:
        x, y = self.point
        return f"{self.name} at ({x:.0f}, {y:.0f}) could not be matched to a tooth"


@dataclass(frozen=True)
class Match:
    tooth: int
    side: int


def match_points(teeth: Sequence[BareTooth], points: Sequence[LoosePoint]) -> list[Match | None]:
    """For each point its tooth and side, or None where that is in doubt."""
    if not (teeth and points):
        return [None] * len(points)
    jaws = [
        _beliefs([_weights(tooth, points, crown_up) for tooth in teeth])
        for crown_up in (True, False)
    ]
    evidence = np.array([evidence for _, evidence in jaws])
    shares = np.exp(evidence - np.logaddexp(*evidence))
    beliefs = sum(share * belief for share, (belief, _) in zip(shares, jaws, strict=True))
    chances = np.reshape(beliefs, (-1, len(points)))
    matches = [
        Match(int(best) // len(PLACES), int(SIDES[best % len(PLACES)])) if chance >= SURE else None
        for best, chance in zip(chances.argmax(axis=0), chances.max(axis=0), strict=True)
    ]
    crossed = set(_crossed(teeth, points, matches))
    return [None if index in crossed else match for index, match in enumerate(matches)]


def _crossed(
    teeth: Sequence[BareTooth], points: Sequence[LoosePoint], matches: Sequence[Match | None]
) -> Iterator[int]:
    """Points that would make two teeth overlap, where no outlines show that they do."""
    sided = [(index, match) for index, match in enumerate(matches) if match and match.side]
    for (i, first), (j, second) in permutations(sided, 2):
        left, right = teeth[first.tooth], teeth[second.tooth]
        are_facing = first.side > second.side and points[i].level == points[j].level
        if are_facing and (left.outline is None or right.outline is None):
            row = (corners(right.box) - corners(left.box)).mean(axis=0)
            if row[0] > 0 and row @ (points[j].point - points[i].point) < 0:
                yield from (i, j)


def _poses(tooth: BareTooth, crown_up: bool) -> tuple[Array, Array, Array]:
    """Maps from pixels to (across, depth), as linear parts and offsets, with their log priors."""
    axis_deg = tooth.axis_deg
    if axis_deg is None and tooth.outline is not None:
        axis_deg = long_axis(tooth.outline)
    tilts = TILTS if axis_deg is None else axis_deg + np.array([-6.0, 0.0, 6.0])
    turns = np.array([Affine.turn(tilt).linear for tilt in tilts]) * (1, 1 if crown_up else -1)
    priors = -np.abs(tilts) / 15 if axis_deg is None else np.zeros(len(tilts))
    if tooth.outline is not None:
        own = tooth.outline @ turns
        low, high = own.min(axis=1), own.max(axis=1)
        scales = (2, 1) / (high - low).clip(1)
        return turns.mT * scales[..., None], -low * scales - (1, 0), priors
    # The usual tooth, turned, then stretched to fill the box. The less stretch, the likelier.
    shapes = np.array([turn * (width / 2, 1) for turn, width in product(turns, WIDTHS)])
    drawn = np.vstack([PROFILE, PROFILE * (-1, 1)]) @ shapes.mT
    low, high = drawn.min(axis=1), drawn.max(axis=1)
    stretch = np.subtract(tooth.box[2:], tooth.box[:2]) / (high - low)
    linear = np.linalg.inv(shapes * stretch[..., None])
    offset = (linear @ (low * stretch - tooth.box[:2])[..., None])[..., 0]
    distortion = np.log(stretch[:, 0] / stretch[:, 1]) / 0.1
    return linear, offset, np.repeat(priors, len(WIDTHS)) - distortion**2 / 2


def _weights(tooth: BareTooth, points: Sequence[LoosePoint], crown_up: bool) -> tuple[Array, Array]:
    """The odds by pose, place and point that the point is there, and each pose's log prior."""
    linear, offset, priors = _poses(tooth, crown_up)
    likely = priors > priors.max() - 6
    linear, offset, priors = linear[likely], offset[likely], priors[likely]
    xy = np.array([loose.point for loose in points])
    across, depth = np.moveaxis(xy @ linear.mT + offset[:, None], -1, 0)[:, :, None]
    away = np.array([(0, 0) if loose.away is None else loose.away for loose in points])
    outward = (linear[:, 0] @ away.T)[:, None]
    necks = np.array(NECKS)[:, None]
    surface = np.interp(depth, (0.2, 0.33, 0.45, 1), (0.87, 0.8, 0.73, 0.4))
    near = _nearness(tooth, xy)
    weights = []
    for place in PLACES:
        expected = place.depth + (0 * necks if place.level == "RL" else necks)
        weight = (
            place.odds
            * np.array([loose.level == place.level for loose in points])
            * _density((across - place.side * surface) / place.across_sd) / place.across_sd
            * _density((depth - expected) / place.depth_sd) / place.depth_sd
            * (place.side * outward >= 0)
            * (place.side * across >= 0)
            * (np.minimum(near, 1) if place.level == "FBL" else near)
        )  # fmt: skip
        weights.append(weight.reshape(-1, len(points)))
    priors = (priors[:, None] - ((necks.T - 0.33) / 0.1) ** 2 / 2).ravel()
    return np.stack(weights, axis=1), priors - np.logaddexp.reduce(priors)


def _density(sds: Array) -> Array:
    """With a heavier tail than the normal's, since the disease that matters is in the tail."""
    return np.asarray((1 + sds**2 / 6) ** -3.5)


def _nearness(tooth: BareTooth, xy: Array) -> Array:
    """A factor on the odds: keypoints lie on the outline, or at least within the box."""
    scale = ON_SURFACE * float(length(np.subtract(tooth.box[2:], tooth.box[:2])))
    shape = (corners(tooth.box) if tooth.outline is None else tooth.outline).astype(np.float32)
    within = np.array([cv2.pointPolygonTest(shape, point, True) for point in xy.tolist()])
    if tooth.outline is None:
        return _density(within.clip(max=0) / scale)
    # An apex that overlaps another root lies inside the outline.
    return np.asarray(20 * _density(within / scale) + 0.6 * (within > 0))


def _beliefs(teeth: list[tuple[Array, Array]]) -> tuple[Array, float]:
    """Each point's probability by tooth and place, and the log evidence, by belief propagation.

    A point has one place, a place on a side takes one point, and a tooth's places share its pose.
    """
    free = np.ones((len(teeth), *teeth[0][0].shape[1:]))
    claims, evidence = np.zeros_like(free), np.zeros(len(teeth))
    for _ in range(ROUNDS):
        for index, (weights, priors) in enumerate(teeth):
            offers = weights * free[index]
            totals = 1 + np.where(SIDES[:, None], offers.sum(axis=2, keepdims=True), offers)
            logs = np.log(totals)
            poses = priors + np.where(SIDES, logs[..., 0], logs.sum(axis=2)).sum(axis=1)
            evidence[index] = np.logaddexp.reduce(poses)
            claim = np.tensordot(np.exp(poses - evidence[index]), weights / totals, axes=1)
            claims[index] = claim / (1 - claim * free[index]).clip(1e-9)
        total = 1 + claims.sum(axis=(0, 1))
        free = 1 / (total - claims)
    beliefs = claims / total
    # Bethe's approximation, which counts a point once however many places claim it.
    return beliefs, float(evidence.sum() + np.log(total).sum() - np.log1p(claims * free).sum())

"""Pairs the teeth of two periapicals, so that a change is one of the same site.

The numbers propose the pairs. A model's numbers are suggestions, so the anatomy has a veto.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dentometry.core.geometry import Affine, Array, corners, cross, dot, length, unit
from dentometry.perio.tooth import Tooth

UNLIKE = 0.15
"""The mean gap between two outlines, in widths of the neck, beyond which they are two teeth."""
CLEARLY_NEARER = 0.9
OUTLINE_POINTS = 100
FITTING_ROUNDS = 5


@dataclass(frozen=True)
class Film:
    teeth: Sequence[Tooth]
    aspect: float
    """A pixel's height over its width."""
    approved: bool = False
    """Then a clinician stands for the numbers, and only a contradiction overrules them."""


@dataclass(frozen=True)
class Pairing:
    """Teeth are given by their places in their films."""

    pairs: list[tuple[int, int]]
    unpaired: tuple[dict[int, str], dict[int, str]]
    """For each film, why its other teeth have no partner."""


def pair_teeth(before: Film, after: Film) -> Pairing:
    unpaired = _unmatched(before, after), _unmatched(after, before)
    numbers = [tooth.fdi for tooth in after.teeth]
    proposed = [
        (i, numbers.index(t.fdi)) for i, t in enumerate(before.teeth) if i not in unpaired[0]
    ]
    trusted = before.approved and after.approved
    misfits = {} if trusted else _misfits(before, after, proposed)
    pairs = []
    for i, j in proposed:
        first, second = before.teeth[i], after.teeth[j]
        doubt = misfits.get(i)
        if not _same_roots(first, second):
            doubt = "the number of roots differs"
        elif _may_be_swapped(before, first, after, second, trusted):
            doubt = "mesial and distal may be swapped"
        if doubt:
            unpaired[0][i] = unpaired[1][j] = doubt
        else:
            pairs.append((i, j))
    return Pairing(pairs, unpaired)


def _unmatched(film: Film, other: Film) -> dict[int, str]:
    own, others = ([tooth.fdi for tooth in one.teeth] for one in (film, other))
    reasons = {}
    for index, fdi in enumerate(own):
        if fdi is None:
            reasons[index] = "no number"
        elif fdi not in others:
            reasons[index] = "in one image only"
        elif own.count(fdi) + others.count(fdi) > 2:
            reasons[index] = "two teeth have this number"
    return reasons


def _same_roots(first: Tooth, second: Tooth) -> bool:
    """An upper molar shows two roots or three with the angle of the beam."""
    return (first.roots > 1) == (second.roots > 1)


def _may_be_swapped(before: Film, first: Tooth, after: Film, second: Tooth, trusted: bool) -> bool:
    if not (_has_neck(first) and _has_neck(second)):
        return not trusted
    votes = {_faces_midline(before, first), _faces_midline(after, second)}
    # Only neighbours can tell a mirrored image from swapped sides.
    return False in votes or (None in votes and not trusted and _hand(first) != _hand(second))


def _has_neck(tooth: Tooth) -> bool:
    return {"CEJ-m", "CEJ-d"} <= tooth.landmarks.keys()


def _mesialward(tooth: Tooth) -> Array:
    return tooth.landmarks["CEJ-m"].point - tooth.landmarks["CEJ-d"].point


def _hand(tooth: Tooth) -> int:
    """Which side is mesial, seen from the crown. A turn of the image leaves it as it is."""
    return 1 if cross(_mesialward(tooth), tooth.rootward) > 0 else -1


def _faces_midline(film: Film, tooth: Tooth) -> bool | None:
    """Whether the mesial side is where the nearest neighbour's number puts it, if there is one."""
    square = np.array([1, film.aspect])
    ways = [
        ((corners(other.box) - corners(tooth.box)).mean(axis=0) * square, other.fdi)
        for other in film.teeth
        if other.fdi and tooth.fdi and other.fdi != tooth.fdi and _upper(other) == _upper(tooth)
    ]
    if not (ways and tooth.fdi):
        return None
    way, fdi = min(ways, key=lambda found: float(length(found[0])))
    is_mesial = fdi // 10 != tooth.fdi // 10 or fdi < tooth.fdi
    return bool(dot(way, _mesialward(tooth) * square) > 0) == is_mesial


def _upper(tooth: Tooth) -> bool:
    return (tooth.fdi or 0) < 30


def _misfits(before: Film, after: Film, proposed: list[tuple[int, int]]) -> dict[int, str]:
    """The earlier teeth whose shape speaks against their partner."""
    shapes = [[_shape(tooth, film.aspect) for tooth in film.teeth] for film in (before, after)]
    gaps = np.full((len(before.teeth), len(after.teeth)), np.inf)
    for i, j in np.ndindex(gaps.shape):
        one, other = shapes[0][i], shapes[1][j]
        if one is not None and other is not None and _same_roots(before.teeth[i], after.teeth[j]):
            gaps[i, j] = _gap(one, other)
    misfits = {}
    for i, j in proposed:
        if not _same_roots(before.teeth[i], after.teeth[j]) or UNLIKE < gaps[i, j] < np.inf:
            misfits[i] = "the shapes differ"
        elif min(*gaps[i], *gaps[:, j]) + 1e-3 < CLEARLY_NEARER * gaps[i, j] < np.inf:
            misfits[i] = "another tooth is more alike, so a number may be off by one"
    # A row is numbered in order, so its numbers are mostly wrong together.
    if 2 * len(misfits) >= len(proposed):
        return {i: misfits.get(i, "its neighbours do not match") for i, _ in proposed}
    return misfits


def _shape(tooth: Tooth, aspect: float) -> Array | None:
    """Even points of the outline: mesialward and rootward from the neck's middle, in its widths."""
    if len(tooth.outline) < 3 or not _has_neck(tooth):
        return None
    square = np.array([1, aspect])
    middle = tooth.landmarks["CEJ-d"].point + _mesialward(tooth) / 2
    neck = max(float(length(_mesialward(tooth) * square)), 1.0)
    ring = (np.array([*tooth.outline, tooth.outline[0]]) - middle) * square / neck
    along = np.r_[0, np.cumsum(length(np.diff(ring, axis=0)))]
    at = np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False)
    points = np.column_stack([np.interp(at, along, axis) for axis in ring.T])
    rootward = unit(tooth.rootward * square)
    return np.column_stack([_hand(tooth) * cross(points, rootward), dot(points, rootward)])


@np.errstate(all="ignore")
def _gap(one: Array, other: Array) -> float:
    """After iterating closest points. The picture's edge may cut a root, so the longer is cut."""
    end = min(one[:, 1].max(), other[:, 1].max())
    kept, others_kept = one[:, 1] <= end, other[:, 1] <= end
    for _ in range(FITTING_ROUNDS):
        between = length(one[:, None] - other)
        source = np.vstack([one[kept], one[between.argmin(axis=0)[others_kept]]])
        target = np.vstack([other[between.argmin(axis=1)[kept]], other[others_kept]])
        fit = Affine.similarity(source, target)
        one = fit(one)
    return float(np.nan_to_num(length(fit(source) - target).mean(), nan=1.0))

"""What the paper lacks: checks that a mask is the tooth's, and that a move does no harm."""

from itertools import product

import numpy as np

from dentometry.core.geometry import (
    Affine,
    Array,
    Box,
    bounding_box,
    box_iou,
    cross,
    dot,
    length,
    unit,
)
from dentometry.perio.postprocess.matching import Match, Points
from dentometry.perio.tooth import APEXES

LEAST_BOX_IOU = 0.5
WIDEST_NECK = 1.6
"""A mask's width at the neck, over that from CEJ to CEJ. Past it, a neighbour was merged in."""
NECK_BAND = 0.1
"""How far above and below the neck that width is taken, as a share of it."""
WIDEST_TURN_DEG = 20.0
LONGEST_MOVE = 0.05
"""As a share of the tooth's box diagonal: about a millimetre."""
IN_ORDER = [
    pair
    for cej, bone in (("CEJ-m", "BL-m"), ("CEJ-d", "BL-d"))
    for pair in ((cej, bone), *product((cej, bone), APEXES[3]))
]


def is_that_tooth(match: Match, box: Box, rootward: Array) -> bool:
    """The nearest mask may be a neighbour's, a fragment, or two teeth in one."""
    edges, points = match.shape.edges, match.points
    if box_iou(bounding_box(edges), box) < LEAST_BOX_IOU or {"CEJ-m", "CEJ-d"} - points.keys():
        return False
    width = length(points["CEJ-m"] - points["CEJ-d"])
    offsets = edges - (points["CEJ-m"] + points["CEJ-d"]) / 2
    beside = cross(rootward, offsets[np.abs(dot(offsets, rootward)) <= NECK_BAND * width])
    spans_neck = (beside < 0).any() and (beside > 0).any()
    return bool(spans_neck and np.ptp(beside) <= WIDEST_NECK * width)


def axes_agree(match: Match, roots: int, rootward: Array) -> bool:
    """A molar's mask can be as wide as it is long, and then its moments point anywhere."""
    points, directions = match.points, [rootward]
    if not points.keys() >= set(APEXES[roots]):
        # With an apex out of view the model's axis is a guess, but the neck still lies across it.
        directions.append(Affine.turn(90)(unit(points["CEJ-m"] - points["CEJ-d"])))
    closest = np.abs(dot(np.array(directions), match.shape.axis)).max()
    return bool(closest >= np.cos(np.radians(WIDEST_TURN_DEG)))


def harmless(match: Match, box: Box, rootward: Array) -> Points:
    """The targets that are near, and that leave CEJ, bone level and apex in order."""
    points, bound = match.points, LONGEST_MOVE * np.hypot(box[2] - box[0], box[3] - box[1])
    moves = {name: to for name, to in match.targets.items() if length(to - points[name]) <= bound}
    # Taking one move back can put another out of order.
    while disordered := _disordered(points, points | moves, rootward):
        moves = {name: to for name, to in moves.items() if name not in disordered}
    return moves


def _disordered(before: Points, after: Points, rootward: Array) -> set[str]:
    """A pair that the model gave out of order may stay so, and get no worse."""
    return {
        name
        for upper, lower in IN_ORDER
        if {upper, lower} <= before.keys()
        and dot(after[lower] - after[upper], rootward)
        < min(float(dot(before[lower] - before[upper], rootward)), 0.0)
        for name in (upper, lower)
    }

"""Makes whole teeth of what a layout has, after section 2.1.1 of Banks et al."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import cv2
import numpy as np

from dentometry.core.geometry import Affine, Array, Box, bounding_box, corners, cross, length
from dentometry.datasets.sample import LabelledTooth, Points
from dentometry.perio.bone_loss import FURCATION_SHARE
from dentometry.perio.tooth import APEXES, FURCATION_LEVELS, KEYPOINTS, axis_of, keypoints_of

Furcation = Literal["healthy", "involved", "doubtful"]
Jaw = Literal["upper", "lower"]

CLASSES = ("Single Root", "Double Root", "Triple Root", "ARR", "PLS")
ON_FA = 1.0
"""In pixels: what rounding may leave between FA and a bone level that was put on it."""
CROWN_WIDTH = 1.3
"""Over the width between the CEJs."""
CROWN_HEIGHT = 0.55
"""Over the length from the CEJs to the apex."""


def tooth_from(
    box: Box | None,
    roots: int | None,
    points: Points,
    *,
    outline: Array | None = None,
    axis_deg: float | None = None,
    position: int | None = None,
    mesial_known: bool = True,
    furcation: Furcation | None = None,
) -> LabelledTooth:
    """A tooth with the keypoints of its class. Whatever is None is worked out from the rest.

    Raises `ValueError` if the tooth has no extent.
    """
    roots_known = roots is not None or any(name.startswith("RL") for name in points)
    roots = roots or roots_of(points)
    points = {name: point for name, point in points.items() if name in keypoints_of(roots)}
    if box is None:
        box = _box_around(points) if outline is None else bounding_box(outline)
    if not (box[0] < box[2] and box[1] < box[3]):
        raise ValueError("a tooth's box has no width or no height")
    if axis_deg is None:
        axis_deg = _axis_deg(box, points, outline)
    furcation = (furcation or _furcation(box, points)) if roots > 1 else None
    if furcation == "healthy" and "FA" in points:
        points |= dict.fromkeys(FURCATION_LEVELS, points["FA"])
    return LabelledTooth(
        roots=roots,
        box=box,
        outline=_stand_in(box, points, axis_deg) if outline is None else outline,
        axis_deg=axis_deg,
        points=points,
        position=position,
        mesial_known=mesial_known,
        furcation=furcation,
        outlined=outline is not None,
        roots_known=roots_known,
    )


def jaw_of(teeth: Iterable[LabelledTooth]) -> Jaw | None:
    """Upper where the crowns point down. None if the points do not say, or the teeth disagree."""
    ways = [_crownward(tooth.box, tooth.points) for tooth in teeth]
    heights = np.array(
        [way[1] for way in ways if way is not None and abs(way[1]) > abs(way[0]) / 2]
    )
    if abs(heights.sum()) <= 0.5 * np.abs(heights).sum():
        return None
    return "upper" if heights.sum() > 0 else "lower"


def roots_of(points: Points) -> int:
    if points.keys().isdisjoint({*APEXES[2], "FA", *FURCATION_LEVELS}):
        return 1
    return 3 if "RL-c" in points else 2


def visibility(tooth: LabelledTooth) -> list[int]:
    """The paper's Table 1, in the order of `KEYPOINTS`: 0 absent, 1 hidden on FA, 2 visible."""
    hidden = FURCATION_LEVELS if tooth.furcation == "healthy" else ()
    present = tooth.points.keys() & keypoints_of(tooth.roots)
    return [(1 if name in hidden else 2) if name in present else 0 for name in KEYPOINTS]


def strays(points: Points, roots: int) -> list[str]:
    """A note for each point that Table 1 does not give a tooth of this class."""
    return [
        f"{name} at {place(point)} is left out: a {CLASSES[roots - 1].lower()} tooth has none"
        for name, point in points.items()
        if name not in keypoints_of(roots)
    ]


def placed_once(points: Iterable[tuple[str, Array]], notes: list[str], whose: str = "") -> Points:
    """Nothing says which of two places is meant, so a doubled point is left out."""
    places = defaultdict(list)
    for name, point in points:
        places[name].append(point)
    kept = {}
    for name, (point, *others) in places.items():
        if all(np.array_equal(point, other) for other in others):
            kept[name] = point
        if others:
            fate = "at one place" if name in kept else "and is left out"
            notes.append(f"{name} is doubled{whose}, {fate}")
    return kept


def place(point: Array) -> str:
    return f"({point[0]:.0f}, {point[1]:.0f})"


def upright(box: Box, degrees: float) -> tuple[Box, float]:
    """The upright box around one that is turned clockwise about its centre, and its `axis_deg`."""
    around = bounding_box(_turned(box, degrees, corners(box))) if degrees else box
    return around, (degrees + 90) % 180 - 90


def midline(box: Box, degrees: float) -> Array:
    """Along the longer side of a turned box: the course of the ligament space that it holds."""
    ring = corners(box)
    sides = (ring + np.roll(ring, -1, axis=0)) / 2
    return _turned(box, degrees, sides[1::2] if box[2] - box[0] > box[3] - box[1] else sides[::2])


def long_axis(outline: Array) -> float | None:
    """The `axis_deg` of a polygon's second moments. A stubby shape has none to trust."""
    moments = cv2.moments(outline.astype(np.float32))
    spread = [[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]
    (short, long), axes = np.linalg.eigh(spread)
    return axis_of(axes[:, 1])[0] if long > 1.5 * short else None


def _turned(box: Box, degrees: float, points: Array) -> Array:
    centre = corners(box).mean(axis=0)
    return np.asarray(Affine.turn(degrees)(points - centre) + centre)


def _middle(points: Points, level: str) -> Array | None:
    found = [point for name, point in points.items() if name.startswith(level)]
    return np.mean(found, axis=0) if found else None


def _crownward(box: Box, points: Points) -> Array | None:
    """From the deepest labelled level to the highest. A crown is shorter than its root."""
    levels = [_middle(points, level) for level in ("CEJ", "BL", "FA", "RL")]
    known = [level for level in levels if level is not None]
    if len(known) > 1:
        return np.asarray(known[0] - known[-1])
    neck, apex, centre = levels[0], levels[-1], corners(box).mean(axis=0)
    if neck is not None:
        return np.array([0.0, neck[1] - centre[1]])
    return None if apex is None else np.asarray(centre - apex)


def _axis_deg(box: Box, points: Points, outline: Array | None) -> float:
    """From the neck to the apexes. One root of two would tilt it, so that is passed over."""
    necks = _necks(points)
    apex = _middle(points, "RL") if ("RL-m" in points) == ("RL-d" in points) else None
    if necks is not None and apex is not None:
        return axis_of(necks.mean(axis=0) - apex)[0]
    if outline is not None and (axis_deg := long_axis(outline)) is not None:
        return axis_deg
    if apex is not None:
        return axis_of(corners(box).mean(axis=0) - apex)[0]
    if necks is not None:
        x, y = necks[0] - necks[1]
        return axis_of(np.array([y, -x]))[0]
    return 0.0


def _necks(points: Points) -> Array | None:
    both = {"CEJ-m", "CEJ-d"} <= points.keys()
    return np.array([points["CEJ-m"], points["CEJ-d"]]) if both else None


def _furcation(box: Box, points: Points) -> Furcation | None:
    levels = [points[name] for name in FURCATION_LEVELS if name in points]
    if "FA" not in points or not levels:
        return None
    depth = length(np.array(levels) - points["FA"]).max()
    if depth <= ON_FA:
        return "healthy"
    diagonal = length(np.subtract(box[2:], box[:2]))
    return "involved" if depth > FURCATION_SHARE * diagonal else "doubtful"


def _box_around(points: Points) -> Box:
    """No keypoint marks the crown, so one of the usual height is added."""
    necks, apex = _necks(points), _middle(points, "RL")
    if necks is None or apex is None:
        raise ValueError("a tooth with no box or outline needs both CEJs and an apex")
    neck = necks.mean(axis=0)
    cusps = neck + CROWN_WIDTH * (necks - neck) + CROWN_HEIGHT * (neck - apex)
    return bounding_box(np.vstack([*points.values(), cusps]))


def _stand_in(box: Box, points: Points, axis_deg: float) -> Array:
    """A rectangle along the axis, about as long and as wide as the tooth within the box."""
    turn = Affine.turn(axis_deg)
    along, across = turn((0, 1)), turn((1, 0))
    half = np.subtract(box[2:], box[:2]) / 2
    centre = box[:2] + half
    reach = (half / np.abs(along).clip(1e-9)).min()
    width = max((half / np.abs(across).clip(1e-9)).min() - 0.5 * reach * np.abs(along).min(), 1.0)
    if (necks := _necks(points)) is not None:
        width = max(CROWN_WIDTH * abs(cross(along, necks[0] - necks[1])) / 2, 0.5 * width)
    own = turn.inverse()(np.reshape([*points.values()], (-1, 2)) - centre)
    frame = bounding_box(np.vstack([[-width, -reach], [width, reach], own]))
    # In short steps, since a window keeps only the vertices that it sees.
    ring = corners(frame)
    edges = np.linspace(ring, np.roll(ring, -1, axis=0), 8, endpoint=False, axis=1)
    return np.asarray(turn(edges.reshape(-1, 2)) + centre)

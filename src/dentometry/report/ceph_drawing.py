"""The tracing of a cephalogram, as shapes."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np

from dentometry.ceph.facing import SKETCH
from dentometry.ceph.measures import MEASURES
from dentometry.core.geometry import Array, dot, unit
from dentometry.io.result import Result
from dentometry.report import palette
from dentometry.report.drawing import Dot, Label, Line, Shape, casing, pixel_shape, region, smooth

PLANE, TEETH, SKIN = palette.BLUE, palette.YELLOW, palette.TEAL
POINT, EDITED = palette.ORANGE, palette.VIOLET

# Each line's ends, and how far it runs on before and after them, as shares of its length.
PLANES = {
    ("S", "N"): (0.12, 0.0),
    ("Po", "Or"): (0.1, 0.2),
    ("PNS", "ANS"): (0.25, 0.0),
    ("Go", "Me"): (0.15, 0.12),
}
E_LINE = ("Prn", "PogS")
ON_NASION_PERPENDICULAR = {"A-Nperp", "Pog-Nperp"}
FRAME = (("N", "A"), ("N", "B"), ("S", "Ar"), ("Ar", "Go"))
INCISORS = (("U1A", "U1"), ("L1A", "L1"))
# A usual incisor from the side, in its own lengths: from the apex to the tip, and toward the lip.
_LABIAL = [(0, 0), (0.06, 0.045), (0.3, 0.105), (0.58, 0.14), (0.7, 0.14), (0.87, 0.09), (1, 0)]
_LINGUAL = [(1, 0), (0.93, -0.04), (0.8, -0.07), (0.66, -0.14), (0.5, -0.13), (0.1, -0.05), (0, 0)]
PROFILE = ("G", "NS", "Prn", "Sn", "UL", "LL", "PogS", "MeS")
# No landmark marks the hollows between these, and without them the curve looks like no face.
# Each is drawn where it usually is: how far along and how deep, as shares of the distance.
HOLLOWS = {("UL", "LL"): (0.5, 0.3), ("LL", "PogS"): (0.42, 0.16)}
# Where a label is out of the way: degrees clockwise from forward, on a face that looks right.
LABEL_SIDES = {
    "S": 250, "N": 240, "Or": 270, "Po": 250, "A": 0, "B": 180, "Pog": 190, "Me": 120, "Gn": 50,
    "Go": 130, "L1": 150, "U1": 20, "PNS": 250, "ANS": 290, "Ar": 180, "U1A": 190, "L1A": 180,
    "U6": 250, "L6": 110, "U5": 280, "L5": 80, "Co": 320, "R": 180, "Ba": 160, "Pt": 270, "MeS": 80,
}  # fmt: skip
INCISOR_OUTLINE = np.vstack([smooth(np.array(side), 3) for side in (_LABIAL, _LINGUAL)])


def draw(result: Result, keys: Collection[str] | None = None) -> list[Shape]:
    """In the order of painting. With the `keys` of measures, the lines that those are made on."""
    points = {name: landmark.point for name, landmark in result.landmarks.items()}
    colours = {
        name: EDITED if landmark.source == "edited" else POINT
        for name, landmark in result.landmarks.items()
    }
    axes, square = _face_axes(points), pixel_shape(result.image)
    lines = [
        *_lines(points, keys, square),
        *_incisors(points, square, axes[0]),
        *_profile(points, square, axes[0]),
    ]
    return [
        *map(casing, lines),
        *(region(mark, colours[name], 0.8, 0.17) for name, mark in result.landmarks.items()),
        *lines,
        *(Dot(point, colours[name]) for name, point in points.items()),
        *(Label(point, name, _side(name) @ axes) for name, point in points.items()),
    ]


def needs_occlusal_plane(keys: Iterable[str]) -> bool:
    return any(MEASURES[key].is_on_occlusal_plane for key in keys if key in MEASURES)


def _lines(points: dict[str, Array], keys: Collection[str] | None, square: Array) -> Iterator[Line]:
    def has(*names: str) -> bool:
        return all(name in points for name in names)

    ends = [line for key in keys or () if key in MEASURES for line in MEASURES[key].lines]
    wanted = set(map(frozenset, [*FRAME, *PLANES, E_LINE, *INCISORS] if keys is None else ends))
    for pair in sorted(map(sorted, wanted - set(map(frozenset, [*PLANES, E_LINE, *INCISORS])))):
        if has(*pair):
            yield Line(_through(points[pair[0]], points[pair[1]]), PLANE, 1.4)

    def ends_of(line: tuple[str, str]) -> list[Array]:
        return [points[name] for name in line] if frozenset(line) in wanted and has(*line) else []

    for plane, (before, after) in PLANES.items():
        if found := ends_of(plane):
            yield Line(_through(found[0], found[1], before, after), PLANE, 2.0)
    if has("U6", "L6", "U1", "L1") and (keys is None or needs_occlusal_plane(keys)):
        back, front = (points["U6"] + points["L6"]) / 2, (points["U1"] + points["L1"]) / 2
        yield Line(_through(back, front, 0.7, 0.1), PLANE, 1.7, dashed=True)
    if has("Po", "Or", "N", "Pog") and ON_NASION_PERPENDICULAR.intersection(keys or ()):
        down = unit(_normal((points["Or"] - points["Po"]) * square))
        foot = points["N"] + dot((points["Pog"] - points["N"]) * square, down) * down / square
        yield Line(_through(points["N"], foot, 0.0, 0.06), PLANE, 1.4)
    if found := ends_of(E_LINE):
        yield Line(_through(found[0], found[1]), SKIN, 1.3, 0.8, dashed=True)
    for incisor in INCISORS:
        if found := ends_of(incisor):
            yield Line(_through(found[0], found[1], 0.3, 0.2), TEETH, 1.2, 0.85)


def _incisors(points: dict[str, Array], square: Array, forward: Array) -> Iterator[Line]:
    for apex, tip in INCISORS:
        if apex in points and tip in points:
            axis = (points[tip] - points[apex]) * square
            labial = np.sign(dot(_normal(axis), forward * square)) * _normal(axis)
            outline = points[apex] + INCISOR_OUTLINE @ [axis, labial] / square
            yield Line(outline, TEETH, 1.7, closed=True, fill_opacity=0.07)


def _normal(vector: Array) -> Array:
    return vector[::-1] * (1, -1)


def _through(start: Array, end: Array, before: float = 0.0, after: float = 0.0) -> Array:
    return np.array([start - before * (end - start), end + after * (end - start)])


def _profile(points: dict[str, Array], square: Array, forward: Array) -> Iterator[Line]:
    # The curve stops at a missing point: bridging the gap would draw a face without a nose.
    for present, names in groupby(PROFILE, key=points.__contains__):
        run = list(names)
        if not present or len(run) < 3:
            continue
        through = [points[run[0]] * square]
        for upper, lower in pairwise(run):
            start, end = points[upper] * square, points[lower] * square
            if (upper, lower) in HOLLOWS:
                along, deep = HOLLOWS[upper, lower]
                normal = _normal(end - start)
                backward = -np.sign(dot(normal, forward * square)) * normal
                if upper == "UL" and "U1" in points:
                    # Between parted lips, the curve stays in front of the incisor.
                    room = dot(points["U1"] * square - start, backward) / (dot(normal, normal) or 1)
                    deep = float(np.clip(0.7 * room, 0, deep))
                through.append(start + along * (end - start) + deep * backward)
            through.append(end)
        yield Line(smooth(np.array(through)) / square, SKIN, 2.3)


def quarters_to_upright(result: Result) -> int:
    """The clockwise quarter turns that put the chin at the bottom."""
    x, y = _face_axes({name: point.point for name, point in result.landmarks.items()})[1]
    return round(float(np.arctan2(x, y)) / (np.pi / 2)) % 4


def _face_axes(points: dict[str, Array]) -> Array:
    """Two rows: which ways are forward and down in the image."""
    names = [name for name in points if name in SKETCH]
    if len(names) < 3:
        return np.eye(2)
    sketch = np.array([SKETCH[name] for name in names], dtype=float)
    left, _, right = np.linalg.svd((sketch - sketch.mean(axis=0)).T @ [points[n] for n in names])
    return np.asarray(left @ right)


def _side(name: str) -> Array:
    turn = np.radians(LABEL_SIDES.get(name, 0))
    return np.array([np.cos(turn), np.sin(turn)])

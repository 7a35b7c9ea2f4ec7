"""The chart of a mouth: both arches as the dentist faces them, with the bone level on each root.

Every size is in the chart's own units, of which `SIZE` holds the whole.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from dentometry.core.geometry import Array
from dentometry.perio.assessment import site_stage
from dentometry.perio.mouth import LOWER, UPPER, ChartedTooth, Mouth, Reading
from dentometry.perio.numbering import Numbering, number_in
from dentometry.perio.staging import STAGE_II_FROM, STAGE_III_ABOVE, Stage, stage_is_open
from dentometry.perio.tooth import Side
from dentometry.report import palette
from dentometry.report.drawing import Line, Shape, Text
from dentometry.report.tooth_glyphs import FURCATION, HEALTHY, glyph_of
from dentometry.report.wording import MISSING, counted

SIZE = (1000, 474)
_MIDDLE = np.array([500.0, 192.0])
# Away from the line between the arches.
_NUMBER, _CEJ, _BONE_END, _FIGURE = 15, 66, 150, 168
_WIDTHS = (56, 56, 56, 56, 56, 70, 70, 70)


@dataclass(frozen=True)
class Theme:
    background: str
    """The chart paints none, and is meant for this one."""
    ink: str
    muted: str
    faint: str
    crown: str
    root: str
    outline: str
    bone: str
    bone_level: str


ON_SCREEN = Theme(
    background=palette.PANEL,
    ink=palette.INK,
    muted=palette.MUTED,
    faint=palette.BAND,
    crown=palette.INK,
    root="#c3cbd6",
    outline=palette.SHADOW,
    bone=palette.RULE,
    bone_level=palette.BLUE,
)
ON_PAPER = Theme(
    background="#ffffff",
    ink="#151b24",
    muted="#5b6878",
    faint="#c9d0d9",
    crown="#ffffff",
    root="#f8f6f0",
    outline="#4a5666",
    bone="#e2e9f1",
    bone_level="#1668a6",
)


@dataclass(frozen=True)
class _Place:
    fdi: int
    x: float
    width: float
    rootward: int
    """Down the page is 1."""
    tooth: ChartedTooth | None

    def at(self, across: float, out: float) -> Array:
        return np.array([self.x + across, _MIDDLE[1] + self.rootward * out])

    def put(self, points: Array) -> Array:
        """From a glyph's own frame."""
        return self.at(0, _CEJ) + points * (1, self.rootward)

    def sites(self) -> list[tuple[int, Reading | None]]:
        """The left one, -1, and the right one. Mesial faces the midline."""
        sides: list[Side] = ["distal", "mesial"] if self.x < _MIDDLE[0] else ["mesial", "distal"]
        readings = self.tooth.readings if self.tooth else {}
        return [(sign, readings.get(side)) for sign, side in zip((-1, 1), sides, strict=True)]


def draw(mouth: Mouth, numbering: Numbering, theme: Theme) -> list[Shape]:
    shapes = list(_axes(theme))
    for arch, rootward in ((UPPER, -1), (LOWER, 1)):
        places = _places(arch, rootward, mouth.placed)
        levels = list(_bone_levels(places))
        for level in levels:
            floor = [(x, places[0].at(0, _BONE_END)[1]) for x in level[[-1, 0], 0]]
            shapes.append(_fill(np.vstack([level, floor]), theme.bone))
        for place in places:
            shapes += _unknown_bone(place, theme)
            shapes += _tooth(place, theme)
            shapes += _labels(place, numbering, theme)
        shapes += [Line(level, theme.bone_level, 2) for level in levels]
        for place in places:
            if place.tooth and place.tooth.furcation_involved:
                shapes += _furcation(place.at(0, _CEJ + FURCATION), rootward, theme)
    return [*shapes, *_legend(mouth, theme)]


def _places(arch: Sequence[int], rootward: int, teeth: Mapping[int, ChartedTooth]) -> list[_Place]:
    widths = [_WIDTHS[fdi % 10 - 1] for fdi in arch]
    ends = _MIDDLE[0] - sum(_WIDTHS) + np.cumsum(widths)
    return [
        _Place(fdi, end - width / 2, width, rootward, teeth.get(fdi))
        for fdi, end, width in zip(arch, ends, widths, strict=True)
    ]


def _bone_levels(places: Sequence[_Place]) -> Iterator[Array]:
    """One line for each unbroken row of measured sites. None is drawn where nothing is known."""
    sites = [(place, sign, reading) for place in places for sign, reading in place.sites()]
    for is_measured, row in groupby(sites, lambda site: site[2] is not None):
        if is_measured:
            points, edges = [], []
            for place, sign, reading in row:
                assert reading
                glyph = glyph_of(place.fdi)
                points.append(place.at(sign * glyph.neck, _CEJ + glyph.depth(reading)))
                edges += [place.x, place.x + sign * place.width / 2]
            yield np.array([(min(edges), points[0][1]), *points, (max(edges), points[-1][1])])


def _unknown_bone(place: _Place, theme: Theme) -> Iterator[Shape]:
    """Hatching, since a root with no bone around it would read as a total loss."""
    for sign, reading in place.sites():
        if place.tooth and reading is None:
            left, right = sorted((0, sign * place.width / 2))
            for out in range(_CEJ + HEALTHY, _BONE_END - 7, 7):
                stroke = np.array([place.at(left, out), place.at(right, out + 7)])
                yield Line(stroke, theme.faint, 1)


def _tooth(place: _Place, theme: Theme) -> Iterator[Shape]:
    glyph = glyph_of(place.fdi)
    crown, root = place.put(glyph.crown), place.put(glyph.root)
    if place.tooth is None:
        yield from (Line(crown, theme.faint, 1, closed=True), Line(root, theme.faint, 1))
        return
    if glyph.palatal_root is not None:
        palatal = place.put(glyph.palatal_root)
        yield from (_fill(palatal, theme.root, 0.55), Line(palatal, theme.outline, 1, 0.55))
    yield from (_fill(root, theme.root), _fill(crown, theme.crown))
    depths = [glyph.depth(reading) for _, reading in place.sites() if reading]
    for sign, reading in place.sites():
        if reading and site_stage(reading) != "none":
            # Pressing the root's outline into the part that is bare cuts that part out of it.
            x = sign * np.maximum(sign * glyph.root[:, 0], 0)
            level = np.interp(x, (-glyph.neck, glyph.neck), (depths[0], depths[-1]))
            bare = np.column_stack([x, np.minimum(glyph.root[:, 1], level)])
            yield _fill(place.put(bare), palette.STAGES[site_stage(reading)])
    yield from (Line(root, theme.outline, 1), Line(crown, theme.outline, 1, closed=True))


def _labels(place: _Place, numbering: Numbering, theme: Theme) -> Iterator[Shape]:
    seen = place.tooth is not None
    name = number_in(numbering, place.fdi)
    yield Text(place.at(0, _NUMBER), name, theme.ink if seen else theme.muted, 14, seen)
    for sign, reading in place.sites() if seen else ():
        centre = place.at(sign * 12, _FIGURE)
        if reading is None:
            yield from _chip(centre, MISSING, None, theme)
        else:
            yield from _chip(centre, _figure(reading), site_stage(reading), theme)
            if stage_is_open(reading.interval):
                yield _open_mark(centre, theme)


def _figure(reading: Reading) -> str:
    """Never rounded into another stage: 14.6 is stage I, so it must not read 15."""
    rounded = round(reading.loss)
    if reading.loss < STAGE_II_FROM <= rounded:
        return str(rounded - 1)
    return str(rounded + (rounded <= STAGE_III_ABOVE < reading.loss))


def _chip(centre: Array, text: str, stage: Stage | None, theme: Theme) -> Iterator[Shape]:
    box = centre + _rounded_box()
    if stage is None:
        yield Line(box, theme.muted, 1, closed=True)
    else:
        yield _fill(box, palette.STAGES[stage], 0.28 if stage == "none" else 1)
    colour = theme.ink if stage in (None, "none") else palette.SHADOW
    yield Text(centre, text, colour, 14 if len(text) < 3 else 12, stage not in (None, "none"))


@cache
def _rounded_box() -> Array:
    corners = np.repeat([(7.5, 6), (-7.5, 6), (-7.5, -6), (7.5, -6)], 4, axis=0)
    turn = np.radians(np.add.outer((0, 90, 180, 270), (0, 30, 60, 90)).ravel())
    box: Array = corners + 4 * np.column_stack([np.cos(turn), np.sin(turn)])
    return box


def _open_mark(chip: Array, theme: Theme) -> Line:
    return Line(chip + np.array([(-8, 13), (8, 13)]), theme.ink, 1.5)


def _furcation(centre: Array, rootward: int, theme: Theme) -> Iterator[Shape]:
    triangle = centre + np.array([(0, -7), (8, 7), (-8, 7)]) * (1, rootward)
    yield _fill(triangle, palette.SHADOW)
    yield Line(triangle, theme.crown, 1.5, closed=True)


def _fill(points: Array, colour: str, opacity: float = 1.0) -> Line:
    return Line(points, colour, width=0, opacity=0, closed=True, fill_opacity=opacity)


def _axes(theme: Theme) -> Iterator[Shape]:
    for reach in ((sum(_WIDTHS), 0), (0, _FIGURE + 10)):
        yield Line(np.array([_MIDDLE - reach, _MIDDLE + reach]), theme.faint, 1)
    for side, x in (("R", 14), ("L", SIZE[0] - 14)):
        yield Text(np.array([x, _MIDDLE[1] - 15]), side, theme.muted, 14, True)


def _legend(mouth: Mouth, theme: Theme) -> Iterator[Shape]:
    def entry(column: int, row: int, text: str) -> tuple[Array, Text]:
        key = np.array([24.0 + 166 * column, 402.0 + 28 * row])
        return key, Text(key + np.array([19, 0]), text, theme.muted, 14, align="left")

    stages: dict[Stage | None, str] = {
        "none": "No clear loss",
        "uncertain": "Uncertain",
        "I": "I: under 15%",
        "II": "II: 15 to 33%",
        "III-IV": "III-IV: over 33%",
        None: "Not measured",
    }
    for column, (stage, meaning) in enumerate(stages.items()):
        key, text = entry(column, 0, meaning)
        yield from (*_chip(key, "%" if stage else MISSING, stage, theme), text)
    key, text = entry(0, 1, "Bone level")
    yield from (Line(key + np.array([(-12, 0), (12, 0)]), theme.bone_level, 2), text)
    key, text = entry(1, 1, "Furcation involved")
    yield from (*_furcation(key, 1, theme), text)
    key, text = entry(2, 1, "Stage not certain")
    yield from (_open_mark(key - (0, 7), theme), Text(key - (0, 2), "%", theme.ink, 14), text)
    key, text = entry(3, 1, "Not seen")
    glyph = glyph_of(16)
    yield from (
        Line(key + (part - (0, 15)) / 4, theme.faint, 1) for part in (glyph.crown, glyph.root)
    )
    yield text
    figures = "Figures are percent bone loss. Of each pair, the one nearer the midline is mesial."
    yield Text(entry(0, 2, "")[0] - (12, 0), figures, theme.muted, 14, align="left")
    if mouth.unplaced:
        absent = f"Not shown: {counted(len(mouth.unplaced), 'tooth', 'teeth')} with no sure number"
        yield Text(entry(4, 1, "")[0] - (12, 0), absent, theme.ink, 14, True, "left")

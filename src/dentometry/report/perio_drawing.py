"""The teeth, bone levels and findings of a periapical, as shapes."""

from collections.abc import Iterator

import numpy as np

from dentometry.core.geometry import Array, corners, dot
from dentometry.io.result import Result
from dentometry.perio.bone_loss import MeasuredTooth
from dentometry.perio.tooth import Finding
from dentometry.report import palette, perio_wording
from dentometry.report.drawing import Dot, Label, Line, Shape, casing, region
from dentometry.report.wording import quantity

OUTLINE, FINDING = palette.TEAL, palette.VIOLET
FURCATION = ("FBL-m", "FA", "FBL-d")


def draw(result: Result) -> list[Shape]:
    """In the order of painting."""
    shapes: list[Shape] = [_outline(tooth) for tooth in result.teeth]
    for index, tooth in enumerate(result.teeth):
        shapes += _tooth(tooth, perio_wording.tooth_name(result, index))
    for finding in result.findings:
        shapes += _finding(finding)
    return sorted(shapes, key=lambda shape: isinstance(shape, Dot) + 2 * isinstance(shape, Label))


def _outline(tooth: MeasuredTooth) -> Line:
    points = np.array(tooth.outline) if len(tooth.outline) >= 3 else corners(tooth.box)
    for _ in range(2):  # Chaikin's corner cutting: a mask's polygon has kinks that no tooth has.
        step = np.roll(points, -1, axis=0) - points
        share = 0.25 if len(tooth.outline) >= 8 else 0.03
        points = np.stack([points + share * step, points + (1 - share) * step], 1).reshape(-1, 2)
    return Line(points, OUTLINE, 1.6, 0.85, closed=True, fill_opacity=0.05)


def _tooth(tooth: MeasuredTooth, name: str) -> Iterator[Shape]:
    crownward = -tooth.rootward
    outline = np.array(tooth.outline) if tooth.outline else corners(tooth.box)
    middle = corners(tooth.box).mean(axis=0)
    crown = middle + 0.62 * dot(outline - middle, crownward).max() * crownward
    yield Label(crown, name, crownward, palette.SHADOW, 21, OUTLINE)

    involved = tooth.furcation == "involved"
    colours: dict[str, str] = {}
    for side, site in tooth.sites.items():
        ends = [f"CEJ-{side[0]}", f"BL-{side[0]}"]
        if not set(ends) <= tooth.landmarks.keys():
            continue
        colour = palette.STAGES[site.stage]
        colours |= dict.fromkeys(ends, colour)
        line = np.array([tooth.landmarks[end].point for end in ends])
        stroke = Line(line, colour, 4.5, dashed=site.stage is None)
        yield from (casing(stroke), stroke)
        if site.bone_loss_pct is not None:
            text = perio_wording.loss(site)
        elif site.cej_to_bone_mm is not None:
            text = quantity(site.cej_to_bone_mm, "mm")
        else:
            continue
        # Inside its own tooth and with a leader, a figure cannot be taken for another site's.
        inward = _across(middle - line.mean(axis=0), crownward)
        text = f"{side[0].upper()} {text}"
        look = colour, 17, palette.SHADOW
        yield Label(line.mean(axis=0), text, inward, *look, insistence=60, has_leader=True)

    furcation = [tooth.landmarks[key].point for key in FURCATION if key in tooth.landmarks]
    if involved and furcation:
        yield Line(np.array(furcation), FINDING, 2.5, closed=True, fill_opacity=0.3)
        yield Label(
            furcation[len(furcation) // 2], "Furcation", crownward, FINDING, 15, palette.SHADOW
        )
        colours |= dict.fromkeys(FURCATION, FINDING)
    for key, landmark in tooth.landmarks.items():
        if key.startswith("FBL") and not involved:
            continue  # They lie on the furcation's apex.
        colour = colours.get(key, OUTLINE)
        yield region(landmark, colour, 0.5, 0.1)
        yield Dot(landmark.point, colour, 4.5 if key in colours else 3.5)


def _across(vector: Array, axis: Array) -> Array:
    return vector - dot(vector, axis) * axis


def _finding(finding: Finding) -> Iterator[Shape]:
    box = corners(finding.box)
    frame = Line(box, FINDING, 2.0, dashed=True, closed=True, fill_opacity=0.08)
    yield from (casing(frame), frame)
    yield Label(
        box[:2].mean(axis=0), finding.kind, np.array([0.0, -1.0]), FINDING, 15, palette.SHADOW
    )
    for landmark in finding.landmarks.values():
        yield region(landmark, FINDING, 0.5, 0.1)
        yield Dot(landmark.point, FINDING, 4.5)

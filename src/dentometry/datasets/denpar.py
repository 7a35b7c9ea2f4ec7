"""The DenPAR periapicals, whose points are not grouped by tooth and are named by level alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, TypeVar

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dentometry.core.errors import UsageError
from dentometry.core.geometry import (
    Affine,
    Array,
    Box,
    Size,
    bounding_box,
    box_area,
    box_iou,
    corners,
    extent,
    inside,
    length,
)
from dentometry.datasets.cleaning import jaw_of, place, tooth_from
from dentometry.datasets.image_headers import CORNER_ORIGIN, radiograph_of, size_of
from dentometry.datasets.loose_points import BareTooth, LoosePoint, match_points
from dentometry.datasets.sample import LabelledTooth, Points, Sample
from dentometry.datasets.survey import Survey
from dentometry.io.reader import is_radiograph_file
from dentometry.io.validation import first_mistake

CREDIT = (
    "DenPAR, a set of intra-oral periapical radiographs labelled by its authors "
    "(doi:10.5281/zenodo.16645076). CC BY 4.0."
)
SPLITS = {"Training": "train", "Validation": "valid", "Testing": "test"}
KEY_POINTS, BONE_LEVELS, MASKS = (
    "Key Points Annotations",
    "Bone Level Annotations",
    "Masks (Tooth-wise)",
)
LEAST_IOU = 0.7
"""Between a tooth's box and its mask's."""
BORDER = 5
"""In pixels. What is this near the image's edge is cut by it."""
SHORT_LINE = 20
"""In pixels. Between teeth that overlap, so short a line may run either way."""
MOLAR_NECK = 0.38
"""The width between the CEJs, over the tooth's length, from which it has several roots."""


class _File(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _KeyPoints(_File):
    bboxes: list[tuple[float, float, float, float]]
    necks: list[tuple[float, float]] = Field([], alias="CEJ_Points")
    apexes: list[tuple[float, float]] = Field([], alias="Apex_Points")


class _BoneLevels(_File):
    lines: Annotated[list[list[tuple[float, float]]], Field(alias="Bone_Lines")]


File = TypeVar("File", bound=_File)


def holds(folder: Path) -> bool:
    return bool(_parts(folder))


def survey(folder: Path) -> Survey:
    return Survey(load(folder))


def load(folder: Path) -> list[Sample]:
    """Splits: `train`, `valid` and `test`."""
    samples = []
    for part in _parts(folder):
        # Some copies have the test images beside the parts, not within theirs.
        found = [*part.parent.glob("Images/*"), *part.glob("Images/*")]
        images = {path.stem: path for path in found if is_radiograph_file(path)}
        for labels in sorted((part / KEY_POINTS).glob("[!.]*.json")):
            if labels.name.startswith("coco"):
                continue
            if labels.stem not in images:
                raise UsageError(f"{labels} has no image in {part / 'Images'}")
            samples.append(_sample(part, labels, images[labels.stem]))
    return samples


def _parts(folder: Path) -> list[Path]:
    parts = [root / name for root in (folder / "Dataset", folder) for name in SPLITS]
    return [part for part in parts if (part / KEY_POINTS).is_dir()]


def _read(model: type[File], path: Path) -> File:
    try:
        return model.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise UsageError(f"{path} is not as DenPAR has it: {first_mistake(error)}") from None


def _sample(part: Path, labels: Path, image: Path) -> Sample:
    key_points, size = _read(_KeyPoints, labels), size_of(image)
    boxes = [bounding_box(np.reshape(box, (2, 2)) - CORNER_ORIGIN) for box in key_points.bboxes]
    if not all(map(box_area, key_points.bboxes)):
        raise UsageError(f"{labels}: a box is not x0, y0, x1, y1 with x0 < x1 and y0 < y1")
    bare, notes = _outlined(boxes, part / MASKS / image.stem, size)
    points = [
        LoosePoint(level, np.subtract(point, CORNER_ORIGIN))
        for level, found in (("CEJ", key_points.necks), ("RL", key_points.apexes))
        for point in dict.fromkeys(found)
    ]
    if (bone_levels := part / BONE_LEVELS / labels.name).exists():
        points += _line_ends(_read(_BoneLevels, bone_levels).lines, size)
    else:
        notes.append(f"it has no bone levels: {bone_levels} is missing")

    owned: list[list[tuple[LoosePoint, int]]] = [[] for _ in bare]
    unmatched = []
    for loose, match in zip(points, match_points(bare, points), strict=True):
        if match:
            owned[match.tooth].append((loose, match.side))
        else:
            unmatched.append(loose)
    notes += [loose.unmatched for loose in unmatched]
    teeth, unmeasurable = [], []
    for shape, own in zip(bare, owned, strict=True):
        tooth = _tooth(shape, own)
        if sum(loose.name == "RL" for loose, _ in own) > tooth.roots:
            notes.append(f"the tooth at {place(tooth.points['RL-c'])} keeps only three apexes")
        if _is_cut(tooth, size) or all(loose.name == "BL" for loose, _ in own):
            unmeasurable.append(shape.box)
        elif _may_have_more_roots(tooth, unmatched):
            teeth.append(replace(tooth, roots_known=False))
        else:
            teeth.append(tooth)
    return Sample(
        name=image.stem,
        path=image,
        kind="periapical",
        dataset="denpar",
        splits=frozenset({SPLITS[part.name]}),
        device="DenPAR",
        jaw=jaw_of(teeth),
        teeth=tuple(teeth),
        unmeasurable=tuple(unmeasurable),
        notes=tuple(notes),
        findings_known=False,
    )


def _outlined(boxes: list[Box], masks: Path, size: Size) -> tuple[list[BareTooth], list[str]]:
    """Masks are paired with boxes by overlap, since one that is missing would upset their order."""
    teeth, notes = [BareTooth(box) for box in boxes], []
    for path in sorted(masks.glob("mask*.png")):
        outline = _outline(path, size)
        around = (0.0, 0.0, 0.0, 0.0) if outline is None else bounding_box(outline)
        overlaps = [box_iou(tooth.box, around) * (tooth.outline is None) for tooth in teeth]
        if max(overlaps, default=0) < LEAST_IOU:
            notes.append(f"{path.name} is left out: it fits no box")
        else:
            index = int(np.argmax(overlaps))
            teeth[index] = BareTooth(boxes[index], outline)
    return teeth, notes


def _outline(path: Path, size: Size) -> Array | None:
    mask = radiograph_of(path)
    if mask.size != size:
        raise UsageError(f"{path} is not the size of its image, {size[0]} by {size[1]} pixels")
    solid = (mask.pixels > mask.pixels.max() // 2).view(np.uint8)
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    outline = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 1.0, closed=True)
    return np.asarray(outline[:, 0], dtype=float) if len(outline) > 2 else None


def _line_ends(lines: list[list[tuple[float, float]]], size: Size) -> list[LoosePoint]:
    """A bone line runs from one tooth's surface to the next, or out of the picture."""
    return [
        LoosePoint("BL", end, away=other - end if length(other - end) > SHORT_LINE else None)
        for line in lines
        if line
        for ends in [np.subtract([line[0], line[-1]], CORNER_ORIGIN)]
        for end, other in (ends, ends[::-1])[: len(line)]
        if inside(end, extent(size), margin=1)
    ]


def _tooth(shape: BareTooth, own: Sequence[tuple[LoosePoint, int]]) -> LabelledTooth:
    """Nothing says which side is mesial, so the image's left is named so and marked unknown."""
    points = {f"{loose.name}-{'md'[side > 0]}": loose.point for loose, side in own if side}
    apexes = [loose.point for loose, side in own if not side]
    middle = {"RL-c": np.mean(apexes, axis=0)} if len(apexes) > 1 else {}
    rough = tooth_from(shape.box, 1, points | middle, outline=shape.outline)
    named, roots, known = _apexes(rough, apexes)
    tooth = tooth_from(shape.box, roots, points | named, outline=shape.outline, mesial_known=False)
    return replace(tooth, roots_known=known)


def _apexes(tooth: LabelledTooth, apexes: list[Array]) -> tuple[Points, int, bool]:
    """Their names, the number of roots, and whether that is sure."""
    level = Affine.turn(-tooth.axis_deg)
    x0, y0, x1, y1 = bounding_box(level(tooth.outline))
    apexes = sorted(apexes, key=lambda apex: level(apex)[0])
    if len(apexes) >= 3:
        # The palatal root is more often the longest than the middle one.
        crown = np.mean([corners(tooth.box).mean(axis=0), *tooth.points.values()], axis=0)
        palatal = apexes.pop(int(np.abs(level(np.array(apexes) - crown)[:, 1]).argmax()))
        return {"RL-m": apexes[0], "RL-d": apexes[-1], "RL-c": palatal}, 3, True
    if len(apexes) == 2:
        return {"RL-m": apexes[0], "RL-d": apexes[1]}, 2, True
    necks = [tooth.points[name] for name in ("CEJ-m", "CEJ-d") if name in tooth.points]
    neck = length(necks[0] - necks[1]) if len(necks) == 2 else 0.8 * (x1 - x0)
    is_wide = bool(neck > MOLAR_NECK * (y1 - y0))
    if not apexes:
        return {}, 1 + is_wide, False
    across = (2 * level(apexes[0])[0] - x0 - x1) / (x1 - x0)
    if is_wide and abs(across) > 0.25:
        return {"RL-d" if across > 0 else "RL-m": apexes[0]}, 2, False
    return {"RL-c": apexes[0]}, 1, not is_wide


def _may_have_more_roots(tooth: LabelledTooth, unmatched: list[LoosePoint]) -> bool:
    """A palatal root often runs out of the top of the picture."""
    if tooth.roots == 2 and tooth.box[1] < BORDER and jaw_of([tooth]) == "upper":
        return True
    return any(loose.name == "RL" and inside(loose.point, tooth.box) for loose in unmatched)


def _is_cut(tooth: LabelledTooth, size: Size) -> bool:
    """At the image's left or right edge, with nothing labelled on that side."""
    at_edge = {"-m": tooth.box[0] < BORDER, "-d": tooth.box[2] > size[0] - BORDER}
    return any(
        cut and tooth.points.keys().isdisjoint({f"CEJ{side}", f"BL{side}"})
        for side, cut in at_edge.items()
    )

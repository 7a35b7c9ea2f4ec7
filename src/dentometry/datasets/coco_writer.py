"""Writes COCO keypoints, with all else that a sample holds in fields that other programs skip."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dentometry.core.geometry import Box, Size, box_area
from dentometry.datasets.cleaning import CLASSES, visibility
from dentometry.datasets.image_copies import copy_images, empty_folder
from dentometry.datasets.sample import LabelledFinding, LabelledTooth, Points, Sample
from dentometry.perio.tooth import KEYPOINTS

Record = dict[str, Any]
SKULL = len(CLASSES) + 1
"""The cephalogram's category, after the paper's five."""


def write(samples: Sequence[Sample], out: Path) -> None:
    """`annotations.json` and `images`, into a folder that is new or empty."""
    landmarks = list(dict.fromkeys(name for sample in samples for name in sample.landmarks))
    with empty_folder(out):
        copies = dict(enumerate(copy_images(samples, [out / "images"] * len(samples)), 1))
        annotations = [
            {"image_id": number, **annotation}
            for number, (sample, size) in copies.items()
            for annotation in _annotations(sample, size, landmarks)
        ]
        coco = {
            "info": {"description": " ".join(sorted({s.credit for s in samples if s.credit}))},
            "categories": _categories({sample.kind for sample in samples}, landmarks),
            "images": [{"id": number, **_image(*copy)} for number, copy in copies.items()],
            "annotations": [{"id": n, **record} for n, record in enumerate(annotations, 1)],
        }
        text = json.dumps(coco, default=lambda array: array.tolist())
        (out / "annotations.json").write_text(text, encoding="utf-8")


def _categories(kinds: set[str], landmarks: list[str]) -> list[Record]:
    classes = {n: (name, list(KEYPOINTS)) for n, name in enumerate(CLASSES, 1)}
    named = (classes if "periapical" in kinds else {}) | (
        {SKULL: ("cephalogram", landmarks)} if "ceph" in kinds else {}
    )
    return [
        {"id": number, "name": name, "keypoints": keypoints, "skeleton": []}
        for number, (name, keypoints) in named.items()
    ]


def _image(sample: Sample, size: Size) -> Record:
    fields = (
        "name", "kind", "dataset", "device", "spacing_mm", "aspect", "jaw", "patient", "credit",
        "notes", "findings_known",
    )  # fmt: skip
    return {
        "file_name": sample.path.name,
        "width": size[0],
        "height": size[1],
        "splits": sorted(sample.splits),
    } | {field: value for field in fields if (value := getattr(sample, field)) is not None}


def _annotations(sample: Sample, size: Size, landmarks: list[str]) -> Iterator[Record]:
    if sample.kind == "ceph":
        attributes = {"readers": sample.readers, "left_alone": sorted(sample.left_alone)}
        keypoints = _keypoints(sample.landmarks, landmarks)
        yield _annotation(SKULL, (0, 0, *size), keypoints, attributes=attributes)
    yield from map(_tooth, sample.teeth)
    for box in sample.unmeasurable:
        yield _annotation(1, box, _keypoints({}, list(KEYPOINTS)), iscrowd=1)
    yield from map(_finding, sample.findings)


def _tooth(tooth: LabelledTooth) -> Record:
    fields = ("axis_deg", "position", "mesial_known", "roots_known", "apex_cut", "furcation")
    attributes = {field: getattr(tooth, field) for field in fields}
    return _annotation(
        tooth.roots,
        tooth.box,
        _keypoints(tooth.points, list(KEYPOINTS), visibility(tooth)),
        segmentation=[tooth.outline.ravel()] if tooth.outlined else [],
        attributes=attributes | {"left_alone": sorted(tooth.left_alone)},
    )


def _finding(found: LabelledFinding) -> Record:
    return _annotation(
        CLASSES.index(found.kind) + 1,
        found.box,
        _keypoints({} if found.point is None else {"ARR": found.point}, list(KEYPOINTS)),
        iscrowd=int(found.doubtful),
        attributes={"line": found.line, "left_alone": ["ARR"] if found.left_alone else []},
    )


def _keypoints(points: Points, names: list[str], flags: list[int] | None = None) -> list[float]:
    return [
        value
        for name, flag in zip(names, flags or [2] * len(names), strict=True)
        for value in ((*points[name], flag) if flag and name in points else (0, 0, 0))
    ]


def _annotation(category: int, box: Box, keypoints: list[float], **fields: Any) -> Record:
    x0, y0, x1, y1 = box
    return {
        "category_id": category,
        "bbox": [x0, y0, x1 - x0, y1 - y0],
        "area": box_area(box),
        "iscrowd": 0,
        "keypoints": keypoints,
        "num_keypoints": np.count_nonzero(keypoints[2::3]),
        "segmentation": [],
    } | fields

"""Writes YOLO-pose: a text file for each image with a row for each object, and `data.yaml`."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from dentometry.core.errors import UsageError
from dentometry.core.geometry import Box, Size, bounding_box, extent, inside
from dentometry.datasets.cleaning import CLASSES, visibility
from dentometry.datasets.image_copies import copy_images, empty_folder, safe_name
from dentometry.datasets.image_headers import CORNER_ORIGIN
from dentometry.datasets.sample import Points, Sample, stack
from dentometry.datasets.splits import ALL, FOLDS, TESTING, completed, default_splits
from dentometry.perio.tooth import KEYPOINTS

SKULL_MARGIN = 0.02
"""Around a cephalogram's landmarks, as a share of the image's longer side."""


def write(samples: Sequence[Sample], out: Path) -> None:
    """Into a folder that is new or empty."""
    if len({sample.kind for sample in samples}) != 1:
        raise UsageError("a YOLO-pose set holds either cephalograms or periapicals; choose one")
    samples = completed(samples)
    is_ceph = samples[0].kind == "ceph"
    names = list(dict.fromkeys(n for s in samples for n in s.landmarks) if is_ceph else KEYPOINTS)
    roles = _roles(samples)
    preferred = [*FOLDS, *(split for splits in roles.values() for split in splits), "external"]
    folders = [f"images/{safe_name(_home(sample, preferred))}" for sample in samples]
    settings = {
        role: sorted({f for s, f in zip(samples, folders, strict=True) if s.splits & set(splits)})
        for role, splits in roles.items()
    }
    if unsided := sum(not tooth.mesial_known for sample in samples for tooth in sample.teeth):
        logging.getLogger(__name__).warning(
            f"Teeth whose mesial side is unknown, which YOLO-pose cannot mark: {unsided}."
        )
    with empty_folder(out):
        for sample, size in copy_images(samples, [out / folder for folder in folders]):
            labels = out / "labels" / sample.path.parent.name / f"{sample.path.stem}.txt"
            labels.parent.mkdir(parents=True, exist_ok=True)
            rows = _ceph_rows(sample, size, names) if is_ceph else periapical_rows(sample, size)
            labels.write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")
        classes = ("cephalogram",) if is_ceph else CLASSES
        (out / "data.yaml").write_text(_yaml(settings, classes, names, samples), encoding="utf-8")


def periapical_rows(sample: Sample, size: Size) -> Iterator[str]:
    """The format cannot mark what is neither hit nor miss, so that is left out."""
    names = list(KEYPOINTS)
    for tooth in sample.teeth:
        yield _row(tooth.roots - 1, tooth.box, tooth.points, names, visibility(tooth), size)
    for found in sample.findings:
        if not found.doubtful:
            points = {} if found.point is None else {"ARR": found.point}
            yield _row(CLASSES.index(found.kind), found.box, points, names, [2], size)


def _ceph_rows(sample: Sample, size: Size, names: list[str]) -> Iterator[str]:
    if sample.landmarks:
        x0, y0, x1, y1 = bounding_box(np.array(list(sample.landmarks.values())))
        margin = SKULL_MARGIN * max(size)
        box = x0 - margin, y0 - margin, x1 + margin, y1 + margin
        yield _row(0, box, sample.landmarks, names, [2], size)


def _row(
    number: int, box: Box, points: Points, names: list[str], flags: list[int], size: Size
) -> str:
    """YOLO refuses a whole image for one value outside 0 to 1."""
    start, end = ((np.reshape(box, (2, 2)) + CORNER_ORIGIN) / size).clip(0, 1)
    placed = stack(points, names)
    cells = [str(number), *(f"{value:.6f}" for value in (*(start + end) / 2, *(end - start)))]
    shares, shown = (placed + CORNER_ORIGIN) / size, inside(placed, extent(size)) * flags
    for (x, y), flag in zip(shares, shown, strict=True):
        cells.append(f"{x:.6f} {y:.6f} {flag}" if flag else "0 0 0")
    return " ".join(cells)


def _roles(samples: Sequence[Sample]) -> dict[str, Sequence[str]]:
    training: Sequence[str] = ()
    held_out: Sequence[str] = ()
    with suppress(UsageError):  # A test set alone is still worth converting.
        training, held_out = default_splits(samples)
    return {"train": training, "val": held_out, "test": [s for s in TESTING if s != "external"]}


def _home(sample: Sample, preferred: Sequence[str]) -> str:
    """An image may be in many splits, but lies in one folder."""
    own = [*preferred, *sorted(sample.splits - {ALL}), ALL]
    return next(split for split in own if split in sample.splits)


def _yaml(
    folders: dict[str, list[str]],
    classes: Sequence[str],
    names: list[str],
    samples: Sequence[Sample],
) -> str:
    """YAML takes JSON for values, which spares the default install a library."""
    settings = {role: paths or None for role, paths in folders.items()} | {
        "names": classes,
        "kpt_shape": [len(names), 3],
        # Mesial and distal are anatomy: mirroring an image leaves each name as it is.
        "flip_idx": list(range(len(names))),
        "keypoint_names": names,
        "credit": sorted({sample.credit for sample in samples if sample.credit}),
    }
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items())

"""perio-KPT, the periapicals of Banks et al.: YOLO-pose rows, in folds that repeat the images."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dentometry.core.errors import UsageError
from dentometry.core.geometry import Array, Box, Size, bounding_box, box_area
from dentometry.datasets.cleaning import CLASSES, jaw_of, midline, strays, tooth_from, upright
from dentometry.datasets.image_headers import CORNER_ORIGIN, size_of
from dentometry.datasets.sample import LabelledFinding, LabelledTooth, Points, Sample
from dentometry.datasets.survey import Survey
from dentometry.io.reader import is_radiograph_file
from dentometry.perio.tooth import FURCATION_LEVELS, KEYPOINTS

CREDIT = (
    "Banks et al., Periodontal Bone Loss Analysis via Keypoint Detection With Heuristic "
    "Post-Processing (arXiv:2503.13477): the perio-KPT set, labelled by its authors. "
    "For non-commercial use."
)
STANDARD, ROTATING = "standard_box", "rotating_box"
BOX_VALUES = 5
ROW_VALUES = BOX_VALUES + 3 * len(KEYPOINTS)
SLACK = 0.5
"""How far past 0 and 1 a value may lie, and still be a share of the image and not pixels."""


@dataclass(frozen=True, eq=False)
class _Row:
    place: str
    name: str
    box: Box
    """As it was before any turn."""
    degrees: float | None
    keypoints: Array | None
    """Rows of x, y and visibility, of which there may be too many."""


def holds(folder: Path) -> bool:
    return bool(_folds(folder))


def survey(folder: Path) -> Survey:
    """Splits: `fold0` to `fold4`, which are each fold's `val`; `test`; and `external`.

    A copy with fewer folds also has `train`, for the images that no `val` holds.
    """
    folds = _folds(folder)
    experiment = folds[0].parents[1]
    parts = [(fold / "val", {f"fold{fold.name[1:]}"}) for fold in folds]
    if len(folds) == 1:
        parts[0][1].add("val")
    for root, pattern, split in (
        (experiment, "holdout_test_{}", "test"),
        (folds[0].parent, "holdout_test_{}", "test"),
        (experiment.parent, "*External*/{}", "external"),
    ):
        found = [
            part for style in (STANDARD, ROTATING) for part in root.glob(pattern.format(style))
        ]
        parts += [(part, {split}) for part in found[:1]]
    samples = [_sample(image, splits) for part, splits in parts for image in _images(part)]
    for fold in folds:
        samples = _with_training(samples, fold)
    return Survey(samples)


def _folds(folder: Path) -> list[Path]:
    folder = folder.resolve()
    for style in (STANDARD, ROTATING):
        own = [folder] if folder.name == style else []
        for root in (folder / "1_Experiment" / style, folder / style, *own):
            if folds := sorted(fold for fold in root.glob("f[0-9]") if fold.is_dir()):
                return folds
    return []


def _images(part: Path) -> list[Path]:
    return sorted(filter(is_radiograph_file, part.glob("images/*")))


def _with_training(samples: list[Sample], fold: Path) -> list[Sample]:
    """With those that only its `train` has, and a note on those that it should not have."""
    training = {image.stem: image for image in _images(fold / "train")}
    held_out, note = {f"fold{fold.name[1:]}", "test"}, f"it is held out, yet in {fold.name}/train"
    known = {sample.name for sample in samples if "external" not in sample.splits}
    return [
        replace(s, notes=(*s.notes, note)) if s.name in training and s.splits & held_out else s
        for s in samples
    ] + [_sample(image, {"train"}) for name, image in training.items() if name not in known]


def _sample(image: Path, splits: set[str]) -> Sample:
    labels, size = image.parents[1] / "labels" / f"{image.stem}.txt", size_of(image)
    notes = [] if labels.exists() else [f"nothing is labelled on it: {labels} is missing"]
    rows = list(_rows(labels, size))
    turned = list(_rows(_rotating(labels), size))
    if [row.name for row in turned] != [row.name for row in rows]:
        notes += [f"the angles under {ROTATING} are for other objects"] if turned else []
        turned = rows
    teeth, unmeasurable, findings = [], [], []
    for row, twin in zip(rows, turned, strict=True):
        box = upright(row.box, row.degrees or 0.0)[0]
        if row.keypoints is None:
            raise UsageError(f"{row.place}: it has no keypoints; those are under {STANDARD}")
        points = {n: xyv[:2] for n, xyv in zip(KEYPOINTS, row.keypoints, strict=False) if xyv[2]}
        # The published hold-out has such a row, and nothing says which point is the extra one.
        if is_spoilt := len(row.keypoints) > len(KEYPOINTS):
            notes.append(f"{row.place} has too many values, so only its box is kept")
        if row.name in ("ARR", "PLS"):
            findings.append(_finding(twin, box, {} if is_spoilt else points))
        elif is_spoilt:
            unmeasurable.append(box)
        else:
            teeth.append(_tooth(row.name, box, points, row.keypoints[:, 2], twin.degrees))
            notes += strays(points, teeth[-1].roots)
    return Sample(
        name=image.stem,
        path=image,
        kind="periapical",
        dataset="perio-kpt",
        splits=frozenset(splits),
        device="perio-KPT, external" if "external" in splits else "perio-KPT",
        jaw=jaw_of(teeth),
        teeth=tuple(teeth),
        unmeasurable=tuple(unmeasurable),
        findings=tuple(findings),
        notes=tuple(notes),
    )


def _rotating(labels: Path) -> Path:
    """The same objects in the same order, with their angles."""
    near = [part.replace(STANDARD, ROTATING) for part in labels.parts[-5:]]
    return Path(*labels.parts[:-5], *near)


def _rows(path: Path, size: Size) -> Iterator[_Row]:
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    for number, line in enumerate(text.splitlines(), 1):
        if cells := line.split():
            yield _row(f"{path}, line {number}", cells, size)


def _row(place: str, cells: list[str], size: Size) -> _Row:
    count, angle = len(cells), "None"
    if (count - BOX_VALUES) % 3 == 1:
        *cells, angle = cells
    if len(cells) not in (BOX_VALUES, ROW_VALUES, ROW_VALUES + 3):
        raise UsageError(
            f"{place}: {count} values, where a row has {ROW_VALUES} and maybe an angle"
        )
    number, *values = (_number(place, cell) for cell in cells)
    if number not in range(len(CLASSES)):
        raise UsageError(f"{place}: the class must be 0 to {len(CLASSES) - 1}, not {cells[0]}")
    (centre, sides), keypoints = np.reshape(values[:4], (2, 2)), np.reshape(values[4:], (-1, 3))
    if len(cells) <= ROW_VALUES and not np.isin(keypoints[:, 2], (0, 1, 2)).all():
        raise UsageError(f"{place}: a keypoint's visibility must be 0, 1 or 2")
    shares = np.vstack([centre, sides / 2, keypoints[keypoints[:, 2] > 0, :2]])
    if len(cells) <= ROW_VALUES and (np.abs(shares - 0.5) > 0.5 + SLACK).any():
        raise UsageError(f"{place}: coordinates must be shares of the image, from 0 to 1")
    box = bounding_box((centre + np.outer((-0.5, 0.5), sides)) * size - CORNER_ORIGIN)
    if sides.min() <= 0 or not box_area(box):
        raise UsageError(f"{place}: the box has no width or no height")
    keypoints[:, :2] = keypoints[:, :2] * size - CORNER_ORIGIN
    degrees = None if angle == "None" else _number(place, angle)
    return _Row(place, CLASSES[int(number)], box, degrees, keypoints if len(keypoints) else None)


def _number(place: str, cell: str) -> float:
    with suppress(ValueError):
        if np.isfinite(value := float(cell)):
            return value
    raise UsageError(f"{place}: '{cell[:20]}' is not a number")


def _tooth(
    name: str, box: Box, points: Points, flags: Array, degrees: float | None
) -> LabelledTooth:
    levels = {flag for key, flag in zip(KEYPOINTS, flags, strict=True) if key in FURCATION_LEVELS}
    tooth = tooth_from(
        box,
        CLASSES.index(name) + 1,
        points,
        axis_deg=None if degrees is None else upright(box, degrees)[1],
        furcation="healthy" if levels == {1} else None,
    )
    # The labellers saw a lesion, however shallow.
    return replace(tooth, furcation="involved") if tooth.furcation == "doubtful" else tooth


def _finding(row: _Row, box: Box, points: Points) -> LabelledFinding:
    if row.name == "ARR":
        return LabelledFinding("ARR", box, doubtful=False, point=points.get("ARR"), line=None)
    line = None if row.degrees is None else midline(row.box, row.degrees)
    return LabelledFinding("PLS", box, doubtful=False, point=None, line=line)

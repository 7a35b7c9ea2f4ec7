"""A plain CSV of points: a row for each point, or a row for each image."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from dentometry.core.errors import RefusedError, UsageError
from dentometry.core.tables import SUFFIXES, Row, has_header, key, rows_under
from dentometry.datasets.image_files import ImageFiles
from dentometry.datasets.splits import splits_named
from dentometry.datasets.survey import Remark, Survey, label_folders, visible_in
from dentometry.datasets.tracings import Mark, Tracing, samples_from

TITLES = {
    "image": ("image", "image_name", "image_path", "image_file", "file", "file_name", "filename",
              "image_id", "name"),
    "landmark": ("landmark", "landmark_name", "point", "keypoint", "label", "name"),
    "spacing": ("spacing", "spacing_mm", "pixel_spacing", "pixel_spacing_mm", "pixel_size",
                "pixel_size_mm", "mm_per_pixel", "mm_px"),
    "split": ("split", "subset"),
    "patient": ("patient", "patient_id", "subject"),
    "reader": ("reader", "observer", "rater", "annotator"),
    "device": ("device", "machine"),
    "tooth": ("tooth",),
}  # fmt: skip
_UNIT = r"(?:[ _]*[(\[]?(?P<unit>px|pixels?|mm|cm)[)\]]?)?"
_COORDINATES = (
    re.compile(rf"(?:(?P<name>.+?)[ _.:-]*\(?)??(?P<axis>[xy])\)?{_UNIT}", re.IGNORECASE),
    re.compile(rf"(?P<axis>[xy])[ _.:-]+(?P<name>.+?){_UNIT}", re.IGNORECASE),
)


def holds(folder: Path) -> bool:
    return any(_tables(folder))


def survey(folder: Path) -> Survey:
    """Several tables are read as one. One named for a split, as `test.csv`, gives that."""
    tracings: dict[Path, Tracing] = {}
    lost: dict[tuple[Path, str], Remark] = {}
    finder = cache(lambda home: cache(ImageFiles(home).find))
    for table in _tables(folder):
        # Numbers often start anew in each split's folder, so its table looks no further.
        home = folder if table.parent.name.lower() == "annotations" else table.parent
        for row in rows_under(table, _keys):
            marks = list(_marks(row))
            if not marks:
                continue
            if not row["image"]:
                raise UsageError(f"{row.place} names no image")
            try:
                if (image := finder(home)(row["image"], home)) is None:
                    raise RefusedError(f"the image {row['image']} is missing")
            except RefusedError as error:
                lost.setdefault((home, row["image"]), Remark(row.place, str(error)))
                continue
            tracing = tracings.setdefault(image, Tracing(image))
            tracing.marks += marks
            _add_details(tracing, row)
            if "split" not in row.titles:
                above = image.parent if image.is_relative_to(folder) else table.parent
                tracing.splits |= splits_named(table.stem, *above.relative_to(folder).parts)
    return Survey(samples_from(list(tracings.values()), folder), list(lost.values()))


def _tables(folder: Path) -> Iterator[Path]:
    for path in (path for inner in label_folders(folder) for path in visible_in(inner)):
        if path.suffix.lower() in SUFFIXES and path.is_file() and has_header(path, _keys):
            yield path


def _keys(titles: Sequence[str]) -> list[str] | None:
    """A coordinate's key is `x` or `y`, and in a wide table `x:NAME`. Other columns have none."""
    plain = [key(title) for title in titles]
    keys = [""] * len(titles)
    for column, synonyms in TITLES.items():
        free = [own for own, taken in zip(plain, keys, strict=True) if not taken]
        if title := next((title for title in synonyms if title in free), None):
            keys = [column if own == title else k for own, k in zip(plain, keys, strict=True)]
    if "image" not in keys:
        return None
    for form in _COORDINATES:
        axes = [_axis(form.fullmatch(title)) for title in titles]
        for index, axis in enumerate(axes):
            if axis and not keys[index] and {f"x{axis[1:]}", f"y{axis[1:]}"} <= set(axes):
                keys[index] = axis
    if {"landmark", "x", "y"} <= set(keys):
        return ["" if ":" in k else k for k in keys]
    wide = ["" if k in ("landmark", "x", "y") else k for k in keys]
    return wide if any(":" in k for k in wide) else None


def _axis(found: re.Match[str] | None) -> str:
    return f"{found['axis'].lower()}:{found['name'] or ''}".removesuffix(":") if found else ""


def _marks(row: Row) -> Iterator[Mark]:
    """A point whose two cells are empty was not placed."""
    for x in row.titles:
        y = f"y{x[1:]}"
        if x.partition(":")[0] != "x" or not (row.has(x) or row.has(y)):
            continue
        if re.search(r"([\W_]|[xy])[mc]m\W?$", row.titles[x]):
            raise UsageError(f"{row.place}: {row.titles[x]} is not in pixels; give pixels")
        if not (name := x[2:] or row["landmark"]):
            raise UsageError(f"{row.place} names no landmark")
        point = np.array([row.number(x, "px"), row.number(y, "px")])
        yield Mark(name, point, row["reader"].casefold(), row["tooth"])


def _add_details(tracing: Tracing, row: Row) -> None:
    """They may stand in any of an image's rows, but must not differ."""
    if row.has("spacing"):
        spacing = row.number("spacing", "mm")
        if spacing <= 0:
            raise UsageError(f"{row.place}: the spacing must be above 0; leave it empty if unknown")
        if tracing.spacing_mm not in (None, spacing):
            raise UsageError(f"{row.place}: an earlier row gives this image another spacing")
        tracing.spacing_mm = spacing
    if row.has("patient"):
        if tracing.patient not in (None, row["patient"].casefold()):
            raise UsageError(f"{row.place}: an earlier row gives this image another patient")
        tracing.patient = row["patient"].casefold()
    if row.has("split"):
        tracing.splits.add(key(row["split"]).replace("fold_", "fold").replace("_", "-"))
    tracing.device = tracing.device or row["device"]

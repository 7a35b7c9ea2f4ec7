"""LabelMe's points: one JSON file beside each image."""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from dentometry.core.errors import RefusedError, UsageError
from dentometry.core.tables import decoded
from dentometry.datasets.image_files import ImageFiles
from dentometry.datasets.image_headers import CORNER_ORIGIN, size_of
from dentometry.datasets.spelling import class_named, keypoint_named
from dentometry.datasets.splits import splits_named
from dentometry.datasets.survey import Remark, Survey, folders_in, json_files, starts_with_keys
from dentometry.datasets.tracings import Mark, Shape, Tracing, samples_from
from dentometry.io.validation import first_mistake


class _Shape(BaseModel):
    label: str
    points: Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=1)]
    shape_type: str | None = None
    group_id: int | str | None = None


class _File(BaseModel):
    shapes: list[_Shape]
    image: str = Field("", alias="imagePath")
    width: int | None = Field(None, alias="imageWidth")
    height: int | None = Field(None, alias="imageHeight")


def holds(folder: Path) -> bool:
    return any(starts_with_keys(path, "shapes") for path in json_files(folder))


def survey(folder: Path) -> Survey:
    """A folder on the way that is named as a split, such as `train`, gives its images that."""
    tracings: dict[Path, Tracing] = {}
    passed_over, images = [], ImageFiles(folder)
    for path in (path for inner in folders_in(folder) for path in json_files(inner)):
        is_beside = any(image.stem == path.stem for image in images.named(path.stem, path.parent))
        if not (is_beside or starts_with_keys(path, "shapes")):
            continue
        try:
            tracing = _tracing(path, images)
            if tracing.path in tracings:
                raise RefusedError(f"another file already labels {tracing.path.name}")
        except (RefusedError, UsageError) as error:
            passed_over.append(Remark(path, str(error)))
        else:
            tracing.splits = splits_named(*path.relative_to(folder).parent.parts)
            tracings[tracing.path] = tracing
    return Survey(samples_from(list(tracings.values()), folder), passed_over)


def _tracing(path: Path, images: ImageFiles) -> Tracing:
    try:
        file = _File.model_validate(json.loads(decoded(path.read_bytes()) or ""))
    except ValueError as error:
        cause = first_mistake(error) if isinstance(error, ValidationError) else "it is not JSON"
        raise RefusedError(f"not a LabelMe file ({cause})") from None
    tracing = Tracing(_image(path, file, images))
    for shape in file.shapes:
        name, vertices = " ".join(shape.label.split()), np.array(shape.points) - CORNER_ORIGIN
        tooth = "" if shape.group_id is None else str(shape.group_id)
        if len(vertices) == 1:
            tracing.marks.append(Mark(name, vertices[0], tooth=tooth))
        elif shape.shape_type == "rectangle":
            diagonal = np.array([vertices.min(axis=0), vertices.max(axis=0)])
            tracing.shapes.append(Shape(name, diagonal, tooth))
        elif shape.shape_type in ("polygon", None):
            tracing.shapes.append(Shape(name, vertices, tooth))
        elif shape.shape_type in ("line", "linestrip") and class_named(name) == "PLS":
            tracing.shapes.append(Shape(name, vertices, is_line=True))
        elif class_named(name) or keypoint_named(name):
            tracing.notes.append(f"{name} is left out: it is drawn as a {shape.shape_type}")
    if not (tracing.marks or tracing.shapes):
        raise RefusedError("it has no points")
    return tracing


def _image(path: Path, file: _File, images: ImageFiles) -> Path:
    # Pairs get renamed together, which leaves `imagePath` naming some other image.
    beside = images.named(path.stem, path.parent)
    image = beside[0] if len(beside) == 1 else images.find(file.image or path.stem, path.parent)
    if image is None:
        raise RefusedError(f"its image {file.image or path.stem} is missing")
    size = size_of(image)  # LabelMe, too, shows an image as its EXIF turns it.
    if file.width and file.height and size != (file.width, file.height):
        raise RefusedError(
            f"its points are for an image of {file.width} × {file.height} pixels, but {image.name} "
            f"is {size[0]} × {size[1]}: it was resized or turned, or labelled without its EXIF turn"
        )
    return image

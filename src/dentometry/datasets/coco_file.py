"""A COCO keypoints file: the standard's fields, and those that keep the rest of a sample."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, ValidationError

from dentometry.core.errors import UsageError
from dentometry.core.radiograph import Kind
from dentometry.datasets.cleaning import Furcation, Jaw
from dentometry.io.validation import first_mistake

Id = str
"""Numbers in the standard, but not in every exporter."""
_BLANK_IS_NONE = BeforeValidator(lambda value: value or None)


class _Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class Category(_Record):
    id: Id
    name: str
    keypoints: list[str] = Field(default_factory=list)


class Image(_Record):
    id: Id
    file_name: str
    width: int = 0
    height: int = 0
    name: str | None = None
    kind: Kind | None = None
    dataset: str | None = None
    split: str | None = None
    splits: list[str] = Field(default_factory=list)
    device: str | None = None
    spacing_mm: float | None = None
    aspect: PositiveFloat = 1.0
    jaw: Jaw | None = None
    patient: str | None = None
    credit: str | None = None
    notes: list[str] = Field(default_factory=list)
    findings_known: bool | None = None


class Attributes(_Record):
    axis_deg: float | None = None
    position: Annotated[Annotated[int, Field(ge=1, le=8)] | None, _BLANK_IS_NONE] = None
    mesial_known: bool = True
    roots_known: bool = True
    apex_cut: bool = False
    furcation: Annotated[Furcation | None, _BLANK_IS_NONE] = None
    line: Annotated[list[tuple[float, float]] | None, _BLANK_IS_NONE] = None
    left_alone: list[str] = Field(default_factory=list)
    readers: dict[str, dict[str, tuple[float, float]]] = Field(default_factory=dict)
    rotation: float = 0.0
    """CVAT's, clockwise in degrees. The `bbox` is then the box before it was turned."""
    occluded: bool | None = None
    """CVAT writes it on everything."""


class Annotation(_Record):
    id: Id = "?"
    image_id: Id
    category_id: Id
    bbox: Annotated[tuple[float, float, float, float] | None, _BLANK_IS_NONE] = None
    keypoints: Annotated[list[float] | None, _BLANK_IS_NONE] = None
    segmentation: list[list[float]] | dict[str, Any] | None = None
    iscrowd: Literal[0, 1] | bool = 0
    attributes: Attributes = Field(default_factory=Attributes)


class CocoFile(_Record):
    info: Any = None
    categories: list[Category]
    images: list[Image]
    annotations: list[Annotation]

    @classmethod
    def read(cls, path: Path) -> "CocoFile":
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
        except ValidationError as error:
            raise UsageError(f"{path} is not COCO keypoints: {first_mistake(error)}") from None

"""The result of an analysis, and its JSON file."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from dentometry.ceph.analyses import Norm
from dentometry.ceph.measures import Measure
from dentometry.core.errors import RefusedError
from dentometry.core.landmark import Landmark
from dentometry.core.radiograph import Kind, Sex, Spacing, SpacingSource
from dentometry.io.files import write_atomically
from dentometry.io.validation import first_mistake
from dentometry.perio.bone_loss import MeasuredTooth
from dentometry.perio.numbering import FDI_NUMBERS, Numbering
from dentometry.perio.postprocess import Postprocess
from dentometry.perio.tooth import APEXES, Finding

FIELDS_OF_OTHER_KIND = {
    "ceph": {"teeth", "findings"},
    "periapical": {"landmarks", "removed", "measures", "norms"},
}
NO_MODEL = "none"
"""The model's name in a result that was traced by hand."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class ImageInfo(Record):
    width: PositiveInt
    height: PositiveInt
    spacing_mm: tuple[PositiveFloat, PositiveFloat] | None
    spacing_source: SpacingSource | None
    aspect: PositiveFloat = 1.0
    """A pixel's height over its width."""
    spacings_to_check: tuple[Spacing, ...] = ()
    """Of an image traced by hand: the first that the points so far allow is used."""

    def with_spacing(self, used: Spacing | None) -> "ImageInfo":
        if used is None:
            return self.model_copy(update={"spacing_mm": None, "spacing_source": None})
        update = {"spacing_mm": (used.x, used.y), "spacing_source": used.source}
        return self.model_copy(update=update | {"aspect": used.y / used.x})


class Source(Record):
    path: str | None = None
    sha256: str | None = None
    sop_instance_uid: str | None = None


class ModelInfo(Record):
    name: str
    version: str
    postprocess: Postprocess = "none"
    # With these, a moved point can be measured again without the model at hand.
    interval_scales: dict[str, float] = {}
    bone_level_sd_mm: float = 0.0
    """Above zero while the model has not been calibrated on clinicians' points."""


class Patient(Record):
    age: float | None = None
    sex: Sex | None = None


class Review(Record):
    state: Literal["new", "corrected", "approved"] = "new"
    approved_by: str | None = None
    approved_at: AwareDatetime | None = None
    approved_digest: str | None = None
    """Of what was approved, so that an approval does not pass to a file that is edited by hand."""
    changes: tuple[str, ...] = ()
    """In words, the corrections that leave no trace on a point, such as a deleted tooth."""

    def as_corrected(self) -> "Review":
        return Review(state="corrected", changes=self.changes)


class Result(Record):
    """Coordinates are pixels of the image as a viewer shows it."""

    format: Literal[1] = 1
    kind: Kind
    image: ImageInfo
    model: ModelInfo
    settings_digest: str | None = None
    """Of the release, the models and the options, so that a later run knows what to do again."""
    source: Source = Source()
    patient: Patient = Patient()
    review: Review = Review()
    warnings: list[str] = []

    landmarks: dict[str, Landmark] = {}
    removed: dict[str, Landmark] = {}
    """The model's points that a clinician took away."""
    measures: dict[str, Measure] = {}
    norms: dict[str, dict[str, Norm | None]] = {}
    """For each analysis, its measures and their norms for this patient."""

    teeth: list[MeasuredTooth] = []
    findings: list[Finding] = []
    numbering: Numbering = Field(default="fdi", exclude=True)
    """How reports name the teeth. It is not stored."""

    @model_validator(mode="after")
    def _has_possible_teeth(self) -> Self:
        if any(t.roots not in APEXES or t.fdi not in (None, *FDI_NUMBERS) for t in self.teeth):
            raise ValueError("a tooth has 1 to 3 roots, and the FDI number of a permanent tooth")
        return self

    def digest(self) -> str:
        """Of all that the figures are made from. Approved files hold it, so it must not change."""
        owners: list[Result | MeasuredTooth | Finding] = [self, *self.teeth, *self.findings]
        content = [
            [{name: (p.x + 0.0, p.y + 0.0) for name, p in one.landmarks.items()} for one in owners],
            [(tooth.fdi, tooth.roots) for tooth in self.teeth],
            [finding.kind for finding in self.findings],
            [self.image.spacing_mm, self.patient.age, self.patient.sex],
        ]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def is_traced_by_hand(self) -> bool:
        return self.model.name == NO_MODEL

    @property
    def has_clinicians_work(self) -> bool:
        owners = [self, *self.teeth, *self.findings]
        points = [point for owner in owners for point in owner.landmarks.values()]  # type: ignore[attr-defined]
        return self.review.state != "new" or any(point.source == "edited" for point in points)

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=FIELDS_OF_OTHER_KIND[self.kind])

    def to_bytes(self) -> bytes:
        return json.dumps(self.to_dict(), indent=1).encode()

    def save(self, path: str | Path) -> None:
        write_atomically(Path(path), self.to_bytes())


def load(path: str | Path) -> Result:
    return parse(content_of(path), path)


def content_of(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise RefusedError(f"{path}: {error.strerror}. Check the path.") from None


def parse(content: bytes, path: str | Path) -> Result:
    try:
        return Result.model_validate(json.loads(content))
    except ValueError as error:
        cause = first_mistake(error) if isinstance(error, ValidationError) else "it is not JSON"
        raise RefusedError(
            f"{path}: not a result file that this release reads ({cause}). "
            "Upgrade Dentometry, or analyse the radiograph again."
        ) from None

"""Edits to the result as a whole: its spacing, its patient and its approval."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, StringConstraints

from dentometry.analysis import spacing as spacings
from dentometry.analysis.pipeline import OLDEST, norms_for
from dentometry.core.errors import UsageError
from dentometry.core.geometry import length
from dentometry.core.radiograph import Sex, Spacing
from dentometry.io.result import Patient, Result, Review
from dentometry.models.observation import Observation
from dentometry.review.edits.edit import Edit, Position, check_in_image

SHORTEST_RULER = 30
"""In pixels. On less, a click that is one pixel off puts every length out by over 3%."""
LONGEST_NAME = 200
Millimetres = Annotated[float, Field(ge=1e-4, le=1000)]


class SetRuler(Edit):
    op: Literal["ruler"]
    ends: tuple[Position, Position]
    mm: Millimetres

    def change(self, result: Result, norms: Path | None) -> Result:
        check_in_image(result, *self.ends)
        aspect = result.image.aspect
        pixels = float(length(np.subtract(*self.ends) * (1, aspect)))
        if pixels < SHORTEST_RULER:
            raise UsageError("The two marks are too close together. Click marks further apart.")
        return _with_spacing(result, Spacing.of_width(self.mm / pixels, aspect, "ruler"))


class SetSpacing(Edit):
    op: Literal["spacing"]
    mm: Millimetres

    def change(self, result: Result, norms: Path | None) -> Result:
        return _with_spacing(result, Spacing.of_width(self.mm, result.image.aspect))


class SetPatient(Edit):
    op: Literal["patient"]
    age: Annotated[float, Field(ge=0, le=OLDEST)] | None
    sex: Sex | None

    def change(self, result: Result, norms: Path | None) -> Result:
        if result.norms != norms_for(result.kind, result.patient, norms):
            raise UsageError(
                "This result has other norms than the ones that are loaded. To change the age or "
                "sex, start the review with the same --norms as the analysis."
            )
        patient = Patient(age=self.age, sex=self.sex)
        update = {"patient": patient, "norms": norms_for(result.kind, patient, norms)}
        return result.model_copy(update=update)


class Approve(Edit):
    op: Literal["approve"]
    by: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)
    ]

    def change(self, result: Result, norms: Path | None) -> Result:
        now = datetime.now().astimezone().replace(microsecond=0)
        review = Review(
            state="approved",
            approved_by=self.by,
            approved_at=now,
            approved_digest=result.digest(),
            changes=result.review.changes,
        )
        return result.model_copy(update={"review": review})


class Reopen(Edit):
    op: Literal["reopen"]

    def apply(self, result: Result, norms: Path | None = None) -> Result:
        return self.change(result, norms)

    def change(self, result: Result, norms: Path | None) -> Result:
        return result.model_copy(update={"review": result.review.as_corrected()})


def _with_spacing(result: Result, spacing: Spacing) -> Result:
    seen = Observation(result.landmarks, tuple(result.teeth))
    if objection := spacings.objection_to(spacing, seen):
        raise UsageError(f"A spacing of {spacing.x:.4g} mm makes {objection}. Check the figure.")
    image = result.image.with_spacing(spacing)
    if result.is_traced_by_hand:
        image = image.model_copy(update={"spacings_to_check": (spacing,)})
    return result.model_copy(update={"image": image})

"""Everything that a clinician can do to a result. Each edit gives a new result."""

from typing import Annotated

from pydantic import Field

from dentometry.review.edits.points import MovePoint, RemovePoint, ResetPoint
from dentometry.review.edits.teeth import (
    AddFinding,
    AddTooth,
    ChangeSide,
    DeleteFinding,
    DeleteTooth,
    SetNumber,
    SetRoots,
    SwapSides,
)
from dentometry.review.edits.whole import Approve, Reopen, SetPatient, SetRuler, SetSpacing

AnyEdit = Annotated[
    MovePoint
    | RemovePoint
    | ResetPoint
    | AddTooth
    | DeleteTooth
    | SetNumber
    | SetRoots
    | SwapSides
    | ChangeSide
    | AddFinding
    | DeleteFinding
    | SetRuler
    | SetSpacing
    | SetPatient
    | Approve
    | Reopen,
    Field(discriminator="op"),
]

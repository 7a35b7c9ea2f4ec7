"""Adding, deleting and naming the teeth and findings of a periapical."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator

from dentometry.core.errors import UsageError
from dentometry.core.geometry import bounding_box, length
from dentometry.core.landmark import Landmark
from dentometry.io.result import Result
from dentometry.models.observation import NO_TOOTH
from dentometry.perio.numbering import FDI_NUMBERS, on_other_side
from dentometry.perio.tooth import Finding, Tooth, axis_of, keypoints_of
from dentometry.report.perio_wording import tooth_name
from dentometry.review.edits.edit import Edit, Position, check_in_image, item, noted, replaced
from dentometry.review.edits.points import along_its_points

SMALLEST_DRAWN = 8
"""In pixels. Anything smaller was a double click."""
HALF_WIDTHS = {1: 0.17, 2: 0.26, 3: 0.26}
"""Of a tooth with so many roots, as a share of its length."""


def _permanent(fdi: int) -> int:
    if fdi not in FDI_NUMBERS:
        raise ValueError(f"{fdi} is not the FDI number of a permanent tooth")
    return fdi


Fdi = Annotated[int, AfterValidator(_permanent)]
Roots = Literal[1, 2, 3]


class AddTooth(Edit):
    op: Literal["add-tooth"]
    crown: Position
    root: Position
    fdi: Fdi | None
    roots: Roots

    def change(self, result: Result, norms: Path | None) -> Result:
        _check_drawn(result, self.crown, self.root)
        crown, root = np.array(self.crown), np.array(self.root)
        across = HALF_WIDTHS[self.roots] * (crown - root)[::-1] * (1, -1)
        outline = np.array([crown - across, crown + across, root + across, root - across])
        outline = outline.clip(0, (result.image.width - 1, result.image.height - 1))
        axis_deg, crown_end = axis_of(crown - root)
        tooth = Tooth(
            roots=self.roots,
            fdi=self.fdi,
            box=bounding_box(outline),
            axis_deg=axis_deg,
            crown=crown_end,
            score=1.0,
            landmarks={},
            outline=tuple((x, y) for x, y in outline.round(1).tolist()),
            source="edited",
        )
        teeth = sorted([*result.teeth, tooth], key=lambda one: one.box[0] + one.box[2])
        warnings = [line for line in result.warnings if line != NO_TOOTH]
        return result.model_copy(update={"teeth": teeth, "warnings": warnings})


class ToothEdit(Edit):
    tooth: int

    def put(self, result: Result, change: str, *teeth: Tooth) -> Result:
        """Puts the teeth in this one's place. Only what the model had said can be corrected."""
        if result.teeth[self.tooth].source == "model":
            result = noted(result, f"Tooth {tooth_name(result, self.tooth)}: {change}.")
        return result.model_copy(update={"teeth": replaced(result.teeth, self.tooth, *teeth)})


class DeleteTooth(ToothEdit):
    op: Literal["delete-tooth"]

    def change(self, result: Result, norms: Path | None) -> Result:
        item(result.teeth, self.tooth)
        return self.put(result, "deleted")


class SetNumber(ToothEdit):
    op: Literal["number"]
    fdi: Fdi | None

    def change(self, result: Result, norms: Path | None) -> Result:
        tooth = replace(item(result.teeth, self.tooth), fdi=self.fdi)
        return self.put(result, f"renumbered {self.fdi}" if self.fdi else "number removed", tooth)


class SetRoots(ToothEdit):
    op: Literal["roots"]
    roots: Roots

    def change(self, result: Result, norms: Path | None) -> Result:
        tooth, names = item(result.teeth, self.tooth), keypoints_of(self.roots)
        points = (tooth.unused | tooth.landmarks).items()
        tooth = replace(
            tooth,
            roots=self.roots,
            landmarks={name: point for name, point in points if name in names},
            unused={name: point for name, point in points if name not in names},
        )
        return self.put(result, f"roots set to {self.roots}", along_its_points(tooth))


class SwapSides(ToothEdit):
    op: Literal["swap"]

    def change(self, result: Result, norms: Path | None) -> Result:
        tooth = item(result.teeth, self.tooth)
        landmarks, removed, unused = map(_swapped, (tooth.landmarks, tooth.removed, tooth.unused))
        tooth = replace(tooth, landmarks=landmarks, removed=removed, unused=unused)
        return self.put(result, "mesial and distal swapped", tooth)


class ChangeSide(Edit):
    """The image shows the other side of the mouth. Mesial stays mesial."""

    op: Literal["side"]

    def change(self, result: Result, norms: Path | None) -> Result:
        teeth = [replace(t, fdi=t.fdi and on_other_side(t.fdi)) for t in result.teeth]
        result = noted(result, "The image's side was changed, and all tooth numbers with it.")
        return result.model_copy(update={"teeth": teeth})


class AddFinding(Edit):
    op: Literal["add-finding"]
    kind: Literal["ARR", "PLS"]
    corners: tuple[Position, Position]

    def change(self, result: Result, norms: Path | None) -> Result:
        _check_drawn(result, *self.corners)
        box = bounding_box(np.array(self.corners))
        finding = Finding(kind=self.kind, box=box, score=1.0, landmarks={}, source="edited")
        return result.model_copy(update={"findings": [*result.findings, finding]})


class DeleteFinding(Edit):
    op: Literal["delete-finding"]
    finding: int

    def change(self, result: Result, norms: Path | None) -> Result:
        finding = item(result.findings, self.finding)
        if finding.source == "model":
            result = noted(result, f"A finding of {finding.kind} was deleted.")
        return result.model_copy(update={"findings": replaced(result.findings, self.finding)})


def _check_drawn(result: Result, start: Position, end: Position) -> None:
    if result.kind != "periapical":
        raise UsageError("Only a periapical has teeth and findings.")
    check_in_image(result, start, end)
    if length(np.subtract(end, start)) < SMALLEST_DRAWN:
        raise UsageError("The two points are too close together.")


def _swapped(landmarks: dict[str, Landmark]) -> dict[str, Landmark]:
    other = {"-m": "-d", "-d": "-m"}
    return {name[:-2] + other.get(name[-2:], name[-2:]): p for name, p in landmarks.items()}

"""What a clinician changed, in the words that every report uses."""

from dentometry.io.result import ImageInfo, Result
from dentometry.perio.tooth import FINDINGS, Finding, Tooth
from dentometry.report.perio_wording import tooth_name
from dentometry.report.wording import distance, printable

BY_HAND = "Every point was placed by hand."


def lines(result: Result) -> list[str]:
    """Empty where the result is as the model left it."""
    if result.is_traced_by_hand:
        # With no model's answer to differ from, the steps of the tracing are no corrections.
        return [BY_HAND] if result.landmarks or result.teeth or result.findings else []
    found = [f"{edit[0].upper()}{edit[1:]}." for edit in _edits(result, result.image)]
    owners: list[tuple[str, Tooth | Finding]] = [
        *((f"Tooth {tooth_name(result, i)}", tooth) for i, tooth in enumerate(result.teeth)),
        *((FINDINGS[finding.kind], finding) for finding in result.findings),
    ]
    for name, owner in owners:
        edits = ["added by hand"] if owner.source == "edited" else _edits(owner, result.image)
        if edits:
            found.append(f"{name}: {'; '.join(edits)}.")
    return [printable(line) for line in (*found, *result.review.changes)]


def _edits(owner: Result | Tooth | Finding, image: ImageInfo) -> list[str]:
    edited = {name: point for name, point in owner.landmarks.items() if point.source == "edited"}
    moved = [
        f"{name} by {distance(point.point - original.point, image)}"
        for name, point in edited.items()
        if (original := point.by_model)
    ]
    placed = [name for name, point in edited.items() if point.model_position is None]
    kinds = {"moved {}": moved, "placed {} by hand": placed, "removed {}": list(owner.removed)}
    return [words.format(", ".join(points)) for words, points in kinds.items() if points]

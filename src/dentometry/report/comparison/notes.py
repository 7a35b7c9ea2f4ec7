"""What every report says of a comparison."""

from collections import defaultdict

from dentometry.report import wording
from dentometry.report.comparison.changes import Comparison
from dentometry.report.comparison.tables import tables

CHANCE = (
    "“Exceeds” means beyond the 95% uncertainty of placing the points on both images. One row in "
    "twenty can exceed by chance, and a real change can be smaller than the uncertainty."
)
METHODS = {
    "ceph": (
        "Forward is along the line of each superimposition, and down at right angles to it. "
        "The uncertainty of a shift includes that of the line. A different posture of the "
        "jaw or lips shows as a change."
    ),
    "periapical": (
        "Teeth are paired by their numbers, which a model only suggests: check that they are the "
        "same teeth. A rise is bone lost. A different angle of the beam can mimic or hide a change."
    ),
}
WARNING = "Warning: "


def summary(comparison: Comparison) -> str:
    groups: dict[str, list[bool | None]] = {
        "measures": [change.exceeds for change in comparison.measures.values()],
        "shifts": [s.exceeds for one in comparison.superimpositions for s in one.shifts.values()],
        "sites": [
            site.bone_loss_pct.exceeds or site.cej_to_bone_mm.exceeds or False
            for site in comparison.sites
            if site.bone_loss_pct.interval or site.cej_to_bone_mm.interval
        ],
    }
    counts = [
        f"{flags.count(True)} of {judged} {name}"
        for name, flags in groups.items()
        if (judged := len(flags) - flags.count(None))
    ]
    if not counts:
        return "Nothing was measured in both images."
    return f"Changed beyond the uncertainty: {' and '.join(counts)}."


def notes(comparison: Comparison) -> list[str]:
    """A paragraph each, the most urgent first. Warnings start with `WARNING`."""
    results = comparison.results
    warnings = [*comparison.warnings]
    warnings += [f"Image {when}: {line}" for when, r in results.items() for line in r.warnings]
    if comparison.left_out:
        warnings.append(f"Not compared: {left_out(comparison)}.")
    lines = [WARNING + wording.printable(warning) for warning in warnings]
    if any(wording.MISSING in row for table in tables(comparison) for row in table.rows):
        lines.append(f"No value ({wording.MISSING}): a point is missing or too unclear.")
    lines += [METHODS[comparison.before.kind], CHANCE]
    for when, result in results.items():
        state = wording.REVIEW_STATES[result.review.state]
        lines.append(f"{when.capitalize()}: {state} {wording.provenance(result)}")
    if any(wording.NOT_VALIDATED in wording.cautions(result) for result in results.values()):
        lines.append(wording.NOT_VALIDATED)
    return [*lines, wording.NOT_A_DEVICE]


def left_out(comparison: Comparison) -> str:
    by_reason = defaultdict(list)
    for name, reason in comparison.left_out.items():
        by_reason[reason].append(name.lower())
    return "; ".join(f"{', '.join(names)} ({reason})" for reason, names in by_reason.items())

"""A comparison's figures as rows of text."""

from collections.abc import Iterable
from dataclasses import dataclass

from dentometry.ceph.superimposition import Base, Superimposition
from dentometry.report import ceph_wording
from dentometry.report.comparison.changes import Change, Comparison
from dentometry.report.wording import MISSING, quantity, span

_VERDICTS = {True: "yes", False: "no", None: MISSING}


@dataclass(frozen=True)
class Table:
    """The first column names the row, and the others are figures."""

    title: str
    headers: tuple[str, ...]
    rows: list[tuple[str, ...]]
    exceeds: list[bool]
    """For each row, whether its change exceeds the uncertainty."""


def tables(comparison: Comparison) -> list[Table]:
    measures = [(ceph_wording.name(key), change) for key, change in comparison.measures.items()]
    sites = {f"{site.tooth} {site.side}": site for site in comparison.sites}
    found = [
        _changes("Measures", "Measure", measures),
        *map(_shifts, comparison.superimpositions),
        _changes("Bone loss", "Site", [(name, s.bone_loss_pct) for name, s in sites.items()]),
    ]
    if all(result.image.spacing_mm for result in comparison.results.values()):
        found.append(
            _changes("CEJ to bone", "Site", [(name, s.cej_to_bone_mm) for name, s in sites.items()])
        )
    return [table for table in found if table.rows]


def title(base: Base) -> str:
    return f"{base.name}: {base.line} at {base.at}"


def signed(value: float | None, unit: str) -> str:
    text = quantity(value, unit)
    return f"+{text}" if value and value > 0 and text != quantity(0, unit) else text


def _changes(heading: str, first: str, changes: Iterable[tuple[str, Change]]) -> Table:
    table = Table(heading, (first, "Before", "After", "Change", "95% interval", "Exceeds"), [], [])
    for name, one in changes:
        values = quantity(one.before, one.unit), quantity(one.after, one.unit)
        change = signed(one.change, one.unit), span(one.interval, one.unit)
        table.rows.append((name, *values, *change, _VERDICTS[one.exceeds]))
        table.exceeds.append(bool(one.exceeds))
    return table


def _shifts(found: Superimposition) -> Table:
    headers = "Landmark", "Forward", "Down", "Distance", "Uncertainty", "Exceeds"
    table = Table(title(found.base), headers, [], [])
    for name, shift in found.shifts.items():
        parts = signed(shift.forward, "mm"), signed(shift.down, "mm")
        lengths = quantity(shift.distance, "mm"), quantity(shift.uncertainty, "mm")
        table.rows.append((name, *parts, *lengths, _VERDICTS[shift.exceeds]))
        table.exceeds.append(shift.exceeds)
    return table

"""A comparison as JSON and as CSV."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dentometry.ceph.superimposition import Shift
from dentometry.io import spreadsheet
from dentometry.report.comparison.changes import Change, Comparison
from dentometry.report.comparison.notes import notes

HEADERS = (
    "part", "item", "measure", "unit", "before", "after", "change",
    "interval_low", "interval_high", "uncertainty", "exceeds",
)  # fmt: skip
_JSON_START = b'{\n "comparison":'
_OF_RESULT = {"source", "image", "model", "review", "warnings"}


def to_json(comparison: Comparison) -> bytes:
    content: dict[str, Any] = {"comparison": 1, "kind": comparison.before.kind}
    for when, result in comparison.results.items():
        content[when] = result.model_dump(include=_OF_RESULT, exclude={"review": {"approved_by"}})
    content |= {"warnings": comparison.warnings, "left_out": comparison.left_out}
    if comparison.before.kind == "ceph":
        content["measures"] = {key: _change(one) for key, one in comparison.measures.items()}
        content["superimpositions"] = {
            one.base.name: {
                "line": [one.base.back, one.base.front],
                "at": one.base.at,
                "shifts": {name: _shift(shift) for name, shift in one.shifts.items()},
            }
            for one in comparison.superimpositions
        }
    else:
        content["sites"] = [
            {
                "fdi": site.fdi,
                "site": site.side,
                "bone_loss_pct": _change(site.bone_loss_pct),
                "cej_to_bone_mm": _change(site.cej_to_bone_mm),
            }
            for site in comparison.sites
        ]
    return json.dumps(content | {"notes": notes(comparison)}, indent=1, default=str).encode()


def _change(change: Change) -> dict[str, Any]:
    names = "unit", "before", "after", "change", "interval", "exceeds"
    return {name: getattr(change, name) for name in names}


def _shift(shift: Shift) -> dict[str, Any]:
    names = "distance", "uncertainty", "exceeds"
    return asdict(shift) | {name: getattr(shift, name) for name in names}


def to_csv(comparison: Comparison) -> bytes:
    rows = ([row.get(name) for name in HEADERS] for row in _rows(comparison))
    return spreadsheet.encode(HEADERS, rows)


def _rows(comparison: Comparison) -> Iterator[dict[str, object]]:
    def row(part: str, item: str | None, measure: str, one: Change) -> dict[str, object]:
        low, high = one.interval or (None, None)
        names = {"part": part, "item": item, "measure": measure, "uncertainty": one.uncertainty}
        return names | _change(one) | {"interval_low": low, "interval_high": high}

    for key, change in comparison.measures.items():
        yield row("Measures", None, key, change)
    for site in comparison.sites:
        yield row(f"Tooth {site.fdi}", site.side, "bone_loss_pct", site.bone_loss_pct)
        yield row(f"Tooth {site.fdi}", site.side, "cej_to_bone_mm", site.cej_to_bone_mm)
    for one in comparison.superimpositions:
        for name, shift in one.shifts.items():
            start: dict[str, object] = {"part": one.base.name, "item": name, "unit": "mm"}
            yield start | {"measure": "forward", "change": shift.forward}
            yield start | {"measure": "down", "change": shift.down}
            yield start | _shift(shift) | {"measure": "distance", "change": shift.distance}


def is_json(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_JSON_START)) == _JSON_START


def is_csv(path: Path) -> bool:
    return spreadsheet.has_headers(path, HEADERS)

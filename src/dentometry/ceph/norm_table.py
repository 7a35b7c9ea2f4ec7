"""Norms from a spreadsheet, one a row, in the form that a TOML file's take."""

from pathlib import Path
from typing import Any

from dentometry.ceph.formulas import MEASURES
from dentometry.core.errors import UsageError
from dentometry.core.tables import Row, key, read_table

SYNONYMS = {
    "measurement": "measure", "norm": "mean", "average": "mean", "std": "sd", "stdev": "sd",
    "s_d": "sd", "standard_deviation": "sd", "gender": "sex", "notes": "note",
    "reference": "source", "units": "unit", "age_from": "from_age", "age_below": "below_age",
    "std_dev": "sd", "st_dev": "sd", "stddev": "sd", "mean_sd": "mean",
}  # fmt: skip
SEXES = {
    "f": "female", "female": "female", "women": "female", "girls": "female",
    "m": "male", "male": "male", "men": "male", "boys": "male",
    "both": None, "all": None, "any": None,
}  # fmt: skip
UNITS = {"deg": ("°", "º", "degrees", "deg"), "mm": ("mm",), "%": ("%",), "ratio": ("ratio",)}
IN_OWN_UNIT = ("mean", "sd", "per_year")
AGES = ("from_age", "below_age", "at_age", "until_age")
# A title may end in its unit, as "SD (deg)" does.
_TITLES = SYNONYMS | {
    f"{title}_{unit}": column
    for title, column in (SYNONYMS | {"mean": "mean", "sd": "sd"}).items()
    if column in IN_OWN_UNIT
    for unit in ("deg", "degrees", "mm", "deg_mm", "mm_deg")
}
_MEASURES = {key(name): name for name in MEASURES}

Placed = tuple[str, dict[str, Any]]
"""Where a norm is written, and its fields. It has none if the measure is only listed."""


def read_norm_table(path: Path) -> dict[str, dict[str, list[Placed]]]:
    analyses: dict[str, dict[str, list[Placed]]] = {}
    sources: dict[str, str] = {}
    analysis = path.stem
    for row in read_table(path, "measure", "mean", synonyms=_TITLES):
        # A spreadsheet names these once, in a merged cell or a row of their own.
        analysis = row["analysis"] or analysis
        if row["source"]:
            sources.setdefault(analysis, row["source"])
        if row.has("mean") and not row["measure"]:
            raise UsageError(f"{row.place} has a mean, but names no measure")
        if row["measure"]:
            name = _MEASURES.get(key(row["measure"]), row["measure"])
            fields = _fields(row, name, sources.get(analysis, "")) if name in MEASURES else {}
            analyses.setdefault(analysis, {}).setdefault(name, []).append((row.place, fields))
    return analyses


def _fields(row: Row, measure: str, source: str) -> dict[str, Any]:
    for column, title in row.titles.items():
        # Passed over, such a column would give everybody the norm of one age.
        if column not in AGES and {"age", "ages"} & set(column.split("_")) and row.has(column):
            raise UsageError(f"{row.place}: '{title}' is not read; use {', '.join(AGES)}")
        is_spread = {"sd", "std", "dev", "deviation"} & set(column.split("_"))
        if is_spread and row.has(column) and not row.has("sd"):
            raise UsageError(f"{row.place}: '{title}' is not read; call it sd")
    units = UNITS[MEASURES[measure].unit]
    if row.has("unit") and row["unit"].lower() not in units:
        raise UsageError(f"{row.place}: {measure} is in {units[-1]}, not '{row['unit']}'")
    mean, plus_minus, sd = row["mean"].replace("+/-", "±").partition("±")
    if plus_minus and not row.has("sd"):
        cells = row.cells | {"mean": mean.strip(), "sd": sd.strip()}
        row = Row(row.place, cells, row.titles, row.decimal_mark)
    fields: dict[str, Any] = {
        name: row.number(name, *units) for name in IN_OWN_UNIT if row.has(name)
    }
    fields |= {name: row.number(name) for name in AGES if row.has(name)}
    if not fields:
        return {}
    if "mean" not in fields:
        raise UsageError(f"{row.place}: give a mean, or leave all its numbers out for no norm")
    sex = SEXES.get(key(row["sex"]), row["sex"]) if row.has("sex") else None
    texts = {"source": row["source"] or source, "note": row.has("note") and row["note"], "sex": sex}
    return fields | {name: text for name, text in texts.items() if text}

"""Reads and checks a file of norms, as docs/cephalometry.md and docs/datasets.md describe it."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple, get_args

from dentometry.ceph.formulas import MEASURES
from dentometry.ceph.norm_table import read_norm_table
from dentometry.core.errors import UsageError
from dentometry.core.radiograph import Sex
from dentometry.core.tables import decoded

BUILT_IN = Path(__file__).with_name("norms.toml")
_GROWTH = ("at_age", "until_age", "per_year")
_NUMBERS = ("mean", "sd", "from_age", "below_age", *_GROWTH)
_TEXTS = ("source", "note", "sex")


class Growth(NamedTuple):
    at_age: float
    until_age: float
    per_year: float


@dataclass(frozen=True)
class Entry:
    """One norm, and whom it is for."""

    mean: float
    sd: float | None
    source: str
    note: str | None
    sex: Sex | None
    from_age: float | None
    below_age: float | None
    growth: Growth | None

    def holds_for(self, age: float | None, sex: Sex | None) -> bool:
        """An unknown age passes, as the note will give the norm's own. An unknown sex does not."""
        if self.sex not in (None, sex):
            return False
        return age is None or (
            (self.from_age is None or age >= self.from_age)
            and (self.below_age is None or age < self.below_age)
        )


Analyses = dict[str, dict[str, tuple[Entry, ...]]]


@cache
def built_in_norms() -> Analyses:
    return _from_toml(BUILT_IN.read_text(encoding="utf-8"), BUILT_IN)


def read_norms(path: Path) -> Analyses:
    try:
        if path.suffix.lower() in (".csv", ".tsv"):
            return _from_table(path)
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path}: cannot read the norms: {error.strerror}") from error
    text = decoded(content) or ""
    if (content and not text) or "\0" in text:
        raise UsageError(f"{path}: the norms are not UTF-8 text; save them as TOML or as CSV")
    return _from_toml(text, path)


def _from_table(path: Path) -> Analyses:
    analyses: Analyses = {}
    for name, measures in read_norm_table(path).items():
        for key, rows in measures.items():
            _check_known(key, MEASURES, "measure", rows[0][0])
            entries = tuple(_entry(fields, place) for place, fields in rows if fields)
            if len({(e.sex, e.from_age, e.below_age) for e in entries}) < len(entries):
                raise UsageError(
                    f"{rows[-1][0]}: {name} has two norms of {key} for the same patients; tell "
                    "them apart in a column analysis, sex, from_age or below_age"
                )
            analyses.setdefault(name, {})[key] = entries
    if not analyses:
        raise UsageError(f"{path}: no row names a measure")
    return analyses


def _from_toml(text: str, path: Path) -> Analyses:
    try:
        tables = tomllib.loads("\n".join(text.splitlines()).replace("\N{NO-BREAK SPACE}", " "))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: the norms are not valid TOML: {error}") from error
    if not tables:
        raise UsageError(f"{path}: there is no analysis; start one with a line such as [Steiner]")
    return {name: _analysis(table, f"{path}: [{name}]") for name, table in tables.items()}


def _analysis(table: Any, where: str) -> dict[str, tuple[Entry, ...]]:
    if not isinstance(table, dict) or not table.keys() - {"source"}:
        raise UsageError(
            f"{where} is not an analysis; write its name in brackets, and under that "
            "its measures, such as SNA = { mean = 82, sd = 2 }"
        )
    shared = {"source": table.pop("source")} if "source" in table else {}
    measures = {}
    for key, given in table.items():
        _check_known(key, MEASURES, "measure", where)
        entries = given if isinstance(given, list) else [given]
        if not all(isinstance(entry, dict) for entry in entries):
            raise UsageError(f"{where} {key}: write a norm as {{ mean = 82, sd = 2 }}, or {{}}")
        measures[key] = tuple(
            _entry(shared | entry, f"{where} {key}") for entry in entries if entry
        )
    return measures


def _entry(fields: dict[str, Any], where: str) -> Entry:
    for name, value in fields.items():
        _check_known(name, _NUMBERS + _TEXTS, "field", where)
        if name in _NUMBERS and not (type(value) in (int, float) and isfinite(value)):
            raise UsageError(f"{where}: {name} must be a number, not {value!r}")
        if name in _TEXTS and not isinstance(value, str):
            raise UsageError(f"{where}: {name} must be text in quotes, not {value!r}")
    numbers = {name: float(fields[name]) for name in _NUMBERS if name in fields}
    if "mean" not in numbers:
        raise UsageError(f"{where}: give a mean, or write {{}} for no norm")
    if not fields.get("source", "").strip():
        raise UsageError(f"{where}: give a source, here or once for the whole analysis")
    if numbers.get("sd", 1) <= 0:
        raise UsageError(f"{where}: sd must be above 0; leave it out if it is not known")
    if fields.get("sex") not in (None, *get_args(Sex)):
        raise UsageError(f"{where}: sex must be 'female' or 'male', not {fields['sex']!r}")
    for first, last in (("from_age", "below_age"), ("at_age", "until_age")):
        if last in numbers and not 0 <= numbers.get(first, 0) < numbers[last]:
            raise UsageError(f"{where}: {last} must be above {first}, and neither below 0")
    growth = [numbers[name] for name in _GROWTH if name in numbers]
    if 0 < len(growth) < len(_GROWTH):
        raise UsageError(f"{where}: a mean that grows needs all of {', '.join(_GROWTH)}")
    return Entry(
        mean=numbers["mean"],
        sd=numbers.get("sd"),
        source=fields["source"],
        note=fields.get("note"),
        sex=fields.get("sex"),
        from_age=numbers.get("from_age"),
        below_age=numbers.get("below_age"),
        growth=Growth(*growth) if growth else None,
    )


def _check_known(name: str, known: Collection[str], what: str, where: str) -> None:
    if name not in known:
        spellings = {option.lower(): option for option in known}
        close = get_close_matches(name.lower(), spellings, n=1)
        hint = f"did you mean '{spellings[close[0]]}'?" if close else f"use {', '.join(known)}"
        raise UsageError(f"{where}: '{name}' is not a {what}; {hint}")

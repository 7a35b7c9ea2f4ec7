"""A study's table, which gives each file its spacing, age, sex and patient."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from unicodedata import normalize

from dentometry.analysis.pipeline import Options
from dentometry.batch.inputs import full_path
from dentometry.core import tables
from dentometry.core.errors import UsageError
from dentometry.core.radiograph import Sex
from dentometry.io.identity import PLACEHOLDER

_TITLES = {
    "file": r"(file|image|img|radiograph|cephalogram)(_?(name|path|id|file))?|path",
    "spacing": r"((pixel_?)?spacing|pixel_?size)(_in)?(_mm(_per)?(_px|_pixel)?)?"
    r"|mm(_per)?_(px|pixel)",
    "age": r"(patients?_?)?age(_in)?(_(years?|yrs?|y))?",
    "sex": r"(patients?_?)?(sex|gender)(_m_f|_f_m)?",
    "patient": r"(patient|subject|participant)(_?(id|no|number|code))?",
}
_LIKE_A_SPACING = re.compile(r"spacing|pixel_?size")
_SEXES: dict[str, Sex | None] = {
    **dict.fromkeys(("f", "female", "w", "woman", "girl"), "female"),
    **dict.fromkeys(("m", "male", "man", "boy"), "male"),
    **dict.fromkeys(("o", "other", "u", "unknown", "x", "?"), None),
}
_YEARS = ("years", "Years", "year", "yrs", "yr", "y", "Y")
_SPOILT = re.compile(r"\d([.,]\d+)?[Ee]\+\d+|#[A-Z/0]+[!?]")
"""What a spreadsheet leaves of a long number, or of a formula that failed."""
_MOST_NAMED = 5

Parts = tuple[str, ...]


class Given(NamedTuple):
    """What a row says. None is an empty cell."""

    spacing: float | None = None
    age: float | None = None
    sex: Sex | None = None
    patient: str | None = None
    """None only where the table has no such column, and else empty."""

    def over(self, options: Options) -> Options:
        return replace(
            options,
            spacing=self.spacing or options.spacing,
            age=options.age if self.age is None else self.age,
            sex=self.sex or options.sex,
        )


@dataclass(frozen=True)
class Metadata:
    by_file: dict[Path, Given]
    notes: list[str]
    """On what was left unused. They never name a patient."""


def read_metadata(table: Path, names: Mapping[Path, Path]) -> Metadata:
    """`names` are the run's files, as `gather` gives them. Raises `UsageError` for any doubt."""
    rows = _rows(table)
    by_file: dict[Path, Given] = {}
    first_places: dict[Path, str] = {}
    unused = []
    for row, files in zip(rows, _files_of(rows, names), strict=True):
        if len(files) > 1:
            raise UsageError(
                f"{row.place}: '{row['file']}' may be {files[0]} or {files[1]}; "
                "write it with its folder and its extension"
            )
        if not files:
            unused.append(f"{_line(row.place)} ('{row['file']}')")
            continue
        given, first = _given(row), first_places.setdefault(files[0], row.place)
        if by_file.setdefault(files[0], given) != given:
            raise UsageError(f"{first} and {_line(row.place)} differ on {files[0]}; keep one")
    if not by_file:
        raise UsageError(
            f"{table} names none of the files: it has {unused[0]}, "
            f"and the files are named as '{next(iter(names.values())).as_posix()}' is"
        )
    lists = {
        "columns that are not read": _other_titles(rows[0]),
        "rows that match no file": unused,
        "files that have no row, and get nothing from it": [
            str(path) for path in names if path not in by_file
        ],
    }
    notes = [f"{table}: {what}: {_some(found)}." for what, found in lists.items() if found]
    return Metadata(by_file, notes)


def _rows(table: Path) -> list[tables.Row]:
    try:
        rows = tables.rows_under(table, _keys)
    except OSError as error:
        raise UsageError(f"{table}: {error.strerror}") from None
    if not rows:
        raise UsageError(
            f"{table} needs a header with file and any of spacing, age, sex and patient, "
            "and rows below it"
        )
    for key, title in rows[0].titles.items():
        if "spacing" not in rows[0].titles and _LIKE_A_SPACING.search(key):
            raise UsageError(
                f"{table}: the column {title} is not read as the spacing; "
                "call it spacing, if it is a pixel's width in millimetres"
            )
    return rows


def _keys(titles: Sequence[str]) -> list[str] | None:
    keys = [
        next((known for known, form in _TITLES.items() if re.fullmatch(form, key)), key)
        for key in map(tables.key, titles)
    ]
    says_something = any(
        key in _TITLES or _LIKE_A_SPACING.search(key) for key in {*keys} - {"file"}
    )
    return keys if "file" in keys and says_something else None


def _other_titles(row: tables.Row) -> list[str]:
    return [title for key, title in row.titles.items() if key and key not in _TITLES]


def _given(row: tables.Row) -> Given:
    sex = tables.key(row["sex"]) or row["sex"]
    if row.has("sex") and sex not in _SEXES:
        raise UsageError(f"{row.place}: the sex is female or male, not '{row['sex']}'")
    patient = row["patient"] if row.has("patient") else ""
    if _SPOILT.fullmatch(patient):  # Several patients would be summed up as one.
        raise UsageError(
            f"{row.place}: the patient is a rounded number or a formula's error; "
            "format the column as text, and fill it in again"
        )
    given = Given(
        row.number("spacing", "mm/px", "mm") if row.has("spacing") else None,
        row.number("age", *_YEARS) if row.has("age") else None,
        _SEXES.get(sex),
        ("" if PLACEHOLDER.fullmatch(patient) else patient) if "patient" in row.titles else None,
    )
    try:
        Options(spacing=given.spacing, age=given.age).check()
    except UsageError as error:
        raise UsageError(f"{row.place}: {error}") from None
    return given


def _files_of(rows: Sequence[tables.Row], names: Mapping[Path, Path]) -> Iterator[list[Path]]:
    """For each row, the files that it fits best."""
    written = [_parts(row["file"]) for row in rows]
    wanted = set(written)
    ending_in: dict[Parts, list[Path]] = defaultdict(list)
    below: dict[Parts, list[Path]] = defaultdict(list)
    numbered: dict[str, list[Path]] = defaultdict(list)
    has_absolute = any(PureWindowsPath(row["file"]).anchor for row in rows)
    for path, name in names.items():
        full = full_path(path)
        if full.stem.startswith("0") and full.stem.isdecimal():
            numbered[full.stem.lstrip("0") or "0"].append(path)
        for parts in {_parts(str(full)), _parts(str(full.with_name(full.stem)))}:
            for ending in wanted.intersection(parts[start:] for start in range(len(parts))):
                ending_in[ending].append(path)
            if has_absolute:
                below[parts[-len(name.parts) - 1 :]].append(path)
    for row, parts in zip(rows, written, strict=True):
        # A spreadsheet saves 001 as 1, and pandas may as 1.0.
        number = row["file"].removesuffix(".0")
        files = ending_in.get(parts) or numbered.get(number, [])
        if not files and PureWindowsPath(row["file"]).anchor:
            # A path on another machine counts from the name of the folder that was given.
            files = [path for start in range(len(parts)) for path in below.get(parts[start:], [])]
        yield _closest(row["file"], files, names)


def _closest(written: str, files: list[Path], names: Mapping[Path, Path]) -> list[Path]:
    """`1.png` is the file of just that name rather than `old/1.png`, `1.PNG` or `1.png.bak`."""
    if len(files) < 2:
        return files
    as_written = PureWindowsPath(written).parts
    return (
        [path for path in files if names[path].parts == as_written]
        or [path for path in files if _parts(str(names[path])) == _parts(written)]
        or files
    )


def _parts(path: str) -> Parts:
    """With either kind of slash, in any case, and with spaces as the table's cells have them."""
    plain = " ".join(normalize("NFC", path).casefold().split())
    return tuple(part for part in re.split(r"[\\/]", plain) if part not in ("", ".", ".."))


def _line(place: str) -> str:
    return place.rpartition(", ")[2]


def _some(items: Sequence[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")

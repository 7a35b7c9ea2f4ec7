"""CSV tables of labels and of norms, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from unicodedata import normalize

from dentometry.core.errors import UsageError

SUFFIXES = (".csv", ".tsv", ".txt")
BLANKS = ("", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")
_HEADER_WITHIN = 2**16
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\0\x1b\u200b\ufeff]")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d?[.,]\d{3}")
"""As 1,234. With more digits in front it would be larger than any image."""
_WRITTEN_WITH = {
    mark: re.compile(
        rf"[+-]?(?:\d*|[1-9]\d?[{groups} '’]\d{{3}})(?:[{mark}]\d*)?(?:e[+-]?\d+)?", re.IGNORECASE
    )
    for mark, groups in (".,", ",.")
}


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, str]
    """By the `key` of each column's title."""
    titles: dict[str, str]
    """As they were written, by the same keys."""
    decimal_mark: str | None
    """The table's, if it shows one."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def has(self, column: str) -> bool:
        return self[column].lower() not in BLANKS

    def number(self, column: str, *units: str) -> float:
        """The cell may end in one of the units."""
        text, title = _plain(self[column]), self.titles.get(column, column)
        for unit in units:
            text = text.removesuffix(unit).rstrip()
        marks = _marks(text)
        if _EITHER_WAY.fullmatch(text):
            if self.decimal_mark is None:
                raise UsageError(
                    f"{self.place}: {title} is '{text}', which may be {text[:-4]}{text[-3:]} or "
                    f"about {text[:-4]}; save it with no thousands mark, or with four decimals"
                )
            marks = self.decimal_mark
        if marks:
            value = float(re.sub(rf"[^\deE+\-{marks[0]}]", "", text).replace(",", "."))
            if isfinite(value):
                return value
        raise UsageError(f"{self.place}: {title} must be a number, not '{self[column]}'")


def key(title: str) -> str:
    """`Pixel Size`, `pixel-size` and `PixelSize` are all `pixel_size`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", normalize("NFKC", title))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def read_table(path: Path, *columns: str, synonyms: Mapping[str, str] = {}) -> list[Row]:
    """The rows below the first line that names all the columns."""

    def keys_of(titles: Sequence[str]) -> list[str] | None:
        keys = [synonyms.get(key(title), key(title)) for title in titles]
        return keys if set(columns) <= set(keys) else None

    if rows := rows_under(path, keys_of):
        return rows
    raise UsageError(f"{path} needs a header with {', '.join(columns)}, and rows below it")


KeysOf = Callable[[Sequence[str]], list[str] | None]
"""The columns' keys if a line's cells are the header, and otherwise None."""


def has_header(path: Path, keys_of: KeysOf) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEADER_WITHIN)
    text = decoded(head) or decoded(head[: head.rfind(b"\n")]) or ""  # It may end mid-character.
    return _header(text, keys_of) is not None


def rows_under(path: Path, keys_of: KeysOf) -> list[Row]:
    text = decoded(path.read_bytes())
    if text is None:
        raise UsageError(f"{path} is not a text file; save it as CSV")
    if (header := _header(text, keys_of)) is None:
        return []
    separator, header_line, titles, keys = header
    if doubled := [title for title, k in zip(titles, keys, strict=True) if k and keys.count(k) > 1]:
        raise UsageError(f"{path}: the columns {' and '.join(doubled)} say the same; keep one")
    try:
        lines = {
            number: cells
            for number, cells in _lines(text, separator)
            if number > header_line and any(cells) and cells != titles and not _is_remark(cells)
        }
    except csv.Error as error:
        raise UsageError(f"{path} is not a table: {error}") from None
    for number, cells in lines.items():
        if any(cells[len(keys) :]):
            raise UsageError(
                f"{path}, line {number} has more cells than the header; "
                f"put quotes around a cell that holds a {separator!r}"
            )
    mark = _decimal_mark([cell for cells in lines.values() for cell in cells], separator)
    titled = dict(zip(keys, titles, strict=True))
    return [
        Row(f"{path}, line {number}", dict(zip(keys, cells, strict=False)), titled, mark)
        for number, cells in lines.items()
    ]


def decoded(content: bytes) -> str | None:
    """From Unicode, or from the Western code page that Excel saves plain CSV in."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    found = from_bytes(content, cp_isolation=encodings, threshold=10, preemptive_behaviour=False)
    best = min(found, key=lambda match: (not match.bom, match.encoding != "utf_8"), default=None)
    return None if best is None else str(best).removeprefix("\ufeff")


def _header(text: str, keys_of: KeysOf) -> tuple[str, int, list[str], list[str]] | None:
    for separator in ",;\t|":
        for number, cells in _lines(text[:_HEADER_WITHIN], separator):
            if keys := keys_of(cells):
                return separator, number, cells, keys
    return None


def _lines(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, [_tidy(cell) for cell in cells]


def _tidy(cell: str) -> str:
    """Excel keeps a cell's leading zeros only as ="001"."""
    text = _UNSEEN.sub("", normalize("NFC", cell)).strip()
    return " ".join(re.sub(r'^="(.*)"$', r"\1", text).split())


def _is_remark(cells: Sequence[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].startswith("#") and not any(cells[1:]))


def _plain(number: str) -> str:
    return re.sub(r"^[−–]", "-", normalize("NFKC", number).removeprefix("'"))


def _marks(text: str) -> str:
    """The decimal marks with which the text is a number."""
    if not re.match(r"[+-]?[.,]?\d", text):
        return ""
    return "".join(mark for mark, form in _WRITTEN_WITH.items() if form.fullmatch(text))


def _decimal_mark(cells: Sequence[str], separator: str) -> str | None:
    shown = {marks for cell in set(cells) if len(marks := _marks(_plain(cell))) == 1}
    if len(shown) == 1:
        return shown.pop()
    # Nobody who writes decimal commas parts cells with commas, unless the table says so.
    return "." if separator == "," and not shown else None

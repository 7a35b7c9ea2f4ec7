"""CSV that opens cleanly in Excel, with no cell that can run as a formula."""

import csv
import io
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

DECIMALS = 3
Keyed = Mapping[str, Iterable[Iterable[object]]]


def encode(headers: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    # Quotes keep a name with a semicolon in one cell where Excel splits at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    text.write(",".join(headers) + writer.dialect.lineterminator)
    writer.writerows(map(_cell, row) for row in rows)
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def has_headers(path: Path, headers: Sequence[str]) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(1000).rstrip() == ",".join(headers)


def read_rows(path: Path) -> Iterator[list[str]]:
    """Those below the header."""
    with path.open("rb") as file:
        file.readline()
        yield from filter(None, map(_cells, file))


def as_written(text: str) -> str:
    return str(_cell(text)).encode(errors="backslashreplace").decode()


def holds_for(key: str, test: Callable[[str], bool]) -> bool:
    """A cell's leading ' may be the table's guard, or the text's own."""
    return test(key) or test(key.lstrip("'"))


def replace_rows(content: bytes, rows: Keyed) -> bytes:
    """The encoded table with other rows in place of those whose first cell is one of the keys."""
    new = _encoded(rows)
    return b"".join(new.get(key, lines) for key, lines in _by_first_cell(content).items())


def merge_rows(content: bytes, rows: Keyed, stays: Callable[[str], bool]) -> bytes:
    """As `replace_rows`, but new keys are added, and the table's other keys have to `stay`."""
    header, _, body = content.partition(b"\n")
    old, new = _by_first_cell(body), _encoded(rows)
    kept = {key: old[key] for key in old if key in new or holds_for(key, stays)}
    return b"".join([header, b"\n", *(kept | new).values()])


def _encoded(rows: Keyed) -> dict[str, bytes]:
    return {as_written(key): encode((), some).partition(b"\n")[2] for key, some in rows.items()}


def _by_first_cell(content: bytes) -> dict[str, bytes]:
    lines: dict[str, bytes] = defaultdict(bytes)
    for line in filter(None, content.splitlines()):
        lines[_cells(line)[0]] += line + b"\r\n"
    return lines


def _cells(line: bytes) -> list[str]:
    return next(csv.reader([line.decode(errors="replace")]))


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.
    if isinstance(value, str):
        text = "".join(" " if unicodedata.category(c) == "Cc" else c for c in value)
        # East Asian spreadsheets also take the full-width forms as the start of a formula.
        start = unicodedata.normalize("NFKC", text).lstrip()
        return f"'{text}" if start.startswith(("=", "+", "-", "@")) else text
    return value

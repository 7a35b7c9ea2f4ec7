"""CSV that opens cleanly in Excel, with no cell that can run as a formula."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

DECIMALS = 3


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


def replace_rows(content: bytes, rows: Mapping[str, Iterable[Iterable[object]]]) -> bytes:
    """The encoded table with other rows in place of those whose first cell is one of the keys."""
    new = {_cell(key): encode((), some).partition(b"\n")[2] for key, some in rows.items()}
    lines = []
    for line in content.splitlines(keepends=True):
        key = next(iter(next(csv.reader([line.decode(errors="replace")]), [])), None)
        lines.append(new.get(key, line))
        if key in new:
            new[key] = b""
    return b"".join(lines)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.
    if isinstance(value, str):
        text = "".join(" " if unicodedata.category(c) == "Cc" else c for c in value)
        # East Asian spreadsheets also take the full-width forms as the start of a formula.
        start = unicodedata.normalize("NFKC", text).lstrip()
        return f"'{text}" if start.startswith(("=", "+", "-", "@")) else text
    return value

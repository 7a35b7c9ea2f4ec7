"""CSV that opens cleanly in Excel, with no cell that can run as a formula."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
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


def replace_rows(content: bytes, key: str, rows: Iterable[Iterable[object]]) -> bytes:
    """The encoded table with other rows in place of those that start with `key`, if it has any."""
    start = encode((), [[key]]).strip().splitlines()[-1] + b","
    lines = content.splitlines(keepends=True)
    place = next((index for index, line in enumerate(lines) if line.startswith(start)), None)
    if place is None:
        return content
    others = [line for line in lines if not line.startswith(start)]
    new = encode((), rows).splitlines(keepends=True)[1:]
    return b"".join([*others[:place], *new, *others[place:]])


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.
    if isinstance(value, str):
        text = "".join(" " if unicodedata.category(c) == "Cc" else c for c in value)
        # East Asian spreadsheets also take the full-width forms as the start of a formula.
        start = unicodedata.normalize("NFKC", text).lstrip()
        return f"'{text}" if start.startswith(("=", "+", "-", "@")) else text
    return value

"""measures.csv: one row for each image and measure, for a spreadsheet or a statistics package."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from dentometry.ceph.summary import skeletal_class
from dentometry.io import spreadsheet
from dentometry.io.files import write_atomically, write_in_pieces
from dentometry.io.result import Result

_ROWS_AT_ONCE = 1000


class Row(NamedTuple):
    file: str
    kind: str
    tooth: int | None
    """Counted from 1 in the result's order, since an FDI number may be missing."""
    fdi: int | None
    site: str | None
    measure: str
    value: float | None
    unit: str | None
    interval_low: float | None
    interval_high: float | None
    category: str | None
    """A stage, a class or what was seen, so that `value` holds only numbers."""
    spacing_source: str | None


def rows(name: str, result: Result) -> list[Row]:
    """At least one, so that a periapical on which nothing was found is in the table too."""
    return list(_rows(name, result))


def files_in(path: Path) -> set[str]:
    """As the table writes them."""
    return {row[0] for row in spreadsheet.read_rows(path)}


def encode(rows: Iterable[Row]) -> bytes:
    return spreadsheet.encode(Row._fields, rows)


def write(path: Path, rows: Iterable[Row]) -> None:
    remaining = iter(rows)
    batches = iter(lambda: list(islice(remaining, _ROWS_AT_ONCE)), [])
    lines = (encode(batch).partition(b"\n")[2] for batch in batches)
    write_in_pieces(path, chain([encode([])], lines))


def replace_rows(path: Path, by_name: Mapping[str, list[Row]]) -> None:
    content = path.read_bytes()
    if (changed := spreadsheet.replace_rows(content, by_name)) != content:
        write_atomically(path, changed)


def merge_rows(path: Path, by_name: Mapping[str, list[Row]], stays: Callable[[str], bool]) -> None:
    write_atomically(path, spreadsheet.merge_rows(path.read_bytes(), by_name, stays))


def is_ours(path: Path) -> bool:
    return spreadsheet.has_headers(path, Row._fields)


def _rows(name: str, result: Result) -> Iterator[Row]:
    def row(
        measure: str,
        value: float | None = None,
        unit: str | None = None,
        interval: tuple[float, float] | None = None,
        category: str | None = None,
        *,
        tooth: int | None = None,
        fdi: int | None = None,
        site: str | None = None,
    ) -> Row:
        low, high = interval or (None, None)
        source = result.image.spacing_source
        return Row(
            name, result.kind, tooth, fdi, site, measure, value, unit, low, high, category, source
        )

    for key, measure in result.measures.items():
        category = skeletal_class(measure) if key == "ANB" else None
        yield row(key, measure.value, measure.unit, measure.interval, category)
    for number, tooth in enumerate(result.teeth, start=1):
        for side, site in tooth.sites.items():
            of_site = partial(row, tooth=number, fdi=tooth.fdi, site=side)
            yield of_site("bone_loss_pct", site.bone_loss_pct, "%", site.interval, site.stage)
            yield of_site("cej_to_bone_mm", site.cej_to_bone_mm, "mm", site.cej_to_bone_interval)
            yield of_site("pbl_pct", site.pbl_pct, "%", category=site.pbl_class)
        if tooth.furcation:
            yield row("furcation", category=tooth.furcation, tooth=number, fdi=tooth.fdi)
    if result.kind == "periapical" and not result.teeth:
        yield row("teeth", 0)
    for finding in result.findings:
        yield row("finding_score", finding.score, category=finding.kind)

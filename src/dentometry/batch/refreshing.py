"""Brings the overlay and measures.csv that were written before a correction into step with it.

A PDF or a DICOM report is a dated record that states its review, and stays as it is.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dentometry.batch.exports import MEASURES
from dentometry.batch.names import output_path
from dentometry.batch.reports import write_png
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.io import measures_csv
from dentometry.report import png


def is_outdated(result_path: Path) -> bool:
    stem, changed = result_path.with_suffix(""), result_path.stat().st_mtime_ns
    outputs = (output_path(stem, "png"), *_tables(stem))
    return any(path.is_file() and path.stat().st_mtime_ns < changed for path in outputs)


def bring_up_to_date(result_paths: Iterable[Path]) -> None:
    """What fails is passed over: the correction is saved, and `report` would name the cause."""
    rows: dict[Path, dict[str, list[measures_csv.Row]]] = defaultdict(dict)
    for path in result_paths:
        with suppress(RefusedError, OSError):
            stored, stem = Stored.open(path), path.with_suffix("")
            for table in _tables(stem):
                name = stem.relative_to(table.parent).as_posix()
                rows[table][name] = measures_csv.rows(name, stored.result)
            if png.is_overlay(overlay := output_path(stem, "png")):
                is_universal = png.is_overlay(overlay, png.UNIVERSAL)
                write_png(stored.numbered("universal" if is_universal else "fdi"), stem)
    for table, by_name in rows.items():
        with suppress(OSError):
            measures_csv.replace_rows(table, by_name)


def _tables(stem: Path) -> list[Path]:
    tables = (folder / MEASURES for folder in stem.parents)
    return [table for table in tables if table.is_file() and measures_csv.is_ours(table)]

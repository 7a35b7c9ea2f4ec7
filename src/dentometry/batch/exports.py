"""The outputs of a run: each image's own, and the tables and PDFs that span several."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dentometry.batch.names import set_aside, versions_of
from dentometry.batch.patients import by_patient, mouth_of
from dentometry.batch.reports import has_pdf, has_png, has_sr, write_pdf, write_png, write_sr
from dentometry.batch.spool import Spool
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.io import measures_csv, spreadsheet
from dentometry.io.files import write_atomically
from dentometry.perio.mouth import Mouth

MEASURES, REFUSALS = "measures.csv", "refused.csv"
_REFUSAL_HEADERS = ("file", "cause")


@dataclass(frozen=True)
class _Tabled:
    name: str
    path: Path
    stamp: int | None
    sha256: str | None
    rows: list[measures_csv.Row]

    def current_rows(self) -> list[measures_csv.Row]:
        """During a long run, a clinician may already have corrected the first results."""
        if _stamp(self.path) not in (None, self.stamp):
            with suppress(RefusedError):
                result = Stored.open(self.path).result
                if result.source.sha256 == self.sha256:
                    return measures_csv.rows(self.name, result)
        return self.rows


def _stamp(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


@dataclass(frozen=True)
class Share:
    """One image's part in the outputs that span several."""

    tabled: _Tabled | None
    periapical: tuple[Stored, Path] | None
    """With the stem of its PDF."""
    refusal: tuple[str, str] | None = None
    """The file's name and the cause."""


def export(
    stored: Stored, stem: Path, name: Path, formats: Collection[str], *, resuming: bool = False
) -> Share:
    """Writes the outputs that need no other image. `resuming` leaves those that are up to date."""
    tabled = periapical = None
    if "csv" in formats:
        stamp, rows = _stamp(stored.path), measures_csv.rows(name.as_posix(), stored.result)
        tabled = _Tabled(name.as_posix(), stored.path, stamp, stored.result.source.sha256, rows)
    if "png" in formats and not (resuming and has_png(stored, stem)):
        write_png(stored, stem)
    if "sr" in formats and not (resuming and has_sr(stored, stem)):
        write_sr(stored, stem)
    if "pdf" in formats and stored.result.kind == "periapical":
        periapical = stored.without_pixels(), stem
    elif "pdf" in formats and not (resuming and has_pdf(stored, stem, None)):
        write_pdf(stored, stem, None)
    return Share(tabled, periapical)


class Exports:
    """The outputs of one run. Those that span several images wait for its end, in `scratch`."""

    def __init__(self, formats: Collection[str], scratch: Path | None = None) -> None:
        self.formats = formats
        self._tabled = Spool[_Tabled](scratch)
        self._periapicals = Spool[tuple[Stored, Path]](scratch)
        self._refusals = Spool[tuple[str, str]](scratch)

    def add(self, stored: Stored, stem: Path, name: Path) -> None:
        self.collect(export(stored, stem, name, self.formats))

    def collect(self, share: Share) -> None:
        if share.tabled:
            self._tabled.append(share.tabled)
        if share.periapical:
            self._periapicals.append(share.periapical)
        if share.refusal and "csv" in self.formats:
            self._refusals.append(share.refusal)

    @property
    def waiting(self) -> int:
        return len(self._periapicals)

    def waiting_pdfs(self) -> Iterator[tuple[Stored, Path, Mouth]]:
        """A periapical's PDF sums up all of its patient's periapicals in the run."""
        waiting = self._periapicals
        for indices in by_patient(dict(enumerate(stored.identity for stored, _ in waiting))):
            films = (waiting[index][0] for index in indices)
            mouth = mouth_of((film.result, film.identity) for film in films)
            yield from ((*waiting[index], mouth) for index in indices)

    def write_measures(self, folder: Path, keeps_others: bool) -> str | None:
        """`keeps_others` leaves the rows of the folder's other results. Returns a note, if any."""
        path, note = folder / MEASURES, None
        is_ours = "csv" in self.formats and path.exists() and measures_csv.is_ours(path)
        if not self._tabled:  # A mistyped name must not cost the table.
            if is_ours:
                gone = (name for name, _ in self._refusals if not _has_result(folder, name))
                measures_csv.replace_rows(path, {name: [] for name in gone})
        elif is_ours and keeps_others:
            by_name = {one.name: one.current_rows() for one in self._tabled}
            measures_csv.merge_rows(path, by_name, partial(_has_result, folder))
        else:
            if is_ours:
                note = self._spare_other_rows(path)
            elif path.exists():
                set_aside(path)
            measures_csv.write(path, (row for one in self._tabled for row in one.current_rows()))
            self._write_refusals(folder / REFUSALS)
        return note

    def _write_refusals(self, path: Path) -> None:
        """It lists what the table beside it lacks, so an older list goes with the older table."""
        if path.exists() and spreadsheet.has_headers(path, _REFUSAL_HEADERS):
            path.unlink(missing_ok=True)
        if self._refusals:
            if path.exists():
                set_aside(path)
            write_atomically(path, spreadsheet.encode(_REFUSAL_HEADERS, self._refusals))

    def _spare_other_rows(self, table: Path) -> str | None:
        """Before the table is replaced. It is kept if no result could give its rows again."""
        others = measures_csv.files_in(table)
        others.difference_update(spreadsheet.as_written(one.name) for one in self._tabled)
        others.difference_update(spreadsheet.as_written(name) for name, _ in self._refusals)
        if not others:
            return None
        note = f"{table} is of this run alone, and no longer has {len(others)} of its files."
        if all(spreadsheet.holds_for(name, partial(_has_result, table.parent)) for name in others):
            return f"{note} `dentometry report {table.parent} --format csv` tables every result."
        return f"{note} The earlier table is now {set_aside(table).name}."


def _has_result(folder: Path, name: str) -> bool:
    return bool(versions_of(folder / f"{name}.json"))

"""Writes the overlay, the PDF, the DICOM report and the table of measures from results."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dentometry.batch.names import output_path, set_aside, versions_of
from dentometry.batch.node.folder import sent_reports
from dentometry.batch.outputs import check_spares_images
from dentometry.batch.patients import by_patient, mouth_of
from dentometry.batch.seals import PREAMBLE_BYTES, is_sealed, sealed
from dentometry.batch.spool import Spool
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.io import measures_csv, spreadsheet
from dentometry.io.files import read_if_there, write_atomically
from dentometry.perio.mouth import Mouth
from dentometry.report import png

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


def has_png(stored: Stored, stem: Path) -> bool:
    return is_sealed(output_path(stem, "png"), _png_basis(stored))


def has_pdf(stored: Stored, stem: Path, mouth: Mouth | None) -> bool:
    return is_sealed(output_path(stem, "pdf"), _pdf_basis(stored, mouth))


def has_sr(stored: Stored, stem: Path) -> bool:
    capture = read_if_there(output_path(stem, "capture"))
    return is_sealed(output_path(stem, "sr"), _sr_basis(stored, capture))


def _basis(stored: Stored, *more: object) -> bytes:
    """What an output is made from. The image counts by its hash, wherever it lies."""
    result = stored.result.to_dict() | {"source": stored.result.source.sha256}
    return json.dumps([result, repr(more)]).encode()


def _png_basis(stored: Stored) -> bytes:
    return _basis(stored, stored.result.numbering)


def _pdf_basis(stored: Stored, mouth: Mouth | None) -> bytes:
    return _basis(stored, stored.result.numbering, stored.identity, mouth)


def _sr_basis(stored: Stored, capture: bytes | None) -> bytes:
    return _basis(stored, stored.identity) + (capture or b"")


def write_png(stored: Stored, stem: Path) -> None:
    target = output_path(stem, "png")
    check_spares_images(target, stored.image_path)
    content = png.render(stored.result, stored.radiograph)
    write_atomically(target, sealed(target, content, _png_basis(stored)))


def write_pdf(stored: Stored, stem: Path, mouth: Mouth | None) -> None:
    from dentometry.report import pdf

    target = output_path(stem, "pdf")
    check_spares_images(target, stored.image_path)
    content = pdf.render(stored.result, stored.radiograph, stored.identity, mouth)
    if target.exists() and not pdf.is_replaceable(target, stored.result, mouth):
        set_aside(target)
    write_atomically(target, sealed(target, content, _pdf_basis(stored, mouth)))


def write_sr(stored: Stored, stem: Path) -> list[Path]:
    """The report, and the secondary capture that it refers to if the image is not DICOM."""
    from dentometry.report import sr

    places = stem, stored.path.with_suffix("")
    earlier = [path for place in places for path in versions_of(output_path(place, "sr"))]
    earlier += sent_reports(stored.path.with_suffix(""))
    rendered = sr.render(stored.result, stored.radiograph, stored.identity, earlier)
    report = sealed(output_path(stem, "sr"), rendered.report, _sr_basis(stored, rendered.capture))
    outputs = {"sr": report, "capture": rendered.capture}
    files = {output_path(stem, output): content for output, content in outputs.items() if content}
    for target in files:
        check_spares_images(target, stored.image_path)
    outdated = [t for t, content in files.items() if _holds_another(t, content)]
    if not all(sr.is_replaceable(target, stored.radiograph) for target in outdated):
        set_aside(*outdated)
    for target, content in files.items():
        write_atomically(target, content)
    return list(files)


def _holds_another(path: Path, dicom: bytes) -> bool:
    """Another seal alone does not make it another report."""
    there = read_if_there(path)
    return there is not None and there[PREAMBLE_BYTES:] != dicom[PREAMBLE_BYTES:]

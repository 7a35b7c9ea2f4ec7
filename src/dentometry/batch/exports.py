"""Writes the overlay, the PDF, the DICOM report and the table of measures from results."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from dentometry.batch.names import output_path, set_aside, versions_of
from dentometry.batch.outputs import check_spares_images
from dentometry.batch.patients import by_patient, mouth_of
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.io import measures_csv
from dentometry.io.files import read_if_there, write_atomically
from dentometry.perio.mouth import Mouth
from dentometry.report import png

MEASURES = "measures.csv"


@dataclass(frozen=True)
class _Tabled:
    name: str
    path: Path
    stamp: int | None
    rows: list[measures_csv.Row]

    def current_rows(self) -> list[measures_csv.Row]:
        """During a long run, a clinician may already have corrected the first results."""
        if _stamp(self.path) not in (None, self.stamp):
            with suppress(RefusedError):
                return measures_csv.rows(self.name, Stored.open(self.path).result)
        return self.rows


def _stamp(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


@dataclass
class Exports:
    """The outputs of one run. Those that span several images wait for its end."""

    formats: Collection[str]
    _tabled: list[_Tabled] = field(default_factory=list)
    _periapicals: dict[Path, Stored] = field(default_factory=dict)

    def add(self, stored: Stored, stem: Path, name: Path) -> None:
        if "png" in self.formats:
            write_png(stored, stem)
        if "sr" in self.formats:
            write_sr(stored, stem)
        if "pdf" in self.formats and stored.result.kind == "ceph":
            write_pdf(stored, stem, None)
        elif "pdf" in self.formats:
            self._periapicals[stem] = stored.without_pixels()
        if "csv" in self.formats:
            rows = measures_csv.rows(name.as_posix(), stored.result)
            self._tabled.append(_Tabled(name.as_posix(), stored.path, _stamp(stored.path), rows))

    def waiting_pdfs(self) -> Iterator[tuple[Stored, Path, Mouth]]:
        """A periapical's PDF sums up all of its patient's periapicals in the run."""
        waiting = self._periapicals
        for stems in by_patient({stem: stored.identity for stem, stored in waiting.items()}):
            mouth = mouth_of((waiting[stem].result, waiting[stem].identity) for stem in stems)
            yield from ((waiting.pop(stem), stem, mouth) for stem in stems)

    def write_measures(self, folder: Path, keeps_others: bool) -> None:
        """`keeps_others` leaves the rows of the folder's other results in the table."""
        path, by_name = folder / MEASURES, {one.name: one.current_rows() for one in self._tabled}
        if not by_name:
            return
        if path.exists() and not measures_csv.is_ours(path):
            set_aside(path)
        if keeps_others and path.exists():
            measures_csv.merge_rows(path, by_name, lambda name: (folder / f"{name}.json").exists())
        else:
            measures_csv.write(path, chain.from_iterable(by_name.values()))


def write_png(stored: Stored, stem: Path) -> None:
    target = output_path(stem, "png")
    check_spares_images(target, stored.image_path)
    write_atomically(target, png.render(stored.result, stored.radiograph))


def write_pdf(stored: Stored, stem: Path, mouth: Mouth | None) -> None:
    from dentometry.report import pdf

    target = output_path(stem, "pdf")
    check_spares_images(target, stored.image_path)
    content = pdf.render(stored.result, stored.radiograph, stored.identity, mouth)
    if target.exists() and not pdf.is_replaceable(target, stored.result, mouth):
        set_aside(target)
    write_atomically(target, content)


def write_sr(stored: Stored, stem: Path) -> list[Path]:
    """The report, and the secondary capture that it refers to if the image is not DICOM."""
    from dentometry.report import sr

    places = stem, stored.path.with_suffix("")
    earlier = [path for place in places for path in versions_of(output_path(place, "sr"))]
    rendered = sr.render(stored.result, stored.radiograph, stored.identity, earlier)
    outputs = {"sr": rendered.report, "capture": rendered.capture}
    files = {output_path(stem, output): content for output, content in outputs.items() if content}
    for target in files:
        check_spares_images(target, stored.image_path)
    outdated = [t for t, content in files.items() if read_if_there(t) not in (None, content)]
    if not all(sr.is_replaceable(target, stored.radiograph) for target in outdated):
        set_aside(*outdated)
    for target, content in files.items():
        write_atomically(target, content)
    return list(files)

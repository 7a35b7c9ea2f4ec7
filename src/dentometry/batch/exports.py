"""Writes the overlay, the PDF, the DICOM report and the table of measures from results."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dentometry.batch.outputs import check_spares_images, output_path, set_aside
from dentometry.batch.patients import by_patient, mouth_of
from dentometry.batch.stored import Stored
from dentometry.io import measures_csv
from dentometry.io.files import read_if_there, write_atomically
from dentometry.perio.mouth import Mouth
from dentometry.report import png

MEASURES = "measures.csv"


@dataclass
class Exports:
    """The outputs of one run. Those that span several images wait for its end."""

    formats: Collection[str]
    _rows: list[measures_csv.Row] = field(default_factory=list)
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
            self._rows += measures_csv.rows(name.as_posix(), stored.result)

    def waiting_pdfs(self) -> Iterator[tuple[Stored, Path, Mouth]]:
        """A periapical's PDF sums up all of its patient's periapicals in the run."""
        waiting = self._periapicals
        for stems in by_patient({stem: stored.identity for stem, stored in waiting.items()}):
            mouth = mouth_of((waiting[stem].result, waiting[stem].identity) for stem in stems)
            yield from ((waiting.pop(stem), stem, mouth) for stem in stems)

    def write_measures(self, folder: Path) -> None:
        path = folder / MEASURES
        if self._rows:
            if path.exists() and not measures_csv.is_ours(path):
                set_aside(path)
            measures_csv.write(path, self._rows)


def write_png(stored: Stored, stem: Path) -> None:
    target = output_path(stem, "png")
    check_spares_images(target, stored.image_path)
    write_atomically(target, png.render(stored.result, stored.radiograph))


def write_pdf(stored: Stored, stem: Path, mouth: Mouth | None) -> None:
    from dentometry.report import pdf

    target = output_path(stem, "pdf")
    check_spares_images(target, stored.image_path)
    content = pdf.render(stored.result, stored.radiograph, stored.identity, mouth)
    if target.exists() and not pdf.is_ours(target):
        set_aside(target)
    write_atomically(target, content)


def write_sr(stored: Stored, stem: Path) -> list[Path]:
    """The report, and the secondary capture that it refers to if the image is not DICOM."""
    from dentometry.report import sr

    earlier = [output_path(stem, "sr"), output_path(stored.path.with_suffix(""), "sr")]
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


def bring_up_to_date(stored: Stored) -> None:
    """After a correction, the overlay and the rows of measures.csv that were written before it.

    A PDF or a DICOM report is a dated record that states its review, and stays as it is.
    """
    stem = stored.path.absolute().with_suffix("")
    for folder in stem.parents:
        table = folder / MEASURES
        if table.is_file() and measures_csv.is_ours(table):
            measures_csv.replace_rows(table, stem.relative_to(folder).as_posix(), stored.result)
            break
    if png.is_overlay(output_path(stem, "png")):
        write_png(stored, stem)

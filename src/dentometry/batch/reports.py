"""Writes one result's overlay, PDF and DICOM report, and tells whether each is up to date."""

import json
from pathlib import Path

from dentometry.batch.names import output_path, set_aside, versions_of
from dentometry.batch.node.folder import sent_reports
from dentometry.batch.outputs import check_spares_images
from dentometry.batch.seals import PREAMBLE_BYTES, is_sealed, sealed
from dentometry.batch.stored import Stored
from dentometry.io.files import read_if_there, write_atomically
from dentometry.perio.mouth import Mouth
from dentometry.report import png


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

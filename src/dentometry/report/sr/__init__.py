"""A result as a DICOM structured report."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from pydicom import Dataset, dcmread
from pydicom.dataelem import RawDataElement

from dentometry.core.radiograph import Radiograph
from dentometry.io import dicom_tags as tags
from dentometry.io.identity import Identity
from dentometry.io.reader import header_if_sound
from dentometry.io.result import Result
from dentometry.report.sr import uids
from dentometry.report.sr.evidence import evidence
from dentometry.report.sr.overlay import overlay


@dataclass(frozen=True)
class Rendered:
    report: bytes
    capture: bytes | None
    """The image that the report refers to, where it cannot refer to the source."""


def render(
    result: Result, radiograph: Radiograph, identity: Identity, earlier: Sequence[Path] = ()
) -> Rendered:
    """`earlier` are places where a report of this image may lie. Anything else is ignored."""
    # highdicom is slow to import, and `is_replaceable` does without it.
    from dentometry.report.sr.document import document

    image = evidence(result, radiograph, identity)
    capture = _encoded(image) if "PixelData" in image else None
    series = uids.series("report", radiograph)
    found = {old.SOPInstanceUID: (path, old) for path in earlier if (old := _report(path, series))}
    # Read back, the content is bytes: quick to hash, and to write again.
    draft = document(result, image, series, [old for _, old in found.values()])
    report = dcmread(BytesIO(_encoded(draft)))
    content = uids.digest(report.get_item("ContentSequence").value or b"")
    uid = uids.derived(content, uids.attributes(image), result.review.model_dump(mode="json"))
    if uid in found:
        return Rendered(found[uid][0].read_bytes(), capture)
    report.SOPInstanceUID = uid
    return Rendered(_encoded(report), capture)


def render_overlay(result: Result, radiograph: Radiograph, identity: Identity) -> bytes:
    """A secondary capture in the report's study."""
    return _encoded(overlay(result, radiograph, evidence(result, radiograph, identity)))


def is_replaceable(path: Path, radiograph: Radiograph) -> bool:
    """Whether the file is a capture or an unverified report that `render` made of this image."""
    if (report := _report(path, uids.series("report", radiograph))) is not None:
        return tags.text(report, "VerificationFlag") == "UNVERIFIED"
    return _in_series(path, uids.series("capture", radiograph)) is not None


def is_of_another_image(path: Path, radiograph: Radiograph) -> bool:
    header = header_if_sound(path)
    if header is None or tags.text(header, "Manufacturer") != tags.MANUFACTURER:
        return False
    return tags.text(header, "SeriesInstanceUID") != uids.series("report", radiograph)


def _report(path: Path, series: str) -> Dataset | None:
    report = _in_series(path, series)
    if report is None or not uids.are_valid(report):
        return None
    # The content comes last, and pydicom does not mind a file that ends inside it.
    content = report.get_item("ContentSequence", keep_deferred=True)
    cut = isinstance(content, RawDataElement) and len(content.value or b"") < content.length
    return None if content is None or cut else report


def _in_series(path: Path, series: str) -> Dataset | None:
    header = header_if_sound(path)
    return header if header and tags.text(header, "SeriesInstanceUID") == series else None


def _encoded(dataset: Dataset) -> bytes:
    file = BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()

"""What the node has received and made before. A look-up reads one small file."""

import json
from pathlib import Path

from pydicom import Dataset

from dentometry.batch.node import durable
from dentometry.batch.node.folder import NodeFolder
from dentometry.core.radiograph import Radiograph
from dentometry.io import dicom_tags as tags
from dentometry.io.files import read_if_there
from dentometry.io.result import Result
from dentometry.report.sr import uids
from dentometry.report.sr.evidence import CAPTURE_DESCRIPTION, UID_SHARED
from dentometry.report.sr.overlay import DESCRIPTIONS

_OWN_DESCRIPTIONS = CAPTURE_DESCRIPTION, *DESCRIPTIONS.values()


class Register:
    def __init__(self, folder: NodeFolder) -> None:
        self._folder = folder

    def enter(self, image: Path, header: Dataset, content: str) -> Path:
        """Gives the first copy of this image."""
        entry, cases = self._instance(tags.text(header, "SOPInstanceUID") or content)
        if content not in cases or not (self._folder.out / cases[content]).exists():
            cases[content] = self._folder.name_of(image)
            durable.write(entry, json.dumps(cases).encode())
        return self._folder.out / cases[content]

    def flagged(self, result: Result) -> Result:
        """With a warning if, by now, another image has come under this one's UID."""
        _, cases = self._instance(result.source.sop_instance_uid or "")
        if len(cases) < 2 or UID_SHARED in result.warnings:
            return result
        return result.model_copy(update={"warnings": [*result.warnings, UID_SHARED]})

    def note_own(self, series: str) -> None:
        durable.write(self._entry("own series", series), b"")

    def is_own(self, header: Dataset) -> bool:
        """A router may change any one sign, and an overlay would pass for a radiograph."""
        series = self._entry("own series", tags.text(header, "SeriesInstanceUID"))
        return (
            tags.text(header, "Manufacturer") == tags.MANUFACTURER
            or tags.text(header, "SeriesDescription") in _OWN_DESCRIPTIONS
            or series.exists()
        )

    def _instance(self, uid: str) -> tuple[Path, dict[str, str]]:
        """The UID's entry, and in it the case of each content."""
        entry = self._entry("instance", uid)
        return entry, json.loads(read_if_there(entry) or "{}")

    def _entry(self, role: str, uid: str) -> Path:
        name = uids.digest(json.dumps([role, uid]).encode())
        return self._folder.register / name[:2] / name


def content_of(radiograph: Radiograph, header: Dataset) -> str:
    """What its numbers and its place in the PACS follow from, however the file is encoded."""
    return uids.derived(
        uids.digest(radiograph.pixels.tobytes()),
        [radiograph.size, radiograph.aspect, radiograph.age, radiograph.sex, radiograph.laterality],
        [(spacing.x, spacing.y, spacing.source) for spacing in radiograph.spacings],
        [tags.whole_text(header, keyword) for keyword in (*uids.OF_AN_INSTANCE, "PatientID")],
    )

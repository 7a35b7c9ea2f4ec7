"""Takes one received file to its result and its parcel. After a crash, any step can be repeated."""

from dataclasses import dataclass, replace
from pathlib import Path

from pydicom import Dataset

from dentometry.analysis import pipeline
from dentometry.batch.names import output_path
from dentometry.batch.node import durable
from dentometry.batch.node.folder import NodeFolder, refusal_path
from dentometry.batch.node.parcel import latest, packed
from dentometry.batch.node.register import Register, content_of
from dentometry.batch.reports import write_png
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.core.radiograph import Radiograph
from dentometry.io import dicom_tags as tags
from dentometry.io.files import digest_of
from dentometry.io.reader import header_if_sound, read
from dentometry.perio.numbering import Numbering
from dentometry.report.sr import uids

NO_STUDY = "Its Study Instance UID is missing or malformed, so its report gets a study of its own."


@dataclass(frozen=True)
class Outcome:
    line: str
    is_problem: bool = False


@dataclass(frozen=True)
class Intake:
    folder: NodeFolder
    sends: bool
    model: str | None = None
    norms: Path | None = None
    numbering: Numbering = "fdi"

    def take(self, image: Path) -> Outcome:
        register, header = Register(self.folder), header_if_sound(image) or Dataset()
        if register.is_own(header):
            image.unlink()
            return Outcome("ignored, since Dentometry made it.")
        radiograph = _readable(image)
        content = content_of(radiograph, header) if radiograph else digest_of(image)
        first = register.enter(image, header, content)
        if first == image:
            outcome = self._finish(image, radiograph)
            has_study = uids.is_valid(tags.whole_text(header, "StudyInstanceUID"))
            if has_study or outcome.is_problem or not self.sends:
                return outcome
            return Outcome(f"{outcome.line} {NO_STUDY}", is_problem=True)
        outcome = self._finish(first, None)
        image.unlink()
        return replace(outcome, line=f"a repeat of {self.folder.name_of(first)}: {outcome.line}")

    def _finish(self, image: Path, radiograph: Radiograph | None) -> Outcome:
        try:
            stored = self._result(image, radiograph).numbered(self.numbering)
            if not output_path(image, "png").exists():
                write_png(stored, image)
            if self.sends:
                self._post(stored, image)
        except RefusedError as error:
            return refuse(image, str(error).removeprefix(f"{image}: "))
        if not stored.result.is_traced_by_hand:  # Or giving up the tracing would hide the case.
            refusal_path(image).unlink(missing_ok=True)
        return Outcome(" ".join([f"{stored.result.kind}.", *stored.result.warnings]))

    def _post(self, stored: Stored, image: Path) -> None:
        if parcel := latest(self.folder, image):
            parcel.post()
        elif stored.result.review.state != "corrected":  # A clinician is still at work on it.
            packed(self.folder, stored).post()

    def _result(self, image: Path, radiograph: Radiograph | None) -> Stored:
        path = output_path(image, "json")
        if path.exists():
            return Stored.open(path)
        radiograph = radiograph or read(image)
        result = pipeline.analyze(radiograph, model=self.model, norms=self.norms)
        result = Register(self.folder).flagged(result)
        durable.write(path, result.to_bytes())
        return Stored.of(result, path, radiograph)


def refuse(image: Path, cause: str) -> Outcome:
    durable.write(refusal_path(image), f"{cause}\n".encode(errors="replace"))
    return Outcome(cause, is_problem=True)


def _readable(image: Path) -> Radiograph | None:
    try:
        return read(image)
    except RefusedError:
        return None

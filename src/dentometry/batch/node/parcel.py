"""The DICOM objects of one result. They are made once, and kept with the PACS's answer."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from dentometry.batch.names import output_path, versions_of
from dentometry.batch.node import durable
from dentometry.batch.node.folder import NodeFolder, parcels_path, sent_reports
from dentometry.batch.stored import Stored
from dentometry.io.files import LOCK
from dentometry.io.result import Record, Result

OBJECTS = "capture", "overlay", "report"
"""In the order of sending: what a report refers to goes before it."""
State = Literal["unsent", "waiting", "stored", "rejected"]


class Answer(Record):
    destination: str = ""
    stored: tuple[str, ...] = ()
    """The objects that the destination has confirmed."""
    problem: str = ""
    """With the others."""


@dataclass(frozen=True)
class Parcel:
    folder: NodeFolder
    path: Path

    @property
    def is_verified(self) -> bool:
        return "verified" in self.path.name

    def is_of(self, result: Result) -> bool:
        """A case has one preliminary parcel at most, and one for each approval."""
        return self.path.name.endswith(_label(result))

    def answer(self, destination: str) -> Answer:
        with suppress(FileNotFoundError, ValidationError):
            answer = Answer.model_validate_json((self.path / "answer.json").read_bytes())
            if answer.destination == destination:
                return answer
        return Answer(destination=destination)

    def note(self, answer: Answer) -> None:
        durable.write(self.path / "answer.json", answer.model_dump_json(indent=1).encode())

    def unconfirmed(self, destination: str) -> list[Path]:
        stored = self.answer(destination).stored
        paths = (self.path / f"{name}.dcm" for name in OBJECTS if name not in stored)
        return list(filter(Path.exists, paths))

    def state(self, destination: str) -> State:
        if not self.unconfirmed(destination):
            return "stored"
        if self.path in self.folder.to_send:
            return "waiting"
        return "rejected" if self.path in self.folder.rejected else "unsent"

    def post(self) -> None:
        """Leaves it for the listener, which sends what its PACS has not confirmed."""
        self.folder.to_send.add(self.path)
        self.folder.rejected.remove(self.path)


def latest(folder: NodeFolder, image: Path) -> Parcel | None:
    reports = sent_reports(image)
    return Parcel(folder, reports[-1].parent) if reports else None


def packed(folder: NodeFolder, stored: Stored) -> Parcel:
    """The result's parcel. The listener and the page may both ask for it."""
    from filelock import FileLock

    image = stored.path.with_suffix("")
    parcels = parcels_path(image)
    durable.make_folder(parcels)
    with FileLock(parcels / LOCK):
        parcel = latest(folder, image)
        if parcel and parcel.is_of(stored.result):
            return parcel
        reports, partial = sent_reports(image), parcels / ".partial"
        shutil.rmtree(partial, ignore_errors=True)
        _write(folder, stored, [*reports, *versions_of(output_path(image, "sr"))], partial)
        path = parcels / f"{len(reports) + 1:03}-{_label(stored.result)}"
        durable.move(partial, path)
        return Parcel(folder, path)


def _write(folder: NodeFolder, stored: Stored, earlier: list[Path], target: Path) -> None:
    from dentometry.batch.node.register import Register
    from dentometry.io.reader import read_header
    from dentometry.report import sr

    register = Register(folder)
    case = register.flagged(stored.result), stored.radiograph, stored.identity
    rendered = sr.render(*case, earlier)
    contents = rendered.capture, sr.render_overlay(*case), rendered.report
    for name, content in zip(OBJECTS, contents, strict=True):
        if content:
            durable.write(path := target / f"{name}.dcm", content)
            header = read_header(path)
            assert header
            register.note_own(header.SeriesInstanceUID)


def _label(result: Result) -> str:
    review = result.review
    if review.state != "approved":
        return "preliminary"
    approval = f"{result.digest()} {review.approved_by} {review.approved_at}"
    return f"verified-{sha256(approval.encode()).hexdigest()[:12]}"

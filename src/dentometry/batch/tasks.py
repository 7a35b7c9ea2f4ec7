"""The work on one file, which is the same in this process, in a worker and on a cluster."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from dentometry.analysis.pipeline import Options
from dentometry.batch.exports import Share, export
from dentometry.batch.failures import costing_one_file
from dentometry.batch.names import output_path
from dentometry.batch.outputs import Outcome, process, retire_anothers_result, up_to_date
from dentometry.batch.reports import has_pdf, write_pdf
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.io.identity import read_typed, write_typed
from dentometry.io.result import Result
from dentometry.perio.mouth import Mouth
from dentometry.perio.numbering import Numbering

T = TypeVar("T")


@dataclass(frozen=True)
class Task(ABC, Generic[T]):
    """It may be done twice, when a worker is lost before it has answered."""

    path: Path
    stem: Path

    def __call__(self) -> T | RefusedError:
        try:
            with costing_one_file(self.path, self.stem):
                return self._do()
        except RefusedError as refusal:
            return refusal

    def crashed(self) -> RefusedError:
        return RefusedError(
            f"{self.path}: the work on it crashed or hung each time that it was tried. "
            "Export the file again, or free some memory."
        )

    def share_of(self, refusal: RefusedError) -> Share:
        return Share(None, None)

    @abstractmethod
    def _do(self) -> T: ...


@dataclass(frozen=True)
class Analysed:
    name: Path
    result: Result
    notes: list[str]
    share: Share
    was_up_to_date: bool


@dataclass(frozen=True)
class Analysis(Task[Analysed]):
    out: Path
    name: Path
    formats: Collection[str]
    numbering: Numbering
    options: Options
    patient: str | None = None
    """As a study's table has it; empty if the table lists the file with none."""

    def _do(self) -> Analysed:
        earlier = up_to_date(self.path, self.out, self.name, self.formats, self.options)
        outcome = Outcome(earlier, []) if earlier else self._process()
        stored = outcome.stored.numbered(self.numbering)
        if self.patient is not None and not {"json", "pdf", "sr"}.isdisjoint(self.formats):
            for result_path in {stored.path, output_path(self.stem, "json")}:
                _give_patient(self.patient or None, result_path, stored.result.source.sha256)
        share = export(stored, self.stem, self.name, self.formats, resuming=True)
        return Analysed(self.name, stored.result, outcome.notes, share, earlier is not None)

    def share_of(self, refusal: RefusedError) -> Share:
        cause = str(refusal).removeprefix(f"{self.path}: ")
        return Share(None, None, (self.name.as_posix(), cause))

    def _process(self) -> Outcome:
        analyze, kind = self.options.analyze, self.options.kind
        try:
            return process(self.path, self.out, self.name, self.formats, analyze, kind)
        except RefusedError:
            retire_anothers_result(self.path, self.stem)
            raise


def _give_patient(patient: str | None, result_path: Path, sha256: str | None) -> None:
    """A grouping that was changed in the page stands until the table names another patient."""
    typed = read_typed(result_path, sha256)
    if typed.patient_id != patient:
        group = patient and hashlib.sha256(patient.casefold().encode()).hexdigest()[:16]
        said = {"patient_id": patient, "group": group, "shared_name": None}
        write_typed(result_path, typed.model_copy(update=said))


@dataclass(frozen=True)
class PeriapicalPdf(Task[None]):
    stored: Stored
    mouth: Mouth
    resuming: bool

    def _do(self) -> None:
        if not (self.resuming and has_pdf(self.stored, self.stem, self.mouth)):
            write_pdf(self.stored, self.stem, self.mouth)

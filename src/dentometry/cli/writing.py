"""The run of `analyze` or `report` over its files, in which one failure costs one file."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import tee
from pathlib import Path
from typing import TypeVar

from dentometry.batch.exports import Exports
from dentometry.batch.failures import costing_one_file, is_disk_full
from dentometry.batch.tasks import PeriapicalPdf, Task
from dentometry.batch.workers import Workers
from dentometry.cli.messages import say
from dentometry.cli.progress import progress
from dentometry.core.errors import RefusedError

T = TypeVar("T")


class Run:
    def __init__(
        self, formats: Collection[str], workers: Workers | None = None, scratch: Path | None = None
    ) -> None:
        self.exports = Exports(formats, scratch)
        self.workers = workers or Workers()
        self.refused = 0

    @contextmanager
    def attempt(self, path: Path, stem: Path) -> Iterator[None]:
        try:
            with costing_one_file(path, stem):
                yield
        except RefusedError as refusal:
            self._refuse(refusal)

    def do(
        self, tasks: Iterable[Task[T]], total: int, what: str, take: Callable[[T], None]
    ) -> None:
        handed_out, answered = tee(tasks)
        with progress(self.workers.answers(handed_out), total, what) as answers:
            for answer, task in zip(answers, answered, strict=True):
                if isinstance(answer, RefusedError):
                    self.exports.collect(task.share_of(answer))
                    self._refuse(answer)
                else:
                    take(answer)

    @contextmanager
    def into(
        self, folder: Path, *, keeps_other_rows: bool = False, resuming: bool = False
    ) -> Iterator[None]:
        """`folder` gets measures.csv, also when the run is interrupted."""
        try:
            yield
        except BaseException:
            with suppress(Exception):  # What stopped the run is the thing to tell.
                self._write_measures(folder, keeps_other_rows)
            raise
        self._write_measures(folder, keeps_other_rows)
        pdfs = (
            PeriapicalPdf(stored.image_path, stem, stored, mouth, resuming)
            for stored, stem, mouth in self.exports.waiting_pdfs()
        )
        self.do(pdfs, self.exports.waiting, "Writing PDFs", lambda _: None)

    def _write_measures(self, folder: Path, keeps_other_rows: bool) -> None:
        if note := self.exports.write_measures(folder, keeps_other_rows):
            say(note)

    def _refuse(self, refusal: RefusedError) -> None:
        say(refusal, err=True)
        self.refused += 1


@contextmanager
def stopping_plainly() -> Iterator[None]:
    """One line for a run that cannot go on."""
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. To go on, run the same command again.", err=True)
        raise
    except OSError as error:
        if not is_disk_full(error):
            raise
        raise RefusedError(
            f"The disk takes no more results ({error.strerror}), so the run is stopped. Those "
            "written are whole. Make room, and run the same command again."
        ) from None

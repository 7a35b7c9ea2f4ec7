"""The run of `analyze` or `report` over its files, in which one failure costs one file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from dentometry.batch.exports import Exports, write_pdf
from dentometry.cli.messages import say
from dentometry.core.errors import RefusedError


class Run:
    def __init__(self, formats: Collection[str]) -> None:
        self.exports = Exports(formats)
        self.refused = 0

    @contextmanager
    def attempt(self, path: Path, stem: Path) -> Iterator[None]:
        try:
            yield
        except RefusedError as error:
            self._refuse(str(error))
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = f"its results cannot be written ({error.strerror})"
            self._refuse(f"{path}: {cause}. Check {stem.parent}.")

    @contextmanager
    def into(self, folder: Path, keeps_other_rows: bool = False) -> Iterator[None]:
        """`folder` gets measures.csv, also when the run is interrupted."""
        try:
            yield
        finally:
            self.exports.write_measures(folder, keeps_other_rows)
        for stored, stem, mouth in self.exports.waiting_pdfs():
            with self.attempt(stored.image_path, stem):
                write_pdf(stored, stem, mouth)

    def _refuse(self, line: str) -> None:
        say(line, err=True)
        self.refused += 1

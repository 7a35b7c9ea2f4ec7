"""Keeps on the disk what a long run needs only at its end, so that its memory does not grow."""

import io
import pickle
import weakref
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Generic, TypeVar

T = TypeVar("T")
_IN_MEMORY_BYTES = 2**20


class Spool(Generic[T]):
    """A list in a file that has no name, and so is gone however the run ends."""

    def __init__(self, folder: Path | None = None) -> None:
        place = None if folder is None else str(folder)
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=place)  # noqa: SIM115
        self._starts = array("q")
        weakref.finalize(self, _discard, self._file)

    def append(self, item: T) -> None:
        start = self._file.seek(0, io.SEEK_END)
        pickle.dump(item, self._file)
        self._starts.append(start)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: int) -> T:
        self._file.seek(self._starts[index])
        item: T = pickle.load(self._file)
        return item

    def __iter__(self) -> Iterator[T]:
        return (self[index] for index in range(len(self)))


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing flushes, also onto a full disk.
        file.close()

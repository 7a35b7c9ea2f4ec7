"""A deflated stream as a file, so that it can be checked without being held in memory."""

import io
import zlib
from typing import Any, BinaryIO

from dentometry.io.limits import MAX_BYTES, TOO_MANY_BYTES, UnreadableError

_BLOCK_BYTES = 2**16


class Inflating(io.RawIOBase):
    """The rest of `file`, inflated. Seeking backwards starts again from the beginning."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._start = file, file.tell()
        self._rewind()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._inflate(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._at}[whence]
        if target > MAX_BYTES:
            raise UnreadableError(TOO_MANY_BYTES)
        if target < self._at:
            self._rewind()
        while self._at < target and self._inflate(target - self._at):
            pass
        return self._at

    def _rewind(self) -> None:
        self._file.seek(self._start)
        self._inflater, self._at = zlib.decompressobj(-zlib.MAX_WBITS), 0

    def _inflate(self, most: int) -> bytes:
        if self._at > MAX_BYTES:
            raise UnreadableError(TOO_MANY_BYTES)
        while not self._inflater.eof:
            deflated = self._inflater.unconsumed_tail or self._file.read(_BLOCK_BYTES)
            data = self._inflater.decompress(deflated, min(most, 16 * _BLOCK_BYTES))
            if data or not deflated:
                self._at += len(data)
                return data
        return b""

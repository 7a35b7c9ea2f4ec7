"""Writing a file so that nobody ever finds half of it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

LOCK = ".dentometry.lock"


class ChangedError(Exception):
    """Somebody else wrote the file since it was read."""


def write_atomically(path: Path, content: bytes, *, durably: bool = False) -> None:
    """`durably` waits for the disk, for what could not be made again after a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durably:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_if_there(path: Path) -> bytes | None:
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return None


def write_if_unchanged(path: Path, content: bytes, was: bytes | None) -> None:
    """Raises `ChangedError` unless the file still holds `was`, whichever process asks."""
    if was is None:
        if path.exists():
            raise ChangedError
        write_atomically(path, content)
        return
    from filelock import FileLock  # It takes as long to import as an analysis takes.

    with FileLock(path.with_name(LOCK)):
        if read_if_there(path) != was:
            raise ChangedError
        write_atomically(path, content, durably=True)

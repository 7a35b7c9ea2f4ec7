"""Writing a file so that nobody ever finds half of it."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

LOCK = ".dentometry.lock"
_PARTIAL = re.compile(r"\.\d+-[0-9a-f]{8}\.partial")


class ChangedError(Exception):
    """Somebody else wrote the file since it was read."""


def write_atomically(path: Path, content: bytes, *, durably: bool = False) -> None:
    """`durably` waits for the disk, for what could not be made again after a power cut."""
    write_in_pieces(path, [content], durably=durably)


def write_in_pieces(path: Path, pieces: Iterable[bytes], *, durably: bool = False) -> None:
    """As `write_atomically`, for more than memory should hold."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_in(path.parent)
    try:
        with partial.open("wb") as file:
            file.writelines(pieces)
            if durably:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def partial_in(folder: Path) -> Path:
    """A new name, for a file that nobody needs once its writer is gone."""
    return folder / f".{os.getpid()}-{os.urandom(4).hex()}.partial"


def is_partial(path: Path | os.DirEntry[str]) -> bool:
    return bool(_PARTIAL.fullmatch(path.name))


def remove_partials(folder: Path, before: float) -> None:
    """Those that a killed writer left. One that changed since `before` may still be in use."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                if is_partial(entry) and entry.stat().st_mtime < before:
                    Path(entry).unlink()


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

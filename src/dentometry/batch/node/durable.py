"""Changes that outlast a power cut. A file's name is on the disk only once its folder is."""

import os
from pathlib import Path
from threading import RLock

from dentometry.io.files import write_atomically

_making = RLock()


def write(path: Path, content: bytes) -> None:
    make_folder(path.parent)
    write_atomically(path, content, durably=True)
    _sync(path.parent)


def move(source: Path, target: Path) -> None:
    make_folder(target.parent)
    source.replace(target)
    _sync(target.parent)


def make_folder(folder: Path) -> None:
    with _making:  # Or another thread might rely on a folder that is not yet on the disk.
        if not folder.is_dir():
            make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            _sync(folder.parent)


def _sync(folder: Path) -> None:
    if os.name == "nt":  # Windows cannot open a folder.
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

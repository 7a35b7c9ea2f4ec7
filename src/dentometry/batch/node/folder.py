"""The node's folder, `received`: a folder of cases for each day, and the work that waits."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from dentometry.batch.node import durable
from dentometry.core.errors import UsageError
from dentometry.io.files import read_if_there

RECEIVED = "received"
_STATE = ".node"
_SLASH = "+"


@dataclass(frozen=True)
class Tickets:
    """Work that waits, as empty files. Their names are paths within `root`, the oldest first."""

    folder: Path
    root: Path

    def add(self, path: Path) -> None:
        durable.write(self._ticket(path), b"")

    def remove(self, path: Path) -> None:
        self._ticket(path).unlink(missing_ok=True)

    def __contains__(self, path: Path) -> bool:
        return self._ticket(path).exists()

    def paths(self) -> list[Path]:
        names = sorted(ticket.name for ticket in self.folder.glob("[0-9]*"))
        return [self.root.joinpath(*name.split(_SLASH)) for name in names]

    def _ticket(self, path: Path) -> Path:
        return self.folder / _SLASH.join(path.relative_to(self.root).parts)


class NodeFolder:
    def __init__(self, out: Path) -> None:
        self.out, self.root = out, out / RECEIVED
        self._state = state = self.root / _STATE
        self.to_analyse = Tickets(state / "to-analyse", self.root)
        self.to_send = Tickets(state / "to-send", self.root)
        self.rejected = Tickets(state / "rejected", self.root)
        self.arriving, self.register = state / "arriving", state / "register"

    @classmethod
    def around(cls, path: Path) -> Self | None:
        """The node's folder that this is, or that it is a day or a case of."""
        roots = (one for one in (path, *path.parents[:2]) if one.name == RECEIVED)
        return next((cls(root.parent) for root in roots if (root / _STATE).is_dir()), None)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """For one listener alone, and for its user's eyes alone."""
        from filelock import FileLock, Timeout

        durable.make_folder(self._state)
        self.root.chmod(0o700)
        try:
            claim = FileLock(self._state / "lock").acquire(blocking=False)
        except Timeout:
            raise UsageError(
                f"another listener is using {self.out}. Stop it, or choose another --out."
            ) from None
        with claim:
            shutil.rmtree(self.arriving, ignore_errors=True)
            self.arriving.mkdir(exist_ok=True)
            yield

    def new_image(self) -> Path:
        """Named by the clock and by chance, so by nothing that a sender supplies."""
        now = datetime.now()
        return self.root / f"{now:%Y-%m-%d}" / f"{now:%H%M%S}-{secrets.token_hex(5)}.dcm"

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.out).as_posix()

    def destination(self) -> str:
        """Where the listener that ran last sends. Empty if it was told of no PACS."""
        return (read_if_there(self._state / "destination") or b"").decode()

    def set_destination(self, destination: str) -> None:
        if destination != self.destination():  # A full disk must not keep it from starting.
            durable.write(self._state / "destination", destination.encode())


def refusal_path(image: Path) -> Path:
    """Of the line that says why the image has no result."""
    return image.with_name(f"{image.name}.refused.txt")


def parcels_path(image: Path) -> Path:
    return image.with_name(f"{image.name}.pacs")


def sent_reports(image: Path) -> list[Path]:
    return sorted(parcels_path(image).glob("[0-9]*/report.dcm"))

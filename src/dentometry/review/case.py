"""One radiograph under review. Its result file is the truth: it is read for every request."""

import hashlib
import os
import traceback
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import Literal

from dentometry.analysis.measuring import measured
from dentometry.batch.names import possible_results, versions_of
from dentometry.batch.outputs import Outcome, result_of
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError, UsageError
from dentometry.core.radiograph import Kind, Radiograph
from dentometry.io.files import ChangedError, digest_of, write_if_unchanged
from dentometry.io.identity import Identity, Typed, read_typed, write_typed
from dentometry.io.reader import read
from dentometry.io.result import Result, content_of, parse
from dentometry.report.wording import capitalised
from dentometry.review.doubt import doubt_of
from dentometry.review.edits.edit import Edit
from dentometry.review.opening import Options, blank_for, result_for

State = Literal["waiting", "refused", "new", "corrected", "approved"]
MOST_UNDOS = 200


@dataclass(frozen=True)
class Listing:
    """What is remembered of a case, so that thousands can be listed."""

    state: State = "waiting"
    kind: Kind | None = None
    doubt: float = 0.0
    refusal: str | None = None
    sha256: str | None = None
    identity: Identity = field(default_factory=Identity)

    @classmethod
    def refused(cls, cause: str, identity: Identity) -> "Listing":
        return cls("refused", refusal=capitalised(cause), identity=identity)


class Case:
    def __init__(self, name: Path, path: Path, image: Path | None, options: Options) -> None:
        """`path` is the result file's. With no `image`, the result says where that is."""
        self.name, self.path, self.image, self.options = name, path, image, options
        self.id = _short_digest(os.fsencode(path.resolve()))
        self.listing = Listing()
        self.revision = ""
        """Of the result file as it was last seen. An edit has to name the one that it saw."""
        self.notes: list[str] = []
        """What the analysis did to other files."""
        self.lock = RLock()
        self.undos: deque[bytes] = deque(maxlen=MOST_UNDOS)
        self.redos: deque[bytes] = deque()
        self._last_saved: dict[bytes, Result] = {}
        """So that what was just measured and written is not parsed and measured again."""

    def prepare(self) -> None:
        """Analyses the image, unless its result is there already."""
        with self.lock:
            if self.listing.state != "waiting":
                return
            try:
                if self.image:
                    self._adopt(result_for(self.image, self.name, self.options))
                self.open()
            except (RefusedError, UsageError, OSError) as error:
                line = str(error).removeprefix(f"{self.image}: ")
                self.listing = Listing.refused(line, Identity())
            except Exception:  # One case must not stop the analysis of all the others.
                traceback.print_exc()
                self.listing = Listing("refused", refusal="It failed. The terminal says why.")

    def open(self) -> Stored:
        with self.lock:
            if self.listing.refusal:
                raise RefusedError(self.listing.refusal)
            if self.revision and not self.path.exists():  # The user deleted it.
                self._start_again()
                return self.open()
            content = content_of(self.path)
            if self.revision and _short_digest(content) != self.revision:
                self._follow()
                content = content_of(self.path)
            result = self._last_saved.get(content) or _measured(content, self.path)
            stored = Stored(result, self.path)
            sha256 = stored.result.source.sha256
            if self.image and sha256 == (self.listing.sha256 or digest_of(self.image)):
                stored.image_path = self.image
            if _short_digest(content) != self.revision:  # Another program wrote it.
                self.undos.clear()
                self.redos.clear()
                self._note(stored, content)
            return stored

    def radiograph(self) -> Radiograph:
        """The result's image, or the one that was refused."""
        with self.lock:
            if self.image is None or not self.image.exists():
                raise RefusedError(self.listing.refusal or f"{self.image}: it is gone.")
            status = self.image.stat()
            radiograph = _decoded(self.image, status.st_mtime_ns, status.st_size)
            if self.listing.sha256 not in (None, radiograph.sha256):
                raise RefusedError(f"{self.image}: it has changed. Start the review again.")
            return radiograph

    def open_at(self, revision: str) -> Stored:
        with self.lock:
            return self._open_at(revision)[0]

    def preview(self, edit: Edit) -> Result:
        return edit.apply(self.open().result, self.options.norms)

    def edit(self, edit: Edit, revision: str, continues: bool = False) -> None:
        """An edit that `continues` the last one, as a nudge does, is undone with it."""
        with self.lock:
            stored, before = self._open_at(revision)
            stored.result = edit.apply(stored.result, self.options.norms)
            self._save(stored, stored.result.to_bytes(), before)
            if not (continues and self.undos):
                self.undos.append(before)
            self.redos.clear()

    def step(self, direction: Literal["undo", "redo"], revision: str) -> None:
        with self.lock:
            stored, before = self._open_at(revision)
            stacks = {"undo": (self.undos, self.redos), "redo": (self.redos, self.undos)}
            taken, kept = stacks[direction]
            if not taken or stored.result.review.state == "approved":
                raise UsageError(f"There is nothing to {direction}.")
            stored.result = _measured(taken[-1], self.path)
            self._save(stored, taken[-1], before)
            taken.pop()
            kept.append(before)

    def trace_by_hand(self, kind: Kind) -> None:
        with self.lock:
            if not (self.listing.refusal and self.image):
                raise ChangedError
            self._adopt(blank_for(self.image, self.name, kind, self.options))
            self._start_again()

    def give_up_tracing(self, revision: str) -> None:
        with self.lock:
            if not is_empty_tracing(self._open_at(revision)[0].result):
                raise UsageError("This result has points, so it is kept.")
            self.path.unlink()
            self._start_again()

    def rename(self, name: str | None, was: str | None, revision: str) -> None:
        """`was` is the typed name that the user saw."""
        with self.lock:
            self._open_at(revision)
            if self.typed().name != was:
                raise ChangedError
            self.set_patient(name=name, shared_name=None)

    def typed(self) -> Typed:
        return read_typed(self.path, self.listing.sha256)

    def set_patient(self, **said: str | None) -> None:
        """Saves fields of `Typed`."""
        with self.lock:
            stored, typed = self.open(), self.typed()
            for path in (self.path, *self.copies()):
                write_typed(path, typed.model_copy(update=said))
            self._list(stored, stored.identity)

    def copies(self) -> list[Path]:
        """What `analyze` made of a reviewed result where its run gave the image another name."""
        if self.image is None or self.listing.state not in ("corrected", "approved"):
            return []
        out = self.options.out
        if not self.path.is_relative_to(out):
            out = self.path.parents[len(self.name.parts) - 1]
        others = possible_results(self.image, out, self.name) - {self.path}
        return [one for one in others if self._is_current(one)]

    def _is_current(self, path: Path) -> bool:
        with suppress(OSError):
            return _short_digest(path.read_bytes()) == self.revision
        return False

    def _follow(self) -> None:
        """To where `analyze` has set the result aside, if another image now has its name."""
        own = [path for path in versions_of(self.path) if result_of(path, self.listing.sha256)]
        if own and self.path not in own:
            self.path = max(own, key=lambda path: path.stat().st_mtime_ns)

    def _adopt(self, outcome: Outcome) -> None:
        self.path, self.notes = outcome.stored.path, outcome.notes

    def _start_again(self) -> None:
        self.listing, self.revision = Listing(), ""
        self.prepare()

    def _open_at(self, revision: str) -> tuple[Stored, bytes]:
        stored, content = self.open(), content_of(self.path)
        if not revision == self.revision == _short_digest(content):
            raise ChangedError
        return stored, content

    def _save(self, stored: Stored, content: bytes, before: bytes) -> None:
        copies = self.copies()
        write_if_unchanged(self.path, content, before)
        for copy in copies:
            with suppress(ChangedError):
                write_if_unchanged(copy, content, before)
        self._last_saved = {content: stored.result}
        self._note(stored, content)

    def _note(self, stored: Stored, content: bytes) -> None:
        is_known = stored.result.source.sha256 == self.listing.sha256
        self.image = stored.image_path
        self._list(stored, self.listing.identity if is_known else stored.identity)
        self.revision = _short_digest(content)

    def _list(self, stored: Stored, identity: Identity) -> None:
        result = stored.result
        state, doubt = result.review.state, doubt_of(result)
        self.listing = Listing(state, result.kind, doubt, None, result.source.sha256, identity)


def is_empty_tracing(result: Result) -> bool:
    return result.is_traced_by_hand and not (result.landmarks or result.teeth or result.findings)


def _short_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@lru_cache(maxsize=4)
def _measured(content: bytes, path: Path) -> Result:
    return measured(parse(content, path))


@lru_cache(maxsize=2)
def _decoded(path: Path, _modified: int, _size: int) -> Radiograph:
    return read(path)

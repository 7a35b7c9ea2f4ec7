"""The cases that are open, and the work on them that goes on behind the page."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from threading import Event, Lock

from dentometry.batch.inputs import gather, is_current_result
from dentometry.batch.names import output_path
from dentometry.batch.outputs import result_of
from dentometry.batch.patients import by_patient, mouth_of
from dentometry.batch.refreshing import bring_up_to_date, is_outdated
from dentometry.io.files import digest_of
from dentometry.perio.mouth import Mouth
from dentometry.review.case import Case
from dentometry.review.opening import Options
from dentometry.review.received import Received

DROPPED = "radiographs"
"""The folder, among the results, that keeps the images that were dropped on the page."""
QUIET_SECONDS = 0.7
"""Work in the background waits this long after an edit, so that it never slows a drag."""
UPDATE_SECONDS = 2.0
"""Between two passes over measures.csv, which may be long."""
WATCH_SECONDS = 1.0
"""Between two looks for cases that a listener has received."""


class Workspace:
    def __init__(self, paths: Sequence[Path], options: Options) -> None:
        self.out, self.options = options.out, options
        self.cases: dict[str, Case] = {}
        self.is_searching = True
        self._paths = [path.absolute() for path in paths]
        self._received = Received(self._paths or [self.out], options)
        self._by_result: dict[Path, Case] = {}
        self._waiting: deque[Case] = deque()
        self._outdated: set[Case] = set()
        self._last_edit = 0.0
        self._lock = Lock()

    def add(self, name: Path, image: Path) -> Case:
        """An image's case. It gets another name if an open case of another image has this one."""
        with self._lock:
            for free in numbered(name):
                result = output_path(self.out / free, "json")
                holder = self._by_result.get(result.resolve())
                if holder and holder.image == image:
                    return holder
                is_lost = holder and holder.image is None and result_of(result, digest_of(image))
                if holder is None or is_lost:
                    break
            return self._add(Case(free, result, image, self.options))

    def _add(self, case: Case, goes_first: bool = False) -> Case:
        self.cases[case.id] = self._by_result[case.path.resolve()] = case
        (self._waiting.appendleft if goes_first else self._waiting.append)(case)
        return case

    def listed(self) -> list[Case]:
        """What has no result comes first, then the least certain. What is approved comes last."""
        ranks = {"refused": 0, "new": 1, "corrected": 1, "waiting": 2, "approved": 3}
        cases = list(self.cases.values())
        return sorted(cases, key=lambda case: (ranks[case.listing.state], -case.listing.doubt))

    def patient_of(self, case: Case) -> list[Case]:
        """The patient's cases, this one among them."""
        identities = {one: one.listing.identity for one in self.listed() if one.listing.kind}
        return next((cases for cases in by_patient(identities) if case in cases), [case])

    def mouth(self, case: Case) -> tuple[Mouth, list[Case]]:
        """With the periapicals that it is made of."""
        results = {one: one.open().result for one in self.patient_of(case)}
        # Opening them shows if another run has put another patient's result in one's place.
        members = [
            one
            for one in self.patient_of(case)
            if one in results and one.listing.kind == "periapical"
        ]
        return mouth_of((results[one], one.listing.identity) for one in members), members

    def note_edit(self, saved: Case | None = None) -> None:
        self._last_edit = time.monotonic()
        if saved:
            self._outdated.add(saved)

    def work(self, stop: Event) -> None:
        """Finds and analyses the cases, and keeps older outputs in step, until `stop`."""
        try:
            self._add_received()
            self._add_results(stop)
            self._add_images()
        finally:
            self.is_searching = False
        updated = watched = 0.0
        while not stop.is_set():
            now = time.monotonic()
            is_quiet = now - self._last_edit > QUIET_SECONDS
            if is_quiet and self._outdated and now - updated > UPDATE_SECONDS:
                self._update_outputs()
                updated = time.monotonic()
            elif is_quiet and now - watched > WATCH_SECONDS:
                self._add_received()
                watched = time.monotonic()
            elif is_quiet and self._waiting:
                self._prepare(self._waiting.popleft())
            else:
                stop.wait(0.05)
        self._update_outputs()

    def _prepare(self, case: Case) -> None:
        case.prepare()
        with suppress(OSError):
            if case.listing.kind and is_outdated(case.path):
                self._outdated.add(case)

    def _add_received(self) -> None:
        for case in self._received.new_cases():
            if case.id not in self.cases:
                self._add(case, goes_first=True)  # Today's patient waits for no archive.

    def _add_results(self, stop: Event) -> None:
        named = [p for p in self._paths or [self.out] if p.is_dir() or _is_json(p)]
        found, copies = gather(named, is_current_result).names, set[Path]()
        # Of a result and its copies, the one with the plainest name is listed.
        for path in sorted(found, key=lambda path: len(path.name)):
            if not (stop.is_set() or path in copies or path.resolve() in self._by_result):
                case = self._add(Case(found[path].with_suffix(""), path, None, self.options))
                case.prepare()
                copies.update(case.copies())

    def _add_images(self) -> None:
        """After the results, which tell what images need no case of their own."""
        known = {case.image.resolve() for case in self.listed() if case.image}
        digests = {case.listing.sha256 for case in self.listed()}
        paths = self._paths or filter(Path.exists, [self.out / DROPPED])
        for path, name in gather(p for p in paths if not _is_json(p)).names.items():
            if path.resolve() in known or self._received.holds(path):
                continue
            # A dropped copy may have led to a result that names the original.
            if self._paths or digest_of(path) not in digests:
                self.add(name, path)

    def _update_outputs(self) -> None:
        cases = [self._outdated.pop() for _ in range(len(self._outdated))]
        bring_up_to_date(path for case in cases for path in (case.path, *case.copies()))


def numbered(name: Path) -> Iterator[Path]:
    """The name, and then others for images that are not the first to bear it."""
    return chain([name], (name.with_stem(f"{name.stem} ({number})") for number in count(2)))


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json" and path.is_file()

"""The cases that are open, and the work on them that goes on behind the page."""

import secrets
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from threading import Event, Lock

from dentometry.batch.exports import bring_up_to_date
from dentometry.batch.inputs import gather, is_result_file
from dentometry.batch.outputs import output_path
from dentometry.batch.patients import are_different, by_patient, mouth_of
from dentometry.core.errors import RefusedError, UsageError
from dentometry.perio.mouth import Mouth
from dentometry.review.case import Case, Options

DROPPED = "radiographs"
"""The folder, among the results, that keeps the images that were dropped on the page."""
QUIET_SECONDS = 0.7
"""Work in the background waits this long after an edit, so that it never slows a drag."""


class Workspace:
    def __init__(self, paths: Sequence[Path], out: Path, options: Options) -> None:
        self.out, self.options = out.absolute(), options
        self.cases: dict[str, Case] = {}
        self.is_searching = True
        self._paths = [path.absolute() for path in paths]
        self._by_result: dict[Path, Case] = {}
        self._waiting: deque[Case] = deque()
        self._outdated: set[Case] = set()
        self._last_edit = 0.0
        self._lock = Lock()

    def add(self, name: Path, image: Path | None, result: Path | None = None) -> Case:
        """One result file is one case, however often it is named."""
        result = result or output_path(self.out / name, "json")
        with self._lock:
            if (real := result.resolve()) not in self._by_result:
                case = self._by_result[real] = Case(name, result, image, self.options)
                self.cases[case.id] = case
                self._waiting.append(case)
            return self._by_result[real]

    def listed(self) -> list[Case]:
        """What has no result comes first, then the least certain. What is approved comes last."""
        ranks = {"refused": 0, "new": 1, "corrected": 1, "waiting": 2, "approved": 3}
        cases = list(self.cases.values())
        return sorted(cases, key=lambda case: (ranks[case.listing.state], -case.listing.doubt))

    def is_taken(self, name: Path) -> bool:
        return output_path(self.out / name, "json").resolve() in self._by_result

    def patient_of(self, case: Case) -> list[Case]:
        """The patient's cases, this one among them."""
        identities = {one: one.listing.identity for one in self.listed() if one.listing.kind}
        return next((cases for cases in by_patient(identities) if case in cases), [case])

    def mouth(self, case: Case) -> Mouth:
        periapicals = [one for one in self.patient_of(case) if one.listing.kind == "periapical"]
        return mouth_of((one.open().result, one.listing.identity) for one in periapicals)

    def group(self, cases: Sequence[Case]) -> None:
        """Makes the cases one patient's, with all that already belongs to any of them."""
        members = {member for case in cases for member in self.patient_of(case)}
        identities = {member.listing.identity for member in members}
        if any(are_different(*pair) for pair in combinations(identities, 2)):
            raise UsageError("These images have different patient IDs or birth dates.")
        group = secrets.token_hex(8)
        for member in members:
            member.type(group=group)

    def note_edit(self, saved: Case | None = None) -> None:
        self._last_edit = time.monotonic()
        if saved:
            self._outdated.add(saved)

    def work(self, stop: Event) -> None:
        """Finds and analyses the cases, and keeps older outputs in step, until `stop`."""
        for case in self._search():
            if stop.is_set():
                break
            case.prepare()
        self.is_searching = False
        while not stop.is_set():
            is_quiet = time.monotonic() - self._last_edit > QUIET_SECONDS
            if is_quiet and self._outdated:
                self._update_outputs()
            elif is_quiet and self._waiting:
                self._waiting.popleft().prepare()
            else:
                stop.wait(0.05)
        self._update_outputs()

    def _search(self) -> Iterator[Case]:
        """Yields the results first: they tell which images need no case of their own."""
        results = self._paths or [self.out]
        images = self._paths or [self.out / DROPPED]
        named = [path for path in results if path.is_dir() or path.suffix.lower() == ".json"]
        for path, name in gather(filter(Path.exists, named), is_result_file).names.items():
            yield self.add(name.with_suffix(""), None, path)
        known = {case.image.resolve() for case in self.listed() if case.image}
        named = [path for path in images if path.is_dir() or path.suffix.lower() != ".json"]
        for path, name in gather(filter(Path.exists, named)).names.items():
            if path.resolve() not in known:
                self.add(name, path)

    def _update_outputs(self) -> None:
        while self._outdated:
            case = self._outdated.pop()
            # The correction itself is saved, and `report` would name what is wrong here.
            with suppress(RefusedError, OSError):
                bring_up_to_date(case.open())

"""Finds the cases of `listen`, also those that it finishes while the page is open."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dentometry.batch.names import output_path
from dentometry.batch.node.folder import RECEIVED, NodeFolder, refusal_path
from dentometry.io.identity import Identity, from_tags
from dentometry.io.reader import header_if_sound
from dentometry.review.case import Case, Listing
from dentometry.review.opening import Options

CLOCK_SLACK_SECONDS = 5
"""A folder's time of change is coarse on some file systems."""


class Received:
    def __init__(self, paths: Sequence[Path], options: Options) -> None:
        """Each path may be a listener's `--out`, its `received`, one day, or one image."""
        self._places = {*paths, *(path / RECEIVED for path in paths if not path.is_file())}
        self._options, self._since = options, 0.0
        self._found: set[Path] = set()

    def holds(self, image: Path) -> bool:
        """Such an image is the listener's to analyse."""
        is_watched = any(place in self._places for place in (image, *image.parents[:2]))
        return is_watched and NodeFolder.around(image) is not None

    def new_cases(self) -> list[Case]:
        since, self._since = self._since, time.time() - CLOCK_SLACK_SECONDS
        cases = []
        for place in self._places:
            if folder := NodeFolder.around(place):
                for image in _images(place, folder, since):
                    if image not in self._found and (case := self._case(image, folder)):
                        self._found.add(image)
                        cases.append(case)
        return cases

    def _case(self, image: Path, folder: NodeFolder) -> Case | None:
        name, result = Path(folder.name_of(image)), output_path(image, "json")
        options = replace(self._options, out=folder.out)
        if result.exists():
            return Case(name, result, None, options)
        with suppress(OSError):
            # It is not analysed again, since it may be what crashed the listener's analysis.
            cause = refusal_path(image).read_text(encoding="utf-8").strip()
            case = Case(name, result, image, options)
            header = header_if_sound(image)
            case.listing = Listing.refused(cause, from_tags(header) if header else Identity())
            return case
        return None


def _images(place: Path, folder: NodeFolder, since: float) -> Iterator[Path]:
    """Of the days that have changed."""
    if place.suffix == ".dcm":
        yield place
        return
    for day in sorted(place.glob("[0-9]*")) if place == folder.root else [place]:
        with suppress(OSError):
            if day.stat().st_mtime >= since:
                yield from sorted(one for one in day.glob("*.dcm") if len(one.suffixes) == 1)

"""Keeps a file that was dropped on the page. A browser sends its bytes, and never its place."""

import re
from pathlib import Path
from threading import Lock

from dentometry.batch.inputs import is_image_file
from dentometry.batch.names import output_path, versions_of
from dentometry.batch.outputs import result_of
from dentometry.io.files import digest_of
from dentometry.review.case import Case
from dentometry.review.workspace import DROPPED, Workspace, numbered

DEEPEST = 8
LONGEST_PART = 160
"""In bytes, which leaves room for the outputs' extensions."""
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*]|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)
_naming = Lock()


def safe_name(given: str) -> Path:
    """A path that stays within its folder, on any system."""
    parts = [_UNSAFE.sub("_", part.strip(" .")) for part in re.split(r"[/\\]", given)]
    kept = [part.encode()[-LONGEST_PART:].decode(errors="ignore") for part in parts if part]
    return Path(*kept[-DEEPEST:] or ["image"])


def keep(workspace: Workspace, received: Path, name: Path) -> Case | None:
    """Moves the file among the results, under a name of its own. None if it is not an image."""
    if not is_image_file(received):
        return None
    sha256 = digest_of(received)
    with _naming:
        for case in workspace.listed():
            if case.listing.sha256 == sha256:
                return case
        for free in numbered(name):
            image = workspace.out / DROPPED / free
            result = output_path(workspace.out / free, "json")
            if image.is_file() and digest_of(image) == sha256:
                break
            is_its_own = any(result_of(version, sha256) for version in versions_of(result))
            if not image.exists() and (is_its_own or not result.exists()):
                image.parent.mkdir(parents=True, exist_ok=True)
                received.replace(image)
                break
        return workspace.add(free, image)

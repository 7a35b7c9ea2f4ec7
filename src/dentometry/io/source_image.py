"""Finds the radiograph that a result was made from."""

from pathlib import Path, PureWindowsPath

from dentometry.core.errors import RefusedError
from dentometry.io.files import digest_of
from dentometry.io.result import Source

NEARBY_FOLDERS = 4


def source_image(source: Source, result_path: Path) -> Path:
    """Where the image was; or near the result, if the two were moved together."""
    if source.path is None:
        raise RefusedError(f"{result_path}: it names no radiograph. Analyse the file itself.")
    recorded = PureWindowsPath(source.path)  # It splits at either kind of slash.
    parts = recorded.parts[bool(recorded.anchor) :]
    nearby = (
        folder.joinpath(*parts[-depth:])
        for folder in result_path.absolute().parents[:NEARBY_FOLDERS]
        for depth in range(1, NEARBY_FOLDERS + 1)
    )
    for candidate in (Path(source.path), *nearby, result_path.with_suffix("")):
        if candidate.is_file() and digest_of(candidate) == source.sha256:
            return candidate
    raise RefusedError(
        f"{result_path}: its radiograph {source.path} is gone or has changed. "
        "Put the file back, or beside the result."
    )

"""What a folder of users' own labels gives, and what in it has to be passed over."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dentometry.datasets.sample import Sample
from dentometry.datasets.splits import splits_named

DEEPEST = 3


@dataclass(frozen=True)
class Remark:
    place: Path | str
    text: str
    hurts: bool = True


@dataclass
class Survey:
    samples: list[Sample] = field(default_factory=list)
    passed_over: list[Remark] = field(default_factory=list)


def folders_in(folder: Path, depth: int = DEEPEST) -> Iterator[Path]:
    """The folder and those below it, but for hidden ones."""
    yield folder
    for child in visible_in(folder) if depth else ():
        if child.is_dir():
            yield from folders_in(child, depth - 1)


def label_folders(folder: Path) -> list[Path]:
    """Where files that label many images lie: at the top, in `annotations`, or in a split's."""
    inner = (child for child in visible_in(folder) if child.is_dir())
    return [folder, *(c for c in inner if c.name.lower() == "annotations" or splits_named(c.name))]


def visible_in(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except PermissionError:
        return []  # A drive's lost+found, say.


def json_files(folder: Path) -> list[Path]:
    return [p for p in visible_in(folder) if p.suffix.lower() == ".json" and p.is_file()]


def starts_with_keys(path: Path, *keys: str) -> bool:
    """Tells a JSON file's format without parsing it, and so even when it is damaged."""
    with path.open("rb") as file:
        head = file.read(2**16).replace(b"\0", b"")  # Windows also saves UTF-16.
    return all(f'"{key}"'.encode() in head for key in keys)

"""The folder that a writer fills, and its copies of the images."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from dentometry.core.errors import UsageError
from dentometry.core.geometry import Size
from dentometry.datasets.image_headers import plain_header, radiograph_of
from dentometry.datasets.sample import Sample

LONGEST_NAME = 60
"""In characters of up to four bytes, since file systems stop at 255 bytes."""


class Copy(NamedTuple):
    sample: Sample
    """With the copy as its path."""
    size: Size


@contextmanager
def empty_folder(out: Path) -> Iterator[None]:
    """Nothing is overwritten, and a failure leaves no half of a data set behind."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise UsageError(f"{out} is not empty, and nothing is overwritten; name a new folder")
        try:
            yield
        except BaseException:
            for made in list(out.iterdir()):
                shutil.rmtree(made) if made.is_dir() else made.unlink()
            raise
    except OSError as error:
        raise UsageError(f"{out} cannot be written: {error.strerror}") from error


def safe_name(name: str) -> str:
    """Names come from label files, which must not choose where anything is written."""
    safe = re.sub(r"[^\w.-]+", "_", name).strip("._")[:LONGEST_NAME] or "unnamed"
    return f"_{safe}" if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", safe) else safe


def copy_images(samples: Sequence[Sample], folders: Sequence[Path]) -> list[Copy]:
    """Each into its folder, under a stem that no other has in any letter case."""
    taken: set[str] = set()
    copies = []
    for sample, folder in zip(samples, folders, strict=True):
        name = safe_name(sample.name)
        stems = chain([name], (f"{name}-{number}" for number in count(2)))
        stem = next(stem for stem in stems if stem.casefold() not in taken)
        taken.add(stem.casefold())
        folder.mkdir(parents=True, exist_ok=True)
        copies.append(_copy(sample, folder, stem))
    return copies


def _copy(sample: Sample, folder: Path, stem: str) -> Copy:
    if header := plain_header(sample.path):
        path = folder / f"{stem}{header.suffix}"
        shutil.copyfile(sample.path, path)
        return Copy(replace(sample, path=path), header.size)
    radiograph, path = radiograph_of(sample.path), folder / f"{stem}.png"
    Image.fromarray(radiograph.pixels).save(path, compress_level=3)
    # A PNG has no place for its pixels' shape. The spacing stays the labels', even if that is none:
    # an approved result has none where the anatomy ruled the file's out.
    aspect = radiograph.aspect if sample.aspect == 1 else sample.aspect
    return Copy(replace(sample, path=path, aspect=aspect), radiograph.size)

"""Writes one radiograph's result without ever losing an input, a result or a correction."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, takewhile
from pathlib import Path

from dentometry.analysis.measuring import measured
from dentometry.batch.inputs import full_path
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.core.radiograph import Kind, Radiograph
from dentometry.io.files import ChangedError, read_if_there, write_if_unchanged
from dentometry.io.identity import TYPED_EXTENSION, read_typed, write_typed
from dentometry.io.reader import is_radiograph_file, read
from dentometry.io.result import Result, content_of, load
from dentometry.report import png

EXTENSIONS = {
    "json": ".json",
    "png": ".png",
    "pdf": ".pdf",
    "sr": ".sr.dcm",
    "capture": ".sc.dcm",
    "patient": TYPED_EXTENSION,
}


@dataclass(frozen=True)
class Outcome:
    stored: Stored
    notes: list[str]


def output_path(stem: Path, output: str) -> Path:
    return stem.with_name(stem.name + EXTENSIONS[output])


def process(
    path: Path,
    out: Path,
    name: Path,
    formats: Collection[str],
    analyze: Callable[[Radiograph], Result],
    kind: Kind | None = None,
) -> Outcome:
    """The image's result: the one in `out` that a clinician worked on, or else a new one."""
    radiograph = read(path)
    for output in {"json", "png"}.intersection(formats):
        check_spares_images(output_path(out / name, output), path)
    while True:
        with suppress(ChangedError):  # It was corrected while the image was being analysed.
            content = read_if_there(output_path(out / name, "json"))
            reviewed = reviewed_result(path, radiograph.sha256, out, name)
            if reviewed is None:
                return _save(analyze(radiograph), radiograph, out / name, formats, content)
            if kind not in (None, reviewed.result.kind):
                raise RefusedError(
                    f"{path}: its reviewed result is of the kind {reviewed.result.kind}, not "
                    f"{kind}. Leave out the kind and the model."
                )
            return _keep(reviewed, radiograph, out / name, formats, content)


def reviewed_result(image: Path, sha256: str | None, out: Path, name: Path) -> Stored | None:
    """The one under this name, or else the latest under any other."""
    own, paths = output_path(out / name, "json"), possible_results(image, out, name)
    for path in sorted(paths, key=lambda path: (path != own, -path.stat().st_mtime_ns)):
        if (result := result_of(path, sha256)) and result.has_clinicians_work:
            return Stored(measured(result), path)
    return None


def possible_results(image: Path, out: Path, name: Path) -> set[Path]:
    """A run names an image by more or less of its path, and sets results aside."""
    parts = full_path(image).parts
    tails = {name, *(Path(*parts[start:]) for start in range(1, len(parts)))}
    return {path for tail in tails for path in versions_of(output_path(out / tail, "json"))}


def _keep(
    reviewed: Stored,
    radiograph: Radiograph,
    stem: Path,
    formats: Collection[str],
    was: bytes | None,
) -> Outcome:
    json_path = output_path(stem, "json")
    note = f"{reviewed.path} was corrected or approved, and is kept as it is, whatever the options."
    kept = Stored.of(reviewed.result, reviewed.path, radiograph)
    if reviewed.path == json_path:
        return Outcome(kept, [note])
    copy = content_of(reviewed.path)  # To the byte, by which the page knows it for a copy.
    notes = [note, *_save(reviewed.result, radiograph, stem, formats, was, copy).notes]
    if "json" in formats:
        write_typed(json_path, read_typed(reviewed.path, radiograph.sha256))
        notes.append(f"{json_path} is now a copy of it.")
    return Outcome(kept, notes)


def result_of(path: Path, sha256: str | None) -> Result | None:
    """What the file holds, if that is a result of the image with this hash."""
    with suppress(RefusedError):
        result = load(path)
        return result if result.source.sha256 == sha256 else None
    return None


def _save(
    result: Result,
    radiograph: Radiograph,
    stem: Path,
    formats: Collection[str],
    was: bytes | None,
    content: bytes | None = None,
) -> Outcome:
    json_path, png_path = output_path(stem, "json"), output_path(stem, "png")
    earlier, notes = result_of(json_path, radiograph.sha256), []
    if was is not None and earlier is None and not is_radiograph_file(json_path):
        kept, was = set_aside(json_path, *_companions(stem)), None
        notes.append(f"{json_path} was not this image's result, and is now {kept.name}.")
    if "json" in formats and result != earlier:
        write_if_unchanged(json_path, content or result.to_bytes(), was)
        if "png" not in formats and png.is_overlay(png_path):
            png_path.unlink()
            notes.append(f"{png_path} showed the earlier result, and is removed.")
    return Outcome(Stored.of(result, json_path, radiograph), notes)


def check_spares_images(target: Path, source: Path) -> None:
    if target.exists() and is_radiograph_file(target) and not png.is_overlay(target):
        raise RefusedError(
            f"{source}: its output would overwrite the image {target}. "
            "Choose another folder with --out."
        )


def _companions(stem: Path) -> list[Path]:
    """The other outputs that are there. An image of the user's may bear such a name too."""
    paths = [output_path(stem, output) for output in EXTENSIONS if output != "json"]
    return [p for p in paths if p.exists() and (png.is_overlay(p) or not is_radiograph_file(p))]


def set_aside(first: Path, *others: Path) -> Path:
    """Renames files that belong together from `a.json` to `a.earlier-1.json`, and so on."""
    paths = first, *others
    for number in count(1):
        targets = [_earlier_name(path, number) for path in paths]
        if not any(target.exists() for target in targets):
            break
    for path, target in zip(paths, targets, strict=True):
        path.rename(target)
    return targets[0]


def versions_of(path: Path) -> list[Path]:
    """The file and those that were set aside for it, as far as they exist."""
    names = chain([path], (_earlier_name(path, number) for number in count(1)))
    return list(takewhile(os.path.exists, names))


def _earlier_name(path: Path, number: int) -> Path:
    extension = max((path.suffix, *filter(path.name.endswith, EXTENSIONS.values())), key=len)
    return path.with_name(f"{path.name.removesuffix(extension)}.earlier-{number}{extension}")

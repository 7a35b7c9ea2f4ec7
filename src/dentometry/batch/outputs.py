"""Writes one radiograph's result without ever losing an input, a result or a correction."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from dentometry.analysis.measuring import measured
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.core.radiograph import Kind, Radiograph
from dentometry.io.files import ChangedError, read_if_there, write_if_unchanged
from dentometry.io.reader import is_radiograph_file, read
from dentometry.io.result import Result, parse
from dentometry.report import png

EXTENSIONS = {
    "json": ".json",
    "png": ".png",
    "pdf": ".pdf",
    "sr": ".sr.dcm",
    "capture": ".sc.dcm",
    "patient": ".patient.json",
}


@dataclass(frozen=True)
class Outcome:
    stored: Stored
    notes: list[str]


def output_path(stem: Path, output: str) -> Path:
    return stem.with_name(stem.name + EXTENSIONS[output])


def process(
    path: Path,
    stem: Path,
    formats: Collection[str],
    analyze: Callable[[Radiograph], Result],
    kind: Kind | None = None,
) -> Outcome:
    """The image's result: the one at `stem` if a clinician worked on it, or else a new one."""
    radiograph = read(path)
    for output in {"json", "png"}.intersection(formats):
        check_spares_images(output_path(stem, output), path)
    while True:
        with suppress(ChangedError):  # It was corrected while the image was being analysed.
            return _process(radiograph, stem, formats, analyze, kind)


def _process(
    radiograph: Radiograph,
    stem: Path,
    formats: Collection[str],
    analyze: Callable[[Radiograph], Result],
    kind: Kind | None,
) -> Outcome:
    json_path, png_path = output_path(stem, "json"), output_path(stem, "png")
    content, earlier = read_if_there(json_path), None
    with suppress(RefusedError):
        earlier = parse(content, json_path) if content else None
    same_image = earlier is not None and earlier.source.sha256 == radiograph.sha256
    if earlier and same_image and earlier.has_clinicians_work:
        if kind not in (None, earlier.kind):
            raise RefusedError(
                f"{radiograph.name}: its reviewed result is of the kind {earlier.kind}, not "
                f"{kind}. Leave out the kind and the model."
            )
        note = f"{json_path} was corrected or approved, and is kept as it is, whatever the options."
        return Outcome(Stored.of(measured(earlier), json_path, radiograph), [note])

    result, notes = analyze(radiograph), []
    if content is not None and not same_image and not is_radiograph_file(json_path):
        kept, content = set_aside(json_path, *_companions(stem)), None
        notes.append(f"{json_path} was not this image's result, and is now {kept.name}.")
    if "json" in formats and result != earlier:
        write_if_unchanged(json_path, result.to_bytes(), content)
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


def _earlier_name(path: Path, number: int) -> Path:
    extension = max((path.suffix, *filter(path.name.endswith, EXTENSIONS.values())), key=len)
    return path.with_name(f"{path.name.removesuffix(extension)}.earlier-{number}{extension}")

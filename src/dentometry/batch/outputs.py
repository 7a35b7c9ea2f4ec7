"""Writes one radiograph's result without ever losing an input, a result or a correction."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dentometry.analysis.measuring import measured
from dentometry.analysis.pipeline import Options
from dentometry.batch.names import EXTENSIONS, output_path, possible_results, set_aside
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.core.radiograph import Kind, Radiograph
from dentometry.io.files import ChangedError, digest_of, read_if_there, write_if_unchanged
from dentometry.io.identity import read_typed, write_typed
from dentometry.io.reader import is_radiograph_file, read
from dentometry.io.result import Result, content_of, load, parse
from dentometry.report import png


@dataclass(frozen=True)
class Outcome:
    stored: Stored
    notes: list[str]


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


def up_to_date(
    path: Path, out: Path, name: Path, formats: Collection[str], options: Options
) -> Stored | None:
    """The result in `out`, if `process` would make the very same again."""
    json_path = output_path(out / name, "json")
    with suppress(RefusedError, OSError, ChangedError):
        content = content_of(json_path)
        result = parse(content, json_path)
        stored = Stored(result, json_path)
        if (
            options.kind in (None, result.kind)
            and result.settings_digest == options.digest(result.kind)
            and reviewed_result(path, result.source.sha256, out, name) is None
            and measured(result) == result  # Or else somebody has typed in the file.
        ):
            with suppress(RefusedError):
                if stored.image_path.samefile(path):  # It is found by its hash.
                    return stored
            if path.is_file() and digest_of(path) == result.source.sha256:
                return _moved(stored, path, formats, content)
    return None


def _moved(stored: Stored, image: Path, formats: Collection[str], was: bytes) -> Stored:
    """The same figures, with the path at which `report` and `review` now find the image."""
    source = stored.result.source.model_copy(update={"path": str(image.absolute())})
    moved = Stored(stored.result.model_copy(update={"source": source}), stored.path)
    if "json" in formats:
        write_if_unchanged(moved.path, moved.result.to_bytes(), was)
    moved.image_path = image
    return moved


def retire_anothers_result(path: Path, stem: Path) -> None:
    """For a refused file, beside whose name no earlier image's figures should stay.

    A reviewed result does stay, since only there is it found when its image is put back.
    """
    json_path = output_path(stem, "json")
    with suppress(RefusedError, OSError):
        result = load(json_path)
        is_anothers = path.is_file() and result.source.sha256 != digest_of(path)
        if is_anothers and not result.has_clinicians_work:
            set_aside(json_path, *_companions(stem))


def reviewed_result(image: Path, sha256: str | None, out: Path, name: Path) -> Stored | None:
    """The one under this name, or else the latest under any other."""
    own, paths = output_path(out / name, "json"), possible_results(image, out, name)
    for path in sorted(paths, key=lambda path: (path != own, -path.stat().st_mtime_ns)):
        if (result := result_of(path, sha256)) and result.has_clinicians_work:
            return Stored(measured(result), path)
    return None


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
    elif was is None and _has_anothers_reports(stem, result, radiograph):
        kept = set_aside(*_companions(stem))
        notes.append(f"The reports named {stem} were of another image: see {kept.name}.")
    if "json" in formats and result != earlier:
        write_if_unchanged(json_path, content or result.to_bytes(), was)
        if "png" not in formats and png.is_overlay(png_path):
            png_path.unlink()
            notes.append(f"{png_path} showed the earlier result, and is removed.")
        for path in (output_path(stem, one) for one in ("pdf", "sr") if one not in formats):
            if earlier and path.exists():
                notes.append(f"{path} is a record of the earlier result. `report` renews it.")
    return Outcome(Stored.of(result, json_path, radiograph), notes)


def _has_anothers_reports(stem: Path, result: Result, radiograph: Radiograph) -> bool:
    """A run may have left them with no result file to say whose they are."""
    if (path := output_path(stem, "pdf")).exists():
        from dentometry.report import pdf

        return pdf.is_of_another_image(path, result)
    if (path := output_path(stem, "sr")).exists():
        from dentometry.report import sr

        return sr.is_of_another_image(path, radiograph)
    return False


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

"""Compares two radiographs of one patient, and writes the comparison."""

import hashlib
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dentometry.analysis import pipeline
from dentometry.analysis.measuring import measured
from dentometry.analysis.observing import KIND_NAMES
from dentometry.analysis.spacing import OBJECTION
from dentometry.batch.inputs import gather
from dentometry.batch.stored import Stored
from dentometry.core.errors import RefusedError
from dentometry.core.radiograph import Radiograph, Spacing
from dentometry.io.files import write_atomically
from dentometry.io.identity import Identity, are_different
from dentometry.io.reader import is_radiograph_file, read
from dentometry.report.comparison import changes, data, image
from dentometry.report.comparison.doubts import doubts
from dentometry.report.comparison.notes import left_out

LONGEST_NAME_BYTES = 80


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison(changes.Comparison):
    """With what only its files need."""

    stored: tuple[Stored, Stored]
    paths: tuple[Path, Path]


def open_input(path: Path, out: Path, spacing: float | None) -> tuple[Stored, str | None]:
    """A result file or a radiograph, and a note if an earlier result stands in for it."""
    note = None
    if path.suffix.lower() == ".json" and not is_radiograph_file(path):
        stored = Stored.open(path)
    else:
        radiograph = read(path)
        earlier = _latest_result(radiograph, out)
        if earlier:  # Even a new one may have a spacing or a model that the user chose.
            result = earlier.result
            note = f"{path}: its {result.review.state} result {earlier.path} is used."
        else:
            result = pipeline.analyze(radiograph)
        stored = Stored.of(result, earlier.path if earlier else path, radiograph)
    if spacing is not None:
        _give_spacing(stored, spacing, path)
    return stored, note


def _latest_result(radiograph: Radiograph, out: Path) -> Stored | None:
    """By the image's hash, since a result's name depends on the run that wrote it."""
    found = []
    for path in out.rglob("*.json"):
        with suppress(RefusedError, OSError):
            if path.is_file() and str(radiograph.sha256).encode() in path.read_bytes():
                stored = Stored.open(path)
                if stored.result.source.sha256 == radiograph.sha256:
                    found.append(stored)
    return max(
        found,
        key=lambda one: (one.result.has_clinicians_work, one.path.stat().st_mtime),
        default=None,
    )


def _give_spacing(stored: Stored, spacing: float, path: Path) -> None:
    info, review = stored.result.image, stored.result.review
    given = Spacing.of_width(spacing, info.aspect)
    if review.state == "approved" and info.spacing_mm != (given.x, given.y):
        review = review.as_corrected()  # Nobody approved these lengths.
    info = info.model_copy(update={"spacings_to_check": (given,)})
    stored.result = measured(stored.result.model_copy(update={"image": info, "review": review}))
    if stored.result.image.spacing_mm is None:
        raise RefusedError(f"{path}: {_objections(stored)}Check --spacing.")


def _objections(stored: Stored) -> str:
    return "".join(f"{line} " for line in stored.result.warnings if line.startswith(OBJECTION))


def compare(before: Stored, after: Stored, paths: tuple[Path, Path]) -> Comparison:
    """Raises `RefusedError`. `paths` name the two in messages."""
    both = f"{paths[0]} and {paths[1]}"
    identities = _identity(before), _identity(after)
    if are_different(*identities):
        raise RefusedError(
            f"{both}: these are different patients, by their patient IDs or birth dates. "
            "Compare two images of one patient."
        )
    first, second = before.result, after.result
    if first.kind != second.kind:
        raise RefusedError(
            f"{both}: these are {KIND_NAMES[first.kind]} and {KIND_NAMES[second.kind]}. "
            "Compare two of one kind."
        )
    if first.kind == "ceph":
        for stored, path in zip((before, after), paths, strict=True):
            if stored.result.image.spacing_mm is None:
                raise RefusedError(
                    f"{path}: a superimposition needs its pixel spacing. {_objections(stored)}"
                    "Give --spacing MM, or set it with the ruler in `dentometry review`."
                )
        found = changes.of_cephalograms(first, second)
    else:
        found = changes.of_periapicals(first, second)
        if not found.sites:
            raise RefusedError(
                f"{both}: no tooth could be paired: {left_out(found) or 'none was found'}. If they "
                "show the same teeth, correct and approve both in `dentometry review`."
            )
    found.warnings.extend(doubts(found, *identities))
    return Comparison(**vars(found), stored=(before, after), paths=paths)


def _identity(stored: Stored) -> Identity:
    """A DICOM image has to be there, for its patient ID. Any other may be gone."""
    if stored.result.source.sop_instance_uid:
        return stored.identity
    with suppress(RefusedError):
        return stored.identity
    return Identity()


def _films(comparison: Comparison) -> list[Radiograph]:
    return [one.radiograph for one in comparison.stored if one.result.kind == "periapical"]


def _writer(name: str) -> tuple[Callable[[Comparison], bytes], Callable[[Path], bool]]:
    """What makes a format's content, and what knows its files again."""
    if name == "pdf":
        from dentometry.report.comparison import pdf

        return lambda c: pdf.render(c, _films(c), [*map(_identity, c.stored)]), pdf.is_ours
    if name == "png":
        return lambda c: image.render(c, _films(c)), image.is_ours
    return {"json": (data.to_json, data.is_json), "csv": (data.to_csv, data.is_csv)}[name]


def rendered(comparison: Comparison, name: str) -> tuple[str, bytes]:
    """The file name and the content of one format."""
    return f"{_stem(comparison)}.{name}", _writer(name)[0](comparison)


def write(comparison: Comparison, out: Path, formats: Collection[str]) -> dict[str, Path]:
    """Writes all of the formats, or raises `RefusedError` and writes none."""
    stem = _stem(comparison)
    targets = {name: out / f"{stem}.{name}" for name in sorted(formats)}
    contents = {}
    for name, target in targets.items():
        render, is_ours = _writer(name)
        if os.path.lexists(target) and not (target.is_file() and is_ours(target)):
            raise RefusedError(
                f"{target}: it is not a comparison, and would be overwritten. "
                "Choose another folder with --out."
            )
        contents[target] = render(comparison)
    for target, content in contents.items():
        write_atomically(target, content)
    return targets


def _stem(comparison: Comparison) -> str:
    """The hash keeps one patient's `pre` and `post` from replacing another's.

    It is of the content, so files that share a stem always agree.
    """
    distinct = gather(comparison.paths).names
    names = ["-".join(distinct.get(path, Path(path.name)).parts) for path in comparison.paths]
    before, after = (
        os.fsencode(name.removesuffix(".json"))[-LONGEST_NAME_BYTES:].decode(errors="ignore")
        for name in names
    )
    digest = hashlib.sha256(data.to_json(comparison)).hexdigest()[:8]
    return f"{before}_vs_{after}.{digest}.comparison"

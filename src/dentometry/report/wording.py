"""Numbers and notes in the words that every report uses."""

import re
import unicodedata
from dataclasses import dataclass

from dentometry.core.geometry import Array, length
from dentometry.core.radiograph import SpacingSource
from dentometry.io.result import ImageInfo, Result

MISSING = "–"
NOT_KNOWN = "Not known"
NOT_A_DEVICE = "Dentometry is not a medical device."
NOT_VALIDATED = "The periapical model has not been validated against clinicians."
NO_SPACING = "No pixel spacing is known, so there are no millimetres."
REVIEW_STATES = {
    "new": "Not reviewed by a clinician.",
    "corrected": "Corrected, but not yet approved.",
    "approved": "Approved by a clinician.",
}
POSTPROCESSED = {
    "none": "",
    "paper": ", with unguarded post-processing",
    "guarded": ", with guarded post-processing",
}
SPACING_SOURCES: dict[SpacingSource, str] = {
    "option": "given by the user",
    "ruler": "from two points on a ruler in the image",
    "PixelSpacing": "from PixelSpacing",
    "ImagerPixelSpacing/EstimatedRadiographicMagnificationFactor": (
        "from ImagerPixelSpacing, corrected for the estimated magnification"
    ),
    "ImagerPixelSpacing": "at the detector, from ImagerPixelSpacing",
    "NominalScannedPixelSpacing": "from NominalScannedPixelSpacing",
}
_SUFFIXES = {"deg": "°", "mm": " mm", "%": "%", "ratio": ""}
_SIGN = re.compile(r"(?<![^\s(])-(?=\d)")
# Controls, lone surrogates, line breaks, and the marks that reorder text.
_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


@dataclass(frozen=True)
class Statement:
    """One line of a summary in plain words."""

    topic: str
    verdict: str
    detail: str
    """What the verdict rests on, or why there is none."""
    is_open: bool = False
    """Whether the verdict names more than one possibility."""


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, one: str, several: str) -> str:
    return f"{count} {one if count == 1 else several}"


def printable(text: str) -> str:
    """A user's text on one line, with nothing in it that a terminal would act on."""
    return text if text.isprintable() else "".join(map(_printable, text))


def _printable(character: str) -> str:
    if character in "\t\r\n":
        return " "
    unprintable = unicodedata.category(character) in _UNPRINTABLE
    return "?" if unprintable or unicodedata.bidirectional(character) in _REORDERING else character


def with_minus(text: str) -> str:
    """With true minus signs. Not for a name or an ID, whose hyphens must stay."""
    return _SIGN.sub("−", text)


def quantity(value: float | None, unit: str, decimals: int | None = None) -> str:
    return MISSING if value is None else _number(value, unit, decimals) + _SUFFIXES[unit]


def suffix(unit: str) -> str:
    return _SUFFIXES[unit]


def span(interval: tuple[float, float] | None, unit: str, decimals: int | None = None) -> str:
    if interval is None:
        return MISSING
    return " to ".join(_number(end, unit, decimals) for end in interval)


def _number(value: float, unit: str, decimals: int | None) -> str:
    if decimals is None:
        decimals = 3 if unit == "ratio" else 1
    return f"{value:z.{decimals}f}"


def distance(offsets: Array, image: ImageInfo) -> str:
    """The length of a vector in the image, or the mean length of several."""
    size = float(length(offsets * (image.spacing_mm or 1)).mean())
    if image.spacing_mm is None:
        return counted(round(size), "pixel", "pixels") if size >= 1 else "under 1 pixel"
    return f"{size:.1f} mm" if size >= 0.05 else "under 0.1 mm"


def spacing(image: ImageInfo) -> str:
    if image.spacing_mm is None:
        return NO_SPACING
    size = " × ".join(dict.fromkeys(f"{side:.4g}" for side in image.spacing_mm))
    source = f", {SPACING_SOURCES[image.spacing_source]}" if image.spacing_source else ""
    return f"Spacing {size} mm per pixel{source}."


def model(result: Result) -> str:
    if result.is_traced_by_hand:
        return "Traced by hand, with no model."
    used = result.model
    return printable(f"Model {used.name}, version {used.version}{POSTPROCESSED[used.postprocess]}.")


def provenance(result: Result) -> str:
    return f"{model(result)} {spacing(result.image)}"


def cautions(result: Result) -> list[str]:
    """How far the result can be relied on, a line each."""
    lines = [f"{REVIEW_STATES[result.review.state]} {NOT_A_DEVICE}"]
    if result.kind == "periapical" and result.model.bone_level_sd_mm > 0:
        lines.append(NOT_VALIDATED)
    return lines


def warnings(result: Result) -> list[str]:
    return [f"Warning: {printable(warning)}" for warning in result.warnings]

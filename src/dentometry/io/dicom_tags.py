"""What a DICOM header says about scale and the patient, however badly it says it."""

import math
import re
from collections.abc import MutableSequence
from datetime import date
from typing import Any, Literal
from warnings import catch_warnings

from pydicom import Dataset
from pydicom.valuerep import PersonName

from dentometry.core.radiograph import Sex, Spacing, SpacingSource

MANUFACTURER = "Dentometry"
"""Of every DICOM object that this product writes."""
_MAGNIFICATION = "EstimatedRadiographicMagnificationFactor"
_MAX_ASPECT = 5.0
_MAX_AGE = 120
_UNITS_A_YEAR = {"Y": 1.0, "M": 12.0, "W": 365.25 / 7, "D": 365.25}
_SEXES: dict[str, Sex] = {"F": "female", "M": "male"}
_SIDES: dict[str, Literal["left", "right"]] = {"L": "left", "R": "right"}


def values(dataset: Dataset, keyword: str) -> list[Any]:
    """A tag's values: none when it is absent or empty, and NaN when it cannot be parsed."""
    try:
        with catch_warnings(action="ignore"):  # pydicom's warnings quote the patient's tags.
            value = dataset.get(keyword)
    except Exception:  # pydicom parses on access, and what it raises depends on the VR.
        return [math.nan]
    if value is None or value == "":
        return []
    return list(value) if isinstance(value, MutableSequence) else [value]


def numbers(dataset: Dataset, keyword: str) -> list[float]:
    """A tag's numbers: none when it is absent or empty, and NaN when it is malformed."""
    try:
        return [float(value) for value in values(dataset, keyword)]
    except (TypeError, ValueError):
        return [math.nan]


def number(dataset: Dataset, keyword: str, default: float = math.nan) -> float:
    """A tag's first number, or the default when it has no finite one."""
    found = numbers(dataset, keyword)
    return found[0] if found and math.isfinite(found[0]) else default


def text(dataset: Dataset, keyword: str) -> str:
    """A tag's first string, or an empty one."""
    found = values(dataset, keyword)
    return found[0].strip() if found and isinstance(found[0], str) else ""


def whole_text(dataset: Dataset, keyword: str) -> str:
    """Of a tag that has one value, where a backslash in it has split that into several."""
    found = values(dataset, keyword)
    return "\\".join(part for part in found if isinstance(part, str)).strip()


def person(dataset: Dataset, keyword: str) -> str:
    """A name in the order of reading: "Dr Ada Lovelace" for "Lovelace^Ada^^Dr"."""
    family, given, middle, prefix, suffix = name_parts(dataset, keyword)
    return " ".join(f"{prefix} {given} {middle} {family} {suffix}".split())


def name_parts(dataset: Dataset, keyword: str) -> list[str]:
    found = values(dataset, keyword)
    forms = found[0].components if found and isinstance(found[0], PersonName) else ()
    # A name may be given in its ideographic or phonetic form alone.
    form = next((form for form in forms if form.strip("^ ")), "")
    return (form.split("^") + [""] * 4)[:5]


def day(dataset: Dataset, keyword: str) -> date | None:
    try:
        return date.fromisoformat(text(dataset, keyword))
    except ValueError:
        return None


def spacings(dataset: Dataset, warnings: list[str]) -> tuple[Spacing, ...]:
    """Every usable spacing, the most trusted first. Each unusable one adds a warning."""

    def spacing(source: SpacingSource) -> Spacing | None:
        pair = _positive(dataset, source, 2, warnings)
        return Spacing(x=pair[1], y=pair[0], source=source) if pair else None

    calibrated, imager = spacing("PixelSpacing"), spacing("ImagerPixelSpacing")
    corrected = None
    if imager and calibrated and _same(calibrated, imager):
        calibrated = None  # PS3.3 10.7.1.1: a mere copy is not calibrated.
    if imager and (factor := _positive(dataset, _MAGNIFICATION, 1, warnings)):
        corrected = Spacing(
            imager.x / factor[0],
            imager.y / factor[0],
            "ImagerPixelSpacing/EstimatedRadiographicMagnificationFactor",
        )
    ranked = calibrated, corrected, imager, spacing("NominalScannedPixelSpacing")
    return tuple(filter(None, ranked))


def aspect(dataset: Dataset, usable: tuple[Spacing, ...], warnings: list[str]) -> float:
    """A pixel's height over its width."""
    if usable:
        return usable[0].y / usable[0].x
    height, width = _positive(dataset, "PixelAspectRatio", 2, warnings) or (1.0, 1.0)
    return height / width


def age(dataset: Dataset) -> float | None:
    """Years at the time of the study. Anonymisers leave ages of zero and births in 1900."""
    stated = re.fullmatch(r"(\d{1,3})([YMWD])", text(dataset, "PatientAge").upper())
    if stated and 0 < (years := int(stated[1]) / _UNITS_A_YEAR[stated[2]]) <= _MAX_AGE:
        return years
    born, seen = day(dataset, "PatientBirthDate"), day(dataset, "StudyDate")
    if born is None or seen is None:
        return None
    # To the day, an age would give the date of birth away.
    years = round((seen - born).days / _UNITS_A_YEAR["D"], 1)
    return years if born.year > 1900 and 0 < years <= _MAX_AGE else None


def sex(dataset: Dataset) -> Sex | None:
    return _SEXES.get(text(dataset, "PatientSex").upper())


def laterality(dataset: Dataset) -> Literal["left", "right"] | None:
    return _SIDES.get((text(dataset, "ImageLaterality") or text(dataset, "Laterality")).upper())


def _positive(dataset: Dataset, keyword: str, count: int, warnings: list[str]) -> list[float]:
    """A tag's `count` positive numbers, or none."""
    found = numbers(dataset, keyword)
    if not found:
        return []
    if len(found) != count or not all(map(math.isfinite, found)):
        fault = "is malformed"
    elif min(found) <= 0:
        fault = "is zero or negative"
    elif min(found) < 1e-9 or max(found) > 1e9:
        fault = "is out of range"
    elif max(found) > _MAX_ASPECT * min(found):
        fault = "gives pixels an impossible shape"
    else:
        return found
    warnings.append(f"{keyword} {fault}, so it was not used.")
    return []


def _same(a: Spacing, b: Spacing) -> bool:
    """Equal but for the digits that a decimal string drops."""
    return math.isclose(a.x, b.x, rel_tol=1e-5) and math.isclose(a.y, b.y, rel_tol=1e-5)

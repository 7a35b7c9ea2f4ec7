"""What every report says of a cephalogram."""

from collections.abc import Iterable, Sequence

from dentometry.ceph.analyses import Norm
from dentometry.ceph.measures import MEASURES, Measure
from dentometry.ceph.summary import (
    CLASS_I_ANB,
    POSITION,
    TOPICS,
    Classes,
    Range,
    skeletal_class,
    verdict,
)
from dentometry.io.result import Result
from dentometry.report.wording import (
    MISSING,
    NOT_KNOWN,
    Statement,
    capitalised,
    printable,
    quantity,
    span,
    suffix,
)

BISECTED = "The occlusal plane is the bisected one, between the molar cusps and the incisor tips."
_KNOWN_BY_KEY = {"FMA", "FMIA", "IMPA", "MMPA", "ODI", "APDI"}


def name(key: str) -> str:
    return MEASURES[key].name if key in MEASURES and key not in _KNOWN_BY_KEY else printable(key)


def norm_text(norm: Norm | None) -> str:
    if norm is None:
        return MISSING
    mean = f"{round(norm.mean, 3 if abs(norm.mean) < 1 else 1):zg}"
    return mean if norm.sd is None else f"{mean} ± {norm.sd:g}"


def deviation(value: float | None, norm: Norm | None) -> float | None:
    """From the norm, in its SDs."""
    if value is None or norm is None or not norm.sd:
        return None
    return (value - norm.mean) / norm.sd


def severity(sds: float) -> int:
    """0 within one SD, 1 within two, else 2: by the figure as it is printed."""
    return sum(round(abs(sds), 1) > bound for bound in (1, 2))


def measure_of(result: Result, key: str) -> Measure:
    return result.measures.get(key, Measure(None, "ratio", None))


def skeletal(result: Result) -> str | None:
    return skeletal_class(measure_of(result, "ANB"))


def summary(result: Result) -> list[Statement]:
    """The skeletal class, the vertical pattern, and the upper and lower incisors."""
    return [_statement(result, topic, choices) for topic, choices in TOPICS.items()]


def _statement(result: Result, topic: str, choices: dict[str, Classes]) -> Statement:
    first = next(iter(choices))
    for key, classes in choices.items():
        measure = measure_of(result, key)
        if measure.value is None or (found := _usual(result, key)) is None:
            continue
        usual, whose = found
        allowed, unit = classes.allowed(measure, usual), measure.unit
        interval = f" (95% interval {span(measure.interval, unit)})" if measure.interval else ""
        limits = " to ".join(f"{round(end, 1):zg}" for end in usual) + suffix(unit)
        detail = f"{name(key)} {quantity(measure.value, unit)}{interval}; usual {limits}{whose}."
        if classes is POSITION:
            detail += f" This is the tip's position, not the inclination: {_why(result, first)}."
        return Statement(topic, verdict(allowed, classes.phrase), detail, len(allowed) > 1)
    return Statement(topic, NOT_KNOWN, capitalised(f"{_why(result, first)}."))


def _usual(result: Result, key: str) -> tuple[Range, str] | None:
    """The range, and whose it is. Of several norms the widest, which calls the fewest unusual."""
    if key == "ANB":
        return CLASS_I_ANB, ""
    found = [
        (norm.sd, norm.mean, analysis)
        for analysis, norms in result.norms.items()
        if (norm := norms.get(key)) and norm.sd
    ]
    if not found:
        return None
    sd, mean, analysis = max(found, key=lambda candidate: candidate[0])
    return (mean - sd, mean + sd), f" ({printable(analysis)})"


def _why(result: Result, key: str) -> str:
    return " and ".join(why_missing(result, [key])) or f"no norm with an SD is on file for {key}"


def gaps(result: Result, listed: Sequence[tuple[str, Norm | None]]) -> list[str]:
    """Why a table of these measures and norms has dashes in it."""
    lines = []
    if reasons := why_missing(result, (key for key, _ in listed)):
        lines.append(f"No value ({MISSING}): {'; '.join(reasons)}.")
    if any(norm is None for _, norm in listed):
        lines.append(f"No norm ({MISSING}): none is on file, or none for this age and sex.")
    return lines


def why_missing(result: Result, keys: Iterable[str]) -> list[str]:
    """The reasons that any of these measures have no value, each once."""
    absent: dict[str, None] = {}
    reasons: dict[str, None] = {}
    for key in keys:
        if measure_of(result, key).value is not None or key not in MEASURES:
            continue
        lacking = [point for point in MEASURES[key].needs if point not in result.landmarks]
        absent |= dict.fromkeys(lacking)
        if MEASURES[key].unit == "mm" and result.image.spacing_mm is None:
            reasons["lengths need a pixel spacing"] = None
        elif not lacking:
            reasons["the points do not define it"] = None
    if absent:
        reasons[f"the tracing has no {', '.join(absent)}"] = None
    return list(reasons)

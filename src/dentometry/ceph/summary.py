"""What the measures say, in a clinician's words."""

from collections.abc import Sequence
from dataclasses import dataclass

from dentometry.ceph.measures import Measure

CLASS_I_ANB = (0.0, 4.0)
Range = tuple[float, float]


@dataclass(frozen=True)
class Classes:
    """The words for a measure within, above and below its usual range."""

    names: tuple[str, str, str]
    phrase: str = "{}"

    def allowed(self, measure: Measure, usual: Range) -> list[str]:
        """The names that the 95% interval reaches."""
        if measure.value is None:
            return []
        low, high = measure.interval or (measure.value, measure.value)
        least, most = usual
        reached = (low <= most and high >= least, high > most, low < least)
        return [name for name, possible in zip(self.names, reached, strict=True) if possible]


SKELETAL = Classes(("I", "II", "III"), "Class {}")
VERTICAL = Classes(("average", "high", "low"), "{} angle")
INCLINATION = Classes(("normally inclined", "proclined", "retroclined"))
POSITION = Classes(("normally placed", "protruded", "retruded"))

# Each topic's measures, the first choice first. An incisor's position is all that can be said of
# a tracing without apexes, and it has other words, since it is not an inclination.
TOPICS: dict[str, dict[str, Classes]] = {
    "Skeletal class": {"ANB": SKELETAL},
    "Vertical pattern": dict.fromkeys(("SN-GoGn", "MMPA", "FMA"), VERTICAL),
    "Upper incisors": dict.fromkeys(("U1-MxP", "U1-NA"), INCLINATION)
    | dict.fromkeys(("U1-APog-mm", "U1-NA-mm"), POSITION),
    "Lower incisors": dict.fromkeys(("IMPA", "L1-NB", "L1-APog"), INCLINATION)
    | dict.fromkeys(("L1-APog-mm", "L1-NB-mm"), POSITION),
}


def verdict(allowed: Sequence[str], phrase: str = "{}") -> str:
    """Names every possibility, and says that it is uncertain where there are several."""
    *others, last = allowed
    text = phrase.format(f"{', '.join(others)} or {last}" if others else last)
    return text[0].upper() + text[1:] + " (uncertain)" * bool(others)


def skeletal_class(anb: Measure) -> str | None:
    """Such as "Class II", or "Class I or II (uncertain)" where the interval allows both."""
    allowed = SKELETAL.allowed(anb, CLASS_I_ANB)
    return verdict(allowed, SKELETAL.phrase) if allowed else None

"""A mouth's stage, grade and extent after Tonetti et al. (2018), where the evidence has them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from dentometry.perio import staging
from dentometry.perio.mouth import LOWER, UPPER, ChartedTooth, Mouth, Reading
from dentometry.perio.staging import Stage
from dentometry.perio.tooth import SIDES

Grade = Literal["A", "B", "C"]
Spread = Literal["localised", "molar/incisor pattern", "generalised"]
STAGES: tuple[Stage, ...] = ("I", "II", "III-IV")
GRADES: tuple[Grade, ...] = ("A", "B", "C")
GRADE_B_FROM = 0.25
GRADE_C_ABOVE = 1.0
GENERALISED_FROM_PCT = 30
FULL_MOUTH_TEETH = 20
FULL_MOUTH_PER_SEXTANT = 2
_SEXTANTS = [part for arch in (UPPER, LOWER) for part in (arch[:5], arch[5:11], arch[11:])]
_NEIGHBOURS = {frozenset(pair) for arch in (UPPER, LOWER) for pair in pairwise(arch)}
_INCISORS, _MOLARS = {1, 2}, {6, 7, 8}


@dataclass(frozen=True)
class Staging:
    stage: Stage
    """The worst site's."""
    possible: tuple[Stage, ...]
    """What the intervals allow."""
    on_two_teeth: Stage
    """The highest stage that two teeth which are not neighbours both reach, with clear loss."""


@dataclass(frozen=True)
class Grading:
    loss_per_year: float
    possible: tuple[Grade, ...]


@dataclass(frozen=True)
class Extent:
    teeth_at_stage: int
    possible: tuple[Spread, ...]


def site_stage(reading: Reading) -> Stage:
    return staging.stage(reading.loss, reading.interval)


def is_clear(reading: Reading) -> bool:
    """A figure of any size may be noise while its interval reaches 0."""
    return reading.interval[0] > 0


def stage(mouth: Mouth) -> Staging | None:
    """Two teeth make it a case of periodontitis; then the worst site sets the stage."""
    clear = [
        reading
        for tooth in mouth.placed.values()
        for reading in tooth.readings.values()
        if is_clear(reading)
    ]
    supported = [
        name
        for rank, name in enumerate(STAGES)
        if _two_apart({reading.fdi for reading in clear if _rank(reading.loss) >= rank})
    ]
    if not supported or (worst := mouth.worst) is None:
        return None
    low, high = _worst_interval(mouth)
    return Staging(STAGES[_rank(worst.loss)], STAGES[_rank(low) : _rank(high) + 1], supported[-1])


def grade(mouth: Mouth) -> Grading | None:
    worst = mouth.worst
    if worst is None or worst.age is None or worst.age <= 0 or stage(mouth) is None:
        return None
    rates = [end / worst.age for end in _worst_interval(mouth)]
    low, high = ((rate >= GRADE_B_FROM) + (rate > GRADE_C_ABOVE) for rate in rates)
    return Grading(worst.loss / worst.age, GRADES[low : high + 1])


def is_full_mouth(mouth: Mouth) -> bool:
    """A missing tooth looks like one that no film shows, so this asks for coverage, not for 32."""
    measured = {fdi for fdi, tooth in mouth.placed.items() if tooth.readings}
    return len(measured) >= FULL_MOUTH_TEETH and all(
        len(measured.intersection(sextant)) >= FULL_MOUTH_PER_SEXTANT for sextant in _SEXTANTS
    )


def extent(mouth: Mouth) -> Extent | None:
    if not is_full_mouth(mouth) or (staged := stage(mouth)) is None:
        return None
    rank, teeth = STAGES.index(staged.stage), mouth.teeth

    def having(test: Callable[[Reading], bool]) -> list[ChartedTooth]:
        return [tooth for tooth in teeth if any(map(test, tooth.readings.values()))]

    at_stage = having(lambda reading: site_stage(reading) == staged.stage)
    surely = having(lambda reading: is_clear(reading) and _rank(reading.interval[0]) >= rank)
    maybe = having(lambda r: site_stage(r) != "none" and _rank(r.interval[1]) >= rank)
    unknown = [tooth for tooth in teeth if len(tooth.readings) < len(SIDES) and tooth not in maybe]
    needed = GENERALISED_FROM_PCT * len(teeth) / 100
    possible: list[Spread] = []
    if len(surely) < needed:
        if not (_molars_and_incisors(surely) and _molars_and_incisors(maybe + unknown)):
            possible.append("localised")
        if _molars_and_incisors(at_stage):
            possible.append("molar/incisor pattern")
    if len(maybe) + len(unknown) >= needed:
        possible.append("generalised")
    return Extent(len(at_stage), tuple(possible))


def _rank(loss: float) -> int:
    """Its place in `STAGES`, once it is known that there is loss."""
    return (loss >= staging.STAGE_II_FROM) + (loss > staging.STAGE_III_ABOVE)


def _two_apart(numbers: set[int | None]) -> bool:
    # No three teeth are all each other's neighbours.
    return len(numbers) > 1 and numbers not in _NEIGHBOURS


def _worst_interval(mouth: Mouth) -> tuple[float, float]:
    """Of the worst loss, which may in truth be at another site than the worst figure."""
    lows, highs = zip(*(reading.interval for reading in mouth.readings), strict=True)
    return max(lows), max(highs)


def _molars_and_incisors(teeth: Sequence[ChartedTooth]) -> bool:
    positions = {(tooth.fdi or 0) % 10 for tooth in teeth}
    return positions <= _INCISORS | _MOLARS and all(positions & k for k in (_INCISORS, _MOLARS))

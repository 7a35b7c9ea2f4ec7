"""Several periapicals of one patient as one mouth, in which each tooth counts once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from dentometry.perio.bone_loss import MeasuredTooth
from dentometry.perio.numbering import FDI_NUMBERS, PLACES, fdi_number
from dentometry.perio.tooth import SIDES, Side

UPPER, LOWER = (
    tuple(fdi_number(abs(place), upper, place < 0) for place in PLACES.tolist())
    for upper in (True, False)
)
"""Each arch's FDI numbers, from the patient's right to their left."""
_DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class Film:
    teeth: Sequence[MeasuredTooth]
    age: float | None = None
    taken: date | None = None
    is_approved: bool = False


@dataclass(frozen=True)
class Reading:
    """One site's bone loss, in percent, from the film that counts for it."""

    fdi: int | None
    side: Side
    loss: float
    interval: tuple[float, float]
    taken: date | None
    age: float | None
    is_checked: bool
    """By a clinician, who approved the film or placed one of the site's points."""

    @property
    def badness(self) -> tuple[object, ...]:
        """The loss. The rest only breaks ties, so that the order of the films never matters."""
        ties = -(self.age or 999), _day(self), self.fdi or 0, self.side, self.is_checked
        return self.loss, self.interval, *ties


@dataclass(frozen=True)
class ChartedTooth:
    fdi: int | None
    readings: dict[Side, Reading]
    """A site that no film could measure has none."""
    furcation_involved: bool


@dataclass(frozen=True)
class Mouth:
    placed: dict[int, ChartedTooth]
    """By FDI number."""
    unplaced: tuple[ChartedTooth, ...]
    """Teeth with no number, or with the number of another tooth in the same film."""
    films: int
    dates: tuple[date | None, ...]
    """The films' dates, each once and the earliest first. None stands for the undated."""

    @property
    def teeth(self) -> list[ChartedTooth]:
        return [*self.placed.values(), *self.unplaced]

    @property
    def readings(self) -> list[Reading]:
        return [reading for tooth in self.teeth for reading in tooth.readings.values()]

    @property
    def worst(self) -> Reading | None:
        return max(self.readings, key=lambda reading: reading.badness, default=None)

    @property
    def sites(self) -> int:
        return len(SIDES) * len(self.teeth)

    @property
    def unmeasured(self) -> int:
        return self.sites - len(self.readings)


def chart(films: Sequence[Film]) -> Mouth:
    views: dict[int, list[ChartedTooth]] = defaultdict(list)
    unplaced = []
    for film in films:
        age = _age_at(film, films)
        uses = Counter(tooth.fdi for tooth in film.teeth)
        for tooth in film.teeth:
            view = _view(tooth, film, age)
            # Of two teeth with one number, either may be the one that is wrong.
            if view.fdi is not None and uses[view.fdi] == 1:
                views[view.fdi].append(view)
            else:
                unplaced.append(view)
    return Mouth(
        placed={fdi: _merged(views[fdi]) for fdi in sorted(views)},
        unplaced=tuple(unplaced),
        films=len(films),
        dates=tuple(dict.fromkeys(film.taken for film in sorted(films, key=_day))),
    )


def _day(dated: Film | Reading) -> date:
    return dated.taken or date.min


def _age_at(film: Film, films: Sequence[Film]) -> float | None:
    """An age given for one film serves the others. The youngest gives the worst grade."""
    if film.age:
        return film.age
    ages = (other.age + _years(other.taken, film.taken) for other in films if other.age)
    return min((age for age in ages if age > 0), default=None)


def _years(start: date | None, end: date | None) -> float:
    return (end - start).days / _DAYS_A_YEAR if start and end else 0.0


def _view(tooth: MeasuredTooth, film: Film, age: float | None) -> ChartedTooth:
    fdi = tooth.fdi if tooth.fdi in FDI_NUMBERS else None
    edited = {name for name, point in tooth.landmarks.items() if point.source == "edited"}

    def is_checked(side: Side) -> bool:
        return film.is_approved or not edited.isdisjoint({f"CEJ-{side[0]}", f"BL-{side[0]}"})

    readings = {
        side: Reading(
            fdi, side, site.bone_loss_pct, site.interval, film.taken, age, is_checked(side)
        )
        for side, site in tooth.sites.items()
        if site.bone_loss_pct is not None and site.interval is not None
    }
    return ChartedTooth(fdi, readings, tooth.furcation == "involved")


def _merged(views: Sequence[ChartedTooth]) -> ChartedTooth:
    readings = {
        side: max(found, key=lambda one: (_day(one), one.is_checked, one.badness))
        for side in SIDES
        if (found := [view.readings[side] for view in views if side in view.readings])
    }
    # Most furcation lesions are missed, so a film that shows none does not overrule one that does.
    return ChartedTooth(views[0].fdi, readings, any(view.furcation_involved for view in views))

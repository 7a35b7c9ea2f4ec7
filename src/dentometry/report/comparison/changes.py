"""The comparison of two results, as figures."""

from dataclasses import dataclass, field
from math import hypot

from dentometry.ceph.measures import Measure, Unit
from dentometry.ceph.superimposition import (
    BASES,
    Superimposition,
    UnregisteredError,
    registered,
    superimpose,
)
from dentometry.core.intervals import INTERVAL_SDS
from dentometry.io.result import Result
from dentometry.perio.bone_loss import Site
from dentometry.perio.change import Film, pair_teeth
from dentometry.perio.tooth import SIDES, Side
from dentometry.report.perio_wording import tooth_name

WHEN = ("before", "after")


@dataclass(frozen=True)
class Change:
    before: float | None
    after: float | None
    unit: Unit
    sds: tuple[float | None, float | None]

    @property
    def change(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before

    @property
    def uncertainty(self) -> float | None:
        """Half the change's 95% interval. The two images' errors count as independent."""
        first, second = self.sds
        return None if first is None or second is None else INTERVAL_SDS * hypot(first, second)

    @property
    def interval(self) -> tuple[float, float] | None:
        change, reach = self.change, self.uncertainty
        return None if change is None or reach is None else (change - reach, change + reach)

    @property
    def exceeds(self) -> bool | None:
        return None if self.interval is None else self.interval[0] > 0 or self.interval[1] < 0


@dataclass(frozen=True)
class SiteChange:
    fdi: int | None
    tooth: str
    """As reports name it."""
    side: Side
    bone_loss_pct: Change
    cej_to_bone_mm: Change


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Result
    after: Result
    superimpositions: list[Superimposition] = field(default_factory=list)
    measures: dict[str, Change] = field(default_factory=dict)
    sites: list[SiteChange] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The superimpositions and teeth that could not be compared, and why."""
    warnings: list[str] = field(default_factory=list)

    @property
    def results(self) -> dict[str, Result]:
        return dict(zip(WHEN, (self.before, self.after), strict=True))


def of_cephalograms(before: Result, after: Result) -> Comparison:
    measures = {
        key: Change(first.value, second.value, first.unit, (_sd(first), _sd(second)))
        for key, first in before.measures.items()
        if (second := after.measures.get(key)) and (first.value, second.value) != (None, None)
    }
    comparison = Comparison(before, after, measures=measures)
    for base in BASES:
        tracings = []
        for when, result in comparison.results.items():
            assert result.image.spacing_mm
            try:
                tracings.append(registered(result.landmarks, result.image.spacing_mm, base))
            except UnregisteredError as error:
                comparison.left_out[base.name] = f"the tracing {when} {error}"
        if base.name not in comparison.left_out:
            comparison.superimpositions.append(superimpose(base, *tracings))
    return comparison


def _sd(measure: Measure) -> float | None:
    return measure.interval and (measure.interval[1] - measure.interval[0]) / 2 / INTERVAL_SDS


def of_periapicals(before: Result, after: Result) -> Comparison:
    films = (Film(r.teeth, r.image.aspect, r.review.state == "approved") for r in (before, after))
    pairing = pair_teeth(*films)
    sites = [
        SiteChange(
            before.teeth[i].fdi,
            tooth_name(before, i),
            side,
            *_site(before.teeth[i].sites[side], after.teeth[j].sites[side]),
        )
        for i, j in pairing.pairs
        for side in SIDES
    ]
    shared = {tooth.fdi for tooth in before.teeth} & {tooth.fdi for tooth in after.teeth} - {None}
    left_out = {}
    for when, result, reasons in zip(WHEN, (before, after), pairing.unpaired, strict=True):
        for index, reason in sorted(reasons.items()):
            which = "" if result.teeth[index].fdi in shared else f" {when}"
            left_out[f"Tooth {tooth_name(result, index)}{which}"] = reason
    return Comparison(before, after, sites=sites, left_out=left_out)


def _site(a: Site, b: Site) -> tuple[Change, Change]:
    return (
        Change(a.bone_loss_pct, b.bone_loss_pct, "%", (a.bone_loss_sd, b.bone_loss_sd)),
        Change(a.cej_to_bone_mm, b.cej_to_bone_mm, "mm", (a.cej_to_bone_sd, b.cej_to_bone_sd)),
    )

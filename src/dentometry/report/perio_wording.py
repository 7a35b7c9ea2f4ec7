"""What every report says of a periapical."""

import math
from collections import Counter

from dentometry.io.result import Result
from dentometry.perio.bone_loss import Site
from dentometry.perio.numbering import number_in
from dentometry.perio.staging import stage_is_open
from dentometry.perio.tooth import FINDINGS, Side, Tooth, apex_of
from dentometry.report.wording import MISSING, counted, quantity, span

OPEN_MARK = "*"
OPEN_STAGE = f"{OPEN_MARK} The 95% interval reaches into another stage."
NUMBERINGS = {"fdi": "FDI", "universal": "Universal"}
NOT_SEEN = "A radiograph misses most furcation, ridge and ligament lesions."
PROBING = "A diagnosis needs probing too."


def tooth_name(result: Result, index: int) -> str:
    """A tooth without a number still needs a name that ties the picture to the table."""
    fdi = result.teeth[index].fdi
    return number_in(result.numbering, fdi) if fdi else f"?{index + 1}"


def loss(site: Site) -> str:
    return quantity(site.bone_loss_pct, "%", decimals=1)


def loss_interval(site: Site) -> str:
    return MISSING if site.interval is None else whole_span(site.interval)


def whole_span(interval: tuple[float, float]) -> str:
    """Rounded outward, so that one that passes a stage's bound is seen to."""
    return span((math.floor(interval[0]), math.ceil(interval[1])), "%", decimals=0)


def is_open(site: Site) -> bool:
    return site.interval is not None and stage_is_open(site.interval)


def stage(site: Site) -> str:
    return MISSING if site.stage is None else site.stage + OPEN_MARK * is_open(site)


def sites(result: Result) -> list[tuple[str, Site]]:
    return [
        (f"{tooth_name(result, index)} {side}", site)
        for index, tooth in enumerate(result.teeth)
        for side, site in tooth.sites.items()
    ]


def worst_site(result: Result) -> tuple[str, Site] | None:
    measured = [(name, site) for name, site in sites(result) if site.bone_loss_pct is not None]
    return max(measured, key=lambda named: named[1].bone_loss_pct or 0.0, default=None)


def unmeasured(result: Result) -> str:
    """How many sites have no percentage, and each reason once."""
    if not result.teeth:
        return "No tooth could be measured."
    reasons = Counter(
        why_missing(tooth, side)
        for tooth in result.teeth
        for side, site in tooth.sites.items()
        if site.bone_loss_pct is None
    )
    total = len(sites(result))
    if not reasons:
        return f"All {total} sites were measured."
    causes = "; ".join(f"{why} ({n})" if len(reasons) > 1 else why for why, n in reasons.items())
    return f"{reasons.total()} of {total} sites could not be measured ({MISSING}): {causes}."


def why_missing(tooth: Tooth, side: Side) -> str:
    if not {f"CEJ-{side[0]}", f"BL-{side[0]}"} <= tooth.landmarks.keys():
        return "CEJ or bone level not in view"
    if apex_of(tooth.roots, side) not in tooth.landmarks:
        return "apex not in view"
    return "bone level or root length too unclear"


def findings(result: Result) -> list[str]:
    if not (result.teeth or result.findings):
        return ["Ridges and ligament spaces were not assessed."]
    counts = Counter[str](finding.kind for finding in result.findings)
    absent = "none marked" if result.is_traced_by_hand else "not seen"
    return [f"{name} ({kind}): {_seen(counts[kind]) or absent}." for kind, name in FINDINGS.items()]


def _seen(count: int) -> str:
    return f"seen in {counted(count, 'place', 'places')}" if count else ""


def notes(result: Result) -> list[str]:
    opened = [OPEN_STAGE] if any(is_open(site) for _, site in sites(result)) else []
    system = NUMBERINGS[result.numbering]
    numbers = f"Tooth numbers ({system}) are suggestions."
    if result.review.state == "approved":
        numbers = f"Tooth numbers are {system}."
    return [*opened, NOT_SEEN, f"{numbers} {PROBING}"]

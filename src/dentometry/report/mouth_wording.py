"""What every report says of one patient's periapicals together."""

from dentometry.ceph.summary import verdict
from dentometry.perio import assessment
from dentometry.perio.mouth import Mouth
from dentometry.perio.numbering import Numbering, number_in
from dentometry.report.perio_wording import NOT_SEEN, PROBING, whole_span
from dentometry.report.wording import NOT_KNOWN, Statement, capitalised, counted, quantity

NOT_GIVEN = "Not given"
_NEEDS_STAGE = "It needs a stage."


def summary(mouth: Mouth, numbering: Numbering) -> list[Statement]:
    return [
        _worst_site(mouth, numbering),
        _unmeasured(mouth),
        _stage(mouth, numbering),
        _grade(mouth),
        _extent(mouth),
    ]


def notes(mouth: Mouth) -> list[str]:
    lines = []
    if len(mouth.dates) > 1:
        days = ", ".join(day.isoformat() if day else "undated" for day in mouth.dates)
        undated = " An undated film counts as the earliest." * (None in mouth.dates)
        lines.append(
            f"The films are of different dates ({days}). "
            f"Each site is from the latest film that measured it.{undated}"
        )
    if mouth.unplaced:
        lines.append(
            f"Not on the chart: {_teeth(len(mouth.unplaced))} with no number, or with a number "
            "used twice in one film. Such teeth count toward the worst site and the totals, once "
            "for each film that shows them. Correct the numbers to place them."
        )
    return [*lines, NOT_SEEN, PROBING]


def _teeth(count: int) -> str:
    return counted(count, "tooth", "teeth")


def _name(fdi: int | None, numbering: Numbering) -> str:
    return number_in(numbering, fdi) if fdi else "unnumbered tooth"


def _worst_site(mouth: Mouth, numbering: Numbering) -> Statement:
    if (worst := mouth.worst) is None:
        return Statement("Worst site", NOT_KNOWN, "No site could be measured.")
    detail = f"95% interval {whole_span(worst.interval)}%."
    if not assessment.is_clear(worst):
        detail += " It reaches 0, so there may be no loss."
    if len(mouth.dates) > 1 and worst.taken:
        detail += f" From the film of {worst.taken}."
    if mouth.films > 1 and not worst.is_checked:
        detail += " No clinician has checked this site."
    site = capitalised(f"{_name(worst.fdi, numbering)} {worst.side}")
    return Statement("Worst site", f"{site}, {quantity(worst.loss, '%')} bone loss", detail)


def _unmeasured(mouth: Mouth) -> Statement:
    seen = f"{_teeth(len(mouth.teeth))} in {counted(mouth.films, 'film', 'films')}."
    return Statement("Not measured", f"{mouth.unmeasured} of {mouth.sites} sites", seen)


def _stage(mouth: Mouth, numbering: Numbering) -> Statement:
    topic = "Radiographic stage"
    involved = sorted(_name(t.fdi, numbering) for t in mouth.teeth if t.furcation_involved)
    furcation = [f"Furcation involved: {', '.join(involved)}."] * bool(involved)
    if (staged := assessment.stage(mouth)) is None:
        needs = "It needs clear loss on two numbered teeth that are not neighbours."
        return Statement(topic, NOT_GIVEN, " ".join([needs, *furcation]))
    text = verdict(staged.possible, _at_least(mouth) + "stage {}")
    is_open = len(staged.possible) > 1
    detail = [f"The worst site reads stage {staged.stage}."]
    if is_open:
        detail.append("The 95% intervals reach into another stage.")
    if staged.on_two_teeth != staged.stage:
        detail.append(
            f"Two teeth that are not neighbours support only stage {staged.on_two_teeth}."
        )
    if not assessment.is_full_mouth(mouth):
        detail.append("Teeth that are not in view may be worse.")
    if involved and "III-IV" not in staged.possible:
        text, is_open = f"{text}, possibly III", True
    return Statement(topic, text, " ".join(detail + furcation), is_open)


def _at_least(mouth: Mouth) -> str:
    return "at least " if mouth.unmeasured else ""


def _grade(mouth: Mouth) -> Statement:
    graded, worst = assessment.grade(mouth), mouth.worst
    if graded is None or worst is None:
        needs = "It needs the patient's age." if assessment.stage(mouth) else _NEEDS_STAGE
        return Statement("Grade", NOT_GIVEN, needs)
    is_open = len(graded.possible) > 1
    detail = (
        f"Worst loss over age: {quantity(worst.loss, '%')} / {round(worst.age or 0, 1):g} = "
        f"{graded.loss_per_year:.2f}. A is under {assessment.GRADE_B_FROM}, "
        f"and C above {assessment.GRADE_C_ABOVE}."
    )
    if is_open:
        detail += " The 95% intervals reach into another grade."
    floor = "" if graded.possible == ("C",) else _at_least(mouth)
    return Statement("Grade", verdict(graded.possible, floor + "grade {}"), detail, is_open)


def _extent(mouth: Mouth) -> Statement:
    extent, staged = assessment.extent(mouth), assessment.stage(mouth)
    if extent is None or staged is None:
        needs = (
            f"It needs a full-mouth series: {assessment.FULL_MOUTH_TEETH} measured teeth, "
            f"with {assessment.FULL_MOUTH_PER_SEXTANT} in every sextant."
        )
        is_full = assessment.is_full_mouth(mouth)
        return Statement("Extent", NOT_GIVEN, _NEEDS_STAGE if is_full else needs)
    is_open, teeth = len(extent.possible) > 1, len(mouth.teeth)
    detail = (
        f"Stage {staged.stage} on {extent.teeth_at_stage} of {teeth} teeth "
        f"({100 * extent.teeth_at_stage // teeth}%). "
        f"Generalised is from {assessment.GENERALISED_FROM_PCT}%."
    )
    if is_open:
        detail += " The 95% intervals or the unmeasured sites leave it open."
    return Statement("Extent", verdict(extent.possible), detail, is_open)

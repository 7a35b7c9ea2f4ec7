"""Made-up teeth with given percentages."""

from dentometry.perio.bone_loss import MeasuredTooth, Site
from dentometry.perio.mouth import LOWER, UPPER, Film, chart
from dentometry.perio.staging import stage


def site(loss, reach):
    if loss is None:
        return Site()
    interval = (max(loss - reach, 0), min(loss + reach, 100))
    return Site(bone_loss_pct=loss, interval=interval, stage=stage(loss, interval))


def tooth(fdi, mesial, distal=0, reach=2, furcation=None):
    return MeasuredTooth(
        roots=1,
        fdi=fdi,
        box=(0, 0, 1, 1),
        axis_deg=0,
        crown="up",
        score=1,
        landmarks={},
        outline=(),
        sites={"mesial": site(mesial, reach), "distal": site(distal, reach)},
        furcation=furcation,
    )


def mouth(*teeth, age=None):
    return chart([Film(teeth, age)])


def full_mouth(losses, without=(18, 28, 38, 48)):
    return mouth(*(tooth(fdi, losses.get(fdi, 0)) for fdi in UPPER + LOWER if fdi not in without))

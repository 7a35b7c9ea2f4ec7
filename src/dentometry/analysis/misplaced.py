"""Points of a clinician's that lie where no such point can, after a slip of the hand."""

from collections.abc import Iterator

import numpy as np

from dentometry.core.geometry import dot, extent, inside, unit
from dentometry.io.result import Result
from dentometry.perio.tooth import FURCATION_LEVELS, Tooth
from dentometry.report.perio_wording import tooth_name

MISPLACED = "Check "
CROWNWARD_MM = 2.0
BESIDE_TOOTH_MM = 4.0
_BELOW = {"BL-m": "CEJ-m", "BL-d": "CEJ-d"} | dict.fromkeys(FURCATION_LEVELS, "FA")


def misplaced(result: Result, pixel: tuple[float, float]) -> Iterator[str]:
    """A warning for each. They are still measured, since the clinician may know better."""
    image = extent((result.image.width, result.image.height))
    for name, landmark in result.landmarks.items():
        if landmark.source == "edited" and not inside(landmark.point, image):
            yield f"{MISPLACED}{name}: it lies outside the image."
    for index, tooth in enumerate(result.teeth):
        for name, fault in _of_tooth(tooth, pixel):
            yield f"{MISPLACED}{name} of tooth {tooth_name(result, index)}: it lies {fault}."


def _of_tooth(tooth: Tooth, pixel: tuple[float, float]) -> Iterator[tuple[str, str]]:
    edited = {name for name, landmark in tooth.landmarks.items() if landmark.source == "edited"}
    if not edited:
        return
    points = {name: landmark.point * pixel for name, landmark in tooth.landmarks.items()}
    low, high = np.reshape(tooth.box, (2, 2)) * pixel
    rootward = unit(tooth.rootward * pixel)
    for name, point in points.items():
        upper = _BELOW.get(name, name)
        if name in edited and np.max([low - point, point - high]) > BESIDE_TOOTH_MM:
            yield name, "far from that tooth"
        elif (
            edited & {name, upper}
            and dot(points.get(upper, point) - point, rootward) > CROWNWARD_MM
        ):
            yield name, f"on the crown's side of {upper}"

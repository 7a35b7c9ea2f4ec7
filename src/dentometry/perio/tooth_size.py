"""How large a pixel is, judged from the usual size of the teeth in view."""

from collections.abc import Sequence

import numpy as np

from dentometry.core.geometry import length
from dentometry.perio.bone_loss import Scale
from dentometry.perio.tooth import Tooth

# From CEJ to CEJ as a periapical shows it, by position: the training images' means for front
# teeth, premolars and molars, at their sensors' 33 pixels a millimetre.
UPPER_NECK_MM = (6.1, 6.1, 6.1, 5.5, 5.5, 8.8, 8.8, 8.8)
LOWER_NECK_MM = (4.7, 4.7, 4.7, 5.9, 5.9, 10.1, 10.1, 10.1)
RELATIVE_SD = 0.15
POSSIBLE_RATIO = 1.6
"""No spacing is believed that makes the teeth this many times larger or smaller than usual."""
NARROWEST_NECK = 0.15
"""As a share of the box's shorter side. CEJs that are closer lie on one side of the tooth."""


def has_neck(tooth: Tooth) -> bool:
    if not {"CEJ-m", "CEJ-d"} <= tooth.landmarks.keys():
        return False
    neck = length(tooth.landmarks["CEJ-m"].point - tooth.landmarks["CEJ-d"].point)
    return bool(neck > NARROWEST_NECK * np.subtract(tooth.box[2:], tooth.box[:2]).min())


def scale_from_teeth(teeth: Sequence[Tooth], aspect: float) -> Scale | None:
    widths = []
    for tooth in teeth:
        if has_neck(tooth):
            neck = (tooth.landmarks["CEJ-m"].point - tooth.landmarks["CEJ-d"].point) * (1, aspect)
            widths.append(_usual_neck_mm(tooth) / max(float(length(neck)), 1.0))
    if not widths:
        return None
    width = float(np.median(widths))
    return Scale((width, width * aspect), RELATIVE_SD)


def _usual_neck_mm(tooth: Tooth) -> float:
    quadrant, position = divmod(tooth.fdi or {1: 15, 2: 36, 3: 16}[tooth.roots], 10)
    return (UPPER_NECK_MM if quadrant <= 2 else LOWER_NECK_MM)[position - 1]

"""The outline of each kind of tooth, in the units of the mouth's chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from dentometry.core.geometry import Array
from dentometry.perio.mouth import UPPER, Reading
from dentometry.report.drawing import smooth

# Rootward from the CEJ.
HEALTHY, FURCATION = 8, 22


@dataclass(frozen=True)
class Glyph:
    """Around the middle of the CEJ, with the root toward positive y."""

    crown: Array
    root: Array
    palatal_root: Array | None
    neck: float
    """Half its width."""

    def depth(self, reading: Reading) -> float:
        return HEALTHY + reading.loss / 100 * (float(self.root[:, 1].max()) - HEALTHY)


# The right half of each outline, from the neck to the axis.
_CROWNS: dict[str, Sequence[tuple[float, float]]] = {
    "incisor": [(11, 0), (15, -12), (17, -26), (16, -34), (11, -36), (0, -36)],
    "canine": [(11, 0), (16, -11), (17.5, -22), (13, -30), (4, -36.5), (0, -38)],
    "premolar": [(12, 0), (17.5, -10), (19, -20), (15, -28), (5, -33.5), (0, -35)],
    "molar": [(21, 0), (27, -10), (28, -21), (23, -31), (14, -34), (5, -31), (0, -29)],
}
_ROOTS: dict[str, Sequence[tuple[float, float]]] = {
    "incisor": [(11, 0), (10.5, 18), (8, 42), (3.5, 64), (0, 68)],
    "canine": [(11, 0), (11, 20), (8, 48), (3.2, 73), (0, 77)],
    "premolar": [(12, 0), (11, 18), (8, 42), (3.5, 64), (0, 68)],
    "molar": [(21, 0), (22, 18), (22, 42), (17, 63), (12.5, 63), (10, 43), (5, 25), (0, 20)],
}
_KINDS = ("incisor",) * 2 + ("canine",) + ("premolar",) * 2 + ("molar",) * 3
_NARROWED = {(True, 2): 0.85, (False, 1): 0.74, (False, 2): 0.8, (True, 8): 0.9, (False, 8): 0.92}


@cache
def glyph_of(fdi: int) -> Glyph:
    upper, position = fdi in UPPER, fdi % 10
    kind, narrowed = _KINDS[position - 1], _NARROWED.get((upper, position), 1.0)

    def whole(half: Sequence[tuple[float, float]]) -> Array:
        right = np.array(half) * (narrowed, 1)
        return smooth(np.vstack([right, right[-2::-1] * (-1, 1)]), 4)

    root = whole(_ROOTS[kind])
    palatal = whole(_ROOTS["premolar"]) * (1, 1.04) if upper and kind == "molar" else None
    return Glyph(whole(_CROWNS[kind]), root, palatal, float(root[0, 0]))

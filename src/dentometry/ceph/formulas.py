"""Every measure's formula, each once, whichever analyses use it.

An angle that patients take through 0° or 180° is signed; the others are plain.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from dentometry.ceph.landmarks import LANDMARKS
from dentometry.ceph.tracing import Tracing
from dentometry.core.geometry import Array, angle, signed_angle

Unit = Literal["deg", "mm", "%", "ratio"]
Formula = Callable[[Tracing], Array]


@dataclass(frozen=True)
class MeasureDefinition:
    name: str
    unit: Unit
    formula: Formula

    @cached_property
    def needs(self) -> tuple[str, ...]:
        """The landmarks that the formula reads, found by running it, so the two cannot differ."""
        return tuple(key for key in LANDMARKS if key in self._trial.points)

    @property
    def lines(self) -> list[tuple[str, str]]:
        """The ends of the lines and the lengths that it is measured on."""
        return [*self._trial.lines, *self._trial.lengths]

    @property
    def is_on_occlusal_plane(self) -> bool:
        return "occlusal" in vars(self._trial)

    @cached_property
    def _trial(self) -> Tracing:
        tracing = Tracing(defaultdict(lambda: np.full(2, np.nan)))
        self.formula(tracing)
        return tracing


def _palatal_tilt(t: Tracing) -> Array:
    return signed_angle(t.frankfort, t.maxillary)


def _facial_angle(t: Tracing) -> Array:
    return angle(-t.frankfort, t.line("N", "Pog"))


def _ab_plane(t: Tracing) -> Array:
    return signed_angle(t.line("A", "B"), t.line("N", "Pog"))


def _articular(t: Tracing) -> Array:
    return signed_angle(t.line("Ar", "S"), t.line("Ar", "Go")) % 360


def _modified_wits(t: Tracing) -> Array:
    # Frankfort says what "behind" is, because ISBI's 19 points hold no occlusal plane.
    ahead = t.ahead_along(t.frankfort, "U1", "L1")
    return np.where(np.isnan(ahead), np.nan, np.where(ahead < 0, -1, 1) * t.distance("L1", "U1"))


def _lower_face_height(t: Tracing) -> Array:
    return 100 * t.below(t.maxillary, "Me", "ANS") / t.below(t.maxillary, "Me", "N")


def _deg(name: str, formula: Formula) -> MeasureDefinition:
    return MeasureDefinition(name, "deg", formula)


def _mm(name: str, formula: Formula) -> MeasureDefinition:
    return MeasureDefinition(name, "mm", formula)


MEASURES: dict[str, MeasureDefinition] = {
    # The eight of the ISBI 2015 challenge
    "ANB": _deg("ANB", lambda t: t.corner("S", "N", "A") - t.corner("S", "N", "B")),
    "SNB": _deg("SNB", lambda t: t.corner("S", "N", "B")),
    "SNA": _deg("SNA", lambda t: t.corner("S", "N", "A")),
    "ODI": _deg(
        "Overbite depth indicator",
        lambda t: angle(t.mandibular, t.line("A", "B")) + _palatal_tilt(t),
    ),
    "APDI": _deg(
        "Anteroposterior dysplasia indicator",
        lambda t: _facial_angle(t) + _ab_plane(t) + _palatal_tilt(t),
    ),
    "FHI": MeasureDefinition(
        "Face height ratio", "ratio", lambda t: t.distance("S", "Go") / t.distance("N", "Me")
    ),
    "SN-GoGn": _deg("SN to Go–Gn", lambda t: angle(t.cranial_base, t.line("Go", "Gn"))),
    "MW": _mm("Modified Wits", _modified_wits),
    # The jaws, front to back
    "Wits": _mm("Wits appraisal", lambda t: t.ahead_along(t.occlusal, "A", "B")),
    "facial-angle": _deg("Facial angle (depth)", _facial_angle),
    "convexity": _deg(
        "Angle of convexity", lambda t: signed_angle(t.line("N", "A"), t.line("A", "Pog"))
    ),
    "A-NPog": _mm("Convexity at A", lambda t: t.ahead_of("A", "N", "Pog")),
    "AB-plane": _deg("A–B plane angle", _ab_plane),
    "A-Nperp": _mm("A to N-perpendicular", lambda t: t.ahead_along(t.frankfort, "A", "N")),
    "Pog-Nperp": _mm("Pog to N-perpendicular", lambda t: t.ahead_along(t.frankfort, "Pog", "N")),
    "Co-A": _mm("Midface length", lambda t: t.distance("Co", "A")),
    "Co-Gn": _mm("Mandibular length", lambda t: t.distance("Co", "Gn")),
    # The jaws, top to bottom
    "FMA": _deg("Frankfort to mandibular plane", lambda t: angle(t.frankfort, t.mandibular)),
    "MMPA": _deg(
        "Maxillary to mandibular plane", lambda t: signed_angle(t.maxillary, t.mandibular)
    ),
    "SN-MxP": _deg("SN to maxillary plane", lambda t: signed_angle(t.cranial_base, t.maxillary)),
    "SN-OP": _deg("SN to occlusal plane", lambda t: signed_angle(t.cranial_base, t.occlusal)),
    "FH-OP": _deg("Cant of the occlusal plane", lambda t: signed_angle(t.frankfort, t.occlusal)),
    "Y-axis": _deg("Y-axis", lambda t: angle(t.frankfort, t.line("S", "Gn"))),
    "facial-axis": _deg("Facial axis", lambda t: angle(t.line("N", "Ba"), t.line("Pt", "Gn"))),
    "saddle": _deg("Saddle angle", lambda t: t.corner("N", "S", "Ar")),
    "articular": _deg("Articular angle", _articular),
    "gonial": _deg("Gonial angle", lambda t: t.corner("Ar", "Go", "Me")),
    "Bjork-sum": _deg(
        "Björk's sum",
        lambda t: t.corner("N", "S", "Ar") + _articular(t) + t.corner("Ar", "Go", "Me"),
    ),
    "ANS-Me": _mm("Lower face height", lambda t: t.distance("ANS", "Me")),
    "LFH": MeasureDefinition("Lower face height share", "%", _lower_face_height),
    # The incisors
    "U1-NA": _deg("U1 to NA, angle", lambda t: signed_angle(t.upper_incisor, t.line("N", "A"))),
    "U1-NA-mm": _mm("U1 to NA, distance", lambda t: t.ahead_of("U1", "N", "A")),
    "U1-APog-mm": _mm("U1 to A–Pog, distance", lambda t: t.ahead_of("U1", "A", "Pog")),
    "U1-MxP": _deg("U1 to maxillary plane", lambda t: angle(t.upper_incisor, -t.maxillary)),
    "L1-NB": _deg("L1 to NB, angle", lambda t: signed_angle(-t.line("N", "B"), t.lower_incisor)),
    "L1-NB-mm": _mm("L1 to NB, distance", lambda t: t.ahead_of("L1", "N", "B")),
    "L1-APog": _deg(
        "L1 to A–Pog, angle", lambda t: signed_angle(-t.line("A", "Pog"), t.lower_incisor)
    ),
    "L1-APog-mm": _mm("L1 to A–Pog, distance", lambda t: t.ahead_of("L1", "A", "Pog")),
    "IMPA": _deg("L1 to mandibular plane", lambda t: angle(t.lower_incisor, -t.mandibular)),
    "FMIA": _deg("L1 to Frankfort", lambda t: angle(t.lower_incisor, t.frankfort)),
    "interincisal": _deg(
        "Interincisal angle", lambda t: signed_angle(t.lower_incisor, t.upper_incisor) % 360
    ),
    "overjet": _mm("Overjet", lambda t: t.ahead_along(t.occlusal, "U1", "L1")),
    "overbite": _mm("Overbite", lambda t: t.below(t.occlusal, "U1", "L1")),
    # The profile
    "UL-E": _mm("Upper lip to E-line", lambda t: t.ahead_of("UL", "Prn", "PogS")),
    "LL-E": _mm("Lower lip to E-line", lambda t: t.ahead_of("LL", "Prn", "PogS")),
    "soft-convexity": _deg(
        "Soft-tissue convexity", lambda t: signed_angle(t.line("G", "Sn"), t.line("Sn", "PogS"))
    ),
}

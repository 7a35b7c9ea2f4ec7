"""The report's coded terms: DICOM's where its dictionary has one, and else the private scheme's."""

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from dentometry.ceph.landmarks import LANDMARKS
from dentometry.ceph.measures import MEASURES
from dentometry.perio.tooth import FINDINGS, KEYPOINTS
from dentometry.report.sr import strings

SCHEME = "99DENTOMETRY"


def private(value: str, meaning: str) -> Code:
    """A model bundle may bring names of its own, so they are made to fit."""
    return Code(
        strings.identifier(value, strings.SHORT) or "?", SCHEME, strings.line(meaning) or "?"
    )


LOWER = private("lower-95", "Lower bound of the 95% interval")
UPPER = private("upper-95", "Upper bound of the 95% interval")
SPACING_SOURCE = private("spacing-source", "Source of the pixel spacing")
WARNING = private("warning", "Warning")
CAUTION = private("caution", "Caution")
CORRECTION = private("correction", "Correction by a clinician")
FDI = private("fdi", "Tooth number (FDI)")
ROOTS = private("roots", "Number of roots")
FURCATION = private("furcation", "Furcation involvement")
BONE_LOSS = private("bone-loss", "Radiographic bone loss")
CEJ_TO_BONE = private("cej-to-bone", "Cemento-enamel junction to bone level")
PBL = private("pbl", "CEJ-to-bone distance over root length")
PBL_CLASS = private("pbl-class", "Class of CEJ-to-bone distance over root length")
STAGE = private("stage", "Radiographic stage of bone loss")
# TID 1500 names this container, but pydicom's dictionary lacks it.
EVALUATIONS = Code("C0034375", "UMLS", "Qualitative Evaluations")

UNITS = {
    "deg": codes.UCUM.Degree,
    "mm": codes.UCUM.Millimeter,
    "%": codes.UCUM.Percent,
    "ratio": codes.UCUM.Ratio,
}
PLACED_BY = {"model": codes.SCT.Automated, "edited": codes.SCT.Manual}
_POINTS = {key: point.name for key, point in (LANDMARKS | KEYPOINTS).items()}
_QUADRANTS = "MaxillaryRight", "MaxillaryLeft", "MandibularLeft", "MandibularRight"
_POSITIONS = (
    *("Central", "Lateral", "Canine", "FirstPremolar", "SecondPremolar"),
    *("FirstMolar", "SecondMolar", "ThirdMolar"),
)
_TEETH: dict[int | None, Code] = {
    10 * q + p: code
    for q, quadrant in enumerate(_QUADRANTS, 1)
    for p, position in enumerate(_POSITIONS, 1)
    for keyword, code in codes.cid4018.concepts.items()
    if quadrant + position in keyword
}


def point(key: str) -> Code:
    return codes.FMA.Nasion if key == "N" else private(key, _POINTS.get(key, key))


def measure(key: str) -> Code:
    return private(key, MEASURES[key].name if key in MEASURES else key)


def finding(kind: str) -> Code:
    return private(f"finding-{kind}", FINDINGS[kind])


def tooth(fdi: int | None) -> Code:
    return _TEETH.get(fdi, codes.SCT.Tooth)


def answer(value: object) -> Code:
    """One of the result file's own words, such as "mesial" or "III-IV"."""
    return private(str(value), str(value))

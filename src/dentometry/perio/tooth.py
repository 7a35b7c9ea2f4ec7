"""A tooth and a finding, as a model or a clinician gives them."""

from dataclasses import dataclass, field
from typing import Literal

from dentometry.core.geometry import Box
from dentometry.core.landmark import REGION_SDS, Landmark

Side = Literal["mesial", "distal"]
SIDES: tuple[Side, ...] = ("mesial", "distal")
KEYPOINTS = {
    "CEJ-m": "Cemento-enamel junction, mesial",
    "BL-m": "Bone level, mesial",
    "RL-m": "Apex of the mesial root",
    "CEJ-d": "Cemento-enamel junction, distal",
    "BL-d": "Bone level, distal",
    "RL-d": "Apex of the distal root",
    "RL-c": "Apex of the only root, or of the central one",
    "FA": "Furcation apex",
    "FBL-m": "Bone level in the furcation, mesial",
    "FBL-d": "Bone level in the furcation, distal",
    "ARR": "Lowest point of a resorbed ridge",
}
APEXES = {1: ("RL-c",), 2: ("RL-m", "RL-d"), 3: ("RL-m", "RL-d", "RL-c")}
FINDINGS = {"ARR": "Alveolar ridge resorption", "PLS": "Widened periodontal ligament space"}
READERS_RADIUS_MM = 0.5 * REGION_SDS
"""Of a clinician's point. The SD of 0.5 mm is assumed."""


@dataclass(frozen=True, kw_only=True)
class Tooth:
    roots: int
    fdi: int | None
    box: Box
    axis_deg: float
    """Clockwise from vertical, from -90 to 90."""
    crown: Literal["up", "down"]
    """Which end of the axis is the crown."""
    score: float
    landmarks: dict[str, Landmark]
    outline: tuple[tuple[float, float], ...]
    source: Literal["model", "edited"] = "model"
    """Edited where a clinician added the tooth."""
    removed: dict[str, Landmark] = field(default_factory=dict)
    """The model's points that a clinician took away."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    kind: Literal["ARR", "PLS"]
    box: Box
    score: float
    landmarks: dict[str, Landmark]
    """The ARR keypoint. A PLS finding has none."""
    source: Literal["model", "edited"] = "model"
    removed: dict[str, Landmark] = field(default_factory=dict)

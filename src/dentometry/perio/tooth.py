"""A tooth and a finding, as a model or a clinician gives them."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from dentometry.core.geometry import Affine, Array, Box, signed_angle
from dentometry.core.landmark import REGION_SDS, Landmark, LandmarkDefinition

Side = Literal["mesial", "distal"]
SIDES: tuple[Side, ...] = ("mesial", "distal")
_CEJ = "Where the enamel ends on the root, or the margin of a restoration that hides it"
_BONE = "Where the bone meets the root, and the ligament space has its normal width"
_IN_FURCATION = "Where the bone meets this root between the roots; on FA if no lesion is seen"
KEYPOINTS = {
    "CEJ-m": LandmarkDefinition("Cemento-enamel junction, mesial", _CEJ),
    "BL-m": LandmarkDefinition("Bone level, mesial", _BONE),
    "RL-m": LandmarkDefinition("Mesial apex", "The tip of the mesial root"),
    "CEJ-d": LandmarkDefinition("Cemento-enamel junction, distal", _CEJ),
    "BL-d": LandmarkDefinition("Bone level, distal", _BONE),
    "RL-d": LandmarkDefinition("Distal apex", "The tip of the distal root"),
    "RL-c": LandmarkDefinition("Apex", "The tip of the only root, or of the central one"),
    "FA": LandmarkDefinition("Furcation apex", "Where the roots part"),
    "FBL-m": LandmarkDefinition("Bone level in the furcation, mesial", _IN_FURCATION),
    "FBL-d": LandmarkDefinition("Bone level in the furcation, distal", _IN_FURCATION),
    "ARR": LandmarkDefinition("Resorbed ridge", "The lowest point of the ridge"),
}
APEXES = {1: ("RL-c",), 2: ("RL-m", "RL-d"), 3: ("RL-m", "RL-d", "RL-c")}
FURCATION_LEVELS = ("FBL-m", "FBL-d")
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
    unused: dict[str, Landmark] = field(default_factory=dict)
    """Points of another number of roots, kept in case that is changed back."""

    @property
    def rootward(self) -> Array:
        """A unit vector along the axis, in the image's pixels."""
        return Affine.turn(self.axis_deg)((0, 1 if self.crown == "up" else -1))


@dataclass(frozen=True, kw_only=True)
class Finding:
    kind: Literal["ARR", "PLS"]
    box: Box
    score: float
    landmarks: dict[str, Landmark]
    """The ARR keypoint. A PLS finding has none."""
    source: Literal["model", "edited"] = "model"
    removed: dict[str, Landmark] = field(default_factory=dict)


def keypoints_of(roots: int) -> tuple[str, ...]:
    furcation = ("FA", *FURCATION_LEVELS) if roots > 1 else ()
    return "CEJ-m", "BL-m", "CEJ-d", "BL-d", *APEXES[roots], *furcation


def apex_of(roots: int, side: Side) -> str:
    """The apex without which a site has no root length."""
    return "RL-c" if roots == 1 else f"RL-{side[0]}"


def axis_of(crownward: Array) -> tuple[float, Literal["up", "down"]]:
    """A tooth's `axis_deg` and `crown`, from a vector that runs from its root to its crown."""
    direction = float(signed_angle(np.array([0.0, -1.0]), crownward))
    return (direction + 90) % 180 - 90, "up" if -90 <= direction < 90 else "down"

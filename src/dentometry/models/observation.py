"""What a model saw, before any calibration or measuring."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from dentometry.core.geometry import Affine, Array
from dentometry.core.landmark import Landmark
from dentometry.models.manifest import Calibration
from dentometry.models.picture import Image
from dentometry.perio.tooth import Finding, Tooth

LEFT_OUT = "Out of view or on the picture's edge, and left out with their measures: "
NO_TOOTH = "No whole tooth was found. A tooth must show its neck, with the bone on both its sides."


def left_out(names: Sequence[str]) -> tuple[str, ...]:
    return (f"{LEFT_OUT}{', '.join(names)}.",) if names else ()


class NotFoundError(Exception):
    """The picture does not show what the model knows. The message is the cause and what to do."""


@dataclass(frozen=True, eq=False)
class ScoreMaps:
    """Heatmaps of crops that share a turn and a scale."""

    chances: Image
    to_file: Affine
    """From a crop's pixels, before each map's shift."""
    shifts: Array


@dataclass(frozen=True, eq=False)
class ToothMasks:
    """A segmenter's masks, overlapping as it gave them."""

    pixels: NDArray[np.bool_]
    """(masks, rows, columns)."""
    scores: Array
    to_file: Affine


@dataclass(frozen=True)
class Observation:
    """In the file's pixels. Regions have the shape that the networks propose, not yet the size."""

    landmarks: dict[str, Landmark] = field(default_factory=dict)
    teeth: tuple[Tooth, ...] = ()
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    evidence: float = 0.0
    """What the landmarks' clearness adds to the log odds that the picture is of their kind."""
    from_mean_skull: Affine | None = field(default=None, compare=False)
    score_maps: tuple[ScoreMaps, ...] = field(default=(), compare=False)
    masks: ToothMasks | None = field(default=None, compare=False)

    def calibrated(self, calibration: Calibration) -> "Observation":
        sized = calibration.size_regions
        return replace(
            self,
            landmarks=sized(self.landmarks, self.from_mean_skull),
            teeth=tuple(replace(one, landmarks=sized(one.landmarks)) for one in self.teeth),
            findings=tuple(replace(one, landmarks=sized(one.landmarks)) for one in self.findings),
        )

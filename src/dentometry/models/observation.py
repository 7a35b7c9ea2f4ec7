"""What a model saw, before any calibration or measuring."""

from dataclasses import dataclass, field, replace

from dentometry.core.landmark import Landmark
from dentometry.models.manifest import Calibration
from dentometry.perio.tooth import Finding, Tooth


class NotFoundError(Exception):
    """The picture does not show what the model knows. The message is the cause and what to do."""


@dataclass(frozen=True)
class Observation:
    """In the file's pixels. Regions have the shape that the networks propose, not yet the size."""

    landmarks: dict[str, Landmark] = field(default_factory=dict)
    teeth: tuple[Tooth, ...] = ()
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    evidence: float = 0.0
    """What the landmarks' clearness adds to the log odds that the picture is of their kind."""

    def calibrated(self, calibration: Calibration) -> "Observation":
        sized = calibration.size_regions
        return replace(
            self,
            landmarks=sized(self.landmarks),
            teeth=tuple(replace(one, landmarks=sized(one.landmarks)) for one in self.teeth),
            findings=tuple(replace(one, landmarks=sized(one.landmarks)) for one in self.findings),
        )

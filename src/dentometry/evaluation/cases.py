"""Labelled radiographs with what a model saw in them, straight from their files."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from dentometry.analysis.observing import kind_of, observe
from dentometry.core.errors import RefusedError, UsageError
from dentometry.datasets.sample import Sample
from dentometry.io.reader import read
from dentometry.models.bundle import Bundle
from dentometry.models.manifest import Calibration
from dentometry.models.observation import Observation


@dataclass(frozen=True)
class Case:
    sample: Sample
    seen: Observation
    """Empty where the image was refused, so that all its labels count as missed."""
    calibration: Calibration

    @property
    def calibrated(self) -> Observation:
        return self.seen.calibrated(self.calibration)

    @property
    def refused(self) -> bool:
        return self.seen == Observation()

    @property
    def found_nothing(self) -> bool:
        return not (self.seen.landmarks or self.seen.teeth)


def observe_all(bundle: Bundle, samples: Iterable[Sample]) -> list[Case]:
    cases = []
    for sample in samples:
        if sample.kind != kind_of(bundle):
            raise UsageError(
                f"the model {bundle.manifest.name} is not for the {sample.dataset} set"
            )
        radiograph = read(sample.path)
        try:
            _, seen = observe(radiograph, bundle=bundle)
        except RefusedError:
            seen = Observation()
        cases.append(Case(sample, seen, bundle.manifest.calibration))
    return cases


def under(calibration: Calibration, cases: Iterable[Case]) -> list[Case]:
    return [replace(case, calibration=calibration) for case in cases]

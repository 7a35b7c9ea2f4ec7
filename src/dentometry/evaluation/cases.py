"""Labelled radiographs with what a model saw in them, straight from their files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dentometry.analysis.observing import kind_of, observe
from dentometry.analysis.postprocessing import snapped, with_honest_regions
from dentometry.core.errors import RefusedError, UsageError
from dentometry.datasets.sample import Sample
from dentometry.io.reader import read
from dentometry.models.bundle import Bundle
from dentometry.models.manifest import Calibration
from dentometry.models.observation import Observation
from dentometry.perio.postprocess import Postprocess
from dentometry.perio.tooth import Tooth


@dataclass(frozen=True)
class Case:
    sample: Sample
    seen: Observation
    """Empty where the image was refused, so that all its labels count as missed."""
    calibration: Calibration
    unmoved: tuple[Tooth, ...] = ()
    """The teeth before post-processing."""

    @cached_property
    def calibrated(self) -> Observation:
        sized = self.seen.calibrated(self.calibration)
        return with_honest_regions(sized, self.unmoved) if self.unmoved else sized

    @property
    def refused(self) -> bool:
        return self.seen == Observation()

    @property
    def found_nothing(self) -> bool:
        return not (self.seen.landmarks or self.seen.teeth)


def observe_all(bundle: Bundle, samples: Iterable[Sample]) -> list[Case]:
    """With the points where the model put them, which is what a calibration is fitted on."""
    return observe_in_modes(bundle, samples, ["none"])["none"]


def observe_in_modes(
    bundle: Bundle, samples: Iterable[Sample], modes: Sequence[Postprocess]
) -> dict[Postprocess, list[Case]]:
    """The networks run once on each image, however many modes of post-processing follow."""
    cases: dict[Postprocess, list[Case]] = {mode: [] for mode in modes}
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
        for mode, own in cases.items():
            moved = replace(snapped(seen, mode, radiograph), masks=None, score_maps=())
            own.append(Case(sample, moved, bundle.manifest.calibration, seen.teeth))
    return cases


def under(calibration: Calibration, cases: Iterable[Case]) -> list[Case]:
    return [replace(case, calibration=calibration) for case in cases]

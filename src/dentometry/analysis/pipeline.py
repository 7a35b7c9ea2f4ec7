"""The one way through: file, radiograph, landmarks, measures, result."""

from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from dentometry.analysis import spacing as spacings
from dentometry.analysis.measuring import measured
from dentometry.analysis.observing import expected_kind, kind_of, observe
from dentometry.analysis.postprocessing import check_mode, snapped, with_honest_regions
from dentometry.analysis.settings import settings_digest
from dentometry.ceph.analyses import Norm, analyses_for
from dentometry.core.errors import UsageError
from dentometry.core.radiograph import Kind, Radiograph, Sex, Spacing
from dentometry.io.reader import read
from dentometry.io.result import NO_MODEL, ImageInfo, ModelInfo, Patient, Result, Review, Source
from dentometry.models.bundle import Bundle, open_bundle
from dentometry.perio.postprocess import Postprocess

OLDEST = 130
UNCALIBRATED = "The model is not calibrated, so its regions and intervals may be far too small."


@dataclass(frozen=True)
class Options:
    """Those of `analyze`, which says what each means. A run takes them from file to file."""

    spacing: float | None = None
    kind: Kind | None = None
    model: str | Path | None = None
    age: float | None = None
    sex: Sex | None = None
    norms: str | Path | None = None
    postprocess: Postprocess | None = None

    def check(self) -> Kind | None:
        """Raises `UsageError` for a wrong option, and returns the kind that the options ask for."""
        if self.norms is not None:
            analyses_for(self.age, self.sex, Path(self.norms))
        if self.spacing is not None and not 0 < self.spacing < inf:
            raise UsageError(
                f"the spacing is millimetres per pixel, above zero, not {self.spacing}"
            )
        if self.age is not None and not 0 <= self.age <= OLDEST:
            raise UsageError(f"the age is in years, from 0 to {OLDEST}, not {self.age}")
        if self.sex not in (None, "female", "male"):
            raise UsageError(f"the sex is female or male, not '{self.sex}'")
        expected = expected_kind(self.kind, None if self.model is None else open_bundle(self.model))
        check_mode(self.postprocess, expected)
        return expected

    def analyze(self, source: str | Path | Radiograph) -> Result:
        self.check()
        chosen = None if self.model is None else open_bundle(self.model)
        radiograph = source if isinstance(source, Radiograph) else read(source)
        radiograph = _with_given(self.spacing, radiograph)
        bundle, seen = observe(radiograph, self.kind, chosen)

        calibration = bundle.manifest.calibration
        mode = (
            "none" if kind_of(bundle) == "ceph" else self.postprocess or bundle.manifest.postprocess
        )
        moved = snapped(seen, mode, radiograph)
        observation = with_honest_regions(moved.calibrated(calibration), seen.teeth)
        used, objections = spacings.choose(radiograph.spacings, observation)
        patient = Patient(
            age=radiograph.age if self.age is None else self.age, sex=self.sex or radiograph.sex
        )
        found = Result(
            kind=kind_of(bundle),
            image=_image(radiograph).with_spacing(used),
            model=ModelInfo(
                name=bundle.manifest.name,
                version=bundle.manifest.version,
                postprocess=mode,
                interval_scales=calibration.interval_scales,
                bone_level_sd_mm=calibration.bone_level_sd_mm,
            ),
            settings_digest=self._digest(bundle),
            source=_source(radiograph),
            patient=patient,
            warnings=[
                *radiograph.warnings,
                *objections,
                *observation.warnings,
                *([] if calibration.region_scales else [UNCALIBRATED]),
            ],
            landmarks=observation.landmarks,
            norms=norms_for(kind_of(bundle), patient, self.norms),
            findings=list(observation.findings),
        )
        return measured(found.model_copy(update={"teeth": list(observation.teeth)}))

    def digest(self, kind: Kind) -> str:
        """What `Result.settings_digest` would be for an image of this kind."""
        return self._digest(open_bundle(self.model or kind))

    def _digest(self, bundle: Bundle) -> str:
        return settings_digest(
            bundle, self.spacing, self.age, self.sex, self.norms, self.postprocess
        )


def analyze(
    source: str | Path | Radiograph,
    *,
    spacing: float | None = None,
    kind: Kind | None = None,
    model: str | Path | None = None,
    age: float | None = None,
    sex: Sex | None = None,
    norms: str | Path | None = None,
    postprocess: Postprocess | None = None,
) -> Result:
    """Analyse a lateral cephalogram or a periapical radiograph.

    `spacing` is a pixel's width in millimetres; it, `age` and `sex` override the file's. With a
    `kind`, any other is refused. `model` is a bundled model's name or a bundle's folder, and
    `norms` a file of cephalometric norms. `postprocess` is what is done to a periapical's
    keypoints; by default the model chooses. Raises `RefusedError` where a file gets no result.
    """
    return Options(spacing, kind, model, age, sex, norms, postprocess).analyze(source)


def blank(radiograph: Radiograph, kind: Kind, spacing: float | None, norms: Path | None) -> Result:
    """A result with no points yet, for a clinician to trace an image that the models refuse."""
    radiograph = _with_given(spacing, radiograph)
    patient = Patient(age=radiograph.age, sex=radiograph.sex)
    return measured(
        Result(
            kind=kind,
            image=_image(radiograph).model_copy(update={"spacings_to_check": radiograph.spacings}),
            model=ModelInfo(name=NO_MODEL, version=""),
            source=_source(radiograph),
            patient=patient,
            review=Review(state="corrected"),
            warnings=list(radiograph.warnings),
            norms=norms_for(kind, patient, norms),
        )
    )


def norms_for(
    kind: Kind, patient: Patient, norms: str | Path | None
) -> dict[str, dict[str, Norm | None]]:
    path = None if norms is None else Path(norms)
    return analyses_for(patient.age, patient.sex, path) if kind == "ceph" else {}


def _with_given(spacing: float | None, radiograph: Radiograph) -> Radiograph:
    if spacing is None:
        return radiograph
    given = Spacing.of_width(spacing, radiograph.aspect)
    return replace(radiograph, spacings=(given, *radiograph.spacings))


def _image(radiograph: Radiograph) -> ImageInfo:
    width, height = radiograph.size
    return ImageInfo(
        width=width, height=height, spacing_mm=None, spacing_source=None, aspect=radiograph.aspect
    )


def _source(radiograph: Radiograph) -> Source:
    return Source(
        path=str(radiograph.path.absolute()) if radiograph.path else None,
        sha256=radiograph.sha256,
        sop_instance_uid=radiograph.sop_instance_uid,
    )

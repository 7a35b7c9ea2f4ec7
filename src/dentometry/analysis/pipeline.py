"""The one way through: file, radiograph, landmarks, measures, result."""

from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

from dentometry.analysis import spacing as spacings
from dentometry.analysis.observing import expected_kind, kind_of, observe
from dentometry.ceph.analyses import analyses_for
from dentometry.ceph.measures import measure
from dentometry.core.errors import UsageError
from dentometry.core.radiograph import Kind, Radiograph, Sex, Spacing
from dentometry.io.reader import read
from dentometry.io.result import ImageInfo, ModelInfo, Patient, Result, Source
from dentometry.models.bundle import open_bundle
from dentometry.models.manifest import Calibration
from dentometry.models.observation import Observation
from dentometry.perio.bone_loss import MeasuredTooth, Scale, measure_teeth
from dentometry.perio.tooth_size import scale_from_teeth

OLDEST = 130


def analyze(
    source: str | Path | Radiograph,
    *,
    spacing: float | None = None,
    kind: Kind | None = None,
    model: str | Path | None = None,
    age: float | None = None,
    sex: Sex | None = None,
    norms: str | Path | None = None,
) -> Result:
    """Analyse a lateral cephalogram or a periapical radiograph.

    `spacing` is a pixel's width in millimetres; it, `age` and `sex` override the file's. With a
    `kind`, any other is refused. `model` is a bundled model's name or a bundle's folder, and
    `norms` a file of cephalometric norms. Raises `RefusedError` where a file gets no result.
    """
    check_options(spacing, kind, model, age, sex, norms)
    chosen = None if model is None else open_bundle(model)
    radiograph = source if isinstance(source, Radiograph) else read(source)
    if spacing is not None:
        given = Spacing(spacing, spacing * radiograph.aspect, "option")
        radiograph = replace(radiograph, spacings=(given, *radiograph.spacings))
    bundle, observation = observe(radiograph, kind, chosen)

    calibration = bundle.manifest.calibration
    observation = observation.calibrated(calibration)
    used, objections = spacings.choose(radiograph.spacings, observation)
    patient = Patient(age=radiograph.age if age is None else age, sex=sex or radiograph.sex)
    measured: dict[str, Any] = {}
    if kind_of(bundle) == "ceph":
        pixel = (used.x, used.y) if used else (1.0, radiograph.aspect)
        measured = {
            "landmarks": observation.landmarks,
            "measures": measure(
                observation.landmarks, pixel, bool(used), calibration.interval_scales
            ),
            "norms": analyses_for(patient.age, patient.sex, None if norms is None else Path(norms)),
        }
    elif observation.teeth:
        scale = Scale((used.x, used.y)) if used else estimated_scale(observation, radiograph.aspect)
        measured = {
            "teeth": measured_teeth(observation, scale, calibration),
            "findings": observation.findings,
        }
    return Result(
        kind=kind_of(bundle),
        image=ImageInfo(
            width=radiograph.size[0],
            height=radiograph.size[1],
            spacing_mm=(used.x, used.y) if used else None,
            spacing_source=used.source if used else None,
            aspect=used.y / used.x if used else radiograph.aspect,
        ),
        model=ModelInfo(
            name=bundle.manifest.name,
            version=bundle.manifest.version,
            interval_scales=calibration.interval_scales,
            bone_level_sd_mm=calibration.bone_level_sd_mm,
        ),
        source=Source(
            path=str(radiograph.path.absolute()) if radiograph.path else None,
            sha256=radiograph.sha256,
            sop_instance_uid=radiograph.sop_instance_uid,
        ),
        patient=patient,
        warnings=[*radiograph.warnings, *objections, *observation.warnings],
        **measured,
    )


def check_options(
    spacing: float | None,
    kind: Kind | None,
    model: str | Path | None,
    age: float | None,
    sex: Sex | None,
    norms: str | Path | None,
) -> Kind | None:
    """Raises `UsageError` for a wrong option, and returns the kind that the options ask for."""
    if norms is not None:
        analyses_for(age, sex, Path(norms))
    if spacing is not None and not 0 < spacing < inf:
        raise UsageError(f"the spacing is millimetres per pixel, above zero, not {spacing}")
    if age is not None and not 0 <= age <= OLDEST:
        raise UsageError(f"the age is in years, from 0 to {OLDEST}, not {age}")
    if sex not in (None, "female", "male"):
        raise UsageError(f"the sex is female or male, not '{sex}'")
    return expected_kind(kind, None if model is None else open_bundle(model))


def estimated_scale(observation: Observation, aspect: float = 1.0) -> Scale:
    scale = scale_from_teeth(observation.teeth, aspect)
    assert scale is not None, "the predictor gives only teeth with both CEJs"
    return scale


def measured_teeth(
    observation: Observation, scale: Scale, calibration: Calibration
) -> list[MeasuredTooth]:
    interval_scale = calibration.interval_scales.get("bone_loss_pct", 1.0)
    return measure_teeth(observation.teeth, scale, interval_scale, calibration.bone_level_sd_mm)

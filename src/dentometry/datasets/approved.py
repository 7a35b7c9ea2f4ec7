"""A folder of result files, of which those that a clinician approved are labels."""

from dataclasses import replace
from math import dist
from pathlib import Path

import numpy as np

from dentometry.core.errors import RefusedError
from dentometry.core.landmark import Landmark
from dentometry.datasets.cleaning import jaw_of, tooth_from
from dentometry.datasets.headers import patient_key, with_numbered_patients
from dentometry.datasets.sample import LabelledFinding, LabelledTooth, Points, Sample
from dentometry.datasets.splits import splits_named
from dentometry.datasets.survey import Remark, Survey, folders_in, json_files, starts_with_keys
from dentometry.io.identity import identify
from dentometry.io.result import Result
from dentometry.io.result import load as load_result
from dentometry.io.source_image import source_image
from dentometry.perio.tooth import Finding, Tooth

LEAST_MOVE = 1.0
"""In pixels. A point that was picked up and put down again is still the model's."""


def holds(folder: Path) -> bool:
    return any(map(_is_result, json_files(folder)))


def survey(folder: Path) -> Survey:
    """Of two approvals of one image, the later counts."""
    approved, passed_over = [], []
    for path in (path for inner in folders_in(folder) for path in json_files(inner)):
        try:
            if not _is_result(path):
                continue
            result = load_result(path)
            if result.review.state != "approved":
                passed_over.append(Remark(path, "it is not approved", hurts=False))
            elif result.review.approved_digest != result.digest():
                passed_over.append(Remark(path, "it has changed since it was approved"))
            else:
                approved.append((result, path, _sample(result, path, folder)))
        except RefusedError as error:
            passed_over.append(Remark(path, str(error).removeprefix(f"{path}: ")))
    latest = {
        result.source.sha256: path
        for result, path, _ in sorted(approved, key=lambda one: _approval_time(one[0]))
    }
    samples = []
    for result, path, sample in approved:
        if (later := latest[result.source.sha256]) == path:
            samples.append(sample)
        else:
            passed_over.append(Remark(path, f"{later.name} approves its image later", hurts=False))
    return Survey(with_numbered_patients(samples), passed_over)


def _is_result(path: Path) -> bool:
    return starts_with_keys(path, "format", "kind", "spacing_source")


def _approval_time(result: Result) -> float:
    return result.review.approved_at.timestamp() if result.review.approved_at else 0.0


def _sample(result: Result, path: Path, folder: Path) -> Sample:
    if not (result.landmarks or result.teeth or result.findings):
        raise RefusedError("it has no points")
    image = source_image(result.source, path)
    teeth = tuple(_tooth(tooth) for tooth in result.teeth if tooth.landmarks)
    return Sample(
        name=image.stem,
        path=image,
        kind=result.kind,
        dataset=folder.resolve().name,
        splits=frozenset(splits_named(*path.relative_to(folder).parent.parts)),
        device=folder.resolve().name,
        # Not the file's: where a result has no spacing, the anatomy ruled the file's out.
        spacing_mm=result.image.spacing_mm[0] if result.image.spacing_mm else None,
        aspect=result.image.aspect,
        landmarks=_points(result.landmarks),
        left_alone=_left_alone(result.landmarks),
        jaw=jaw_of(teeth),
        teeth=teeth,
        unmeasurable=tuple(tooth.box for tooth in result.teeth if not tooth.landmarks),
        findings=tuple(map(_finding, result.findings)),
        patient=patient_key(identify(image, result.source.sha256, path)),
    )


def _points(landmarks: dict[str, Landmark]) -> Points:
    return {name: landmark.point for name, landmark in landmarks.items()}


def _left_alone(landmarks: dict[str, Landmark]) -> frozenset[str]:
    return frozenset(
        name
        for name, point in landmarks.items()
        if point.by_model and dist(point.point, point.by_model.point) < LEAST_MOVE
    )


def _tooth(tooth: Tooth) -> LabelledTooth:
    # A tooth that a clinician added has only a rectangle for an outline.
    is_outlined = tooth.source == "model" and len(tooth.outline) > 2
    labelled = tooth_from(
        tooth.box,
        tooth.roots,
        _points(tooth.landmarks),
        outline=np.array(tooth.outline, dtype=float) if is_outlined else None,
        axis_deg=tooth.axis_deg,
        position=tooth.fdi and tooth.fdi % 10,
    )
    return replace(labelled, left_alone=_left_alone(tooth.landmarks))


def _finding(finding: Finding) -> LabelledFinding:
    point, left_alone = _points(finding.landmarks).get("ARR"), _left_alone(finding.landmarks)
    return LabelledFinding(finding.kind, finding.box, False, point, None, bool(left_alone))

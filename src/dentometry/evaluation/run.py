"""Scores and calibrates a bundle on splits of the data sets."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dentometry.analysis.observing import kind_of
from dentometry.analysis.postprocessing import check_mode
from dentometry.core.errors import UsageError
from dentometry.datasets.sample import Sample
from dentometry.datasets.selection import is_data_set, select
from dentometry.datasets.splits import ALL
from dentometry.evaluation import calibration, ceph_metrics, perio_metrics
from dentometry.evaluation.cases import observe_all, observe_in_modes, under
from dentometry.evaluation.scorecard import Cell, Scorecard
from dentometry.models.bundle import BUNDLED, Bundle, write_manifest
from dentometry.models.manifest import Calibration
from dentometry.perio.postprocess import Postprocess

SCORERS = {"ceph": ceph_metrics.score, "periapical": perio_metrics.score}
LABELS_TO_CLINICIAN_SD_MM = 0.5
FEWEST_TO_CROSS_VALIDATE = 20


def usual_splits(bundle: Bundle, data: Path) -> list[str]:
    """The first that the model reports on; or all of a set that has no such split."""
    own = list(bundle.manifest.accuracy)[:1]
    with suppress(UsageError):
        if select(data, own):
            return own
    if not is_data_set(data):
        raise UsageError("name the images to score with --split, such as aariz/valid")
    return [ALL]


def evaluate(
    bundle: Bundle, data: Path, splits: Sequence[str], postprocess: Postprocess | None = None
) -> Scorecard:
    check_mode(postprocess, kind_of(bundle))
    mode = postprocess or bundle.manifest.postprocess
    samples = select(data, splits)
    by_mode = observe_in_modes(bundle, samples, ["none", mode])
    cases = by_mode[mode]
    card = SCORERS[kind_of(bundle)](cases, bundle.manifest.landmarks)
    headline: dict[str, Cell] = {
        "images": len(cases),
        "refused": sum(case.refused for case in cases),
        "accepted with nothing found": sum(c.found_nothing and not c.refused for c in cases),
        "trained on": len(samples) - len(unseen(bundle, samples)),
        **card.headline,
        **calibration.coverage(under(Calibration(), cases), "before calibration"),
        **calibration.coverage(cases, "as calibrated"),
    }
    if sum(not case.found_nothing for case in cases) >= FEWEST_TO_CROSS_VALIDATE:
        fitted = {c.sample: c.calibration for c in calibration.cross_validated(by_mode["none"])}
        refitted = [replace(case, calibration=fitted[case.sample]) for case in cases]
        headline |= calibration.coverage(refitted, "cross-validated")
    return replace(card, headline=headline)


def calibrate(
    bundle: Bundle, data: Path, splits: Sequence[str], out: Path, by_clinicians: bool = False
) -> Bundle:
    """Writes the bundle to `out` with regions and intervals that hold 95% on these splits.

    Files that the model was trained on are left out.
    """
    if out.resolve().is_relative_to(BUNDLED):
        raise UsageError("a bundled model stays as it is; choose another folder with --out")
    in_place = out.resolve() == bundle.folder
    if not in_place and out.exists() and (out.is_file() or any(out.iterdir())):
        raise UsageError(f"{out} is not empty; choose another folder with --out")
    samples = unseen(bundle, select(data, splits))
    if not samples:
        raise UsageError(
            "the model was trained on all these images, so its regions would come out too small; "
            "calibrate on images that it has not seen"
        )
    cases = observe_all(bundle, samples)
    if all(case.found_nothing for case in cases):
        raise UsageError(
            f"the model in {bundle.folder} finds nothing in these images, so it cannot be "
            "calibrated; train it for longer, or go on from a bundled model with --from"
        )
    fitted, before = calibration.fit(cases), bundle.manifest.calibration
    model_labelled = kind_of(bundle) == "periapical" and not by_clinicians
    update = {
        # What these images do not label keeps the size that it had.
        "usual_errors": before.usual_errors | fitted.usual_errors,
        "region_scales": before.region_scales | fitted.region_scales,
        "interval_scales": before.interval_scales | fitted.interval_scales,
        "bone_level_sd_mm": LABELS_TO_CLINICIAN_SD_MM if model_labelled else 0.0,
        "splits": tuple(splits),
    }
    if not in_place:
        out.mkdir(parents=True, exist_ok=True)
        for name in bundle.manifest.graphs:
            shutil.copyfile(bundle.graph_path(name), out / f"{name}.onnx")
    changes = {"calibration": fitted.model_copy(update=update), "accuracy": {}}
    return write_manifest(out, bundle.manifest.model_copy(update=changes))


def record_accuracy(bundle: Bundle, data: Path, splits: Sequence[str]) -> Bundle:
    accuracy = {
        split: {
            name: round(value, 3) if isinstance(value, float) else value
            for name, value in evaluate(bundle, data, [split]).headline.items()
        }
        for split in splits
    }
    return write_manifest(bundle.folder, bundle.manifest.model_copy(update={"accuracy": accuracy}))


def unseen(bundle: Bundle, samples: Sequence[Sample]) -> list[Sample]:
    trained = set(bundle.manifest.training.image_digests)
    return [sample for sample in samples if sample.digest() not in trained]

import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from drawn_teeth import FILM, OUTLINE, POINTS, at, observation, tooth

from dentometry import RefusedError, UsageError
from dentometry.core.geometry import bounding_box
from dentometry.datasets.sample import LabelledTooth, Sample
from dentometry.evaluation import cases, folds, perio_metrics
from dentometry.models.bundle import open_bundle
from dentometry.models.manifest import Calibration
from dentometry.perio.tooth import KEYPOINTS

PLACE = at(500)
LABEL = LabelledTooth(
    roots=1,
    box=bounding_box(PLACE(OUTLINE)),
    outline=PLACE(OUTLINE),
    axis_deg=0.0,
    points={name: PLACE(point) for name, point in POINTS.items()},
    position=5,
    mesial_known=True,
    furcation=None,
)
SAMPLE = Sample("one", Path(__file__), "periapical", "set", frozenset(), "device", teeth=(LABEL,))


def model(points):
    """It gives these points in place of the labels'; with None it refuses every image."""
    manifest = open_bundle("periapical").manifest.model_copy(update={"calibration": Calibration()})
    seen = None if points is None else observation([tooth(PLACE, points)], [PLACE(OUTLINE)])
    return SimpleNamespace(manifest=manifest, seen=seen, runs=0)


def observe(_radiograph, bundle):
    bundle.runs += 1
    if bundle.seen is None:
        raise RefusedError("not recognised")
    return bundle, bundle.seen


def test_a_comparison_has_the_mean_and_sd_of_every_mode(tmp_path, monkeypatch):
    monkeypatch.setattr(folds, "select", lambda *_: [replace(SAMPLE, jaw="lower")])
    monkeypatch.setattr(cases, "read", lambda _: FILM)
    monkeypatch.setattr(cases, "observe", observe)
    bundles = {
        "donor": {"set/fold0": model({}), "set/fold1": model({"BL-m": (-30, 80)})},
        "blind": {"set/fold0": model(None)},
    }
    page, figures, curve = folds.write_comparison(bundles, tmp_path, ["set/test"], tmp_path / "out")

    assert [one.runs for own in bundles.values() for one in own.values()] == [2, 2, 2]
    lines = page.read_text(encoding="utf-8").splitlines()
    assert [line for line in lines if line.startswith("## ")] == ["## validation", "## set/test"]
    for mode, strict in [("none", "0.900 ± 0.141"), ("paper", "1.000 ± 0.000")]:
        assert f"| donor | {mode} {2 * f'| 1.000 ± 0.000 | 1.000 ± 0.000 | {strict} '}|" in lines
    assert f"| blind | guarded {6 * '| 0.000 '}|" in lines
    assert "| blind | none | 2 | 0.0 | – | – | – |" in lines

    validation = json.loads(figures.read_text())["sets"][0]
    tables = {table["title"]: table["rows"] for table in validation["tables"]}
    measured = [tables[f"pbl_pct {how}"][1][3]["folds"] for how in ("at every site", "as reported")]
    assert measured == [[100, 100], [100, 50]], "the paper's move leaves a bone level vague"
    assert validation["curves"][0]["prck"][10] == pytest.approx(0.9)
    assert np.all(np.diff(validation["curves"][0]["prck"]) >= 0)
    assert curve.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("model", [None, "ceph"])
def test_a_comparison_needs_periapical_models(model, tmp_path):
    with pytest.raises(UsageError):
        own = {"periapical/fold0": open_bundle(model)} if model else {}
        folds.write_comparison({"method": own}, tmp_path, [], tmp_path)


def test_a_tooth_with_no_number_has_no_jaw_or_position_to_score():
    for fdi, expected in [(None, None), (45, 100), (14, 0)]:
        seen = observation([replace(tooth(PLACE), fdi=fdi)], [])
        case = cases.Case(replace(SAMPLE, jaw="lower"), seen, Calibration())
        figures = perio_metrics.score([case], list(KEYPOINTS)).headline
        assert figures["right jaw, %"] == figures["right position in the arch, %"] == expected

"""The bundled models, from the files, against the least that the project promises."""

import json

import pytest
from typer.testing import CliRunner

from dentometry import UsageError
from dentometry.cli.main import app
from dentometry.evaluation.run import calibrate
from dentometry.models.bundle import open_bundle


def evaluated(model, data, out):
    outcome = CliRunner().invoke(app, ["evaluate", model, "--data", str(data), "--out", str(out)])
    assert outcome.exit_code == 0, outcome.output
    assert next(out.glob("*.png")).stat().st_size > 10_000
    figures = json.loads(next(out.glob("*.json")).read_text())["headline"]
    recorded = next(iter(open_bundle(model).manifest.accuracy.values()))
    assert figures == pytest.approx(recorded, rel=0.03, abs=0.01), "the manifest is stale"
    return figures


def test_ceph_isbi2015(data, tmp_path):
    figures = evaluated("ceph-isbi2015", data, tmp_path)
    assert (figures["images"], figures["trained on"]) == (250, 2), "Test1 holds two exact copies"
    assert figures["refused"] == 0
    assert figures["mean radial error, mm"] <= 1.20
    assert figures["within 2 mm, %"] >= 83


def test_ceph(data, tmp_path):
    figures = evaluated("ceph", data, tmp_path)
    assert figures["trained on"] == 4, "Aariz has these files in both train and valid"
    assert open_bundle("ceph").manifest.accuracy["aariz/valid-unseen"]["trained on"] == 0
    assert figures["refused"] == 0
    assert figures["mean radial error, mm"] <= 1.25
    assert figures["within 2 mm, %"] >= 84
    assert 92 <= figures["regions hold, cross-validated, %"] <= 98
    assert 92 <= figures["intervals hold, cross-validated, %"] <= 98


def test_periapical(data, tmp_path):
    figures = evaluated("periapical", data, tmp_path)
    assert figures["trained on"] == 0
    assert min(figures["tooth recall"], figures["tooth precision"]) >= 0.93
    assert figures["PRCK 0.05 by position, over CEJ, BL, RL and FA"] >= 0.75
    assert min(figures["of those, given pbl_pct, %"], figures["over 30%: given pbl_pct, %"]) >= 85
    assert figures["mean error of pbl_pct, points"] <= 4
    assert figures["over 30%: bias, points"] >= -6
    assert figures["under 33%: read over it, %"] <= 4
    assert 92 <= figures["regions hold, cross-validated, %"] <= 98


def test_calibrating_on_clinicians_points_drops_the_assumed_error(data, tmp_path):
    before = open_bundle("periapical")
    after = calibrate(before, data, ["periapical/test"], tmp_path, by_clinicians=True).manifest
    assert (before.manifest.calibration.bone_level_sd_mm, after.calibration.bone_level_sd_mm) == (
        0.5,
        0,
    )
    assert after.calibration.region_scales == pytest.approx(
        before.manifest.calibration.region_scales, rel=0.2
    )
    assert after.version != before.manifest.version


def test_training_images_cannot_calibrate(data, tmp_path):
    with pytest.raises(UsageError, match="trained on all"):
        calibrate(open_bundle("ceph"), data, ["aariz/tune"], tmp_path)

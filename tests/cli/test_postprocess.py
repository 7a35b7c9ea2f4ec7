"""Post-processing from the commands, and a donor's teeth, which have no number or outline."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import dentometry
from dentometry.cli.main import app
from dentometry.models.bundle import open_bundle, write_manifest
from dentometry.models.predictors import PREDICTORS
from dentometry.report import wording
from dentometry.samples import SAMPLES

OUT = Path("dentometry-results")
RESULT = OUT / "scan.dcm.json"


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES["periapical"], "scan.dcm")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def points(result):
    return [point for tooth in result.teeth for _, point in sorted(tooth.landmarks.items())]


def test_another_mode_renews_the_result_and_widens_the_moved_regions():
    results = []
    for mode in ("none", "paper"):
        assert run("analyze", "scan.dcm", "--format", "json", "--postprocess", mode).exit_code == 0
        results.append(dentometry.load(RESULT))
        assert results[-1].model.postprocess == mode
    assert points(results[0]) != points(results[1])
    for before, after in zip(*map(points, results), strict=True):
        assert after.region.area >= before.region.area
    assert "unguarded post-processing" in wording.provenance(results[1])


def test_a_bundle_sets_the_default():
    shipped = open_bundle("periapical")
    shutil.copytree(shipped.folder, "mine")
    write_manifest(Path("mine"), shipped.manifest.model_copy(update={"postprocess": "paper"}))
    assert dentometry.analyze("scan.dcm", model="mine").model.postprocess == "paper"
    asked = dentometry.analyze("scan.dcm", model="mine", postprocess="none")
    assert asked.model.postprocess == "none"


def test_a_cephalogram_is_not_post_processed():
    assert dentometry.analyze(SAMPLES["ceph"], postprocess="paper").model.postprocess == "none"
    assert run("analyze", "scan.dcm", "--model", "ceph", "--postprocess", "paper").exit_code == 2
    with pytest.raises(dentometry.UsageError, match="none, paper or guarded"):
        dentometry.analyze("scan.dcm", postprocess="snap")


def test_a_turned_and_mirrored_file_gives_the_same_points():
    pixels = dentometry.read("scan.dcm").pixels
    upright, turned = (
        dentometry.analyze(dentometry.Radiograph(one), postprocess="paper")
        for one in (pixels, pixels.T.copy())
    )
    expected = sorted(point.point.tolist() for point in points(upright))
    found = sorted(point.point[::-1].tolist() for point in points(turned))
    assert np.array(found) == pytest.approx(np.array(expected), abs=0.01)


def test_teeth_with_no_number_and_no_outline_reach_every_output(monkeypatch):
    predict = PREDICTORS["periapical-heatmaps"]

    def as_a_donor(*arguments):
        seen = predict(*arguments)
        return replace(seen, teeth=tuple(replace(t, fdi=None, outline=()) for t in seen.teeth))

    monkeypatch.setitem(PREDICTORS, "periapical-heatmaps", as_a_donor)
    outcome = run("analyze", "scan.dcm", "--format", "json,png,csv,pdf,sr", "--postprocess=guarded")
    assert outcome.exit_code == 0
    assert "?2" in outcome.output
    with (OUT / "measures.csv").open(encoding="utf-8-sig") as table:
        assert {(row["tooth"], row["fdi"]) for row in csv.DictReader(table)} == {
            ("1", ""),
            ("2", ""),
        }
    assert b"postprocess=guarded" in (OUT / "scan.dcm.sr.dcm").read_bytes()
    assert all((OUT / f"scan.dcm.{kind}").stat().st_size > 10_000 for kind in ("png", "pdf"))


def test_stages_draws_a_figure_and_replaces_only_its_own():
    for mode in ("paper", "guarded"):
        assert run("stages", "scan.dcm", "--out", "a.png", "--postprocess", mode).exit_code == 0
    assert Image.open("a.png").width > 1500
    Image.fromarray(dentometry.read("scan.dcm").pixels).save("film.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments in [
        ("film.png", "--out", "film.png"),
        ("a.png", "--out", "a.png"),
        ("scan.dcm", "--out", "film.png"),
        ("scan.dcm", "--out", "b.jpg"),
        ("scan.dcm", "--out", "b.png", "--model", "ceph"),
    ]:
        assert run("stages", *arguments).exit_code == 2
    refused = run("stages", SAMPLES["ceph"], "--out", "b.png")
    assert (refused.exit_code, refused.output.count("\n")) == (1, 1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before

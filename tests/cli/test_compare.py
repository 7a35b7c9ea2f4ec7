import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from dicom_files import write_dicom
from PIL import Image
from report.synthetic import cephalogram, periapical, tooth
from typer.testing import CliRunner

import dentometry
from dentometry.batch.inputs import gather
from dentometry.cli.main import app
from dentometry.io.result import ModelInfo
from dentometry.samples import SAMPLES

OUT = Path("dentometry-results")
EVERYTHING = "--format", "json,png,csv,pdf"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def skull():
    return dentometry.read(SAMPLES["ceph"])


def run(*arguments):
    return CliRunner().invoke(app, ["compare", *map(str, arguments)], catch_exceptions=False)


def written():
    (path,) = OUT.glob("*.comparison.json")
    return json.loads(path.read_text())


def results(before, after):
    before.save("a.json")
    after.save("b.json")
    return "a.json", "b.json"


def scan(path, skull, **tags):
    Path(path).parent.mkdir(exist_ok=True)
    tags = {"PatientID": "ZX81ZX", "PatientName": "Lovelace^Ada"} | tags
    return write_dicom(Path(path), skull.pixels, PixelSpacing=[skull.spacing.x] * 2, **tags)


def is_refused(outcome, *words):
    (line,) = outcome.stderr.splitlines()
    return outcome.exit_code == 1 and not OUT.exists() and all(word in line for word in words)


def test_every_format_is_written_and_only_the_pdf_names_the_patient(skull):
    outcome = run(scan("a/IM1", skull), scan("b/IM1", skull), *EVERYTHING)
    assert outcome.exit_code == 0
    files = sorted(OUT.iterdir())
    assert [path.suffix for path in files] == [".csv", ".json", ".pdf", ".png"]
    assert files[0].name.startswith("a-IM1_vs_b-IM1.")
    said = [outcome.output.encode(), *(f.read_bytes() for f in files if f.suffix != ".pdf")]
    assert not any(b"ZX81ZX" in text or b"Lovelace" in text for text in said)
    assert list(written()["superimpositions"]) == ["Cranial base", "Maxilla", "Mandible"]
    assert written()["warnings"] == []
    assert gather([OUT]).names == {}
    assert run("a/IM1", "b/IM1", *EVERYTHING).exit_code == 0
    assert sorted(OUT.iterdir()) == files


def test_periapicals_are_compared_in_every_format():
    outcome = run(SAMPLES["periapical"], SAMPLES["periapical"], *EVERYTHING)
    assert outcome.exit_code == 0
    assert {site["bone_loss_pct"]["change"] for site in written()["sites"]} == {0}
    assert "same image" in written()["warnings"][0]


def test_a_correction_counts_wherever_its_result_lies(skull):
    result = dentometry.analyze(scan("post", skull))
    chin = result.landmarks["Pog"]
    moved = replace(chin, y=chin.y + 10 / skull.spacing.y, source="edited")
    kept = OUT / "study/visit/post.json"
    result.model_copy(update={"landmarks": result.landmarks | {"Pog": moved}}).save(kept)
    content = kept.read_bytes()
    outcome = run(scan("pre", skull), "post")
    assert str(kept) in outcome.stdout
    assert kept.read_bytes() == content
    shifts = written()["superimpositions"]["Cranial base"]["shifts"]
    assert [name for name, shift in shifts.items() if shift["exceeds"]] == ["Pog"]
    with next(OUT.glob("*.csv")).open(encoding="utf-8-sig") as file:
        flagged = [row for row in csv.DictReader(file) if row["exceeds"] == "True"]
    assert [float(row["change"]) for row in flagged if row["item"] == "Pog"] == [10, 10]


def test_two_patients_are_refused_without_naming_them(skull):
    outcome = run(scan("pre", skull), scan("post", skull, PatientID="QL84QL"))
    assert is_refused(outcome, "pre and post", "different patients")
    assert not any(word in outcome.output for word in ("ZX81ZX", "QL84QL", "Lovelace"))


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (cephalogram(), periapical(), "one kind"),
        (cephalogram(), cephalogram(source=None), "b.json: a superimposition needs"),
        (periapical([tooth(320, 35, 1, 1)]), periapical([tooth(320, 45, 1, 1)]), "no tooth"),
        (periapical([]), periapical([]), "none was found"),
    ],
)
def test_what_cannot_be_compared_is_refused(before, after, words):
    assert is_refused(run(*results(before, after)), words)


def test_a_file_that_cannot_be_opened_is_refused():
    Path("notes.json").write_text("[]")
    for name in ("notes.json", "gone.json", "gone.png", "."):
        assert is_refused(run(name, SAMPLES["ceph"]), name)


def test_each_image_takes_its_own_spacing():
    files = results(cephalogram(source=None), cephalogram(pixel=(0.1, 0.1), source=None))
    assert is_refused(run(*files, "--spacing", 0.2), "b.json", "S–N 132 mm")
    assert run(*files, "--spacing", 0.2, "--spacing", 0.1).exit_code == 0
    assert written()["measures"]["Co-Gn"]["change"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    "options", [("--format", "sr"), ("--spacing", 0), ("--spacing", "nan"), ("--spacing", 0.2) * 3]
)
def test_wrong_usage(options):
    assert run(SAMPLES["ceph"], SAMPLES["ceph"], *options).exit_code == 2


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (cephalogram(), "could not be checked"),
        (cephalogram(source="ImagerPixelSpacing"), "differ in magnification"),
        (cephalogram(turn=((0.88, 0), (0, 0.88))), "S–N is 12% shorter"),
        (cephalogram().model_copy(update={"model": ModelInfo(name="x", version="")}), "models"),
    ],
)
def test_what_can_mimic_a_change_is_said(after, words):
    run(*results(cephalogram(), after), "--format", "json")
    assert any(words in warning for warning in written()["warnings"])


def test_dates_in_the_wrong_order_are_said(skull):
    run(scan("pre", skull, StudyDate="20250101"), scan("post", skull, StudyDate="20230101"))
    assert "older" in written()["warnings"][0]


@pytest.mark.parametrize("names", [(), ("S", "N", "A", "B", "Me"), ("Go", "Me", "ANS", "PNS")])
def test_a_superimposition_without_its_points_is_left_out(names):
    assert run(*results(cephalogram(), cephalogram(names)), *EVERYTHING).exit_code == 0
    assert len(written()["left_out"]) == 3 - len(written()["superimpositions"]) > 0
    assert all("after has no" in reason for reason in written()["left_out"].values())


@pytest.mark.parametrize("suffix", ["json", "png", "csv", "pdf"])
def test_another_file_is_never_overwritten(suffix):
    files = results(cephalogram(), cephalogram())
    run(*files, "--format", suffix)
    (target,) = OUT.iterdir()
    Image.new("L", (99, 99)).save(target, "PNG")
    content = target.read_bytes()
    assert run(*files, *EVERYTHING).exit_code == 1
    assert list(OUT.iterdir()) == [target]
    assert target.read_bytes() == content


def test_long_names_fit_and_other_images_get_other_files():
    names = [f"{'é' * 120}{letter}.json" for letter in "ab"]
    for pixel in (0.1, 0.2):
        for old, new in zip(
            results(cephalogram(pixel=(pixel, pixel)), cephalogram()), names, strict=True
        ):
            shutil.move(old, new)
        assert run(*names, "--format", "csv").exit_code == 0
    assert len(list(OUT.iterdir())) == 2


def test_help_loads_no_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "dentometry", "compare", "--help"]
    assert "numpy" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr

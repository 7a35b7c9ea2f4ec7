import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pydicom
import pytest
from dicom_files import write_dicom
from PIL import Image
from typer.testing import CliRunner

import dentometry
from dentometry.cli.main import app
from dentometry.samples import SAMPLES

OUT = Path("dentometry-results")
RESULT = OUT / "scan.dcm.json"
ALL = "json,png,csv,pdf,sr"


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES["ceph"], "scan.dcm")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def change(path, alter):
    stored = json.loads(path.read_text())
    alter(stored)
    path.write_text(json.dumps(stored))


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on the PATH")
    return " ".join(subprocess.check_output(["pdftotext", pdf, "-"], text=True).split())


def sr(name="scan.dcm.sr.dcm"):
    return pydicom.dcmread(OUT / name)


@pytest.mark.parametrize("command", [("report", RESULT), ("analyze", "scan.dcm")])
def test_every_output_is_measured_from_the_corrected_points(command):
    run("analyze", "scan.dcm")
    before = dentometry.load(RESULT)
    x, y = before.landmarks["A"].point
    moved = {"x": x + 25, "source": "edited", "model_position": [x, y]}
    change(RESULT, lambda stored: stored["landmarks"]["A"].update(moved))
    content = RESULT.read_bytes()
    assert run(*command, "--format", "png,csv,pdf,sr").exit_code == 0
    row = next(r for r in (OUT / "measures.csv").read_text().splitlines() if '"ANB"' in r)
    anb = float(row.split(",")[6])
    assert anb > before.measures["ANB"].value + 3
    text = text_of(OUT / "scan.dcm.pdf")
    assert all(words in text for words in (f"{anb:.1f}°", "Moved A by 5.0 mm", "Corrected, but"))
    assert b"Moved A" in (OUT / "scan.dcm.sr.dcm").read_bytes()
    assert RESULT.read_bytes() == content


def test_an_approved_report_names_its_predecessor_and_is_never_overwritten():
    run("analyze", "scan.dcm", "--format", "json,sr")
    draft = sr().SOPInstanceUID
    change(RESULT, lambda stored: stored["review"].update(state="approved"))
    run("report", OUT, "--format", "sr", "--out", "elsewhere")
    assert draft in str(
        pydicom.dcmread("elsewhere/scan.dcm.sr.dcm").PredecessorDocumentsSequence[0]
    )
    run("report", RESULT, "--format", "sr")
    final = sr()
    assert (final.VerificationFlag, final.SOPInstanceUID == draft) == ("VERIFIED", False)
    change(RESULT, lambda stored: stored["review"].update(state="corrected"))
    run("report", RESULT, "--format", "sr")
    assert sr("scan.dcm.earlier-1.sr.dcm") == final


def test_a_run_passes_over_all_of_its_own_outputs_and_keeps_the_users_files():
    Image.fromarray(dentometry.read("scan.dcm").pixels).save("plain.png")
    Path("scan.dcm.pdf").write_text("a referral letter")
    for _ in range(2):
        assert "2 analysed, 0 refused" in run("analyze", ".", "--out", ".", "--format", ALL).stdout
    assert Path("scan.dcm.earlier-1.pdf").read_text() == "a referral letter"
    assert [path.name for path in Path().glob("*earlier*")] == ["scan.dcm.earlier-1.pdf"]
    assert Path("plain.png.sc.dcm").exists()
    assert "2 written, 0 refused" in run("report", ".").stdout


def test_another_image_under_an_old_name_takes_none_of_the_old_outputs():
    run("analyze", "scan.dcm", "--format", ALL)
    shutil.copy(SAMPLES["periapical"], "scan.dcm")
    run("analyze", "scan.dcm", "--format", "json")
    current = [path.name for path in OUT.glob("scan.*") if "earlier" not in path.name]
    assert (current, len(list(OUT.glob("*earlier-1*")))) == ([RESULT.name], 4)


def test_a_periapicals_pdf_sums_up_its_own_patient_alone():
    pixels = dentometry.read(SAMPLES["periapical"]).pixels
    for name, image, patient in (
        ("a", pixels, "1"),
        ("b", pixels[:, ::-1], "1"),
        ("c", pixels, "2"),
    ):
        write_dicom(Path(name), np.ascontiguousarray(image), PatientID=patient)
    run("analyze", "a", "c", "b", "--format", "pdf", "--numbering", "universal")
    assert ["from 2 radiographs" in text_of(OUT / f"{name}.pdf") for name in "abc"] == [1, 1, 0]
    assert "Tooth numbers (Universal)" in text_of(OUT / "c.pdf")


def test_a_pdf_of_the_whole_mouth_is_not_lost_to_one_of_a_single_film():
    pixels = dentometry.read(SAMPLES["periapical"]).pixels
    for name, image in (("a", pixels), ("b", pixels[:, ::-1])):
        write_dicom(Path(name), np.ascontiguousarray(image), PatientID="1")
    run("analyze", "a", "b", "--format", "json")
    for results in (OUT / "a.json", OUT, OUT):
        run("report", results)
    assert not list(OUT.glob("*earlier*"))
    run("report", OUT / "a.json")
    assert "from 2 radiographs" in text_of(OUT / "a.earlier-1.pdf")


def test_the_radiograph_is_found_after_a_move_and_never_mistaken():
    run("analyze", "scan.dcm", "--format", "json")
    Path("moved").mkdir()
    for path in ("scan.dcm", OUT):
        shutil.move(path, "moved")
    assert run("report", "moved" / RESULT).exit_code == 0
    shutil.copy(SAMPLES["periapical"], "moved/scan.dcm")
    outcome = run("report", "moved" / RESULT)
    assert (outcome.exit_code, "gone or has changed" in outcome.stderr) == (1, True)
    assert run("report", "moved" / RESULT, "--format", "csv").exit_code == 0


def test_a_bad_file_costs_only_itself():
    run("analyze", "scan.dcm", "--format", "json")
    outcome = run("report", "scan.dcm", "nowhere.json", RESULT)
    assert (outcome.exit_code, outcome.stderr.count("\n")) == (1, 2)
    assert (OUT / "scan.dcm.pdf").exists()
    assert run("report", RESULT, "--format", "docx").exit_code == 2


def test_results_of_every_released_format_can_be_reported():
    stored = Path(__file__).parents[1] / "io/stored"
    assert "3 written" in run("report", stored, "--format", "csv", "--out", OUT).stdout
    assert '"ANB"' in (OUT / "measures.csv").read_text()


def test_one_patients_report_never_replaces_anothers():
    run("analyze", "scan.dcm", "--out", "a", "--format", "json")
    Path("other").mkdir()
    shutil.copy(SAMPLES["periapical"], "other/scan.dcm")
    run("analyze", "other", "--out", "b", "--format", "json")
    for folder in "abb":
        run("report", folder, "--out", OUT)
    assert sorted(path.name for path in OUT.iterdir()) == ["scan.dcm.earlier-1.pdf", "scan.dcm.pdf"]
    assert "another image's result" in run("report", "b", "--out", "a").stderr


def test_reporting_one_result_leaves_the_others_in_the_table():
    for name in ("=b.dcm", "c.dcm", "z.dcm"):
        shutil.copy("scan.dcm", name)
    run("analyze", "z.dcm")
    run("analyze", "=b.dcm", "scan.dcm", "c.dcm")
    change(RESULT, lambda stored: stored["landmarks"]["A"].update(x=660, source="edited"))
    (OUT / "c.dcm.json").unlink()
    run("report", OUT, "--format", "csv", "--out", "whole")
    run("report", RESULT, OUT / "z.dcm.json", "--format", "csv")
    assert (OUT / "measures.csv").read_bytes() == Path("whole/measures.csv").read_bytes()


def test_an_approved_pdf_is_kept_and_hides_no_later_correction():
    run("analyze", "scan.dcm", "--format", "json,pdf")
    change(RESULT, lambda stored: stored["review"].update(state="approved"))
    for _ in range(2):
        run("report", RESULT)
    change(RESULT, lambda stored: stored["review"].update(state="corrected"))
    run("report", RESULT)
    assert [path.name for path in OUT.glob("*earlier*")] == ["scan.dcm.earlier-1.pdf"]
    assert "Approved by" in text_of(OUT / "scan.dcm.earlier-1.pdf")
    Path("other").mkdir()
    shutil.copy(SAMPLES["periapical"], "other/scan.dcm")
    run("analyze", "other")
    run("analyze", "scan.dcm")
    assert dentometry.load(RESULT).review.state == "corrected"


@pytest.mark.parametrize(("output", "name"), [("pdf", "scan.dcm.pdf"), ("sr", "scan.dcm.sr.dcm")])
def test_a_report_without_its_result_is_not_left_beside_another_images(output, name):
    run("analyze", "scan.dcm", "--format", output)
    run("analyze", "scan.dcm", "--format", "csv")
    assert (OUT / name).exists()
    shutil.copy(SAMPLES["periapical"], "scan.dcm")
    assert "another image" in run("analyze", "scan.dcm").stdout
    assert (len(list(OUT.glob("*earlier-1*"))), (OUT / name).exists()) == (1, False)


def test_a_comparison_keeps_the_spacing_that_the_analysis_was_given():
    run("analyze", "scan.dcm", "--spacing", "0.19")
    assert "is used" in run("compare", "scan.dcm", RESULT, "--format", "csv").stdout
    [table] = OUT.glob("*.comparison.csv")
    length = dentometry.load(RESULT).measures["Co-Gn"].value
    assert f"{round(length, 3)},{round(length, 3)}," in table.read_text()

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

import dentometry
from dentometry.cli.main import app
from dentometry.samples import SAMPLES

OUT = Path("dentometry-results")


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES["ceph"], "scan.dcm")


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def written(folder=OUT):
    return sorted(path.name for path in Path(folder).iterdir())


def modules_loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "dentometry", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_the_demo_analyses_both_kinds_and_says_where():
    outcome = run("demo", "--out", "shown")
    assert outcome.exit_code == 0
    assert written("shown") == [
        "ceph.dcm.json",
        "ceph.dcm.png",
        "measures.csv",
        "periapical.dcm.json",
        "periapical.dcm.png",
    ]
    assert all(text in outcome.stdout for text in ("SNA", "46", str(Path("shown").absolute())))


def test_help_needs_no_numpy_and_analysis_no_torch():
    assert "numpy" not in modules_loaded_by("--help")
    loaded = modules_loaded_by("analyze", "scan.dcm")
    assert "onnxruntime" in loaded
    assert not loaded & {"torch", "matplotlib", "ray", "rich.progress"}
    assert not loaded & {"dentometry.batch.metadata", "dentometry.batch.pool"}


def test_a_refusal_is_one_line_and_the_other_files_are_written():
    Path("empty.png").touch()
    outcome = run("analyze", "empty.png", "scan.dcm", "--format", "json")
    with pytest.raises(dentometry.RefusedError) as refusal:
        dentometry.analyze("empty.png")
    assert (outcome.exit_code, outcome.stderr) == (1, f"{refusal.value}\n")
    assert written() == ["scan.dcm.json"]


@pytest.mark.parametrize(
    "options",
    [
        ("--spacing", "0"),
        ("--spacing", "nan"),
        ("--format", "docx"),
        ("--model", "nowhere"),
        ("--model", "triage"),
        ("--model", "periapical", "--kind", "ceph"),
        ("--sex", "7"),
        ("--age", "-3"),
        ("--norms", "nowhere.toml"),
    ],
)
def test_wrong_usage_writes_nothing(options):
    outcome = run("analyze", "scan.dcm", *options)
    assert (outcome.exit_code, outcome.stderr.count("\n"), OUT.exists()) == (2, 1, False)


def test_age_and_sex_choose_the_norms():
    run("analyze", "scan.dcm", "--age", "30", "--sex", "M", "--format", "json")
    assert dentometry.load(OUT / "scan.dcm.json").norms["Wits"]["Wits"].mean == -1


@pytest.mark.parametrize("work", ["edited", "approved"])
def test_a_clinicians_work_is_never_overwritten(work):
    run("analyze", "scan.dcm")
    stored = json.loads((OUT / "scan.dcm.json").read_text())
    if work == "edited":
        stored["landmarks"]["S"]["source"] = work
    else:
        stored["review"]["state"] = work
    (OUT / "scan.dcm.json").write_text(json.dumps(stored))
    assert run("analyze", "scan.dcm", "--spacing", "0.21").exit_code == 0
    assert json.loads((OUT / "scan.dcm.json").read_text()) == stored
    assert run("analyze", "scan.dcm", "--kind", "periapical").exit_code == 1


def test_an_overlay_does_not_outlive_its_result():
    run("analyze", "scan.dcm")
    run("analyze", "scan.dcm", "--format", "json")
    assert "scan.dcm.png" in written()
    run("analyze", "scan.dcm", "--format", "json", "--spacing", "0.21")
    assert "scan.dcm.png" not in written()


def test_another_image_under_an_old_name_keeps_the_old_result():
    run("analyze", "scan.dcm")
    old = (OUT / "scan.dcm.json").read_bytes()
    shutil.copy(SAMPLES["periapical"], "scan.dcm")
    run("analyze", "scan.dcm")
    assert (OUT / "scan.dcm.earlier-1.json").read_bytes() == old
    assert dentometry.load(OUT / "scan.dcm.json").kind == "periapical"


def test_no_file_of_the_users_is_overwritten():
    Image.new("L", (8, 8)).save("scan.dcm.png")
    Path("measures.csv").write_text("my own table")
    shutil.copy("scan.dcm", "other.dcm")
    outcome = run("analyze", "scan.dcm", "other.dcm", "--out", ".")
    assert (outcome.exit_code, "would overwrite" in outcome.stderr) == (1, True)
    with Image.open("scan.dcm.png") as image:
        assert image.size == (8, 8)
    assert Path("measures.earlier-1.csv").read_text() == "my own table"


def test_a_second_run_over_a_folder_passes_over_the_first_ones_outputs():
    run("analyze", ".")
    assert "1 analysed, 0 refused, 3 passed over" in run("analyze", ".").stdout
    assert written() == ["measures.csv", "scan.dcm.json", "scan.dcm.png"]


def test_a_folder_that_is_not_read_is_named(monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path) == "locked":  # Permissions would not stop root.
            raise PermissionError(13, "Permission denied")
        return real(path)

    Path("locked").mkdir()
    Path("loop").symlink_to(".")
    monkeypatch.setattr(os, "scandir", scandir)
    outcome = run("analyze", ".", "--format", "json")
    assert (outcome.exit_code, outcome.stderr.count("\n")) == (1, 1)
    assert "locked: the folder cannot be read" in outcome.stderr
    assert "loop: a link to a folder" in outcome.stdout
    assert "1 analysed, 1 refused, 1 passed over" in outcome.stdout


def test_a_file_name_stays_text():
    name = "[bold]\x1b[2J=é.dcm" if os.name == "posix" else "[bold]=é.dcm"
    shutil.copy("scan.dcm", name)
    outcome = run("analyze", name)
    assert outcome.exit_code == 0
    assert "[bold]" in outcome.stdout
    assert "\x1b" not in outcome.stdout


def test_onnx_runtime_keeps_no_record_to_send_to_its_makers(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    plain = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    command = [sys.executable, "-m", "dentometry", "analyze", "scan.dcm", "--format", "json"]
    subprocess.run(command, env=plain | {"HOME": str(home)}, capture_output=True, check=True)
    assert written(home) == []

import json
import os
import shutil
from pathlib import Path

import pytest
from archives import analyze, contents, files_in, make_archive, table_in, tabled
from PIL import Image
from typer.testing import CliRunner

import dentometry
from dentometry.cli.main import app
from dentometry.models.bundle import BUNDLED

OUT = Path("dentometry-results")
CEPH, FILM = "a/00.jpg", "b/01.jpg"
ALL = "--format", "json,png,csv,pdf,sr"


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_archive(Path("study"), 2)


def redone(*options, status=0):
    """The outputs, other than the table, that a run writes."""
    before = {name: path.stat().st_mtime_ns for name, path in files_in(OUT).items()}
    assert analyze("study", *options).exit_code == status
    after = {name: path.stat().st_mtime_ns for name, path in files_in(OUT).items()}
    return {name for name in after if after[name] != before.get(name) and ".jpg." in name}


def outputs(name, *extensions):
    return {f"{name}.{extension}" for extension in extensions or ("json", "png")}


def test_a_second_run_writes_only_the_table():
    redone()
    first = contents(OUT)
    (OUT / "measures.csv").unlink()
    assert (redone(), contents(OUT), tabled(OUT)) == (set(), first, [CEPH, FILM])
    assert "2 had an up-to-date result already" in analyze("study").stdout


def test_one_process_on_all_cores_gives_what_workers_give(archive):
    images = [archive.folder / name for name in (CEPH, FILM)]
    analyze(*images)
    for name in (*outputs(CEPH), *outputs(FILM)):
        assert (OUT / Path(name).name).read_bytes() == archive.results[name]


def test_a_changed_image_is_noticed_though_its_size_and_time_are_not_changed():
    image = Path("study", CEPH)
    redone()
    was = image.stat()
    image.write_bytes(image.read_bytes().replace(b"JFIF\0\1\1", b"JFIF\0\1\2"))
    os.utime(image, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert {name for name in redone() if "earlier" not in name} == outputs(CEPH)


def test_an_image_that_is_now_refused_keeps_no_result_of_the_one_before():
    redone()
    Image.new("L", (300, 300)).save(Path("study", CEPH))
    assert redone(status=1) == outputs(f"{CEPH}.earlier-1")
    assert (tabled(OUT), (OUT / f"{CEPH}.json").exists()) == ([FILM], False)


def test_refused_files_are_listed_with_their_causes_until_they_are_gone():
    Path("study/empty.png").touch()
    redone(status=1)
    assert CliRunner().invoke(app, ["report", str(OUT), "--format", "csv"]).exit_code == 0
    cause = "the file is empty. Copy or export it again."
    assert table_in(OUT, "refused.csv") == [{"file": "empty.png", "cause": cause}]
    Path("study/empty.png").unlink()
    redone()
    assert not (OUT / "refused.csv").exists()


def test_a_run_that_refuses_all_takes_only_another_images_figures_from_the_table():
    analyze(f"study/{CEPH}", f"study/{FILM}")
    Path("study", CEPH).write_bytes(b"")
    analyze(f"study/{CEPH}", "mistyped/01.jpg")
    assert tabled(OUT) == ["01.jpg"]


@pytest.mark.parametrize(
    ("formats", "remedy"), [("json,csv", "dentometry report"), ("csv", "measures.earlier-1.csv")]
)
def test_a_run_of_other_files_says_where_the_earlier_rows_are(formats, remedy):
    options = "--format", formats
    analyze(f"study/{CEPH}", *options)
    table = (OUT / "measures.csv").read_bytes()
    assert "no longer" not in analyze(f"study/{CEPH}", *options).stdout
    assert remedy in analyze(f"study/{FILM}", *options).stdout
    assert [path.read_bytes() for path in OUT.glob("*earlier*")] == [table] * (formats == "csv")


def test_a_moved_archive_is_not_analysed_again():
    Path("study").rename("old")
    analyze("old", *ALL)
    Path("old").rename("study")
    assert redone(*ALL) == outputs(CEPH, "json") | outputs(FILM, "json")
    assert dentometry.load(OUT / f"{CEPH}.json").source.path == str(Path.cwd() / "study" / CEPH)


def test_each_changed_option_is_noticed():
    options = ["--format", "json"]
    redone(*options)
    for more in (["--spacing", 0.2], ["--age", 30], ["--sex", "f"], ["--postprocess", "paper"]):
        options += more
        assert redone(*options) == outputs(CEPH, "json") | outputs(FILM, "json")
    assert redone(*options) == set()
    assert "not a periapical" in analyze("study", *options, "--kind", "periapical").stderr


def test_a_changed_model_is_noticed_though_it_keeps_its_name():
    shutil.rmtree("study/b")
    shutil.copytree(BUNDLED / "ceph", "model")
    options = "--format", "json", "--model", "model"
    assert (redone(*options), redone(*options)) == (outputs(CEPH, "json"), set())
    manifest = json.loads(Path("model/manifest.json").read_text())
    manifest["calibration"]["interval_scales"]["SNA"] = 7.0
    Path("model/manifest.json").write_text(json.dumps(manifest))
    assert redone(*options) == outputs(CEPH, "json")


def test_a_changed_row_redoes_its_file_alone():
    for spacing in (0.2, 0.21):
        Path("study.csv").write_text(f"file,spacing\n{CEPH},{spacing}\n{FILM},0.04")
        changed = redone("--metadata", "study.csv")
    assert changed == outputs(CEPH)


def test_reports_that_are_missing_cut_short_or_stale_are_written_again():
    redone(*ALL, "--age", 20)
    stale = contents(OUT)
    redone(*ALL, "--age", 30)
    assert redone(*ALL, "--age", 30) == set()
    for name in outputs(FILM, "png", "pdf", "sr.dcm"):
        (OUT / name).write_bytes(stale[name])
    (OUT / f"{CEPH}.pdf").unlink()
    (OUT / f"{CEPH}.sc.dcm").unlink()
    os.truncate(OUT / f"{CEPH}.png", 5000)
    reports = "png", "pdf", "sr.dcm", "sc.dcm"
    assert redone(*ALL, "--age", 30) == outputs(CEPH, *reports) | outputs(FILM, *reports)
    assert not list(OUT.rglob("*earlier*"))
    with Image.open(OUT / f"{CEPH}.png") as overlay:
        overlay.verify()


def test_another_numbering_redoes_the_overlay_and_not_the_analysis():
    redone()
    assert redone("--numbering", "universal") == outputs(CEPH, "png") | outputs(FILM, "png")


def test_a_correction_between_runs_stays_and_reaches_the_overlay_and_the_table():
    redone()
    path, table = OUT / f"{CEPH}.json", (OUT / "measures.csv").read_bytes()
    stored = json.loads(path.read_text())
    stored["landmarks"]["A"].update(x=stored["landmarks"]["A"]["x"] + 20, source="edited")
    path.write_text(json.dumps(stored))
    assert redone() == outputs(CEPH, "png")
    assert (OUT / "measures.csv").read_bytes() != table
    assert redone("--age", 30) == outputs(FILM)
    assert dentometry.load(path).landmarks["A"].source == "edited"

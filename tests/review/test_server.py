import csv
import io
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, urlsplit
from zipfile import ZipFile

import cv2
import numpy as np
import pydicom
import pytest
from dicom_files import write_dicom
from PIL import Image
from reviewing import until
from typer.testing import CliRunner

import dentometry
from dentometry.batch.outputs import process
from dentometry.cli.main import app
from dentometry.samples import SAMPLES

OUT = Path("dentometry-results")
CEPH = OUT / "ceph.dcm.json"


def analyze(*arguments):
    assert CliRunner().invoke(app, ["analyze", *arguments]).exit_code == 0


def move(review, view, x=640):
    return review.edit(view, op="move", point={"name": "A"}, to=[x, 540])


def drop(review, name, content):
    return review.call("PUT", f"cases?name={quote(name)}", content)[1]["id"]


def rename(review, case, name):
    view = review.open(case)
    content = {"name": name, "was": view["person"]["typed_name"], "revision": view["revision"]}
    return review.call("POST", f"cases/{view['id']}/name", content)


def as_png(kind):
    return cv2.imencode(".png", dentometry.read(SAMPLES[kind]).pixels)[1].tobytes()


def test_only_the_token_with_the_right_host_and_origin_gets_in(start):
    review = start("scans")
    root = review.address.path
    assert review.address.hostname == "127.0.0.1"
    for path in ("", "main.js", "api/cases"):
        assert review.request("GET", root + path)[0] == 200
        for wrong in ("/", f"{root[:-2]}/", f"/x{root}"):
            assert review.request("GET", wrong + path)[0] == 403
        assert review.request("GET", root + path, Host="clinic.example")[0] == 403
        for origin in ("null", "http://clinic.example", "http://127.0.0.1:1"):
            assert review.request("GET", root + path, Origin=origin)[0] == 403
    for path in ("../routes.py", "%2e%2e/routes.py", "fonts/../png.py", "api/cases/..%2f..%2fx"):
        assert review.request("GET", root + path)[0] == 404
    assert "default-src 'self'" in review.request("GET", root)[1]["content-security-policy"]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for a browser is a script")
def test_the_browser_is_opened_with_an_address_that_works_once(start, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}\nimport sys\nopen('asked', 'w').write(sys.argv[1])\n")
    browser.chmod(0o700)
    review = start(browser=True, env=os.environ | {"BROWSER": str(browser)})
    asked = until(lambda: Path("asked").exists() and Path("asked").read_text())
    assert review.address.path.strip("/") not in asked
    assert review.request("GET", urlsplit(asked).path)[1]["location"] == review.address.path
    assert review.request("GET", urlsplit(asked).path)[0] == 403


def test_the_list_has_refusals_then_the_least_certain_then_the_approved(start, scans):
    Image.new("L", (400, 400)).save(scans / "blank.png")
    sharp = dentometry.read(SAMPLES["ceph"])
    # With the same spacing, so that the blur is all that differs.
    blurred = cv2.GaussianBlur(sharp.pixels, (0, 0), 5)
    write_dicom(scans / "z-blurred.dcm", blurred, PixelSpacing=[sharp.spacing.y, sharp.spacing.x])
    (scans / "notes.txt").write_text("not an image")
    review = start("scans")
    review.edit(review.open("periapical.dcm"), op="approve", by="Dr Ng")
    move(review, review.open("ceph.dcm"))
    assert [(name, case["state"]) for name, case in review.cases().items()] == [
        ("blank.png", "refused"),
        ("z-blurred.dcm", "new"),
        ("ceph.dcm", "corrected"),
        ("periapical.dcm", "approved"),
    ]


def test_a_correction_outlives_a_kill_and_a_later_analysis(start):
    review = start("scans")
    assert move(review, review.open("ceph.dcm"))[0] == 200
    review.process.kill()
    saved = CEPH.read_bytes()
    analyze("scans", "--spacing", "0.21", "--format", "json")
    assert CEPH.read_bytes() == saved
    for arguments in ((), ("scans", "--spacing", "0.21"), (CEPH,), (".",)):
        again = start(*arguments)
        [name] = (name for name in again.cases() if name.endswith("ceph.dcm"))
        assert [640, 540] in [point["at"] for point in again.open(name)["points"]]


def test_a_correction_made_during_an_analysis_is_kept(start):
    review = start("scans")
    view = review.open("ceph.dcm")

    def slowly(radiograph):
        move(review, view)
        return dentometry.analyze(radiograph, spacing=0.21)

    outcome = process(Path("scans/ceph.dcm"), OUT, Path("ceph.dcm"), ["json"], slowly)
    assert outcome.stored.result.landmarks["A"].x == dentometry.load(CEPH).landmarks["A"].x == 640


def test_of_edits_to_one_revision_one_wins_even_across_servers(start):
    first = start("scans")
    view = first.open("ceph.dcm")
    second = start()
    second.cases()
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda n: move((first, second)[n % 2], view, 600 + n)[0], range(8))
    statuses = list(answers)
    assert sorted(statuses) == [200] + [409] * 7
    assert dentometry.load(CEPH).landmarks["A"].x == 600 + statuses.index(200)


def test_undoing_everything_gives_the_very_file_back(start):
    review = start("scans")
    view, original = review.open("ceph.dcm"), CEPH.read_bytes()
    view, corrected = move(review, view)[1], CEPH.read_bytes()
    for direction, content in (("undo", original), ("redo", corrected)):
        body = {"direction": direction, "revision": view["revision"]}
        view = review.call("POST", f"cases/{view['id']}/step", body)[1]
        assert CEPH.read_bytes() == content


def test_the_overlay_and_the_table_of_an_earlier_run_follow_a_correction(start):
    analyze("scans")
    overlay = (OUT / "ceph.dcm.png").read_bytes()
    review = start()
    move(review, review.open("ceph.dcm"))
    status, everything = review.call("POST", "measures")
    until(lambda: (OUT / "ceph.dcm.png").read_bytes() != overlay)
    assert status == 200
    until(lambda: (OUT / "measures.csv").read_bytes() == everything)
    rows = csv.DictReader(io.StringIO(everything.decode("utf-8-sig")))
    anb = next(float(row["value"]) for row in rows if row["measure"] == "ANB")
    assert anb == round(dentometry.load(CEPH).measures["ANB"].value, 3)


def test_a_dropped_file_stays_in_the_results_folder_and_replaces_nothing(start, tmp_path):
    review = start()
    ceph = drop(review, "../../x/../scan.png", as_png("ceph"))
    assert drop(review, "again.png", b"plain text") != ceph
    assert drop(review, "notes.txt", b"plain text") is None
    assert drop(review, "x\\scan.png", as_png("periapical")) != ceph
    kinds = {name: case["kind"] for name, case in review.cases().items()}
    assert kinds == {"x/scan.png": "ceph", "x/scan (2).png": "periapical", "again.png": None}
    assert drop(review, "other name.png", as_png("ceph")) == ceph
    assert sorted(path.name for path in tmp_path.iterdir()) == [OUT.name, "scans"]
    assert start().cases().keys() == kinds.keys()
    too_long = {"content-length": str(10**9)}
    assert review.request("PUT", f"{review.address.path}api/cases?name=a", **too_long)[0] == 422


def test_a_typed_name_reaches_the_dicom_report_and_no_other_file(start, scans):
    (scans / "scan.png").write_bytes(as_png("ceph"))
    review = start("scans/scan.png")
    view = review.open("scan.png")
    case, seen = f"cases/{view['id']}", {"revision": view["revision"]}
    assert review.call("POST", f"{case}/name", seen | {"name": "Ζωή Lovelace"})[0] == 200
    assert review.call("POST", f"{case}/name", seen | {"name": "From a stale tab"})[0] == 409
    for output in ("png", "csv"):
        assert b"Lovelace" not in review.call("POST", f"{case}/export/{output}", seen)[1]
    holders = [path.name for path in OUT.iterdir() if b"Lovelace" in path.read_bytes()]
    assert holders == ["scan.png.patient.json"]
    with ZipFile(io.BytesIO(review.call("POST", f"{case}/export/sr", seen)[1])) as archive:
        names = [pydicom.dcmread(archive.open(name)).PatientName for name in archive.namelist()]
    assert names == ["Ζωή Lovelace^"] * 2


def test_a_patient_is_an_id_or_a_group_and_never_a_folder(start, scans):
    pixels = dentometry.read(SAMPLES["periapical"]).pixels
    for name, image, patient in (
        ("a", pixels, "1"),
        ("b", pixels[:, ::-1], "1"),
        ("c", pixels, "2"),
    ):
        write_dicom(scans / name, np.ascontiguousarray(image), PatientID=patient)
    review = start("scans")
    ids = {name: case["id"] for name, case in review.cases().items()}

    def members(name):
        found = review.call("GET", f"cases/{ids[name]}/mouth")[1]["members"]
        return {other for other in ids if ids[other] in found}

    assert (members("a"), members("periapical.dcm")) == ({"a", "b"}, {"periapical.dcm"})
    assert review.call("POST", "group", {"ids": [ids["a"], ids["periapical.dcm"]]})[0] == 200
    assert members("b") == {"a", "b", "periapical.dcm"}
    assert review.call("POST", "group", {"ids": [ids["c"], ids["periapical.dcm"]]})[0] == 422
    assert review.call("GET", f"cases/{ids['a']}/since/{ids['c']}")[0] == 422


def test_a_result_never_lies_over_another_image(start):
    analyze("scans", "--format", "json")
    shutil.copy(SAMPLES["periapical"], "scans/ceph.dcm")
    view = start(CEPH).open("ceph.dcm")
    assert (view["state"], view["image"]) == ("refused", None)
    assert "gone or has changed" in view["refusal"]


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_score_map_peaks_at_the_points_however_the_image_is_turned(start, scans, kind):
    Image.fromarray(np.rot90(dentometry.read(SAMPLES[kind]).pixels)).save(scans / "turned.png")
    review = start("scans/turned.png")
    view = review.open("turned.png")
    picture = review.call("GET", f"cases/{view['id']}/score-map")[1]
    opacity = np.asarray(Image.open(io.BytesIO(picture)))[..., 3]
    places = np.array([point["at"] for point in view["points"] if point["at"]])
    x, y = (places * opacity.shape[1] / view["image"]["width"]).round().astype(int).T
    assert np.median(opacity[y, x]) > 180
    assert (opacity > 100).mean() < 0.08
    assert json.loads((OUT / "turned.png.json").read_text())["review"]["state"] == "new"


def other_patient(folder, name, kind="ceph", **tags):
    Path(folder).mkdir(exist_ok=True)
    pixels = np.ascontiguousarray(dentometry.read(SAMPLES[kind]).pixels[:, ::-1])
    return write_dicom(Path(folder, name), pixels, **tags)


def corrected_cases(review):
    return [name for name, case in review.cases().items() if case["state"] == "corrected"]


def test_a_correction_is_found_again_after_another_image_took_its_name(start):
    review = start("scans/ceph.dcm")
    view = move(review, review.open("ceph.dcm"))[1]
    other_patient("b", "ceph.dcm")
    analyze("b")
    view = move(review, view, 641)[1]
    assert rename(review, "ceph.dcm", "Ann")[0] == 200
    assert [path.name for path in OUT.glob("*.patient.json")] == ["ceph.dcm.earlier-1.patient.json"]
    assert corrected_cases(start("scans")) == ["ceph.dcm"]
    assert corrected_cases(start()) == ["ceph.dcm.earlier-1"]
    assert not dentometry.load(CEPH).has_clinicians_work
    analyze("scans/ceph.dcm")
    assert dentometry.load(CEPH).landmarks["A"].x == 641
    assert move(review, view, 642)[0] == 200
    assert dentometry.load(CEPH).landmarks["A"].x == 642
    assert corrected_cases(start()) == ["ceph.dcm"]


def test_a_dropped_image_gets_its_correction_that_was_set_aside(start):
    review = start("scans/ceph.dcm")
    view = move(review, review.open("ceph.dcm"))[1]
    other_patient("b", "ceph.dcm")
    analyze("b")
    later = start("b")
    dropped = drop(later, "ceph.dcm", SAMPLES["ceph"].read_bytes())
    assert later.call("GET", f"cases/{dropped}")[1]["revision"] == view["revision"]
    assert len(corrected_cases(start())) == 1


def test_a_correction_is_found_however_the_image_is_reached(start):
    review = start(".")
    move(review, review.open("scans/ceph.dcm"))
    assert corrected_cases(start("scans")) == ["ceph.dcm"]
    analyze("scans/ceph.dcm", "--format", "json,csv")
    anb = dentometry.load(OUT / "scans/ceph.dcm.json").measures["ANB"].value
    assert f'"ANB",{round(anb, 3)},' in (OUT / "measures.csv").read_text()
    assert dentometry.load(CEPH).landmarks["A"].x == 640
    move(review, review.open("scans/ceph.dcm"), 650)
    assert CEPH.read_bytes() == (OUT / "scans/ceph.dcm.json").read_bytes()
    anb = dentometry.load(CEPH).measures["ANB"].value
    until(lambda: f'"ANB",{round(anb, 3)},' in (OUT / "measures.csv").read_text())
    assert len(corrected_cases(start())) == 1


def test_a_stale_tab_exports_nothing(start):
    review = start("scans")
    view = review.open("ceph.dcm")
    move(review, view)
    seen = {"revision": view["revision"]}
    assert review.call("POST", f"cases/{view['id']}/export/pdf", seen)[0] == 409


def test_a_name_reaches_the_patients_other_images_for_as_long_as_they_are_grouped(start):
    for index, name in enumerate("abc"):
        other_patient("films", name, "periapical", InstanceNumber=index)
    review = start("films")
    ids = {name: case["id"] for name, case in review.cases().items()}

    def names():
        return [review.cases()[name]["patient"] for name in "abc"]

    rename(review, "a", "Ann Lee")
    review.call("POST", "group", {"ids": list(ids.values())})
    assert names() == ["Ann Lee"] * 3
    assert rename(review, "b", "Bob Ng")[0] == 422
    rename(review, "a", "Anne Leigh")
    review.call("POST", f"cases/{ids['c']}/ungroup")
    assert names() == ["Anne Leigh", "Anne Leigh", ""]
    review.call("POST", f"cases/{ids['a']}/ungroup")
    assert names() == ["Anne Leigh", "", ""]


def test_an_image_is_listed_though_an_open_result_has_its_name(start):
    analyze("scans")
    other_patient("b", "ceph.dcm")
    Path("scans/periapical.dcm").rename("b/periapical.dcm")
    states = {name: case["state"] for name, case in start(OUT, "b").cases().items()}
    assert states == dict.fromkeys(["ceph.dcm", "ceph (2).dcm", "periapical.dcm"], "new")


def test_a_film_of_another_patient_that_took_a_name_stays_out_of_the_mouth(start):
    for folder, name, patient in (("a", "IM1", "A"), ("a", "IM2", "A"), ("b", "IM2", "B")):
        other_patient(folder, name, "periapical", PatientID=patient)
    review = start("a")
    case = review.cases()["IM1"]["id"]
    analyze("b")
    assert "in 2 films" in str(review.call("GET", f"cases/{case}/mouth")[1]["summary"])
    assert review.cases()["IM2"]["patient"] == "A"
    (OUT / "IM2.earlier-1.json").write_bytes((OUT / "IM2.json").read_bytes())
    assert "in 1 film" in str(review.call("GET", f"cases/{case}/mouth")[1]["summary"])


def test_a_result_with_a_slip_in_it_is_refused_and_kept(start):
    analyze("scans", "--age", "9")
    path = OUT / "periapical.dcm.json"
    path.write_text(spoilt := path.read_text().replace('"roots": 2', '"roots": 4'))
    review = start("scans", "--spacing", "0.21")
    assert "1 to 3 roots" in review.open("periapical.dcm")["refusal"]
    assert path.read_text() == spoilt
    again = dentometry.load(CEPH)
    assert (again.image.spacing_mm, again.patient.age) == ((0.21, 0.21), 9)


def test_a_table_that_a_kill_left_behind_catches_up_even_if_it_was_saved_again(start):
    analyze("scans", "--format", "json,csv")
    table = OUT / "measures.csv"
    table.write_bytes(table.read_bytes().replace(b'"', b""))
    review = start()
    move(review, review.open("ceph.dcm"))
    review.process.kill()
    start()
    until(
        lambda: (
            f'"ANB",{round(dentometry.load(CEPH).measures["ANB"].value, 3)},' in table.read_text()
        )
    )
    assert table.read_text().count("ANB") == 1


def test_an_overlay_keeps_its_numbering_when_it_follows_a_correction(start):
    analyze("scans/periapical.dcm", "--numbering", "universal")
    overlay = OUT / "periapical.dcm.png"
    before, review = overlay.read_bytes(), start()
    review.edit(review.open("periapical.dcm"), op="side")
    followed = until(lambda: (content := overlay.read_bytes()) != before and content)
    analyze("scans/periapical.dcm", "--numbering", "universal")
    assert overlay.read_bytes() == followed

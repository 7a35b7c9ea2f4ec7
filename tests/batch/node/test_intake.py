import os
import shutil

import numpy as np
import pytest
from dicom_files import write_dicom
from listening import PATIENT, ByName, cases, faults, radiograph, taken
from PIL import Image
from pydicom import dcmread, uid
from reviewing import until

import dentometry
from dentometry.analysis import pipeline
from dentometry.batch.node import backlog, durable
from dentometry.batch.node.folder import NodeFolder, parcels_path, refusal_path
from dentometry.batch.node.intake import NO_STUDY, Intake
from dentometry.batch.node.parcel import packed
from dentometry.batch.pool import Worker
from dentometry.batch.stored import Stored
from dentometry.io.reader import read
from dentometry.io.result import Review
from dentometry.report.sr.evidence import UID_SHARED


def objects(image):
    return {path: path.read_bytes() for path in parcels_path(image).glob("*/*.dcm")}


def test_the_outputs_are_valid_and_lie_in_the_study(out):
    source = dcmread(
        radiograph("scan.dcm", "ceph", SpecificCharacterSet="ISO_IR 100", PatientName="Öz^Jörg")
    )
    image, _ = taken(out, "scan.dcm")
    overlay, report = sorted(objects(image))
    assert not (
        faults("dciodvfy", overlay) or faults("dciodvfy", report) or faults("dsrdump", report)
    )
    for made in map(dcmread, (overlay, report)):
        assert (made.PatientName, made.PatientID) == ("Öz^Jörg", PATIENT["PatientID"])
        assert made.StudyInstanceUID == source.StudyInstanceUID
        assert made.SeriesInstanceUID != source.SeriesInstanceUID
    shown = dcmread(overlay)
    assert shown.SourceImageSequence[0].ReferencedSOPInstanceUID == source.SOPInstanceUID
    assert np.array_equal(shown.pixel_array, Image.open(f"{image}.png"))


@pytest.mark.filterwarnings("ignore:Invalid value")
def test_an_image_with_a_malformed_uid_is_captured_into_its_study(out):
    source = dcmread(radiograph("scan.dcm", "ceph", SOPInstanceUID="1.2.03"))
    paths = sorted(objects(taken(out, "scan.dcm")[0]))
    capture, overlay, report = map(dcmread, paths)
    assert {one.StudyInstanceUID for one in (capture, overlay, report)} == {source.StudyInstanceUID}
    assert overlay.SourceImageSequence[0].ReferencedSOPInstanceUID == capture.SOPInstanceUID
    assert "PixelSpacing" in capture and "PixelSpacing" not in overlay
    assert not any(faults("dciodvfy", path) for path in paths)


@pytest.mark.filterwarnings("ignore:Invalid value")
def test_a_report_that_cannot_join_the_study_is_a_problem(out):
    _, outcome = taken(out, radiograph("scan.dcm", "ceph", StudyInstanceUID="1.2.03"))
    assert outcome.is_problem and NO_STUDY in outcome.line


def test_a_repeat_in_another_encoding_makes_nothing_new(out):
    first, _ = taken(out, radiograph("scan.dcm"))
    made, again = objects(first), dcmread("scan.dcm")
    again.compress(uid.JPEGLSLossless, generate_instance_uid=False)
    again.InstitutionName = "Added by a router"
    again.save_as("again.dcm")
    assert "a repeat of" in taken(out, "again.dcm")[1].line
    assert cases(out) == [first] and objects(first) == made
    assert len(NodeFolder(out).to_send.paths()) == 1

    shutil.rmtree(first.parent)
    second, _ = taken(out, "scan.dcm")
    uids = {dcmread(path).SOPInstanceUID.encode() for path in objects(second)}
    assert len(uids) == 2 and all(any(one in old for old in made.values()) for one in uids)


@pytest.mark.parametrize("other", ["pixels", "patient"])
def test_another_image_under_a_used_uid_is_a_case_of_its_own(out, other):
    first, _ = taken(out, radiograph("scan.dcm"), sends=False)
    result = dentometry.load(f"{first}.json")
    result.model_copy(update={"review": Review(state="approved")}).save(f"{first}.json")
    changed = dcmread("scan.dcm")
    if other == "pixels":
        changed.PixelData = changed.pixel_array[:, ::-1].tobytes()
    else:
        changed.PatientID = "somebody else"
    changed.save_as("other.dcm")
    second, _ = taken(out, "other.dcm", sends=other == "pixels")
    old, new = (dentometry.load(f"{image}.json") for image in (first, second))
    assert (old.review.state, new.review.state) == ("approved", "new")
    assert UID_SHARED in new.warnings and UID_SHARED not in old.warnings
    assert set(cases(out)) == {first, second}
    if other == "pixels":  # The PACS may hold either, so no report may refer to the UID any more.
        packed(NodeFolder(out), Stored.open(first.with_suffix(".dcm.json")))
        for image, flag in {first: "VERIFIED", second: "UNVERIFIED"}.items():
            capture, _, report = map(dcmread, sorted(objects(image)))
            assert (report.VerificationFlag, report.StudyInstanceUID) == (
                flag,
                changed.StudyInstanceUID,
            )
            assert np.array_equal(capture.pixel_array, read(image).pixels)
            content = b"".join(objects(image).values())
            assert changed.SOPInstanceUID.encode() not in content and UID_SHARED.encode() in content


def test_its_own_outputs_are_ignored_however_they_come_back(out):
    first, _ = taken(out, radiograph("scan.dcm"))
    overlay, report = sorted(objects(first))
    coerced = dcmread(overlay)
    coerced.Manufacturer, coerced.SOPInstanceUID = "A router", uid.generate_uid()
    coerced.save_as("described.dcm")
    coerced.SeriesDescription = "Routed"
    coerced.save_as("coerced.dcm")
    for path in (overlay, report, "coerced.dcm"):
        assert "ignored" in taken(out, path)[1].line
    for path in (overlay, report, "described.dcm"):
        assert "ignored" in taken("another-node", path)[1].line
    assert cases(out) == [first]


@pytest.mark.parametrize("step", range(7))
def test_a_failure_at_any_write_is_made_good(out, monkeypatch, step):
    write, written = durable.write, []

    def fail_once(path, content):
        written.append(path)
        if len(written) == step + 1:
            raise OSError
        write(path, content)

    monkeypatch.setattr(durable, "write", fail_once)
    with pytest.raises(OSError):
        taken(out, radiograph("scan.dcm"))
    [image], folder = cases(out), NodeFolder(out)
    assert not Intake(folder, sends=True).take(image).is_problem
    [parcel] = folder.to_send.paths()
    assert sorted(objects(image)) == [parcel / "overlay.dcm", parcel / "report.dcm"]


def test_a_refused_image_is_kept_with_the_cause(out):
    write_dicom(out.with_name("cut.dcm"), np.zeros((200, 200), np.uint8))
    os.truncate("cut.dcm", 20_000)
    image, outcome = taken(out, "cut.dcm")
    assert outcome.is_problem and "truncated" in refusal_path(image).read_text()
    taken(out, "cut.dcm")
    assert cases(out) == [image] and NodeFolder(out).to_send.paths() == []


def test_a_repeat_leaves_a_tracing_by_hand_unsent_and_its_refusal_in_place(out):
    image, _ = taken(out, write_dicom("blank.dcm", np.zeros((200, 200), np.uint8)))
    pipeline.blank(read(image), "ceph", None, None).save(f"{image}.json")
    taken(out, "blank.dcm")
    assert refusal_path(image).exists() and not objects(image)


def test_a_poisonous_image_costs_itself_and_a_full_disk_costs_none(out, started, monkeypatch):
    monkeypatch.setattr(backlog, "MOST_CRASHES", 2)
    folder = NodeFolder(out)
    images = {
        name: folder.root / "2030-01-01" / f"{name}.dcm" for name in ("abort", "full", "good")
    }
    for image in images.values():
        folder.to_analyse.add(image)
        durable.write(image, b"")
    waiting = backlog.Backlog(ByName(folder, sends=False), started(Worker()))
    until(lambda: waiting.work_on_what_is_due() or folder.to_analyse.paths() == [images["full"]])
    assert [name for name, image in images.items() if refusal_path(image).exists()] == ["abort"]
    assert "crashed" in refusal_path(images["abort"]).read_text()


def test_a_worker_that_cannot_start_costs_no_image(out, started, monkeypatch, caplog):
    monkeypatch.setattr(backlog, "MOST_CRASHES", 1)
    folder = NodeFolder(out)
    folder.to_analyse.add(image := folder.new_image())
    durable.write(image, b"")
    broken = started(Worker({"PYTHONHASHSEED": "one that Python refuses"}))
    backlog.Backlog(Intake(folder, sends=False), broken).work_on_what_is_due()
    assert "did not start" in caplog.text
    assert folder.to_analyse.paths() == [image] and not refusal_path(image).exists()

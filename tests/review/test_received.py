"""The page beside a listener's folder."""

from pathlib import Path

import numpy as np
import pytest
from dicom_files import write_dicom
from listening import PATIENT, radiograph, taken
from playwright.sync_api import expect
from pydicom import dcmread
from reviewing import until

from dentometry.batch.node.folder import NodeFolder, sent_reports
from dentometry.batch.node.parcel import Answer, latest
from dentometry.review.opening import Options
from dentometry.review.received import Received

pytestmark = pytest.mark.usefixtures("scans")


@pytest.fixture
def folder(scans):
    folder = NodeFolder(Path("node").absolute())
    folder.set_destination("PACS@127.0.0.1:104")
    return folder


def blank(name):
    return write_dicom(name, np.zeros((200, 200), np.uint8), **PATIENT)


def send(review, view):
    return review.call("POST", f"cases/{view['id']}/send", {"revision": view["revision"]})


def test_each_part_of_the_folder_opens_its_cases(folder):
    image, _ = taken(folder.out, blank("blank.dcm"))
    other, _ = taken(folder.out, blank("other.dcm"))
    places = {folder.out: 2, folder.root: 2, image.parent: 2, image: 1, Path("scans").absolute(): 0}
    for place, count in places.items():
        received = Received([place], Options(Path("elsewhere")))
        assert (len(received.new_cases()), received.new_cases()) == (count, [])
        assert received.holds(other) == (count == 2)


def test_cases_arrive_and_only_an_approved_one_is_sent_anew(start, folder):
    refused, _ = taken(folder.out, blank("blank.dcm"))
    radiograph(refused.with_name("not-yet-analysed.dcm"))
    review = start(folder.out)
    [case] = review.cases().values()
    assert case["state"] == "refused" and PATIENT["PatientID"] in case["patient"]

    image, _ = taken(folder.out, radiograph("scan.dcm", "ceph"))
    until(lambda: len(review.cases()) == 2)
    _, view = review.edit(review.open(folder.name_of(image)), op="patient", age=12, sex=None)
    assert view["delivery"]["state"] == "waiting" and not view["delivery"]["can_send"]
    assert send(review, view)[0] == 200 and len(sent_reports(image)) == 1

    before, (_, view) = view, review.edit(view, op="approve", by="Dr Rao")
    assert view["delivery"]["can_send"] and send(review, before)[0] == 409
    for _ in range(2):
        assert send(review, view)[1]["delivery"]["state"] == "waiting"
    _, exported = review.call(
        "POST", f"cases/{view['id']}/export/sr", {"revision": view["revision"]}
    )
    assert exported[128:] == sent_reports(image)[1].read_bytes()[128:]  # After the preamble.

    _, view = review.edit(view, op="reopen")
    assert "approved earlier" in view["delivery"]["sentence"]
    _, view = review.edit(view, op="approve", by="Dr Adeyemi")
    send(review, view)
    *earlier, last = map(dcmread, sent_reports(image))
    assert len(earlier) == 2 and len(folder.to_send.paths()) == 3
    assert all(one.SOPInstanceUID in str(last.PredecessorDocumentsSequence[0]) for one in earlier)

    folder.set_destination("")
    assert review.open(view["name"])["delivery"] is None and send(review, view)[0] == 422

    _, traced = review.call("POST", f"cases/{case['id']}/trace", {"kind": "ceph"})
    assert traced["result_file"] == f"{refused}.json"
    assert not Path("dentometry-results").exists()


def test_a_received_case_appears_and_its_approval_is_sent(start, visit):
    folder = NodeFolder(Path("dentometry-results").absolute())
    page = visit(start(), is_empty=True)
    folder.set_destination(pacs := "ORTHANC@127.0.0.1:4242")
    image, _ = taken(folder.out, radiograph("scan.dcm"))
    line = page.locator("#delivery")
    expect(line).to_contain_text("The preliminary report waits")

    page.click("#approve")
    expect(page.get_by_label("Send the report to ORTHANC")).to_be_checked()
    page.get_by_label("Your name").fill("Dr Rao")
    page.keyboard.press("Enter")
    expect(line).to_contain_text("This approved report waits")

    parcel = latest(folder, image)
    parcel.note(Answer(destination=pacs, problem="it answered the report with status C000"))
    folder.rejected.add(parcel.path)
    folder.to_send.remove(parcel.path)
    expect(line).to_contain_text("rejected by ORTHANC: it answered")
    line.get_by_role("button", name="Send again").click()
    until(lambda: parcel.path in folder.to_send)
    parcel.note(Answer(destination=pacs, stored=("overlay", "report")))
    expect(line).to_have_text("This approved report is stored in ORTHANC.")

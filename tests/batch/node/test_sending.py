import pytest
from listening import CAPTURE, LOOPBACK, REPORT, Pacs, free_port
from pydicom import Dataset, FileMetaDataset, uid
from reviewing import until

from dentometry.batch.node import pacs as peer
from dentometry.batch.node import sender
from dentometry.batch.node.folder import NodeFolder
from dentometry.batch.node.parcel import Parcel
from dentometry.batch.node.peers import Destination


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(sender, "PACS_WAIT_SECONDS", 0)
    monkeypatch.setattr(sender, "PARCEL_WAIT_SECONDS", 0)


def posted(out, patient):
    parcel = Parcel(
        NodeFolder(out), out / f"received/2030-01-01/{patient}.dcm.pacs/001-preliminary"
    )
    parcel.path.mkdir(parents=True)
    for name, sop_class in {"overlay": CAPTURE, "report": REPORT}.items():
        dataset = Dataset()
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
        dataset.SOPClassUID, dataset.SOPInstanceUID = sop_class, uid.generate_uid()
        dataset.PatientID = patient
        dataset.save_as(parcel.path / f"{name}.dcm", enforce_file_format=True)
    parcel.post()
    return parcel


def sending(out, address):
    return sender.Sender(
        NodeFolder(out), peer.Pacs("NODE", Destination.parse(address), None)
    ).sending()


def test_reports_wait_for_the_pacs_and_go_once(out, started, caplog):
    port, parcel = free_port(), posted(out, "a")
    with sending(out, address := f"PACS@{LOOPBACK}:{port}"):
        until(lambda: "Connection refused" in caplog.text)
        assert parcel.state(address) == "waiting"
        pacs = started(Pacs(port))
        until(lambda: not parcel.folder.to_send.paths())
        parcel.post()
        until(lambda: not parcel.folder.to_send.paths())
    assert [one.SOPClassUID for one in pacs.stored] == [CAPTURE, REPORT]
    assert (parcel.state(address), parcel.state("OTHER@127.0.0.1:104")) == ("stored", "unsent")


def test_no_failure_holds_up_another_case(out, pacs, caplog):
    statuses = {"a": 0xC000, "b": 0xA700, "c": 0, "d": 0xB000, "e": 0x0111}
    parcels = [posted(out, patient) for patient in statuses]
    pacs.status_for = lambda one: statuses[one.PatientID] if one.SOPClassUID == REPORT else 0

    def states():
        return [parcel.state(pacs.address) for parcel in parcels]

    with sending(out, pacs.address):
        until(lambda: states() == ["rejected", "waiting", "stored", "stored", "stored"])
        statuses.update(a=0, b=0)
        until(lambda: states()[1] == "stored")
    assert states()[0] == "rejected" and "status C000" in parcels[0].answer(pacs.address).problem
    assert "rejected by PACS@" in caplog.text
    with sending(out, pacs.address):
        until(lambda: set(states()) == {"stored"})
    assert len(pacs.of_class(CAPTURE)) == len(parcels)


@pytest.mark.parametrize("accepted", [CAPTURE, uid.CTImageStorage])
def test_a_pacs_gets_the_classes_that_it_accepts(out, started, accepted):
    pacs, parcel = started(Pacs(classes=[accepted])), posted(out, "a")
    with sending(out, pacs.address):
        until(lambda: parcel.state(pacs.address) == "rejected")
    assert len(pacs.stored) == (accepted == CAPTURE)
    assert "does not accept Comprehensive SR" in parcel.answer(pacs.address).problem


def test_an_object_that_ends_the_association_holds_up_no_other(out, pacs):
    fatal, other = posted(out, "a"), posted(out, "b")
    pacs.status_for = lambda one: None if one.PatientID == "a" else 0
    with sending(out, pacs.address):
        until(lambda: other.state(pacs.address) == "stored")
    assert fatal.state(pacs.address) == "waiting"

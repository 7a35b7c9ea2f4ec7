import os
import resource
import signal
import socket
import stat
import struct
import subprocess
import sys
import tracemalloc
from ipaddress import ip_address
from pathlib import Path

import numpy as np
import pytest
from dicom_files import write_dicom
from listening import LOOPBACK, PATIENT, cases, radiograph, run
from pydicom import dcmread, uid
from pynetdicom import AE
from reviewing import until

from dentometry.batch.node import arrival
from dentometry.batch.node.folder import NodeFolder
from dentometry.batch.node.peers import ANYBODY, Caller
from dentometry.batch.node.receiver import Receiver
from dentometry.io.dicom_pixels import SYNTAXES
from dentometry.io.reader import read

DX = uid.DigitalXRayImageStorageForPresentation
SMALL = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)


@pytest.fixture
def receive(out):
    """A receiver in this process, with nothing behind it."""
    folder = NodeFolder(out)

    def receive(*callers):
        receiver = Receiver(folder, lambda image: None)
        return receiver.listening("NODE", ip_address(LOOPBACK), 0, callers or [ANYBODY], None)

    with folder.claimed():
        yield receive
        assert list(folder.arriving.iterdir()) == []


def associate(port, contexts):
    ae = AE("XRAY")
    for syntaxes in contexts:
        ae.add_requested_context(DX, syntaxes)
    return ae.associate(LOOPBACK, port, bind_address=(LOOPBACK, 0))


@pytest.mark.filterwarnings("ignore:Invalid value")
def test_a_sender_chooses_no_path_and_its_patient_stays_private(listen, out):
    node = listen()
    hostile = dict.fromkeys(["SOPInstanceUID", "SeriesInstanceUID"], "../../../../escaped")
    scan = dcmread(radiograph("scan.dcm", SOPClassUID=DX, PatientAge="Zebedee", **hostile))
    association = associate(node.port, [uid.ExplicitVRLittleEndian])
    assert association.send_c_store(scan).Status == 0
    association.release()
    node.settle()
    assert node.call("echoscu").returncode == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", node.port))

    second = [sys.executable, "-m", "dentometry", "listen", "--out", out, "--port", "0"]
    refused = subprocess.run(second, capture_output=True, text=True)
    assert refused.returncode == 2 and "another listener" in refused.stderr

    with socket.create_connection((LOOPBACK, node.port)) as stalled:
        stalled.sendall(b"\x01\0\0")
        node.process.send_signal(signal.SIGINT)
        assert node.process.wait(30) == 0

    [image] = cases(out)
    assert np.array_equal(read(image).pixels, read("scan.dcm").pixels)
    assert {one.name for one in Path().iterdir()} == {"out", "out.log", "scan.dcm"}
    assert not [path for path in out.rglob("*") if "escaped" in path.name]
    assert not [path for path in out.rglob("*") if path.stat().st_mode & 0o077]
    others = [path for path in out.rglob("*") if path.is_file() and path != image]
    assert {path.suffix for path in others} == {"", ".json", ".png"}  # Nothing waits to be sent.
    for content in (node.log.encode(), *(path.read_bytes() for path in others)):
        assert b"Zebedee" not in content and PATIENT["PatientID"].encode() not in content
    assert "Traceback" not in node.log


def test_a_full_disk_is_a_failure_status(listen, out):
    limit = 100_000, 100_000
    node = listen(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    refused = node.call("storescu", radiograph("scan.dcm"), options=["-v"])
    assert refused.returncode and "OutOfResources" in refused.stderr + refused.stdout
    assert cases(out) == node.folder.to_analyse.paths() == list(node.folder.arriving.iterdir())
    assert node.call("storescu", write_dicom("small.dcm", SMALL)).returncode == 0
    assert "was not accepted: it cannot be saved" in node.log


def test_success_follows_the_sync_of_file_and_folder(receive, out, monkeypatch):
    synced, fsync = set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda one: (fsync(one), synced.add(os.fstat(one).st_ino)))
    with receive() as port:
        assert run("storescu", LOOPBACK, port, write_dicom("small.dcm", SMALL)).returncode == 0
        [image], tickets = cases(out), NodeFolder(out).to_analyse
        assert {one.stat().st_ino for one in (image, *image.parents[:2], tickets.folder)} <= synced
        assert tickets.paths() == [image]
        assert stat.S_IMODE(image.parents[1].stat().st_mode) == 0o700


def test_a_file_past_the_limit_is_refused_without_being_held(receive, out, monkeypatch):
    monkeypatch.setattr(arrival, "MAX_BYTES", 8_000_000)
    large = write_dicom("large.dcm", np.zeros((4000, 4000), np.uint8))
    with receive() as port:
        tracemalloc.start()
        refused = run("storescu", "-v", LOOPBACK, port, large)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert "CannotUnderstand" in refused.stderr + refused.stdout
        assert peak < 4_000_000 and cases(out) == []

        with socket.create_connection((LOOPBACK, port), timeout=30) as greedy:
            greedy.sendall(struct.pack(">BBL", 1, 0, 2**31))
            assert greedy.recv(1) == b""


def test_a_broken_transfer_leaves_nothing(receive, out):
    arriving = NodeFolder(out).arriving
    with receive() as port:
        association = associate(port, [uid.ExplicitVRLittleEndian])
        send, sent = association.dul.send_pdu, []

        def send_the_start(pdu):
            sent.append(pdu)
            if len(sent) < 4:
                send(pdu)
            elif len(sent) == 4:
                until(lambda: list(arriving.iterdir()))
                association.dul.socket.socket.shutdown(socket.SHUT_RDWR)

        association.dul.send_pdu, association.dimse_timeout = send_the_start, 1
        assert not association.send_c_store(radiograph("scan.dcm", SOPClassUID=DX))
        until(lambda: not list(arriving.iterdir()))
    assert cases(out) == []


def test_every_readable_syntax_is_accepted_and_a_lossless_one_preferred(receive, out):
    with receive() as port:
        association = associate(port, [*SYNTAXES, [uid.JPEGBaseline8Bit, uid.JPEGLSLossless]])
        chosen = [context.transfer_syntax[0] for context in association.accepted_contexts]
        association.release()
        assert chosen == [*SYNTAXES, uid.JPEGLSLossless]

        options = {
            uid.ImplicitVRLittleEndian: "-xi",
            uid.ExplicitVRBigEndian: "-xb",
            uid.DeflatedExplicitVRLittleEndian: "-xd",
            uid.RLELossless: "-xr",
            uid.JPEGLSLossless: "-xt",
            uid.JPEG2000Lossless: "-xv",
        }
        for syntax, option in options.items():
            before, sent = cases(out), write_dicom("small.dcm", SMALL, syntax=syntax)
            assert run("storescu", "-R", option, LOOPBACK, port, sent).returncode == 0
            [image] = set(cases(out)).difference(before)
            assert dcmread(image).file_meta.TransferSyntaxUID == syntax
            assert np.array_equal(read(image).pixels, read(sent).pixels)


def test_a_title_gets_in_only_from_its_address(receive, caplog):
    def gets_in(title):
        return run("echoscu", "-aet", title, LOOPBACK, port).returncode == 0

    with receive(Caller.parse("XRAY@127.0.0.1"), Caller.parse("PACS@127.0.0.2")) as port:
        assert list(map(gets_in, ["XRAY", "PACS", "OTHER"])) == [True, False, False]
    with receive(Caller.parse("PACS@127.0.0.2")) as port:
        assert not gets_in("PACS")
    assert "PACS@127.0.0.1 was turned away" in caplog.text
    assert "does not list this address" in caplog.text

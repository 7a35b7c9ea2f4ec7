"""The real `dentometry listen` in a process of its own, DCMTK's peers, and a PACS to script."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from pydicom import dcmread, uid
from pynetdicom import AE, evt
from reviewing import until

from dentometry.batch.node.folder import NodeFolder
from dentometry.batch.node.intake import Intake, Outcome
from dentometry.samples import SAMPLES

LOOPBACK = "127.0.0.1"
REPORT, CAPTURE = uid.ComprehensiveSRStorage, uid.SecondaryCaptureImageStorage
PATIENT = {"PatientName": "Zebedee^Quill", "PatientID": "QZ-77412"}


def program(name):
    """pynetdicom installs scripts with the names of DCMTK's programs beside the interpreter."""
    beside = shutil.which("dcmdump") if name in ("storescu", "echoscu") else None
    folders = [Path(beside).parent] if beside else [*os.get_exec_path(), "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if found is None or (name.endswith("scu") and not beside):
        pytest.skip(f"{name} is not installed")
    return found


def run(name, *arguments):
    command = [program(name), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120)


def faults(name, path):
    done = run(name, path)
    lines = [line for line in done.stderr.splitlines() if line.startswith(("Error", "E:", "F:"))]
    return lines or done.returncode


def free_port():
    with socket.create_server((LOOPBACK, 0)) as server:
        return server.getsockname()[1]


def radiograph(path, kind="periapical", **tags):
    """A sample as a new image of a patient's new study."""
    image = dcmread(SAMPLES[kind])
    uids = {f"{level}InstanceUID": uid.generate_uid() for level in ("Study", "Series", "SOP")}
    image.update(PATIENT | uids | tags)
    image.save_as(path, enforce_file_format=True)
    return path


def taken(out, source, sends=True):
    """What the node does with a file once it is on the disk. Gives its place and the outcome."""
    folder = NodeFolder(Path(out).absolute())
    image = folder.new_image()
    image.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, image)
    return image, Intake(folder, sends).take(image)


def cases(out):
    return sorted(Path(out).glob("received/[0-9]*/*.dcm"))


class Listener:
    def __init__(self, out, *arguments, **options):
        self.folder, self._log = NodeFolder(Path(out)), Path(f"{out}.log")
        command = [sys.executable, "-m", "dentometry", "listen", "--out", out, "--port", 0]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, [*command, *arguments])), stdout=log, stderr=log, **options
            )
        until(lambda: "Cases are kept" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.port = int(re.search(r"Listening as .*:(\d+),", self.log)[1])

    @property
    def log(self):
        return self._log.read_text()

    def call(self, name, *files, options=()):
        return run(name, *options, LOOPBACK, self.port, *files)

    def settle(self):
        until(lambda: not (self.folder.to_analyse.paths() or self.folder.to_send.paths()), 300)

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)


class Pacs:
    """It keeps every object that it answers with success, repeats too. A status of None aborts."""

    def __init__(self, port=0, classes=(REPORT, CAPTURE), tls=None):
        self.stored, self.status_for = [], lambda dataset: 0
        self._ae = AE("PACS")
        for sop_class in classes:
            self._ae.add_supported_context(sop_class)
        handlers = [(evt.EVT_C_STORE, self._store)]
        server = self._ae.start_server((LOOPBACK, port), False, tls, handlers)
        self.port = server.server_address[1]
        self.address = f"PACS@{LOOPBACK}:{self.port}"

    def _store(self, event):
        dataset = event.dataset
        status = self.status_for(dataset)
        if status is None:
            event.assoc.abort()
        if status == 0:
            dataset.pop("PixelData", None)
            self.stored.append(dataset)
        return status

    def of_class(self, sop_class):
        return [dataset for dataset in self.stored if dataset.SOPClassUID == sop_class]

    def stop(self):
        self._ae.shutdown()


class ByName(Intake):
    """An intake that does what an image's name says. It is here for a child process to import."""

    def take(self, image):
        if image.stem == "abort":
            os._exit(1)
        if image.stem == "full":
            raise OSError(28, "No space left on device")
        return Outcome("done")

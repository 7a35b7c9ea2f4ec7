"""The manual's set-up, as it is written there, with a real Orthanc."""

import json
import re
import subprocess
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

from listening import LOOPBACK, cases, faults, free_port, program, radiograph, run
from pydicom import dcmread, uid
from reviewing import Review, until

PAGE = Path(__file__).parents[3] / "docs/listening.md"


class Orthanc:
    def __init__(self, command, port):
        self._port = port
        with Path("orthanc.log").open("w") as log:
            self._process = subprocess.Popen([program(command[0]), *command[1:]], stderr=log)

    def is_up(self):
        assert self._process.poll() is None, Path("orthanc.log").read_text()
        with suppress(OSError):
            return self.ask("GET", "/system")

    def ask(self, method, path, body=None):
        connection = HTTPConnection(LOOPBACK, self._port, timeout=60)
        connection.request(method, path, body and json.dumps(body))
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return response.read() if path.endswith(("/file", "/modify")) else json.load(response)

    def instances(self, count):
        until(lambda: len(self.ask("GET", "/instances")) >= count)
        paths = {Path(f"{one}.dcm"): one for one in self.ask("GET", "/instances")}
        for path, one in paths.items():
            path.write_bytes(self.ask("GET", f"/instances/{one}/file"))
        assert len(paths) == count
        return set(paths)

    def stop(self):
        self._process.kill()
        self._process.wait()


def test_a_round_trip_and_an_approved_correction(listen, started, out):
    section = PAGE.read_text(encoding="utf-8").split("## With Orthanc")[1].split("\n## ")[0]
    ports = {port: free_port() for port in ("4242", "8042", "11112")}
    section = re.sub("|".join(ports), lambda port: str(ports[port[0]]), section)
    for name, content in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", section, re.DOTALL):
        Path(name).write_text(content)
    commands = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1].splitlines()
    start_orthanc, start_node, send = map(str.split, commands)

    orthanc, node = started(Orthanc(start_orthanc, ports["8042"])), listen(*start_node[2:])
    until(orthanc.is_up)
    radiograph("scan.dcm", "ceph")
    assert run(*send).returncode == 0
    preliminary = orthanc.instances(3)

    review = started(Review("--out", out))
    [name] = review.cases()
    _, view = review.edit(review.open(name), op="move", point={"name": "S"}, to=[400, 400])
    _, view = review.edit(view, op="approve", by="Dr Rao")
    assert review.call("POST", f"cases/{view['id']}/send", {"revision": view["revision"]})[0] == 200
    both = orthanc.instances(5)

    [study] = orthanc.ask("GET", "/studies")
    reports = {one.VerificationFlag: one for one in map(dcmread, both) if one.Modality == "SR"}
    [series] = reports["VERIFIED"].PredecessorDocumentsSequence[0].ReferencedSeriesSequence
    predecessors = [one.ReferencedSOPInstanceUID for one in series.ReferencedSOPSequence]
    assert predecessors == [reports["UNVERIFIED"].SOPInstanceUID]
    for path in both - preliminary:
        assert not faults("dciodvfy", path)
        assert dcmread(path).Modality != "SR" or not faults("dsrdump", path)

    # The whole study comes back, and then an overlay that has lost its UID to JPEG.
    orthanc.ask("POST", "/modalities/dentometry/store", [study])
    [overlay] = (path.stem for path in both - preliminary if dcmread(path).Modality == "OT")
    lossy = orthanc.ask("POST", f"/instances/{overlay}/modify", {"Transcode": uid.JPEGBaseline8Bit})
    Path("lossy.dcm").write_bytes(lossy)
    assert node.call("storescu", "lossy.dcm", options=["-xy", "-aet", "ORTHANC"]).returncode == 0
    until(lambda: node.log.count("ignored") == 7)
    node.settle()
    assert orthanc.instances(5) == both and len(cases(out)) == 1
    assert node.log.count("stored in") == 2

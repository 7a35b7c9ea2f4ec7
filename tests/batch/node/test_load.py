import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from dicom_files import write_dicom
from listening import CAPTURE, LOOPBACK, REPORT, cases, free_port, radiograph, run
from pydicom import dcmread
from reviewing import until

SENDERS, IMAGES, EVERY = 8, 200, 25


def test_eight_senders_lose_nothing_across_kills(listen, pacs, out):
    """Every 25th is a radiograph. The rest are received alike, but refused, which is quick."""
    files = [
        write_dicom(f"{number}.dcm", np.full((90, 900), number, np.uint8))
        if number % EVERY
        else radiograph(f"{number}.dcm", ["ceph", "periapical"][number % 2])
        for number in range(IMAGES)
    ]
    port = free_port()

    def send(waiting):
        """As a modality does, it never sends again what was answered with success."""
        deadline = time.monotonic() + 300
        while waiting and time.monotonic() < deadline:
            done = run("storescu", "-v", "-R", LOOPBACK, port, *waiting)
            waiting = waiting[(done.stdout + done.stderr).count("Store Response (Success)") :]
            time.sleep(0.3)

    def restart(node):
        node.process.kill()
        node.process.wait()
        return listen("--port", port, "--send-to", pacs.address)

    node = listen("--port", port, "--send-to", pacs.address)
    with ThreadPoolExecutor(SENDERS) as pool:
        sending = pool.map(send, [files[first::SENDERS] for first in range(SENDERS)])
        until(lambda: len(cases(out)) >= IMAGES // 5)
        node = restart(node)
        list(sending)
    until(lambda: len(pacs.stored) >= 5)
    restart(node).settle()

    sources = list(map(dcmread, files))
    kept = [dcmread(image).SOPInstanceUID for image in cases(out)]
    assert sorted(kept) == sorted(source.SOPInstanceUID for source in sources)
    studies = sorted(source.StudyInstanceUID for source in sources[::EVERY])
    for sop_class in (REPORT, CAPTURE):
        made = {one.SOPInstanceUID: one.StudyInstanceUID for one in pacs.of_class(sop_class)}
        assert sorted(made.values()) == studies
    assert len(list(out.glob("received/*/*.refused.txt"))) == IMAGES - len(studies)

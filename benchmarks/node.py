"""`python benchmarks/node.py` times `listen` from DCMTK's storescu to a PACS on loopback."""

import argparse
import hashlib
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from listening import Listener, Pacs, radiograph
from reviewing import until

KINDS = "ceph", "periapical"
SENDERS, SINGLE_IMAGES, CASES_A_DAY = 8, 10, 100


def add_old_cases(out: Path, count: int) -> None:
    """Empty files under the names that cases have, since the node opens no old one."""
    for number in range(count):
        name = hashlib.sha256(str(number).encode()).hexdigest()
        day = out / "received" / f"2000-{number // CASES_A_DAY:05}"
        entry = out / "received/.node/register" / name[:2] / name
        for path in (day / f"{number}.dcm", day / f"{number}.dcm.json", entry):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()


def measure(node: Listener, pacs: Pacs, folder: Path, count: int) -> None:
    def through(*batches: list[Path]) -> tuple[float, float]:
        """The seconds until all are accepted, and until the PACS has their outputs."""
        expected, start = len(pacs.stored) + 2 * sum(map(len, batches)), time.perf_counter()
        with ThreadPoolExecutor(SENDERS) as pool:
            for done in pool.map(lambda batch: node.call("storescu", *batch), batches):
                done.check_returncode()
        accepted = time.perf_counter() - start
        until(lambda: len(pacs.stored) == expected, 3600)
        return accepted, time.perf_counter() - start

    def images(name: str, count: int) -> list[Path]:
        return [radiograph(folder / f"{name}{n}.dcm", KINDS[n % 2]) for n in range(count)]

    first, *later = (through([image])[1] for image in images("single", 1 + SINGLE_IMAGES))
    print(f"The first image: {first:.1f} s. Each later one, alone: {median(later):.2f} s")
    burst = images("burst", count)
    accepted, done = through(*(burst[sender::SENDERS] for sender in range(SENDERS)))
    print(f"{count} from {SENDERS} senders: accepted in {accepted:.1f} s, ", end="")
    print(f"reported in {done:.0f} s, {done / count:.2f} s each")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=200)
    parser.add_argument("--old", type=int, default=0, help="cases that are there already")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        add_old_cases(out := Path(temporary, "out"), options.old)
        pacs = Pacs()
        node = Listener(out, "--send-to", pacs.address)
        try:
            measure(node, pacs, Path(temporary), options.images)
        finally:
            node.stop()
            pacs.stop()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"Processor time: {used.ru_utime + used.ru_stime:.0f} s. ", end="")
    print(f"The largest process: {used.ru_maxrss / 1024:.0f} MB")

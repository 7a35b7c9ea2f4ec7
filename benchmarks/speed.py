"""Times Dentometry from file to result, and weighs its memory, beside the baselines.

It needs the `train` extra, to build the baselines, and an idle Linux or macOS machine.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from statistics import median

import dentometry  # It turns off ONNX Runtime's reporting, if it comes first.

# isort: split
import onnxruntime
from cases import Case, from_data, from_samples
from forward import Forward
from tables import Cold, Warm, markdown

from dentometry.core.errors import RefusedError, UsageError

HERE = Path(__file__).parent
GRAPHS = {"U-Net": ("unet",), "YOLO pair": ("pose", "segment")}
BASELINE = {"ceph": "U-Net", "periapical": "YOLO pair"}
COLD_RUNS = 3

Graphs = dict[str, list[Path]]


def warm_rows(graphs: Graphs, cases: list[Case], rounds: int) -> list[Warm]:
    """Every round runs each baseline and the next file of each case, so drift hits all alike."""
    forwards = {name: Forward(paths) for name, paths in graphs.items()}
    passes: dict[str, list[float]] = {name: [] for name in forwards}
    analyses: dict[Case, list[tuple[Path, float]]] = {case: [] for case in cases}
    # Two rounds do not count: the first loads the models, and ONNX Runtime plans memory after it.
    for turn in range(-2, rounds):
        for name, forward in forwards.items():
            elapsed = _milliseconds(forward)
            if turn >= 0:
                passes[name].append(elapsed)
        for case in cases:
            path, spacing = case.files[turn % len(case.files)]
            try:
                elapsed = _milliseconds(dentometry.analyze, path, spacing=spacing, model=case.model)
            except RefusedError as error:
                # A refusal is quick, and would flatter the median.
                print(f"Not timed: {error}", file=sys.stderr)
                continue
            if turn >= 0:
                analyses[case].append((path, elapsed))

    rows = [Warm(f"{name}, forward pass", median(times)) for name, times in passes.items()]
    for case, timed in analyses.items():
        if not timed:
            sys.exit(f"{case.model} refused every file of {case.name}")
        paths, times = zip(*timed, strict=True)
        baseline = BASELINE[case.kind]
        faster = median(passes[baseline]) / median(times)
        rows.append(Warm(case.name, median(times), case.model, len(set(paths)), baseline, faster))
    return rows


def cold_rows(graphs: Graphs, cases: list[Case], runs: int) -> list[Cold]:
    commands: dict[str, list[str | Path]] = {"`--help`": ["-m", "dentometry", "--help"]}
    for case in cases:
        if case.cold:
            path, _ = case.files[0]
            commands[f"`analyze` {case.name}"] = ["-m", "dentometry", "analyze", path]
    for name, paths in graphs.items():
        commands[f"{name}, loading and one forward pass"] = [HERE / "forward.py", *paths]
    rows = []
    for name, command in commands.items():
        seconds, peaks = zip(*(_fresh_process(command) for _ in range(runs)), strict=True)
        rows.append(Cold(name, median(seconds), max(peaks) / 1e6))
    return rows


def machine() -> str:
    if sys.platform == "darwin":
        cpu = subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True)
    else:
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        names = (line.partition(":")[2] for line in lines if line.startswith("model name"))
        cpu = next(names, platform.machine())
    return (
        f"{cpu.strip()}, {os.cpu_count()} logical cores; "
        f"Python {platform.python_version()}, ONNX Runtime {onnxruntime.__version__}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        default=os.environ.get("DENTOMETRY_DATA") or None,
        help="the folder of data sets (default: $DENTOMETRY_DATA); without it, only the samples",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the figures here too")
    parser.add_argument("--rounds", type=int, metavar="N", default=20, help="default: 20")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        parser.error("the baselines run on the CPU; install onnxruntime, not onnxruntime-gpu")
    try:
        cases = from_data(options.data, options.rounds + 2) if options.data else []
    except UsageError as error:
        parser.error(str(error))

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        cases += from_samples(folder)
        # In a child, so that torch's threads and memory are gone before anything is timed.
        sizes = json.loads(_python(HERE / "export.py", folder))
        graphs = {name: [folder / f"{part}.onnx" for part in GRAPHS[name]] for name in GRAPHS}
        warm = warm_rows(graphs, cases, options.rounds)
        cold = cold_rows(graphs, cases, min(COLD_RUNS, options.rounds))

    print(markdown(machine(), warm, cold))
    if options.json:
        figures = {"machine": machine(), "networks": sizes, "warm": warm, "cold": cold}
        options.json.write_text(json.dumps(figures, indent=1, default=asdict) + "\n")


def _milliseconds(job: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    job(*arguments, **keywords)
    return 1000 * (time.perf_counter() - start)


def _fresh_process(command: list[str | Path]) -> tuple[float, int]:
    # A new folder each time, so that no run can reuse the last one's result.
    with tempfile.TemporaryDirectory() as folder:
        out = ["--out", folder] if "analyze" in command else []
        seconds, peak = _python(HERE / "peak.py", sys.executable, *command, *out).split()
    return float(seconds), int(peak)


def _python(*arguments: str | Path) -> str:
    return subprocess.check_output([sys.executable, *arguments], text=True)


if __name__ == "__main__":
    main()

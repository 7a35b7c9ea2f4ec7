import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.parametrize("script", ["speed", "forward"])
def test_reporting_is_off_before_onnx_runtime_is_imported(script):
    command = [sys.executable, "-X", "importtime", BENCHMARKS / f"{script}.py", "--help"]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stderr.splitlines()
    packages = [line.rpartition("|")[2].strip().partition(".")[0] for line in lines]
    assert packages.index("dentometry") < packages.index("onnxruntime")

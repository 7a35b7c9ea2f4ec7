"""A baseline's forward pass. As a script, it runs the given graphs once, for their peak memory."""

import sys
from collections.abc import Iterable
from pathlib import Path

import dentometry  # noqa: F401  It turns off ONNX Runtime's reporting, if it comes first.

# isort: split
import numpy as np
import onnxruntime


class Forward:
    """Runs ONNX graphs one after the other, each on an image of noise."""

    def __init__(self, graphs: Iterable[Path]) -> None:
        options = onnxruntime.SessionOptions()
        # As in a model bundle: idle threads would spin on the cores that the next network needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        onnxruntime.disable_telemetry_events()
        random = np.random.default_rng(0)
        self.runs = []
        for graph in graphs:
            session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            (image,) = session.get_inputs()
            self.runs.append((session, {image.name: random.random(image.shape, np.float32)}))

    def __call__(self) -> None:
        for session, inputs in self.runs:
            session.run(None, inputs)


if __name__ == "__main__":
    Forward(map(Path, sys.argv[1:]))()

"""Measures dental radiographs."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dentometry.analysis.pipeline import analyze
    from dentometry.core.errors import RefusedError, UsageError
    from dentometry.core.radiograph import Radiograph, Spacing
    from dentometry.io.reader import read
    from dentometry.io.result import Result, load

__all__ = [
    "Radiograph",
    "RefusedError",
    "Result",
    "Spacing",
    "UsageError",
    "analyze",
    "load",
    "read",
]

# ONNX Runtime reads this as it is imported. Its own switch comes too late to stop its uploader.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Loaded on first use, so that `dentometry --help` does not wait for numpy.
_HOMES = {
    "analyze": "analysis.pipeline",
    "RefusedError": "core.errors",
    "UsageError": "core.errors",
    "Radiograph": "core.radiograph",
    "Spacing": "core.radiograph",
    "read": "io.reader",
    "Result": "io.result",
    "load": "io.result",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dentometry' has no attribute '{name}'")
    return getattr(import_module(f"dentometry.{_HOMES[name]}"), name)

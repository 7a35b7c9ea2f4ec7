"""A model bundle: a folder of ONNX graphs and a manifest. It holds no code and no pickle."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

import onnxruntime
from pydantic import ValidationError

from dentometry.core.errors import UsageError
from dentometry.io.files import write_atomically
from dentometry.io.validation import first_mistake
from dentometry.models.manifest import Manifest
from dentometry.models.picture import Image, standardise

BUNDLED = Path(__file__).parent / "weights"
MANIFEST = "manifest.json"
BUNDLED_NAMES = sorted(path.parent.name for path in BUNDLED.glob(f"*/{MANIFEST}"))
PROVIDERS = ("CUDAExecutionProvider", "CPUExecutionProvider")


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
        except ValidationError as error:
            raise UsageError(
                f"{folder} is not a model bundle that this release reads ({first_mistake(error)})"
            ) from None
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}

    def graph_path(self, name: str) -> Path:
        return self.folder / f"{name}.onnx"

    def run(self, graph: str, crops: list[Image]) -> dict[str, Image]:
        """A network's outputs, such as `maps` and `scores`, for each crop."""
        return self.feed(graph, crops=standardise(crops))

    def feed(self, graph: str, **inputs: Image) -> dict[str, Image]:
        if graph not in self._sessions:
            self._sessions[graph] = _session(self.graph_path(graph))
        session = self._sessions[graph]
        names = [output.name for output in session.get_outputs()]
        return dict(zip(names, session.run(names, inputs), strict=True))


def open_bundle(model: str | Path) -> Bundle:
    """A bundled model by its name, or a bundle's folder. It stays loaded until it changes."""
    folder = BUNDLED / model if model in BUNDLED_NAMES else Path(model).resolve()
    if not (folder / MANIFEST).is_file():
        choices = ", ".join(name for name in BUNDLED_NAMES if name != "triage")
        raise UsageError(f"'{model}' is neither a bundled model ({choices}) nor a bundle's folder")
    return _loaded(folder, (folder / MANIFEST).read_bytes())


def version_of(folder: Path, manifest: Manifest) -> str:
    settings = {"skull", "film", "calibration", *(["bayesian"] if manifest.bayesian else [])}
    unused = None if manifest.calibration.usual_errors else {"calibration": {"usual_errors"}}
    digest = hashlib.sha256(manifest.model_dump_json(include=settings, exclude=unused).encode())
    for name in manifest.graphs:
        digest.update((folder / f"{name}.onnx").read_bytes())
    return digest.hexdigest()[:12]


def write_manifest(folder: Path, manifest: Manifest) -> Bundle:
    """Completes a folder that already holds the graphs."""
    stamped = manifest.model_copy(update={"version": version_of(folder, manifest)})
    write_atomically(folder / MANIFEST, (stamped.model_dump_json(indent=1) + "\n").encode())
    return open_bundle(folder)


@lru_cache(maxsize=8)
def _loaded(folder: Path, _manifest: bytes) -> Bundle:
    return Bundle(folder)


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("DENTOMETRY_THREADS", 0))
    # Networks take turns, and one's idle threads would spin on the cores that the next one needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    onnxruntime.disable_telemetry_events()
    providers = [name for name in PROVIDERS if name in onnxruntime.get_available_providers()]
    try:
        return onnxruntime.InferenceSession(path, options, providers=providers)
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise UsageError(f"{path} is missing or damaged; copy the bundle again") from error

"""One hash of all that decides a result, other than the image."""

import hashlib
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from dentometry.core.radiograph import Sex
from dentometry.io.files import digest_of
from dentometry.models.bundle import BUNDLED, Bundle, open_bundle, version_of
from dentometry.perio.postprocess import Postprocess

RELEASE = version("dentometry")


def settings_digest(
    bundle: Bundle,
    spacing: float | None = None,
    age: float | None = None,
    sex: Sex | None = None,
    norms: str | Path | None = None,
    postprocess: Postprocess | None = None,
) -> str:
    numbers = [None if number is None else float(number) for number in (spacing, age)]
    models = _digest(bundle), _digest(open_bundle("triage"))
    settings = RELEASE, models, numbers, sex, norms and digest_of(Path(norms)), postprocess
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]


@lru_cache(maxsize=8)
def _digest(bundle: Bundle) -> str:
    """A user may have replaced a graph of their own and left its manifest alone."""
    folder, manifest = bundle.folder, bundle.manifest
    is_whole = all(bundle.graph_path(name).is_file() for name in manifest.graphs)
    is_own = folder.parent != BUNDLED
    weights = version_of(folder, manifest) if is_own and is_whole else manifest.version
    return hashlib.sha256((manifest.model_dump_json() + weights).encode()).hexdigest()

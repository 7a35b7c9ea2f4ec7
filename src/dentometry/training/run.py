"""Carries out a recipe: trains, exports, calibrates and scores."""

import logging
import shutil
from collections.abc import Callable, Container
from functools import partial
from pathlib import Path

import numpy as np
import torch

from dentometry.core.errors import UsageError
from dentometry.datasets.sample import Sample
from dentometry.datasets.selection import credits_for, select
from dentometry.evaluation.run import calibrate, record_accuracy, unseen
from dentometry.models.bundle import Bundle, open_bundle, write_manifest
from dentometry.models.manifest import Calibration, Graph, Manifest, Training
from dentometry.models.skull import SkullGeometry
from dentometry.models.tooth_frame import FilmGeometry
from dentometry.perio.tooth import KEYPOINTS
from dentometry.training.export import export, restore
from dentometry.training.loop import fit
from dentometry.training.network import PRETRAINED, Network, load_pretrained
from dentometry.training.recipe import Phase, Recipe
from dentometry.training.tasks.cephalogram import (
    CephalogramTask,
    DetailTask,
    PatchTask,
    SkullTask,
    WideTask,
)
from dentometry.training.tasks.detection import DetectionTask
from dentometry.training.tasks.task import Task
from dentometry.training.tasks.tooth import ToothTask
from dentometry.training.tasks.triage import TriageTask

log = logging.getLogger(__name__)
TASKS: dict[str, Callable[[Recipe, Phase, list[Sample]], Task]] = {
    "skull": lambda recipe, _, samples: SkullTask(samples, recipe.landmarks, recipe.schools),
    "patch": lambda recipe, _, samples: PatchTask(samples, recipe.landmarks, recipe.schools),
    "detail": lambda recipe, _, samples: DetailTask(samples, recipe.landmarks, recipe.schools),
    "wide": lambda recipe, _, samples: WideTask(samples, recipe.landmarks, recipe.schools),
    "film": lambda _, phase, samples: DetectionTask(samples, phase.wrong_share),
    "tooth": lambda recipe, _, samples: ToothTask(samples, recipe.defect_share),
    "thumbnail": lambda _, __, samples: TriageTask(samples),
}
BRANCHES_OFF = {"wide": "patch", "tooth-twin": "tooth"}
"""With no weights of its own to go on from, each of these takes its sibling's."""


def train(recipe: Recipe, data: Path, out: Path, threads: int | None = None) -> Bundle:
    """Leaves checkpoints and each phase's bundle in `out`, and the finished one in `out/model`."""
    _check(recipe, data)
    _claim(out, recipe)
    torch.set_num_threads(threads or torch.get_num_threads())
    calibration = Calibration()
    if recipe.start_from:
        calibration = open_bundle(recipe.start_from).manifest.calibration
    for number, phase in enumerate(recipe.phases, start=1):
        bundle = train_phase(recipe, number, data, out, calibration)
        # The starting model may have been trained on them all; then its calibration stays.
        if unseen(bundle, select(data, phase.calibrate_on)):
            bundle = calibrate(bundle, data, phase.calibrate_on, bundle.folder)
        calibration = bundle.manifest.calibration
        log.info("phase %d is in %s", number, bundle.folder)
    shutil.copytree(bundle.folder, out / "model", dirs_exist_ok=True)
    return record_accuracy(open_bundle(out / "model"), data, recipe.report_on)


def train_phase(
    recipe: Recipe, number: int, data: Path, out: Path, calibration: Calibration
) -> Bundle:
    folder, graphs, skull = out / f"phase-{number}", {}, None
    for name in sorted(recipe.phases[number - 1].networks, key=BRANCHES_OFF.__contains__):
        task, network = train_network(recipe, number, name, data, out)
        rng = np.random.default_rng(0)
        export(network, [task.batch(rng, 16)[0] for _ in range(12)], folder / f"{name}.onnx")
        design = task.design
        graphs[name] = Graph(
            size=task.size, stride=design.stride, maps=design.maps, scores=design.scores
        )
        if isinstance(task, CephalogramTask):
            skull = SkullGeometry(tuple((x, y) for x, y in task.mean_shape.round(2).tolist()))
    periapical = recipe.method == "periapical-heatmaps"
    manifest = Manifest(
        name=recipe.name,
        method=recipe.method,
        landmarks=tuple(KEYPOINTS) if periapical else recipe.landmarks,
        graphs=graphs,
        skull=skull,
        film=FilmGeometry() if periapical else None,
        calibration=calibration,
        training=_provenance(recipe, number, data),
    )
    return write_manifest(folder, manifest)


def train_network(
    recipe: Recipe, number: int, name: str, data: Path, out: Path
) -> tuple[Task, Network]:
    phase = recipe.phases[number - 1]
    sibling = BRANCHES_OFF.get(name, name)
    task = TASKS[name if name in TASKS else sibling](recipe, phase, select(data, phase.train_on))
    initialise: Callable[[Network], None] = load_pretrained
    if number > 1:
        if source := _first_in(recipe.phases[number - 2].networks, name, sibling):
            initialise = partial(_from_checkpoint, out / f"{number - 1}-{source}.pt")
    elif recipe.start_from and (
        source := _first_in(open_bundle(recipe.start_from).manifest.graphs, name, sibling)
    ):
        initialise = partial(_from_bundle, recipe.start_from, source, task)
    elif sibling != name:
        initialise = partial(_from_checkpoint, out / f"1-{sibling}.pt")
    return task, fit(task, phase.networks[name], out / f"{number}-{name}.pt", initialise)


def _first_in(networks: Container[str], *names: str) -> str | None:
    return next((name for name in names if name in networks), None)


def _from_checkpoint(path: Path, network: Network) -> None:
    network.load_state_dict(torch.load(path, "cpu", weights_only=True)["network"])


def _from_bundle(model: str, name: str, task: Task, network: Network) -> None:
    bundle = open_bundle(model)
    crops, _ = task.batch(np.random.default_rng(0), 64)
    restore(network, bundle.graph_path(name), bundle.manifest.graphs[name], crops)


def _provenance(recipe: Recipe, number: int, data: Path) -> Training:
    phases = recipe.phases[:number]
    splits = tuple(dict.fromkeys(split for phase in phases for split in phase.train_on))
    samples = select(data, splits)
    credits, digests = credits_for(samples), {sample.digest() for sample in samples}
    if recipe.start_from:
        inherited = open_bundle(recipe.start_from).manifest.training
        credits, digests = [*credits, *inherited.credits], digests.union(inherited.image_digests)
    return Training(
        splits=splits,
        images=len(samples),
        minutes=sum(schedule.minutes for phase in phases for schedule in phase.networks.values()),
        started_from=Path(recipe.start_from).name if recipe.start_from else PRETRAINED,
        credits=tuple(dict.fromkeys(credits)),
        image_digests=tuple(sorted(digests)),
    )


def _check(recipe: Recipe, data: Path) -> None:
    """Find now what would otherwise fail, or mislead, after hours of training."""
    if recipe.start_from and open_bundle(recipe.start_from).manifest.method != recipe.method:
        raise UsageError(f"{recipe.start_from} is not a {recipe.method} model")
    trained: set[Path] = set()
    for phase in recipe.phases:
        samples = select(data, phase.train_on)
        kinds = {sample.kind for sample in samples}
        if recipe.method == "periapical-heatmaps" and phase.wrong_share and len(kinds) > 1:
            kinds.remove("ceph")  # Their fragments are among the wrong pictures.
        if recipe.method != "triage" and any(not recipe.method.startswith(kind) for kind in kinds):
            raise UsageError(f"train_on holds radiographs that a {recipe.method} model cannot use")
        if unknown := set(recipe.landmarks).difference(*(sample.landmarks for sample in samples)):
            raise UsageError(f"no training image has {', '.join(sorted(unknown))}")
        trained |= {sample.path for sample in samples}
        if any(s.path in trained for s in select(data, (*phase.calibrate_on, *recipe.report_on))):
            raise UsageError("calibrate_on and report_on may not hold images that were trained on")


def _claim(out: Path, recipe: Recipe) -> None:
    """Checkpoints resume only the recipe and budget that made them."""
    path, identity = out / "recipe.json", recipe.model_dump_json(indent=1)
    if path.exists() and path.read_text() != identity:
        raise UsageError(
            f"{out} holds a run of another recipe or budget; choose another folder with --out"
        )
    out.mkdir(parents=True, exist_ok=True)
    path.write_text(identity)

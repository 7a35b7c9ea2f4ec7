"""Carries out a recipe: trains, exports, calibrates and scores."""

import logging
import shutil
from collections.abc import Callable, Container, Sequence
from functools import partial
from pathlib import Path

import torch

from dentometry.core.errors import UsageError
from dentometry.datasets.selection import credits_for, select
from dentometry.evaluation.run import calibrate, record_accuracy
from dentometry.models.bundle import Bundle, open_bundle, write_manifest
from dentometry.models.manifest import Calibration, Graph, Manifest, Training, kind_for
from dentometry.models.skull import SkullGeometry
from dentometry.models.tooth_frame import FilmGeometry
from dentometry.perio.tooth import KEYPOINTS
from dentometry.training.export import export, restore
from dentometry.training.loop import fit, processes
from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.thinning import load
from dentometry.training.plans import fitted_to_data
from dentometry.training.recipe import Recipe
from dentometry.training.tasks.catalogue import BRANCHES_OFF, task_for
from dentometry.training.tasks.cephalogram import CephalogramTask
from dentometry.training.tasks.task import Task

log = logging.getLogger(__name__)


def train(recipe: Recipe, data: Path, out: Path, checkpoints: Path | None = None) -> Bundle | None:
    """Leaves each phase's bundle in `out`, and the finished one in `out/model`.

    Runs that share a folder of `checkpoints` train a network that they have in common once.
    Of several processes, only the first gets the bundle.
    """
    recipe, is_first = fitted_to_data(recipe, data), processes().is_main_process
    calibration, bundle = Calibration(), None
    if is_first:
        _claim(out, recipe)
    if recipe.start_from:
        calibration = open_bundle(recipe.start_from).manifest.calibration
    for number, phase in enumerate(recipe.phases, start=1):
        trained = {
            name: train_network(recipe, number, name, data, checkpoints or out)
            for name in sorted(phase.networks, key=BRANCHES_OFF.__contains__)
        }
        if not is_first:
            continue
        bundle = _bundled(recipe, number, trained, data, out / f"phase-{number}", calibration)
        bundle = _calibrated(bundle, data, phase.calibrate_on)
        calibration = bundle.manifest.calibration
        log.info("phase %d is in %s", number, bundle.folder)
    if bundle is None:
        return None
    shutil.copytree(bundle.folder, out / "model", dirs_exist_ok=True)
    return record_accuracy(open_bundle(out / "model"), data, recipe.report_on)


def train_network(
    recipe: Recipe, number: int, name: str, data: Path, checkpoints: Path
) -> tuple[Task, Architecture]:
    phase = recipe.phases[number - 1]
    sibling = BRANCHES_OFF.get(name, name)
    task = task_for(name, recipe, phase, select(data, phase.train_on))
    initialise: Callable[[Architecture], None] = Architecture.load_pretrained
    if number > 1:
        if source := _first_in(recipe.phases[number - 2].networks, name, sibling):
            initialise = partial(_from_checkpoint, checkpoints / f"{number - 1}-{source}.pt")
    elif recipe.start_from and (
        source := _first_in(open_bundle(recipe.start_from).manifest.graphs, name, sibling)
    ):
        initialise = partial(_from_bundle, recipe.start_from, source, task)
    elif sibling != name:
        initialise = partial(_from_checkpoint, checkpoints / f"1-{sibling}.pt")
    return task, fit(task, phase.networks[name], checkpoints / f"{number}-{name}.pt", initialise)


def _bundled(
    recipe: Recipe,
    number: int,
    trained: dict[str, tuple[Task, Architecture]],
    data: Path,
    folder: Path,
    calibration: Calibration,
) -> Bundle:
    graphs, skull = {}, None
    for name, (task, network) in trained.items():
        export(network, task, folder / f"{name}.onnx")
        design = task.design
        graphs[name] = Graph(
            size=task.size, stride=design.stride, maps=design.maps, scores=design.scores
        )
        if isinstance(task, CephalogramTask):
            skull = SkullGeometry(tuple((x, y) for x, y in task.mean_shape.round(2).tolist()))
    is_periapical = recipe.method != "triage" and kind_for(recipe.method) == "periapical"
    manifest = Manifest(
        name=recipe.name,
        method=recipe.method,
        landmarks=tuple(KEYPOINTS) if is_periapical else recipe.landmarks,
        graphs=graphs,
        skull=skull,
        film=FilmGeometry() if recipe.method == "periapical-heatmaps" else None,
        bayesian=recipe.bayesian,
        postprocess=recipe.postprocess,
        calibration=calibration,
        training=_provenance(recipe, number, data, [network for _, network in trained.values()]),
    )
    return write_manifest(folder, manifest)


def _calibrated(bundle: Bundle, data: Path, splits: Sequence[str]) -> Bundle:
    """Hours of training are not lost for want of a calibration, which can be made later."""
    try:
        return calibrate(bundle, data, splits, bundle.folder) if splits else bundle
    except UsageError as error:
        inherited = bundle.manifest.calibration.images
        log.warning("%s: %s", "Kept the calibration" if inherited else "Not calibrated", error)
        return bundle


def _first_in(networks: Container[str], *names: str) -> str | None:
    return next((name for name in names if name in networks), None)


def _from_checkpoint(path: Path, network: Architecture) -> None:
    load(network, torch.load(path, "cpu", weights_only=True)["network"])


def _from_bundle(model: str, name: str, task: Task, network: Architecture) -> None:
    bundle = open_bundle(model)
    restore(network, task, bundle.graph_path(name), bundle.manifest.graphs[name])


def _provenance(recipe: Recipe, number: int, data: Path, networks: list[Architecture]) -> Training:
    pretrained = " and ".join(sorted({one.pretrained for one in networks if one.pretrained}))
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
        started_from=Path(recipe.start_from).name if recipe.start_from else pretrained or "scratch",
        credits=tuple(dict.fromkeys(credits)),
        image_digests=tuple(sorted(digests)),
    )


def _claim(out: Path, recipe: Recipe) -> None:
    """Checkpoints resume only the recipe and budget that made them."""
    path, identity = out / "recipe.json", recipe.model_dump_json(indent=1)
    if path.exists() and Recipe.model_validate_json(path.read_bytes()) != recipe:
        raise UsageError(
            f"{out} holds a run of another recipe or budget; choose another folder with --out"
        )
    out.mkdir(parents=True, exist_ok=True)
    path.write_text(identity)

"""From what a user asks for, and the data that there is, to a recipe that can be carried out."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dentometry.core.errors import UsageError
from dentometry.datasets.sample import Sample
from dentometry.datasets.selection import default_splits, load_set, select
from dentometry.evaluation.calibration import check_enough_points
from dentometry.models.bundle import open_bundle
from dentometry.models.manifest import DONORS, NETWORKS, SEGMENTER, Manifest, Method, kind_for
from dentometry.training.optimiser import Schedule
from dentometry.training.recipe import Phase, Recipe, load_recipe
from dentometry.training.tasks.objects import is_outlined

log = logging.getLogger(__name__)
USUAL_RECIPES: dict[Method, str] = {
    "ceph-heatmaps": "ceph-isbi2015",
    "ceph-bayesian": "ceph-bayesian",
    "periapical-heatmaps": "periapical",
    **dict.fromkeys(DONORS, "banks"),
}
FINE_TUNING_MINUTES, FINE_TUNING_RATE = 6.0, 0.4
"""The rate is a share of the recipe's."""
FEWEST_LANDMARKS = 3
Splits = tuple[tuple[str, ...], tuple[str, ...]]
"""To train on, and to calibrate on."""


def method_named(name: str) -> Method:
    for method in NETWORKS:
        if method == name.lower():
            return method
    raise UsageError(f"'{name}' is not a method; there are {', '.join(USUAL_RECIPES)}")


def plan(
    name: str | None,
    method: Method | None,
    start_from: str | None,
    data: Path,
    splits: Splits = ((), ()),
    landmarks: tuple[str, ...] = (),
) -> Recipe:
    """A named recipe, or else the method's usual one, moved to other splits where need be."""
    if any(splits) and not all(splits):
        raise UsageError("--split and --calibrate-on go together; with neither, both are chosen")
    if name:
        recipe = load_recipe(name, method)
    else:
        method = method or (open_bundle(start_from).manifest.method if start_from else None)
        if method not in USUAL_RECIPES:
            raise UsageError(
                f"name a recipe, a model with --from, or a --method: {', '.join(USUAL_RECIPES)}"
            )
        recipe = load_recipe(USUAL_RECIPES[method], method)
        if start_from or all(splits) or not _holds(data, recipe):
            splits = splits if all(splits) else _usual_splits(data, method)
            recipe = recipe.model_copy(update={"name": f"{method}-{data.resolve().name}"})
    recipe = on_splits(recipe, splits) if all(splits) else recipe
    given = {"start_from": start_from, "landmarks": landmarks}
    recipe = recipe.model_copy(update={key: value for key, value in given.items() if value})
    if start_from and not name:
        return _fine_tuning(fitted_to_data(recipe, data), open_bundle(start_from).manifest)
    return recipe


def on_splits(recipe: Recipe, splits: Splits) -> Recipe:
    """In one phase, in which each network has the time of all its phases, and its last width."""
    networks: dict[str, Schedule] = {}
    for phase in recipe.phases:
        for name, more in phase.networks.items():
            if first := networks.get(name):
                steps = first.steps + more.steps if first.steps and more.steps else None
                minutes, thin = first.minutes + more.minutes, min(first.thin, more.thin)
                more = replace(first, minutes=minutes, steps=steps, thin=thin)
            networks[name] = more
    phase = Phase(
        train_on=splits[0],
        calibrate_on=splits[1],
        wrong_share=recipe.phases[-1].wrong_share,
        networks=networks,
    )
    changes = {"phases": (phase,), "landmarks": (), "schools": {}, "report_on": splits[1]}
    return recipe.model_copy(update=changes)


def _fine_tuning(recipe: Recipe, start: Manifest) -> Recipe:
    """Brief and gentle, unless there are new landmarks: those take the recipe's whole time."""
    changes: dict[str, object] = {
        "name": f"{start.name}-tuned",
        "bayesian": start.bayesian,
        "postprocess": start.postprocess,
    }
    if start.method in DONORS:
        changes["detector_side"] = start.graphs[NETWORKS[start.method][0]].size[0]
    recipe = recipe.keeping(start.graphs).model_copy(update=changes)
    recipe = recipe.changing(lambda _, own: replace(own, thin=1.0))
    if not set(recipe.landmarks) <= set(start.landmarks):
        return recipe
    recipe = recipe.changing(lambda _, own: replace(own, rate=FINE_TUNING_RATE * own.rate))
    return recipe.lasting(FINE_TUNING_MINUTES)


def _usual_splits(data: Path, method: Method) -> Splits:
    """A folder of results may hold both kinds of radiograph."""
    samples, kind = load_set(data), kind_for(method)
    own = [sample for sample in samples if sample.kind == kind]
    prefix = f"{kind}/" if 0 < len(own) < len(samples) else ""
    training, held_out = (tuple(prefix + s for s in one) for one in default_splits(own or samples))
    return training, held_out


def _holds(data: Path, recipe: Recipe) -> bool:
    try:
        select(data, [split for phase in recipe.phases for split in phase.train_on])
    except UsageError:
        return False
    return True


def fitted_to_data(recipe: Recipe, data: Path) -> Recipe:
    """Finds now what would otherwise fail, or mislead, after hours of training."""
    if recipe.start_from and open_bundle(recipe.start_from).manifest.method != recipe.method:
        raise UsageError(f"{recipe.start_from} is not a {recipe.method} model")
    trained: set[Path] = set()
    for phase in recipe.phases:
        samples = select(data, phase.train_on)
        kinds = {sample.kind for sample in samples}
        if recipe.method == "periapical-heatmaps" and phase.wrong_share and len(kinds) > 1:
            kinds.remove("ceph")  # Their fragments are among the wrong pictures.
        if recipe.method != "triage" and kinds != {kind_for(recipe.method)}:
            raise UsageError(f"train_on holds radiographs that a {recipe.method} model cannot use")
        if kind_for(recipe.method) == "ceph":
            recipe = recipe.model_copy(update={"landmarks": _landmarks(recipe, samples)})
        if SEGMENTER in phase.networks and not any(map(is_outlined, samples)):
            log.warning("No tooth has an outline, so there will be no segmenter.")
            recipe = recipe.keeping(NETWORKS[recipe.method])
        if phase.calibrate_on and not recipe.start_from:
            check_enough_points(select(data, phase.calibrate_on))
        trained |= {sample.path for sample in samples}
        if any(s.path in trained for s in select(data, (*phase.calibrate_on, *recipe.report_on))):
            raise UsageError("calibrate_on and report_on may not hold images that were trained on")
    return recipe


def _landmarks(recipe: Recipe, samples: Sequence[Sample]) -> tuple[str, ...]:
    """With none named, the starting model's if most images label them all; else what most do."""
    counts = Counter(name for sample in samples for name in sample.landmarks)
    usual = [name for name, count in counts.items() if 2 * count >= len(samples)]
    known = open_bundle(recipe.start_from).manifest.landmarks if recipe.start_from else ()
    names = recipe.landmarks or (known if known and set(known) <= set(usual) else tuple(usual))
    if not recipe.landmarks and (others := counts.keys() - names):
        log.warning("Not learnt unless --landmarks names them: %s", ", ".join(sorted(others)))
    if unknown := set(names) - counts.keys():
        raise UsageError(f"no training image has {', '.join(sorted(unknown))}")
    for sample in samples:
        if (
            len({tuple(sample.landmarks[n]) for n in names if n in sample.landmarks})
            < FEWEST_LANDMARKS
        ):
            raise UsageError(
                f"{sample.path} has fewer than {FEWEST_LANDMARKS} of the landmarks, which are too "
                "few to lay a skull on; `dataset check` lists such images"
            )
    return names

"""A recipe: the TOML file that says how a model is made."""

import tomllib
from collections.abc import Callable, Container
from dataclasses import replace
from pathlib import Path

from pydantic import Field, ValidationError

from dentometry.core.errors import UsageError
from dentometry.io.validation import first_mistake
from dentometry.models.manifest import (
    DONORS,
    NETWORKS,
    Method,
    Section,
    fits_method,
)
from dentometry.models.screening import BayesianSettings
from dentometry.perio.postprocess import Postprocess
from dentometry.training.optimiser import Schedule
from dentometry.training.tasks.cephalogram import School

RECIPES = Path(__file__).parent / "recipes"


class Phase(Section):
    """Each phase goes on from the last one's weights, and ends in a bundle."""

    train_on: tuple[str, ...] = Field(min_length=1)
    calibrate_on: tuple[str, ...] = ()
    """With none, the last phase's calibration is kept."""
    wrong_share: float = Field(default=0.0, ge=0, lt=1)
    """The share of the tooth detector's pictures that show nothing to measure."""
    networks: dict[str, Schedule]


class Recipe(Section):
    name: str
    method: Method
    start_from: str | None = None
    """A bundled model or a bundle's folder; otherwise ImageNet."""
    landmarks: tuple[str, ...] = ()
    """With none, all that the training images label."""
    schools: dict[str, School] = Field(default_factory=dict)
    defect_share: float = Field(default=0.0, ge=0, le=1)
    bayesian: BayesianSettings | None = None
    detector_side: int = Field(default=256, ge=64, multiple_of=32)
    postprocess: Postprocess = "none"
    phases: tuple[Phase, ...] = Field(min_length=1)
    report_on: tuple[str, ...] = ()

    @property
    def minutes(self) -> float:
        return sum(s.minutes for phase in self.phases for s in phase.networks.values())

    def lasting(self, minutes: float) -> "Recipe":
        """The same recipe with every budget scaled to this total."""
        return self._scaled(lambda _network: minutes / self.minutes)

    def each_lasting(self, minutes: float) -> "Recipe":
        """The same recipe with this total for each network."""
        return self._scaled(lambda network: minutes / self.keeping({network}).minutes)

    def _scaled(self, factor: Callable[[str], float]) -> "Recipe":
        return self.changing(
            lambda name, own: replace(own, minutes=round(own.minutes * factor(name), 9), steps=None)
        )

    def keeping(self, networks: Container[str]) -> "Recipe":
        return self.changing(lambda name, own: own if name in networks else None)

    def changing(self, change: Callable[[str, Schedule], Schedule | None]) -> "Recipe":
        """Each network's schedule in each phase, changed or taken out."""
        phases = []
        for phase in self.phases:
            changed = {name: change(name, own) for name, own in phase.networks.items()}
            networks = {name: own for name, own in changed.items() if own}
            phases.append(phase.model_copy(update={"networks": networks}))
        return self.model_copy(update={"phases": tuple(phases)})


def load_recipe(name: str, method: Method | None = None) -> Recipe:
    """A bundled recipe by its name, or a TOML file. One recipe can serve all of Banks' donors."""
    bundled = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = bundled.get(name, Path(name))
    if not path.is_file():
        raise UsageError(f"'{name}' is neither a bundled recipe ({', '.join(bundled)}) nor a file")
    try:
        recipe = Recipe.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        raise UsageError(f"{path}: {first_mistake(error)}") from None
    except ValueError as error:
        raise UsageError(f"{path} is not TOML: {error}") from None
    method = method or recipe.method
    if method in DONORS and recipe.method in DONORS:
        others = {n for donor in DONORS for n in NETWORKS[donor]}.difference(NETWORKS[method])
        recipe = recipe.keeping({n for phase in recipe.phases for n in phase.networks} - others)
        recipe = recipe.model_copy(update={"method": method, "name": f"{recipe.name}-{method}"})
    if method != recipe.method:
        raise UsageError(f"{name} is a recipe for {recipe.method}, not for {method}")
    if (method == "ceph-bayesian") != (recipe.bayesian is not None):
        raise UsageError(f"{path}: ceph-bayesian needs a [bayesian] table, and no other method")
    if not all(fits_method(recipe.method, phase.networks) for phase in recipe.phases):
        needed = " and ".join(NETWORKS[recipe.method])
        raise UsageError(f"{path}: every phase needs the networks {needed}, and no unknown one")
    if recipe.method != "triage" and not recipe.phases[0].calibrate_on:
        raise UsageError(f"{path}: the first phase needs calibrate_on, or the regions mean nothing")
    return recipe

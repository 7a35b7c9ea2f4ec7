"""Trains each periapical method without each fold in turn, and compares them."""

from collections.abc import Sequence
from pathlib import Path

from dentometry.core.errors import UsageError
from dentometry.datasets.selection import is_data_set, select
from dentometry.datasets.splits import ALL, FOLDS
from dentometry.evaluation.folds import write_comparison
from dentometry.models.bundle import Bundle
from dentometry.models.manifest import DONORS, kind_for
from dentometry.training.plans import USUAL_RECIPES, method_named, on_splits
from dentometry.training.recipe import Recipe, load_recipe
from dentometry.training.run import train

HELD_OUT = ("test", "external")


def recipes_for(methods: Sequence[str], name: str | None, minutes: float | None) -> list[Recipe]:
    """`name` is the donors' recipe, and `minutes` the budget of each network."""
    recipes = []
    for method in dict.fromkeys(map(method_named, methods or DONORS)):
        if method not in USUAL_RECIPES or kind_for(method) != "periapical":
            raise UsageError(f"cross-validate compares periapical methods, and not {method}")
        recipe = load_recipe(name if name and method in DONORS else USUAL_RECIPES[method], method)
        recipes.append(recipe.each_lasting(minutes) if minutes else recipe)
    return recipes


def cross_validate(
    recipes: Sequence[Recipe], data: Path, folds: Sequence[int], out: Path
) -> list[Path]:
    """Returns the files of tables and curves. Of several processes, only the first has any."""
    prefix = "" if is_data_set(data) else "periapical/"
    named = {split for sample in select(data, [prefix + ALL]) for split in sample.splits}
    if not named >= set(FOLDS):
        raise UsageError(f"the set needs the splits {', '.join(FOLDS)}, or no splits at all")
    bundles: dict[str, dict[str, Bundle]] = {}
    for fold in (FOLDS[number] for number in folds):
        splits = tuple(prefix + other for other in FOLDS if other != fold), (prefix + fold,)
        for recipe in recipes:
            planned = on_splits(recipe, splits).model_copy(update={"report_on": ()})
            if bundle := train(planned, data, out / fold / recipe.method, out / fold):
                bundles.setdefault(recipe.method, {})[prefix + fold] = bundle
    held_out = [prefix + split for split in HELD_OUT if split in named]
    return write_comparison(bundles, data, held_out, out) if bundles else []

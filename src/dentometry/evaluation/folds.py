"""Scores the models of a cross-validation, in every mode of post-processing, and compares them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from dentometry.analysis.observing import kind_of
from dentometry.core.errors import UsageError
from dentometry.datasets.sample import Sample
from dentometry.datasets.selection import select
from dentometry.evaluation import fold_output
from dentometry.evaluation.cases import observe_in_modes
from dentometry.evaluation.fold_output import Curve, ScoredSet
from dentometry.evaluation.fold_summary import Spread, summarise
from dentometry.evaluation.fold_tables import FoldScore, score_fold
from dentometry.evaluation.run import unseen
from dentometry.models.bundle import Bundle
from dentometry.perio.postprocess import MODES

VALIDATION = "validation"


def write_comparison(
    bundles: dict[str, dict[str, Bundle]], data: Path, held_out: Sequence[str], out: Path
) -> list[Path]:
    """`bundles[method][fold]` was trained without that fold, a selector such as `periapical/fold0`.

    Each is scored on its own fold and on every held-out set. Returns the files written into `out`.
    """
    if not bundles or not all(bundles.values()):
        raise UsageError("a comparison needs a method, and a model of each method")
    for bundle in (one for folds in bundles.values() for one in folds.values()):
        if kind_of(bundle) != "periapical":
            raise UsageError(f"the model {bundle.manifest.name} is not for periapicals")
    folds = {method: list(own) for method, own in bundles.items()}
    selectors = dict.fromkeys([*(fold for own in folds.values() for fold in own), *held_out])
    samples = {selector: select(data, [selector]) for selector in selectors}
    sets = []
    for selector in (None, *dict.fromkeys(held_out)):
        scores = {
            method: [_score(bundle, samples[selector or fold]) for fold, bundle in own.items()]
            for method, own in bundles.items()
        }
        tables = summarise({method: [one.tables for one in own] for method, own in scores.items()})
        sets.append(ScoredSet(selector or VALIDATION, tables, list(_mean_curves(scores))))
    return fold_output.write(sets, folds, out)


def _score(bundle: Bundle, samples: Sequence[Sample]) -> FoldScore:
    cases = observe_in_modes(bundle, samples, MODES)
    return score_fold(cases, trained_on=len(samples) - len(unseen(bundle, samples)))


def _mean_curves(scores: Mapping[str, Sequence[FoldScore]]) -> Iterator[Curve]:
    for method, folds in scores.items():
        for key in folds[0].curves:
            at_each_limit = zip(*(fold.curves[key] for fold in folds), strict=True)
            yield Curve(method, *key, [Spread.of(shares).mean for shares in at_each_limit])

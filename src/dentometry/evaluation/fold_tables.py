"""The tables and curves of Banks et al. for one model on one set, picked from its scorecards."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dentometry.evaluation import perio_metrics
from dentometry.evaluation.cases import Case
from dentometry.evaluation.scorecard import Cell, Scorecard, Table
from dentometry.models.manifest import Calibration, family
from dentometry.perio.postprocess import Postprocess
from dentometry.perio.tooth import KEYPOINTS

PAIRINGS = ("name", "position")
PRCK = [f"PRCK {limit}" for limit in perio_metrics.THRESHOLDS]
BOXES = ["labels", "precision", "recall", "mAP 0.5", "mAP 0.75", "mAP 0.5:0.95"]
CLASSES = ["labels", "precision", "recall", "Dice"]
PERCENTAGE = {
    "sites": "sites with an apex",
    "measured, %": "of those, given pbl_pct, %",
    "mean error, points": "mean error of pbl_pct, points",
    "ICC": "ICC of pbl_pct",
    "bias over 30%, points": "over 30%: bias, points",
}
NO_REGIONS = Calibration(region_scales={family(name): 1e-6 for name in KEYPOINTS})
MODE = "post-processing"
Cards = Mapping[Postprocess, Scorecard]


@dataclass(frozen=True)
class FoldScore:
    tables: list[Table]
    """Every model and set gets the same rows. Those of their cells that are text name them."""
    curves: dict[tuple[Postprocess, str], list[float]]


def score_fold(cases: Mapping[Postprocess, Sequence[Case]], trained_on: int) -> FoldScore:
    cards = {mode: _as_the_paper(own) for mode, own in cases.items()}
    curves = {
        (mode, pairing): plot.series[f"by {pairing}"][1]
        for mode, card in cards.items()
        for plot in card.plots
        if plot.title == perio_metrics.MEAN_CURVES
        for pairing in PAIRINGS
    }
    return FoldScore([_images(cases["none"], trained_on), *_tables(cases, cards)], curves)


def _images(cases: Sequence[Case], trained_on: int) -> Table:
    counts = {
        "images": len(cases),
        "trained on": trained_on,
        "refused": sum(case.refused for case in cases),
        "no tooth found": sum(case.found_nothing and not case.refused for case in cases),
    }
    return Table("Images", list(counts), [list(counts.values())])


def _tables(cases: Mapping[Postprocess, Sequence[Case]], cards: Cards) -> list[Table]:
    headlines = {mode: card.headline for mode, card in cards.items()}
    reported = {mode: perio_metrics.percentage_figures(own) for mode, own in cases.items()}
    means = [f"{column} by {pairing}" for pairing in PAIRINGS for column in PRCK]
    # Post-processing changes neither a box nor a furcation's points.
    unmoved = cards["none"]
    return [
        _figures("Keypoints", headlines, {column: f"{column}, over all" for column in means}),
        _figures("pbl_pct at every site", headlines, PERCENTAGE),
        _figures("pbl_pct as reported", reported, PERCENTAGE),
        Table("Boxes", ["class", *BOXES], list(_rows(unmoved, "Boxes", BOXES))),
        _by_mode("Orientation", cards, "Orientation", "class", ["teeth", "NMSE"]),
        Table("Staging", [MODE, "class", *CLASSES], _stages(cards)),
        Table("Furcation", ["class", *CLASSES], _classes(unmoved, of_furcation=True)),
        *(
            _by_mode(
                f"Each keypoint by {pairing}",
                cards,
                f"Keypoints by {pairing}",
                "keypoint",
                ["points", *PRCK],
            )
            for pairing in PAIRINGS
        ),
    ]


def _as_the_paper(cases: Sequence[Case]) -> Scorecard:
    """The paper has no regions, so it measures a site however vague its bone level is."""
    sure = [Case(case.sample, case.seen, NO_REGIONS) for case in cases]
    return perio_metrics.score(sure, list(KEYPOINTS))


def _rows(card: Scorecard, title: str, columns: Sequence[str]) -> Iterator[list[Cell]]:
    table = next(table for table in card.tables if table.title == title)
    for row in table.rows:
        yield [row[0], *(row[table.columns.index(column)] for column in columns)]


def _figures(
    title: str, figures: Mapping[Postprocess, Mapping[str, Cell]], columns: Mapping[str, str]
) -> Table:
    rows: list[list[Cell]] = [
        [mode, *(own[key] for key in columns.values())] for mode, own in figures.items()
    ]
    return Table(title, [MODE, *columns], rows)


def _by_mode(title: str, cards: Cards, source: str, key: str, columns: Sequence[str]) -> Table:
    rows: list[list[Cell]] = [
        [mode, *row] for mode, card in cards.items() for row in _rows(card, source, columns)
    ]
    return Table(title, [MODE, key, *columns], rows)


def _classes(card: Scorecard, of_furcation: bool) -> list[list[Cell]]:
    rows = _rows(card, "Classes, by position", CLASSES)
    return [row for row in rows if str(row[0]).startswith("furcation") == of_furcation]


def _stages(cards: Cards) -> list[list[Cell]]:
    return [[mode, *row] for mode, card in cards.items() for row in _classes(card, False)]

"""The metrics of Banks et al., and those on the percentage that the paper lacks."""

from collections.abc import Sequence

import numpy as np

from dentometry.evaluation.boxes import ROOT_CLASSES, box_table
from dentometry.evaluation.cases import Case
from dentometry.evaluation.perio_errors import (
    KeypointError,
    ToothPair,
    keypoint_errors,
    tooth_matches,
    tooth_pairs,
)
from dentometry.evaluation.scorecard import (
    Cell,
    Plot,
    Scorecard,
    Table,
    icc,
    mean,
    percent,
    precision_recall_dice,
    ratio,
    share_within,
)
from dentometry.evaluation.tooth_matching import sides_are_swapped
from dentometry.models.manifest import family
from dentometry.perio.bone_loss import Site
from dentometry.perio.staging import PBL_CLASSES
from dentometry.perio.tooth import SIDES, Side

THRESHOLDS = (0.5, 0.25, 0.05)
CURVE_LIMITS: list[float] = np.linspace(0, 0.5, 101).round(3).tolist()
MEAN_CURVES = "PRCK over all keypoints"
MAIN_FAMILIES = ("CEJ", "BL", "RL", "FA")
DEEP, MODERATE = 30.0, 33.0


def score(cases: Sequence[Case], names: Sequence[str]) -> Scorecard:
    pairs = [pair for case in cases for pair in tooth_pairs(case)]
    found = [(pair.label, pair.truth, pair.named) for pair in pairs if pair.named]
    false_alarms = sum(tooth_matches(case).false_alarms for case in cases)
    named, placed = (
        [error for case in cases for error in keypoint_errors(case, placed=placed)]
        for placed in (False, True)
    )
    pairings = {"position": placed, "name": named}
    main = [name for name in names if family(name) in MAIN_FAMILIES]
    headline: dict[str, Cell] = {
        "teeth": len(pairs),
        "tooth recall": ratio(len(found), len(pairs)),
        "tooth precision": ratio(len(found), len(found) + false_alarms),
        "right number of roots, %": percent(
            truth.roots == given.roots for _, truth, given in found
        ),
        "right mesial side, %": percent(
            not sides_are_swapped(truth, given)
            for label, truth, given in found
            if label.mesial_known
        ),
        "right jaw, %": percent(
            (given.fdi < 30) == (truth.crown == "down") for _, truth, given in found if given.fdi
        ),
        "right position in the arch, %": percent(
            label.position == given.fdi % 10
            for label, _, given in found
            if label.position and given.fdi
        ),
        "PRCK 0.05 by position, over CEJ, BL, RL and FA": _prck(placed, main, 0.05),
        **{
            f"PRCK {limit} by {how}, over all": _prck(errors, names, limit)
            for how, errors in pairings.items()
            for limit in THRESHOLDS
        },
        **_percentage_figures(_sites(pairs, SIDES)),
    }
    tables = [
        _keypoint_table("Keypoints by position", placed, names),
        _keypoint_table("Keypoints by name", named, names),
        box_table(cases),
        _orientation_table(pairs),
        _class_table(pairs),
    ]
    plots = [_mean_curves(pairings, names), *_plots(placed, _sites(pairs, SIDES))]
    return Scorecard(headline, tables, plots)


def percentage_figures(cases: Sequence[Case]) -> dict[str, Cell]:
    return _percentage_figures(_sites([p for case in cases for p in tooth_pairs(case)], SIDES))


def _prck(errors: Sequence[KeypointError], names: Sequence[str], limit: float) -> float | None:
    shares = [
        mean(error.share <= limit for error in errors if error.name == name) for name in names
    ]
    return mean(share for share in shares if share is not None)


def _keypoint_table(title: str, errors: Sequence[KeypointError], names: Sequence[str]) -> Table:
    rows: list[list[Cell]] = []
    for label, group in [*((name, [name]) for name in names), ("mean", names)]:
        own = [error for error in errors if error.name in group]
        held = percent(error.reach <= 1 for error in own if np.isfinite(error.reach))
        rows.append([label, len(own), *(_prck(own, group, limit) for limit in THRESHOLDS), held])
    columns = tuple(f"PRCK {limit}" for limit in THRESHOLDS)
    return Table(title, ["", "points", *columns, "held %"], rows, columns)


def _sites(pairs: Sequence[ToothPair], sides: Sequence[Side]) -> list[tuple[Site, Site]]:
    return [
        (pair.truth.sites[side], pair.placed.sites[side] if pair.placed else Site())
        for pair in pairs
        for side in sides
    ]


def _percentages(sites: Sequence[tuple[Site, Site]]) -> list[tuple[float, float]]:
    return [
        (t.pbl_pct, g.pbl_pct) for t, g in sites if t.pbl_pct is not None and g.pbl_pct is not None
    ]


def _percentage_figures(sites: Sequence[tuple[Site, Site]]) -> dict[str, Cell]:
    truths = [(t.pbl_pct, g.pbl_pct is not None) for t, g in sites if t.pbl_pct is not None]
    both = _percentages(sites)
    deep = [given - truth for truth, given in both if truth > DEEP]
    false_alarms = [given >= MODERATE for truth, given in both if truth < MODERATE]
    return {
        "sites with an apex": len(truths),
        "of those, given pbl_pct, %": percent(given for _, given in truths),
        "sites with no apex": len(sites) - len(truths),
        "of those, given pbl_pct": sum(
            t.pbl_pct is None and g.pbl_pct is not None for t, g in sites
        ),
        "mean error of pbl_pct, points": mean(abs(given - truth) for truth, given in both),
        "ICC of pbl_pct": icc(both),
        "sites over 30%": sum(truth > DEEP for truth, _ in truths),
        "over 30%: given pbl_pct, %": percent(given for truth, given in truths if truth > DEEP),
        "over 30%: bias, points": mean(deep),
        "sites over 33%": sum(truth >= MODERATE for truth, _ in truths),
        "over 33%: read so": sum(truth >= MODERATE and given >= MODERATE for truth, given in both),
        "under 33%: read over it": sum(false_alarms),
        "under 33%: read over it, %": percent(false_alarms),
        "printed bone-loss intervals hold, %": percent(
            g.interval[0] <= t.bone_loss_pct <= g.interval[1]
            for t, g in sites
            if t.bone_loss_pct is not None and g.interval
        ),
    }


def _orientation_table(pairs: Sequence[ToothPair]) -> Table:
    rows: list[list[Cell]] = []
    for name, roots in [
        *((name, [roots]) for roots, name in ROOT_CLASSES.items()),
        ("all", [1, 2, 3]),
    ]:
        turns = [
            (pair.named.axis_deg - pair.truth.axis_deg + 90) % 180 - 90
            for pair in pairs
            if pair.named and pair.truth.roots in roots
        ]
        rows.append([name, len(turns), mean(map(abs, turns)), mean((t / 90) ** 2 for t in turns)])
    return Table("Orientation", ["", "teeth", "mean error, degrees", "NMSE"], rows)


def _class_table(pairs: Sequence[ToothPair]) -> Table:
    """A site or furcation that the model did not give counts against recall."""
    rows: list[list[Cell]] = []
    for side in SIDES:
        sites = [(t.pbl_class, g.pbl_class) for t, g in _sites(pairs, [side]) if t.pbl_class]
        own: list[list[Cell]] = [
            [f"{side} {name}", *precision_recall_dice([(t == name, g == name) for t, g in sites])]
            for name in PBL_CLASSES
        ]
        means = [mean(float(row[column] or 0) for row in own if row[1]) for column in (2, 3, 4)]
        rows += [*own, [f"{side} mean", len(sites), *means]]
    furcations = [
        (pair.truth.furcation, pair.named.furcation if pair.named else None)
        for pair in pairs
        if pair.label.furcation in ("healthy", "involved")
    ]
    for name in ("involved", "not seen"):
        scores = precision_recall_dice([(t == name, g == name) for t, g in furcations])
        rows.append([f"furcation {name}", *scores])
    return Table(
        "Classes, by position", ["", "labels", "precision", "recall", "Dice"], rows, ("Dice",)
    )


def _mean_curves(pairings: dict[str, list[KeypointError]], names: Sequence[str]) -> Plot:
    curves = {
        f"by {how}": (CURVE_LIMITS, [_prck(errors, names, limit) or 0.0 for limit in CURVE_LIMITS])
        for how, errors in pairings.items()
    }
    return Plot(MEAN_CURVES, "share of the mean tooth-box diagonal", "PRCK", curves)


def _plots(errors: Sequence[KeypointError], sites: Sequence[tuple[Site, Site]]) -> list[Plot]:
    curves = {
        name: share_within(
            [error.share for error in errors if family(error.name) == name], CURVE_LIMITS
        )
        for name in dict.fromkeys(family(error.name) for error in errors)
    }
    both = _percentages(sites)
    points = {"sites": ([truth for truth, _ in both], [given for _, given in both])}
    return [
        Plot("PRCK by position", "share of the mean tooth-box diagonal", "share of points", curves),
        Plot("pbl_pct", "labelled", "given", points, scatter=True),
    ]

"""A comparison of methods as Markdown, as JSON and as the paper's PRCK curve."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dentometry.evaluation.fold_summary import Spread, Summary
from dentometry.evaluation.fold_tables import PAIRINGS
from dentometry.evaluation.perio_metrics import CURVE_LIMITS
from dentometry.io.files import write_atomically
from dentometry.perio.postprocess import Postprocess

MARKDOWN, JSON, CURVE = "comparison.md", "comparison.json", "prck.png"
DASHES: dict[Postprocess, str] = {"none": "-", "paper": "--", "guarded": ":"}
INTRODUCTION = f"""# Comparison of methods

Each figure is the mean ± SD over the folds' models; one fold has no SD. A dash stands where there
is nothing to count, and "(2 of 5)" where only so many folds have the figure. Figures measure
agreement with the data's labels, whoever or whatever made those.

![PRCK against its threshold]({CURVE})"""
NOTES = {
    "Images": "Figures on images that a model was trained on flatter it.",
    "Keypoints": "The mean over the keypoints that have labels. A missed tooth misses all its "
    "points. By position, each tooth's two sides are paired with the labels' by nearness.",
    "pbl_pct at every site": "By position, wherever the model gave the points, as in the paper.",
    "pbl_pct as reported": "`analyze` leaves out a site whose bone level is vague or was moved "
    "far, so read the error with the share that was measured.",
    "Orientation": "Over the teeth that were found. Only `paper` always takes the mask's axis.",
    "Staging": "By position, at every site. One whose points were not found counts against recall. "
    "A side's mean is over the classes that have labels.",
}


@dataclass(frozen=True)
class Curve:
    method: str
    postprocess: Postprocess
    pairing: str
    prck: list[float | None]
    """The mean over folds, at each of `CURVE_LIMITS`."""


@dataclass(frozen=True)
class ScoredSet:
    name: str
    tables: list[Summary]
    curves: list[Curve]


def write(sets: Sequence[ScoredSet], folds: Mapping[str, Sequence[str]], out: Path) -> list[Path]:
    figures = {"folds": folds, "thresholds": CURVE_LIMITS, "sets": list(map(asdict, sets))}
    contents = {
        out / MARKDOWN: "".join(f"{part}\n\n" for part in _markdown(sets, folds))[:-1].encode(),
        out / JSON: json.dumps(figures, indent=1).encode(),
        out / CURVE: _curves(sets),
    }
    for path, content in contents.items():
        write_atomically(path, content)
    return list(contents)


def _markdown(sets: Sequence[ScoredSet], folds: Mapping[str, Sequence[str]]) -> Iterator[str]:
    yield INTRODUCTION
    yield _grid(["method", "validated on"], [[name, ", ".join(own)] for name, own in folds.items()])
    for scored in sets:
        yield f"## {scored.name}"
        for table in scored.tables:
            yield f"### {table.title}"
            if table.title in NOTES:
                yield NOTES[table.title]
            rows = [list(map(_text, row, table.columns)) for row in table.rows]
            yield _grid(table.columns, rows)


def _grid(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(cell: str | Spread, column: str) -> str:
    if isinstance(cell, str):
        return cell
    if cell.mean is None:
        return "–"
    known = [figure for figure in cell.folds if figure is not None]
    if all(isinstance(figure, int) for figure in known):
        digits = 1 if cell.sd else 0
    else:
        digits = 4 if column == "NMSE" else 1 if "%" in column else 2 if "points" in column else 3
    sd = "" if cell.sd is None or not digits else f" ± {cell.sd:.{digits}f}"
    some = f" ({len(known)} of {len(cell.folds)})" if len(known) < len(cell.folds) else ""
    return f"{cell.mean:.{digits}f}{sd}{some}"


def _curves(sets: Sequence[ScoredSet]) -> bytes:
    """The threshold falls from left to right, towards the strictest."""
    figure = Figure(figsize=(5 * len(sets) + 2.5, 8), layout="constrained")
    grid = figure.subplots(len(PAIRINGS), len(sets), squeeze=False)
    methods = dict.fromkeys(curve.method for curve in sets[0].curves)
    colours = {method: f"C{index}" for index, method in enumerate(methods)}
    for scored, column in zip(sets, grid.T, strict=True):
        for pairing, axes in zip(PAIRINGS, column, strict=True):
            for curve in scored.curves:
                if curve.pairing == pairing:
                    style = colours[curve.method] + DASHES[curve.postprocess]
                    axes.plot(CURVE_LIMITS, np.array(curve.prck, float), style)
            axes.set_title(f"{scored.name}, by {pairing}", parse_math=False)
            axes.set(xlabel="threshold, in mean tooth-box diagonals", ylabel="PRCK")
            axes.set(xlim=(CURVE_LIMITS[-1], 0), ylim=(-0.01, 1.01))
            axes.grid(alpha=0.3)
    keys = [Line2D([], [], color=colour, label=method) for method, colour in colours.items()]
    keys += [Line2D([], [], color="black", ls=dash, label=mode) for mode, dash in DASHES.items()]
    figure.legend(handles=keys, loc="outside right upper")
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return file.getvalue()

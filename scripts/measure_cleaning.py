"""Takes the periapicals' points from their teeth, as DenPAR has them, and counts what comes back.

PYTHONPATH=tests python scripts/measure_cleaning.py DIR
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from periapical_layouts import is_on_right, write_denpar

from dentometry.core.geometry import corners, length
from dentometry.datasets import denpar
from dentometry.datasets.selection import select

TILTED_DEG = 20
LEVELS = ("CEJ", "BL", "RL")


def shaken(sample, rng, sd=6.0, missing=0.15):
    """As careless labels: points off the outline, and the CEJs and apexes to leave out."""
    teeth = [
        replace(t, points={n: p + rng.normal(0, sd, 2) for n, p in t.points.items()})
        for t in sample.teeth
    ]
    lost = {
        (tooth, name)
        for tooth in teeth
        for name in tooth.points
        if name.startswith(("CEJ", "RL")) and rng.random() < missing
    }
    return replace(sample, teeth=tuple(teeth)), lost


def by_side(tooth, name):
    """The name that the reader should give: it calls the image's left mesial."""
    return name if name == "RL-c" else name[:-1] + "md"[is_on_right(tooth, name)]


def papers_rule(sample, point):
    """The box whose centre is nearest from left to right, and that box's nearer side."""
    boxes = [*(tooth.box for tooth in sample.teeth), *sample.unmeasurable]
    box = min(boxes, key=lambda box: abs(corners(box).mean(axis=0)[0] - point[0]))
    return box, "md"[int(point[0] > corners(box).mean(axis=0)[0])]


def outcomes(sample, loaded, lost):
    given = [(t.box, name, point) for t in loaded.teeth for name, point in t.points.items()]
    used = set()
    for tooth in sample.teeth:
        groups = ["all", *(["tilted"] if abs(tooth.axis_deg) > TILTED_DEG else [])]
        groups += ["external"] if "external" in sample.splits else []
        for name, point in tooth.points.items():
            level = name.partition("-")[0]
            if level not in LEVELS or (tooth, name) in lost:
                continue
            found = [
                (box, own, index)
                for index, (box, own, xy) in enumerate(given)
                if own.startswith(level) and length(xy - point) < 0.01
            ]
            used |= {index for *_, index in found}
            ours = [own for box, own, _ in found if np.allclose(box, tooth.box)]
            outcome = "unmatched" if not found else "wrong tooth"
            if ours:
                outcome = "right" if by_side(tooth, name) in ours else "wrong name"
            box, side = papers_rule(sample, point)
            paper = "wrong tooth" if box != tooth.box else "right"
            if paper == "right" and level != "RL" and by_side(tooth, name)[-1] != side:
                paper = "wrong name"
            for group in (*groups, level):
                yield ("ours", group), outcome
                yield ("paper", group), paper
    for _ in range(len(given) - len(used)):
        yield ("ours", "all"), "from nothing"


def measure(samples, masks, lost=frozenset()):
    with TemporaryDirectory() as folder:
        write_denpar(samples, Path(folder), masks=masks, without=lost)
        loaded = {sample.name: sample for sample in denpar.load(Path(folder))}
    counts = defaultdict(Counter)
    for sample in samples:
        for row, outcome in outcomes(sample, loaded[sample.name], lost):
            counts[row][outcome] += 1
    for (rule, group), found in sorted(counts.items()):
        total = found.total() - found["from nothing"]
        shares = ", ".join(f"{name} {n / total:.1%} ({n})" for name, n in sorted(found.items()))
        print(f"  {rule:5} {group:8} {total:5} points: {shares}")


if __name__ == "__main__":
    real = select(Path(sys.argv[1]), ["periapical/all"])
    rng = np.random.default_rng(0)
    careless, gone = zip(*(shaken(sample, rng) for sample in real), strict=True)
    for with_masks in (True, False):
        print("with masks" if with_masks else "boxes only")
        measure(real, with_masks)
        print("the same, careless")
        measure(careless, with_masks, set().union(*gone))

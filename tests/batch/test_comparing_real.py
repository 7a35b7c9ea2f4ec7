"""With -s, these print the figures of docs/comparing.md."""

import json
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from alterations import Copy

from dentometry import analyze
from dentometry.ceph.superimposition import BASES, registered, superimpose
from dentometry.core.landmark import Landmark, Region
from dentometry.datasets.selection import select
from dentometry.report.comparison.changes import of_cephalograms, of_periapicals


def counted(name, flags):
    counts = Counter(flags)
    print(f"{name}: {counts[True]} of {counts[True] + counts[False]}")
    return counts[True] / (counts[True] + counts[False])


def test_an_altered_copy_shows_no_change(data):
    flags = []
    for index, sample in enumerate(select(data, ["isbi2015/test2"])[:20]):
        copy = Copy.read(sample.path).shrunk(1200).tilted(index - 10, 0).mirrored().compressed(80)
        after = copy.analysed(spacing=0.1 / copy.from_original.magnification)
        found = of_cephalograms(analyze(sample.path, spacing=0.1), after)
        flags += [change.exceeds for change in found.measures.values()]
        flags += [shift.exceeds for one in found.superimpositions for shift in one.shifts.values()]
    assert counted("rows that exceed", flags) < 0.01


def test_a_chin_moved_by_6_mm_is_found(data):
    shifts = []
    for sample in select(data, ["isbi2015/test2"])[:20]:
        before, pixels = analyze(sample.path, spacing=0.1), Copy.read(sample.path).pixels
        top, bottom = before.landmarks["U1A"].y, before.landmarks["L1A"].y
        steps = np.interp(np.arange(len(pixels)), (top, bottom), (0, 60)).round().astype(int)
        sheared = np.array([np.roll(row, step) for row, step in zip(pixels, steps, strict=True)])
        found = of_cephalograms(before, Copy.of(sheared).analysed(spacing=0.1))
        shifts.append(found.superimpositions[0].shifts["Pog"])
    distances = [shift.distance for shift in shifts]
    print(np.percentile(distances, (0, 50, 100)), np.median([s.uncertainty for s in shifts]))
    assert 5.5 < np.median(distances) < 6.5
    assert counted("chins found", (shift.exceeds for shift in shifts)) > 0.8


def test_the_models_errors_exceed_about_one_time_in_twenty(data):
    flags = defaultdict(list)
    exact = Region((1e-6, 1e-6), 0)
    for sample in select(data, ["aariz/valid"]):
        found = analyze(sample.path, spacing=sample.spacing_mm).landmarks
        truth = {name: Landmark(*point, exact) for name, point in sample.landmarks.items()}
        for base in BASES:
            if {base.back, base.front} <= found.keys():
                laid = (registered(one, (sample.spacing_mm,) * 2, base) for one in (truth, found))
                flags[base.name] += [s.exceeds for s in superimpose(base, *laid).shifts.values()]
    assert max(counted(name, exceeds) for name, exceeds in flags.items()) < 0.08


def test_two_films_of_one_patient_pair_only_under_their_own_numbers(data):
    patients = defaultdict(list)
    for image in json.loads((data / "periapical/annotations.json").read_text())["images"]:
        patients[image["patient"]].append(data / "periapical/images" / image["file_name"])
    paired, sites = defaultdict(list), []
    for paths in (paths for paths in patients.values() if len(paths) == 2):
        before, after = map(analyze, paths)
        sites += [site.bone_loss_pct.exceeds for site in of_periapicals(before, after).sites]
        for step in (-1, 0, 1):
            teeth = [replace(t, fdi=t.fdi + step) for t in after.teeth if 0 < t.fdi % 10 + step < 9]
            found = of_periapicals(before, after.model_copy(update={"teeth": teeth}))
            shared = {tooth.fdi for tooth in before.teeth} & {tooth.fdi for tooth in teeth}
            paired[abs(step)] += [any(site.fdi == fdi for site in found.sites) for fdi in shared]
    assert counted("teeth paired", paired[0]) > 0.65
    assert counted("teeth paired when off by one", paired[1]) < 0.1
    assert counted("sites that exceed", sites) < 0.05

"""Real radiographs that no model trained on give the same answer however they were saved.

With `-s`, these print the figures of docs/accuracy.md.
"""

import numpy as np
import pytest
from alterations import Copy

from dentometry import Radiograph, analyze
from dentometry.core.geometry import length
from dentometry.datasets.selection import select

SKELETAL_ANGLES = ("SNA", "SNB", "ANB", "SN-GoGn", "FMA", "ODI", "APDI")
ALTERATIONS = {
    "mirrored": lambda copy: copy.mirrored(),
    "quarter-turned": lambda copy: copy.turned(1),
    "upside down": lambda copy: copy.turned(2),
    "inverted": lambda copy: copy.inverted(),
    "tilted 20° on black": lambda copy: copy.tilted(20, 0),
    "tilted -20° on white": lambda copy: copy.tilted(-20, 255),
    "framed in white": lambda copy: copy.framed(255),
    "framed in black": lambda copy: copy.framed(0),
    "in a page's corner": lambda copy: copy.framed(255, (0.9, 0.1, 0.2, 0.8)),
    "shrunk to 700 px": lambda copy: copy.shrunk(700).compressed(),
    "a screenshot": lambda copy: copy.on_screen(0),
    "all at once": lambda copy: (
        copy.shrunk(900).inverted().tilted(-15, 255).framed(255).turned(3).mirrored().compressed()
    ),
}


@pytest.fixture(scope="module")
def cephalograms(data):
    samples = select(data, ["aariz/valid-unseen"])[::2] + select(data, ["isbi2015/spare"])[::8]
    copies = [Copy.read(sample.path) for sample in samples]
    return [(s.spacing_mm, c, c.analysed()) for s, c in zip(samples, copies, strict=True)]


@pytest.fixture(scope="module")
def periapicals(data):
    copies = [Copy.read(sample.path) for sample in select(data, ["periapical/test"])]
    return [(copy, plain) for copy in copies if (plain := copy.analysed())]


def assert_alike(name, pairs):
    """Each pair is a cephalogram as it is, and the result of an altered copy."""
    moves, turns, lost = [], [], 0
    for (mm, _, plain), (copy, result) in pairs:
        assert result, "refused"
        points = copy.in_original(result.landmarks)
        shared = points.keys() & plain.landmarks.keys()
        lost += len(plain.landmarks) - len(shared)
        moves.append(mm * np.mean([length(points[n] - plain.landmarks[n].point) for n in shared]))
        turns += [abs(result.measures[k].value - plain.measures[k].value) for k in SKELETAL_ANGLES]
    print(
        f"\n{name}, {len(moves)} images: {np.mean(moves):.2f} mm, at worst {max(moves):.2f} mm "
        f"and {max(turns):.2f}°; {lost} landmarks left out"
    )
    assert max(moves) < 0.5
    assert max(turns) < 1.5
    assert lost <= 2


@pytest.mark.parametrize("name", ALTERATIONS)
def test_an_altered_cephalogram(cephalograms, name):
    copies = (ALTERATIONS[name](copy) for _, copy, _ in cephalograms)
    assert_alike(name, zip(cephalograms, ((c, c.analysed()) for c in copies), strict=True))


def test_a_cephalogram_whose_pixels_are_not_square(cephalograms):
    def squeezed(copy):
        narrow = copy.resized(copy.size[0] * 2 // 3, copy.size[1])
        return narrow, analyze(Radiograph(narrow.pixels, aspect=narrow.size[0] / copy.size[0]))

    assert_alike("pixels of 3 by 2", ((case, squeezed(case[1])) for case in cephalograms))


def differences(plain, copy, result, mirrored):
    """The change of each percentage, or None unless the same teeth have the same sites."""
    if not result or len(result.teeth) != len(plain.teeth):
        return None
    changes = []
    for tooth in result.teeth:
        mesial = copy.in_original(tooth.landmarks)["CEJ-m"]
        before = min(plain.teeth, key=lambda other: length(other.landmarks["CEJ-m"].point - mesial))
        to_mesial, to_distal = (length(before.landmarks[f"CEJ-{s}"].point - mesial) for s in "md")
        quadrant, position = divmod(before.fdi, 10)
        number = 10 * ({1: 2, 2: 1, 3: 4, 4: 3}[quadrant] if mirrored else quadrant) + position
        if tooth.fdi != number or to_mesial > to_distal:
            return None
        for side, site in tooth.sites.items():
            for key in ("pbl_pct", "bone_loss_pct"):
                values = [getattr(one, key) for one in (site, before.sites[side])]
                if values.count(None) == 1:
                    return None
                changes.append(0 if None in values else abs(values[0] - values[1]))
    return changes


def test_a_periapical_in_every_turn_and_inverted(periapicals):
    ways = [(q, m, (q, m) == (0, False)) for q in range(4) for m in (False, True)]
    changes = []
    for original, plain in periapicals:
        for quarters, mirrored, inverted in ways:
            copy = (original.mirrored() if mirrored else original).turned(quarters)
            copy = copy.inverted() if inverted else copy
            found = differences(plain, copy, copy.analysed(), mirrored)
            assert found is not None
            changes += found
    print(f"\n{len(periapicals)} periapicals, 8 other ways: at worst {max(changes):.2f} points")
    assert max(changes) < 4

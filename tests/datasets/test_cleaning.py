from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from periapical_layouts import drawn_tooth, is_on_right, real_periapicals

from dentometry.core.geometry import Affine, bounding_box, box_iou, corners, inside
from dentometry.datasets.cleaning import jaw_of, midline, tooth_from, upright, visibility
from dentometry.datasets.loose_points import BareTooth, LoosePoint, Match, match_points
from dentometry.evaluation.tooth_matching import as_tooth, sides_are_swapped

tilts = st.floats(-40, 40)
teeth = st.builds(
    drawn_tooth,
    axis_deg=tilts,
    crown_up=st.booleans(),
    roots=st.integers(1, 3),
    mesial_right=st.booleans(),
)


def without(tooth, *levels):
    return replace(
        tooth, points={n: p for n, p in tooth.points.items() if not n.startswith(levels)}
    )


@given(tilts, st.booleans(), st.integers(1, 3))
def test_a_box_and_points_give_the_axis_the_jaw_and_a_stand_in(tilt, crown_up, roots):
    whole = drawn_tooth(axis_deg=tilt, crown_up=crown_up, roots=roots)
    tooth = tooth_from(whole.box, None, whole.points)
    assert (tooth.roots, tooth.outlined) == (roots, False)
    assert tooth.axis_deg == pytest.approx(tilt, abs=1e-6)
    assert jaw_of([tooth]) == ("lower" if crown_up else "upper")
    level = Affine.turn(-tilt)
    frame = bounding_box(level(tooth.outline))
    assert inside(level([*tooth.points.values()]), frame, -1e-6).all()
    assert box_iou(frame, bounding_box(level(whole.outline))) > 0.6


def test_teeth_that_face_each_other_or_have_no_points_give_no_jaw():
    assert jaw_of([drawn_tooth(), drawn_tooth(crown_up=False)]) is None
    assert jaw_of([without(drawn_tooth(), "")]) is None
    assert jaw_of([]) is None


def test_visibility_is_the_papers_table():
    assert [visibility(drawn_tooth(roots=roots)) for roots in (1, 2, 3)] == [
        [2, 2, 0, 2, 2, 0, 2, 0, 0, 0, 0],
        [2, 2, 2, 2, 2, 2, 0, 2, 1, 1, 0],
        [2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 0],
    ]
    healthy = drawn_tooth(roots=2)
    assert np.array_equal(healthy.points["FBL-d"], healthy.points["FA"])
    lower = {"FBL-m": healthy.points["FA"] + (0, 60)}
    involved = tooth_from(healthy.box, 2, healthy.points | lower)
    assert (involved.furcation, visibility(involved)[8:10]) == ("involved", [2, 2])


@given(st.floats(-720, 720))
def test_a_turned_box_becomes_an_upright_one_and_an_angle(degrees):
    box = (-10, -50, 10, 50)
    around, axis_deg = upright(box, degrees)
    assert -90 <= axis_deg <= 90
    assert around == pytest.approx(bounding_box(Affine.turn(axis_deg)(corners(box))), abs=1e-6)
    assert Affine.turn(-axis_deg)(midline(box, degrees))[:, 0] == pytest.approx([0, 0], abs=1e-6)


@settings(max_examples=8)
@given(tilts, st.booleans(), st.booleans(), st.integers(0, 99))
def test_loose_points_go_to_their_own_tooth_or_to_none(tilt, crown_up, outlined, seed):
    row = [
        drawn_tooth(Affine.turn(tilt)((x, 0)), tilt, crown_up, roots)
        for x, roots in ((0, 1), (205, 1), (470, 2))
    ]
    labelled = [
        (LoosePoint(name.partition("-")[0], point), Match(index, side))
        for index, tooth in enumerate(row)
        for name, point in tooth.points.items()
        for side in [2 * is_on_right(tooth, name) - 1 if name[0] in "CB" else 0]
    ] + [(LoosePoint("CEJ", np.array([2000.0, 2000.0])), None)]
    np.random.default_rng(seed).shuffle(labelled)
    points, truths = zip(*labelled, strict=True)
    found = match_points([BareTooth(t.box, t.outline if outlined else None) for t in row], points)
    assert all(match in (truth, None) for match, truth in zip(found, truths, strict=True))
    assert sum(map(bool, found)) >= (0.9 if outlined else 0.4) * len(found)


def test_two_points_for_one_place_are_both_listed():
    tooth = drawn_tooth()
    points = [LoosePoint("CEJ", tooth.points["CEJ-m"] + (0, y)) for y in (-4, 4)]
    points.append(LoosePoint("RL", tooth.points["RL-c"]))
    assert match_points([BareTooth(tooth.box, tooth.outline)], points) == [None, None, Match(0, 0)]


@given(teeth, st.sampled_from([("CEJ-m",), ("CEJ",), ("CEJ", "BL-d")]))
def test_sides_are_paired_whichever_points_a_label_lacks(tooth, lacking):
    other = {"-m": "-d", "-d": "-m"}
    swapped = {n[:-2] + other.get(n[-2:], n[-2:]): point for n, point in tooth.points.items()}
    truth = as_tooth(without(tooth, *lacking), None)
    assert sides_are_swapped(truth, as_tooth(replace(tooth, points=swapped), None))
    assert not sides_are_swapped(truth, as_tooth(tooth, None))
    assert not sides_are_swapped(as_tooth(without(tooth, ""), None), truth)


def test_the_real_points_tell_the_jaw(data):
    samples = [sample for sample in real_periapicals(data) if sample.teeth]
    assert sum(jaw_of(sample.teeth) != sample.jaw for sample in samples) <= 1

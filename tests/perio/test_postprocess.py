from dataclasses import replace

import numpy as np
import pytest
from drawn_teeth import FILM, OUTLINE, POINTS, TO_FILE, at, mask, observation, outlined, tooth
from hypothesis import given, settings
from hypothesis import strategies as st

from dentometry.analysis.postprocessing import snapped, with_honest_regions
from dentometry.core.geometry import Affine, bounding_box, dot, length
from dentometry.core.landmark import Landmark, Region
from dentometry.models.observation import Observation
from dentometry.perio.postprocess import MODES, guards
from dentometry.perio.postprocess.masks import merge
from dentometry.perio.postprocess.shape import Shape
from dentometry.perio.tooth import axis_of

PLACE = at(500)
seeds = st.integers(0, 10_000)
quick = settings(max_examples=20)


def after(mode, points=None, outlines=None, roots=1):
    outlines = [PLACE(OUTLINE)] if outlines is None else outlines
    return snapped(observation([tooth(PLACE, points, roots)], outlines), mode, FILM).teeth[0]


def where(found, name):
    return PLACE.inverse()(found.landmarks[name].point)


def noisy(place, seed, sd):
    rng = np.random.default_rng(seed)
    return tooth(place, {name: rng.normal(point, sd) for name, point in POINTS.items()})


def test_merging_joins_fragments_through_each_other_and_leaves_neighbours():
    spans = [(0, 30), (45, 75), (20, 55), (72, 100), (0, 0)]
    masks = np.array([[[start <= x < end for x in range(100)]] for start, end in spans])
    merged = merge(masks, np.array([0.9, 0.8, 0.7, 0.6, 1.0]))
    assert [np.flatnonzero(one)[[0, -1]].tolist() for one in merged] == [[0, 74], [72, 99]]


def test_edges_lie_on_the_border_of_the_largest_component():
    pixels = np.zeros((40, 30), bool)
    pixels[:25, 10:20] = pixels[35:, :3] = True
    shape = Shape.of(pixels, Affine.scale(1))
    assert bounding_box(shape.edges) == (9.5, -0.5, 19.5, 24.5)
    left, right = shape.halves
    assert left[:, 0].max() == right[:, 0].min() == 14.5


@quick
@given(st.floats(-180, 180), st.floats(1, 1.5))
def test_the_axis_is_the_tooths_however_the_mask_was_stretched(turn, stretch):
    place, to_file = at(500, 500, turn), TO_FILE @ Affine.scale(stretch, 1)
    shape = Shape.of(mask(place(OUTLINE), to_file), to_file)
    assert abs(dot(shape.axis, place.linear @ (0, 1))) > np.cos(np.radians(1.5))


@pytest.mark.parametrize("mode", ["paper", "guarded"])
def test_points_go_to_their_own_tooths_edge_and_the_furcation_stays(mode):
    points = {"CEJ-m": (-85, 0), "BL-d": (120, 120), "FA": (80, 150), "FBL-m": (70, 160)}
    outlines = [at(280)(OUTLINE), PLACE(OUTLINE), at(720)(OUTLINE)]
    found = after(mode, points, outlines, roots=3)
    for name in ("CEJ-m", "BL-d"):
        assert where(found, name) == pytest.approx(POINTS[name], abs=3)
    for name in ("FA", "FBL-m"):
        assert where(found, name) == pytest.approx(points[name])


def test_the_vote_throws_a_stray_point_across_unless_guarded():
    stray = {"BL-m": (90, 80)}
    assert where(after("paper", stray), "BL-m") == pytest.approx((-100, 80), abs=3)
    assert where(after("guarded", stray), "BL-m") == pytest.approx((90, 80))


@pytest.mark.parametrize("mode", MODES)
def test_a_tooth_takes_its_masks_outline_and_axis_in_every_mode(mode):
    turned = at(500, turn=6)(OUTLINE)
    found = after(mode, outlines=[turned])
    assert (found.axis_deg, found.crown) == (pytest.approx(6, abs=1), "up")
    assert bounding_box(np.array(found.outline)) == pytest.approx(bounding_box(turned), abs=8)
    assert (found.landmarks == tooth(PLACE).landmarks) == (mode == "none")


@pytest.mark.parametrize(
    "outlines",
    [
        [],
        [at(720)(OUTLINE)],
        [PLACE(OUTLINE * (1.8, 1) + (80, 0))],
        [PLACE(OUTLINE * (1, 0.3))],
        [PLACE(OUTLINE * 0.02)],
    ],
    ids=["no mask", "a neighbour", "two in one", "a fragment", "a speck"],
)
def test_a_mask_that_is_not_the_tooth_is_used_by_the_paper_alone(outlines):
    assert after("none", outlines=outlines) == after("guarded", outlines=outlines) == tooth(PLACE)
    assert bool(after("paper", outlines=outlines).outline) == bool(outlines)


def test_the_moments_of_a_squat_molar_do_not_turn_its_axis():
    place = PLACE @ Affine.scale(2.5, 0.6)
    seen = observation([tooth(place)], [place(OUTLINE)])
    none, paper, guarded = (snapped(seen, mode, FILM).teeth[0] for mode in MODES)
    assert abs(paper.axis_deg) > 80
    assert (none.axis_deg, guarded.axis_deg) == (0, 0)
    assert none.outline


def test_with_the_apex_out_of_view_the_neck_vouches_for_the_masks_axis():
    place = at(500, turn=30)
    cut = {name: point for name, point in tooth(place).landmarks.items() if name != "RL-c"}
    seen = observation([replace(tooth(place), landmarks=cut, axis_deg=0)], [place(OUTLINE)])
    assert snapped(seen, "none", FILM).teeth[0].axis_deg == pytest.approx(30, abs=1)


def test_with_no_masks_none_does_nothing_and_the_others_use_the_outlines():
    seen = Observation(teeth=(outlined(tooth(PLACE, {"BL-m": (-80, 80)}), PLACE),))
    assert snapped(seen, "none", FILM) is seen
    for mode in ("paper", "guarded"):
        found = snapped(seen, mode, FILM).teeth[0]
        assert where(found, "BL-m") == pytest.approx((-100, 80), abs=1)
        assert found.outline == seen.teeth[0].outline
    bare = Observation(teeth=(tooth(PLACE),))
    assert snapped(bare, "paper", FILM) == bare


def test_no_point_is_moved_out_of_the_image():
    place = at(95)
    seen = observation([tooth(place, {"CEJ-m": (-90, 0)})], [place(OUTLINE)], at(-40, 0) @ TO_FILE)
    assert snapped(seen, "paper", FILM).teeth[0].landmarks["CEJ-m"].x == -0.5


@given(seeds, st.floats(-180, 180))
def test_guarded_moves_are_short_and_keep_the_order(seed, turn):
    place, rng = at(500, 500, turn), np.random.default_rng(seed)
    # Where the edge slants, a move changes a point's height.
    close = {name: rng.normal((-60, 300), 12) for name in ("CEJ-m", "BL-m")}
    close |= {"RL-c": rng.normal((-50, 320), 12), "CEJ-d": (60, 300), "BL-d": (55, 310)}
    before = tooth(place, close)
    found = snapped(observation([before], [place(OUTLINE)]), "guarded", FILM).teeth[0]
    bound = guards.LONGEST_MOVE * length(np.subtract(before.box[2:], before.box[:2]))
    for name, landmark in found.landmarks.items():
        assert length(landmark.point - before.landmarks[name].point) <= bound
    for upper, lower in [("CEJ-m", "BL-m"), ("BL-m", "RL-c"), ("CEJ-d", "BL-d"), ("BL-d", "RL-c")]:
        was, now = (
            dot(one.landmarks[lower].point - one.landmarks[upper].point, found.rootward)
            for one in (before, found)
        )
        assert now >= min(was, 0) - 1e-9


def carried(one, by):
    axis_deg, crown = axis_of(by.linear @ -one.rootward)
    return replace(
        one,
        box=bounding_box(by(np.reshape(one.box, (2, 2)))),
        axis_deg=axis_deg,
        crown=crown,
        outline=tuple(tuple(by(point)) for point in one.outline),
        landmarks={n: Landmark(*by(p.point), p.region) for n, p in one.landmarks.items()},
    )


@settings(max_examples=40)
@given(seeds, st.sampled_from(MODES), st.integers(0, 3), st.booleans(), st.booleans())
def test_a_turned_mirrored_and_squeezed_file_gives_the_same(seed, mode, quarters, mirror, masked):
    places = [at(330, 350, 11), at(600, 380, -7)]
    teeth = [replace(noisy(place, seed, 15), score=place.offset[0]) for place in places]
    middle = Affine.centred(FILM.size)
    flip = Affine.turn(90 * quarters) @ Affine.scale(-1 if mirror else 1, 1)
    by = Affine.scale(1, 0.8) @ middle.inverse() @ flip @ middle
    if masked:
        seen = observation(teeth, [place(OUTLINE) for place in places])
        other = replace(seen, masks=replace(seen.masks, to_file=by @ TO_FILE))
    else:
        seen = other = Observation(teeth=tuple(map(outlined, teeth, places)))
    other = replace(other, teeth=tuple(carried(one, by) for one in reversed(seen.teeth)))

    found = snapped(other, mode, replace(FILM, aspect=1.25)).teeth[::-1]
    for one, expected in zip(found, snapped(seen, mode, FILM).teeth, strict=True):
        expected = carried(expected, by)
        assert one.rootward == pytest.approx(expected.rootward, abs=1e-6)
        for name, landmark in one.landmarks.items():
            assert landmark.point == pytest.approx(expected.landmarks[name].point, abs=1e-6)


@quick
@given(seeds, st.floats(0, 100))
def test_a_moved_points_region_still_holds_the_truth(seed, sd):
    before, rng = tooth(PLACE), np.random.default_rng(seed)
    moved = Observation(teeth=(noisy(PLACE, seed, sd),))
    was = before.landmarks["BL-m"]
    now = with_honest_regions(moved, [before]).teeth[0].landmarks["BL-m"]
    truths = was.point + rng.normal(size=(4000, 2)) @ was.region.deviations
    offsets = Affine.turn(-now.region.angle_deg)(truths - now.point) / now.region.radii
    assert np.mean(length(offsets) <= 1) > 0.935


def test_a_point_that_stays_keeps_its_region():
    kept = with_honest_regions(Observation(teeth=(tooth(PLACE),)), [tooth(PLACE)])
    assert kept.teeth[0].landmarks["BL-m"].region == Region((15.0, 10.0), 30.0)

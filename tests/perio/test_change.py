from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.synthetic import periapical, tooth

from dentometry.core.geometry import Affine, bounding_box, corners
from dentometry.perio.change import Film, pair_teeth
from dentometry.perio.tooth import axis_of
from dentometry.report.comparison.changes import of_periapicals


def shaped(x, fdi, crown, tip, **more):
    outline = (x - crown, 60), (x + crown, 60), (x + 70, 200), (x + tip, 480), (x - 70, 200)
    return replace(tooth(x, fdi, 3, 3, **more), outline=outline)


ROW = [shaped(120, 33, 20, 0), shaped(320, 34, 70, 90), shaped(520, 35, 120, -60)]


def seen(teeth, view):
    def one(old):
        axis_deg, crown = axis_of(view.linear @ (0, -1))
        points = {name: view(mark.point) for name, mark in old.landmarks.items()}
        marks = {name: replace(old.landmarks[name], x=x, y=y) for name, (x, y) in points.items()}
        box, outline = bounding_box(view(corners(old.box))), tuple(map(tuple, view(old.outline)))
        return replace(
            old, landmarks=marks, box=box, outline=outline, axis_deg=axis_deg, crown=crown
        )

    return [one(old) for old in teeth]


def swapped(old):
    other = {"m": "d", "d": "m", "c": "c"}
    return replace(old, landmarks={k[:-1] + other[k[-1]]: v for k, v in old.landmarks.items()})


def paired(before, after, approved=False):
    return pair_teeth(Film(before, 1.0, approved), Film(after, 1.0, approved))


@given(st.floats(-180, 180), st.sampled_from([1, -1]), st.floats(0.3, 3), st.floats(0.5, 2))
def test_a_row_pairs_with_itself_in_any_view(turn, mirror, size, aspect):
    view = Affine.scale(size, size / aspect) @ Affine.turn(turn) @ Affine.scale(mirror, 1)
    pairing = pair_teeth(Film(ROW, 1.0), Film(seen(ROW, view)[::-1], aspect))
    assert pairing.pairs == [(0, 2), (1, 1), (2, 0)]


@pytest.mark.parametrize("step", [-1, 1])
def test_numbers_that_are_off_by_one_pair_nothing_until_approved(step):
    after = [replace(one, fdi=one.fdi + step) for one in ROW]
    assert paired(ROW, after).pairs == []
    assert len(paired(ROW, after, approved=True).pairs) == 2


def test_swapped_sides_are_not_compared():
    pairing = paired(ROW, [ROW[0], swapped(ROW[1]), ROW[2]], approved=True)
    assert pairing.pairs == [(0, 0), (2, 2)]
    assert "swapped" in pairing.unpaired[1][1]
    assert paired(ROW[:1], [swapped(ROW[0])]).pairs == []


def test_every_unpaired_tooth_has_a_reason():
    before = [replace(ROW[0], fdi=None), ROW[1], ROW[2], tooth(700, 36, 1, 1)]
    after = [replace(ROW[0], fdi=34), ROW[1], tooth(700, 36, 1, 1, roots=2)]
    twice, roots = "two teeth have this number", "the number of roots differs"
    assert paired(before, after).unpaired == (
        {0: "no number", 1: twice, 2: "in one image only", 3: roots},
        {0: twice, 1: twice, 2: roots},
    )


def test_lost_bone_is_found_and_a_clipped_interval_does_not_narrow_the_change():
    before, after = periapical([tooth(320, 35, 2, 0)]), periapical([tooth(320, 35, 8, 2.6)])
    mesial, distal = of_periapicals(before, after).sites
    assert (mesial.bone_loss_pct.change, mesial.cej_to_bone_mm.change) == pytest.approx((50, 6))
    assert mesial.bone_loss_pct.exceeds
    assert before.teeth[0].sites["distal"].interval == (0, 0)
    assert distal.bone_loss_pct.uncertainty > 12
    assert not distal.bone_loss_pct.exceeds


def test_millimetres_need_both_spacings():
    site = of_periapicals(periapical(ROW), periapical(ROW, source=None)).sites[0]
    assert site.bone_loss_pct.change == 0
    assert site.cej_to_bone_mm.change is site.cej_to_bone_mm.exceeds is None

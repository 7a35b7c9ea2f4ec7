import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dentometry.ceph.facing import SKETCH
from dentometry.ceph.superimposition import BASES, UnregisteredError, registered, superimpose
from dentometry.core.geometry import Affine, unit
from dentometry.core.landmark import Landmark

FACE = {name: np.array(point, dtype=float) for name, point in SKETCH.items()}
SCATTER = np.array([[0.5, 0.2], [0.2, 0.9]])
CRANIAL, MAXILLA, MANDIBLE = BASES
AS_IT_IS = Affine.scale(1), (1.0, 1.0)


@st.composite
def views(draw):
    pixel = draw(st.tuples(st.floats(0.05, 0.5), st.floats(0.05, 0.5)))
    pose = Affine.turn(draw(st.floats(-180, 180))) @ Affine.scale(draw(st.sampled_from([1, -1])), 1)
    shift = Affine.shift(draw(st.tuples(st.floats(-500, 500), st.floats(-500, 500))))
    return Affine.scale(1 / pixel[0], 1 / pixel[1]) @ shift @ pose, pixel


def laid(base, points, view=AS_IT_IS):
    to_image, pixel = view
    scatter = to_image.covariance(SCATTER)
    marks = {name: Landmark.of(to_image(point), scatter) for name, point in points.items()}
    return registered(marks, pixel, base)


def shifts(base, after, first=AS_IT_IS, second=AS_IT_IS):
    return superimpose(base, laid(base, FACE, first), laid(base, after, second)).shifts


@given(st.sampled_from(BASES), views(), views())
def test_another_view_of_one_face_shows_no_shift(base, first, second):
    found = shifts(base, FACE, first, second).values()
    assert max(shift.distance for shift in found) < 1e-6
    assert not any(shift.exceeds for shift in found)


@given(st.sampled_from(BASES), views(), views(), st.floats(1, 9), st.floats(-9, 9))
def test_a_known_shift_is_found_in_any_view(base, first, second, forward, down):
    name, along = base.landmarks[4], unit(FACE[base.front] - FACE[base.back])
    after = FACE | {name: FACE[name] + forward * along + down * along[::-1] * (-1, 1)}
    shift = shifts(base, after, first, second)[name]
    assert (shift.forward, shift.down) == pytest.approx((forward, down), abs=1e-6)
    assert shift.uncertainty == pytest.approx(shifts(base, after)[name].uncertainty, rel=1e-3)


def test_a_jaw_that_turns_as_a_whole_moves_only_on_the_cranial_base():
    hinge = Affine.shift(FACE["Co"]) @ Affine.turn(8) @ Affine.shift(-FACE["Co"])
    after = FACE | {name: hinge(FACE[name]) for name in MANDIBLE.landmarks}
    chin = shifts(CRANIAL, after)["Pog"]
    assert chin.exceeds
    assert chin.forward < 0 < chin.down
    for base in (MAXILLA, MANDIBLE):
        assert max(shift.distance for shift in shifts(base, after).values()) < 1e-6


def test_growth_is_not_scaled_away():
    grown = shifts(CRANIAL, {name: 1.1 * point for name, point in FACE.items()})
    assert grown["N"].forward == pytest.approx(0.1 * np.hypot(*FACE["N"]))


@pytest.mark.parametrize("base", BASES, ids=lambda base: base.name)
def test_noise_alone_exceeds_one_time_in_twenty(base):
    random = np.random.default_rng(0)

    def noisy():
        errors = random.multivariate_normal((0, 0), SCATTER, len(FACE))
        return laid(base, {name: FACE[name] + e for name, e in zip(FACE, errors, strict=True)})

    trials = (superimpose(base, noisy(), noisy()) for _ in range(150))
    assert 0.02 < np.mean([s.exceeds for trial in trials for s in trial.shifts.values()]) < 0.08


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        ({name: point for name, point in FACE.items() if name != "N"}, "no N"),
        ({name: FACE[name] for name in ("S", "N")}, "which way"),
        (FACE | {"N": FACE["S"]}, "too close"),
    ],
)
def test_a_tracing_that_cannot_be_laid_says_why(points, reason):
    with pytest.raises(UnregisteredError, match=reason):
        laid(CRANIAL, points)

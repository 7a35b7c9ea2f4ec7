import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dentometry.core.geometry import corners, extent, inside
from dentometry.models import pose_codecs as codecs
from dentometry.models.bayesian import score

points = st.lists(st.tuples(st.floats(4, 187), st.floats(4, 251)), min_size=1).map(np.array)


@given(points)
def test_each_codec_gives_back_the_points_to_its_own_precision(points):
    offsets = {"offsets": codecs.encode_offsets(points), "spreads": np.full(points.shape, 0.01)}
    bins = {axis: np.log(chances) for axis, chances in codecs.encode_bins(points).items()}
    for (found, covariances), pixels in (
        (codecs.decode_offsets(offsets), 1e-6),
        (codecs.decode_peaks({"maps": codecs.encode_peaks(points)}), 2.001),
        (codecs.decode_bins(bins), 0.251),
    ):
        assert found == pytest.approx(points, abs=pixels)
        assert (np.linalg.eigvalsh(covariances) > 0).all()


def test_a_rival_peak_widens_the_region_and_leaves_the_point():
    near, far = codecs.encode_peaks(np.array([[50.0, 100.0], [140.0, 100.0]]))
    found, covariances = codecs.decode_peaks({"maps": np.array([near, near + 0.8 * far])})
    assert found[1] == pytest.approx(found[0])
    assert covariances[1, 0, 0] > 50 * covariances[0, 0, 0]


@given(st.floats(-500, 500), st.floats(1, 900), st.floats(1, 900))
def test_a_crop_holds_its_whole_box(start, width, height):
    box = (start, start, start + width, start + height)
    assert inside(codecs.object_crop(box).inverse()(corners(box)), extent((192, 256)), 15).all()


def test_the_score_is_the_papers():
    mean, sd = np.array([0.9, 0.9, 0.2]), np.array([0.03, 0.04, 0.12])
    expected = (np.exp([9, 9, 2]) - 1) * np.tanh(0.13 / (5 * sd))
    assert score(mean, sd, 5) == pytest.approx(expected)
    assert (score(np.zeros(3), np.zeros(3), 5) > 0).all()

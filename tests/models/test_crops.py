import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dentometry.core.geometry import Affine
from dentometry.models import heatmaps, skull
from dentometry.models.picture import Picture, turned

SPOT = np.array([403.3, 251.8])
GRID = np.stack(np.meshgrid(np.arange(701), np.arange(523)), axis=-1)
PIXELS = np.rint(255 * np.exp(-np.square(GRID - SPOT).sum(axis=-1) / 200)).astype(np.uint8)
views = st.tuples(st.integers(0, 3), st.booleans())


@given(views, st.floats(0.7, 1.4), st.floats(-180, 180), st.floats(1.5, 9))
def test_a_spot_in_any_crop_maps_back_to_its_pixel(view, aspect, turn, zoom):
    picture = Picture.of(PIXELS, aspect).turned(*view)
    near_spot = Affine.shift(picture.to_file.inverse()(SPOT) + 3)
    crop = near_spot @ Affine.turn(turn) @ Affine.scale(zoom) @ Affine.centred((64, 80))
    image = picture.crop(crop, (64, 80))
    found = (GRID[:80, :64] * image[..., None]).sum(axis=(0, 1)) / image.sum()
    np.testing.assert_allclose(picture.to_file(crop(found)), SPOT, atol=0.15)


@given(views)
def test_a_turned_view_shows_the_turned_crop(view):
    picture, size = Picture.of(PIXELS), (64, 64)
    shown = picture.turned(*view)
    expected = turned(picture.crop(picture.whole(size), size), *view)
    np.testing.assert_allclose(shown.crop(shown.whole(size), size), expected, atol=1)


@given(views, st.booleans(), st.floats(0.7, 1.4), st.floats(0, 150), st.floats(0, 150))
def test_a_view_on_its_own_shows_the_same_and_keeps_its_frame(view, inverted, aspect, left, top):
    picture = Picture.of(~PIXELS if inverted else PIXELS, aspect).turned(*view)
    picture = picture.part((left, top, *np.subtract(picture.size, 40)))
    alone = (picture.negative() if inverted else picture).on_its_own()
    crop = (
        Affine.shift(alone.to_file.inverse()(SPOT) + 3) @ Affine.scale(2) @ Affine.centred((64, 80))
    )
    image = alone.crop(crop, (64, 80))
    found = (GRID[:80, :64] * image[..., None]).sum(axis=(0, 1)) / image.sum()
    np.testing.assert_allclose(alone.to_file(crop(found)), SPOT, atol=0.15)


@given(views, st.booleans(), st.integers(400, 523), st.integers(500, 530))
def test_a_file_saved_any_way_round_gives_the_very_same_pixels(view, inverted, height, width):
    pixels = PIXELS[:height, :width] // 2 + (GRID[:height, :width] @ (1, 2) // 16).astype(np.uint8)
    saved = turned(~pixels if inverted else pixels, *view).copy()
    picture = Picture.canonical(saved)
    np.testing.assert_array_equal(picture.levels[0], Picture.canonical(pixels).levels[0])
    x, y = picture.to_file((7, 300)).round().astype(int)
    assert picture.levels[0][300, 7] == (~saved if inverted else saved)[y, x]


@given(views, st.floats(0.7, 1.4), st.floats(-50, 200))
def test_clearance_is_the_distance_to_the_edge_in_any_view(view, aspect, x):
    picture = Picture.of(PIXELS, aspect).turned(*view)
    point = picture.to_file.inverse()((x * 0.8, 261))
    assert picture.clearance(point) == pytest.approx(x * 0.8 + 0.5, abs=1e-3)


def test_a_negative_keeps_a_black_surround():
    picture = Picture.of(PIXELS).negative()
    image = picture.crop(picture.whole((64, 64)), (64, 64))
    assert (image[0, 0], image[32, 5]) == (0, 255)


@given(st.floats(10, 54), st.floats(10, 86))
def test_the_heatmap_codec_keeps_a_point(x, y):
    points, covariances = heatmaps.decode(heatmaps.encode(np.array([[x, y]]), (64, 96)), reach=20)
    np.testing.assert_allclose(points[0], (x, y), atol=0.03)
    np.testing.assert_allclose(covariances[0], 0.3 * heatmaps.TARGET_SD**2 * np.eye(2), atol=0.3)


def test_a_rival_peak_widens_the_region_and_leaves_the_point():
    main, rival = heatmaps.encode(np.array([[12.0, 30.0], [52.0, 30.0]]), (64, 64))
    points, covariances = heatmaps.decode((0.7 * main + 0.3 * rival)[None], reach=20)
    np.testing.assert_allclose(points[0], (12, 30), atol=0.1)
    assert covariances[0, 0, 0] > 0.3 * 40**2


def test_a_stray_point_does_not_sway_the_skulls_alignment():
    shape = np.random.default_rng(0).uniform(-60, 60, (19, 2))
    points = (Affine.turn(15) @ Affine.scale(5))(shape)
    points[3] += 400
    assert skull.align(shape, points).magnification == pytest.approx(5, rel=0.005)

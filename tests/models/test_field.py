import numpy as np
import pytest
from alterations import Copy
from hypothesis import given
from hypothesis import strategies as st

from dentometry.core.geometry import corners, extent
from dentometry.models.field import find_field
from dentometry.models.picture import Picture

GRAIN = Copy.of(np.random.default_rng(0).integers(60, 200, (100, 130), np.uint8)).resized(520, 400)
FILM = Copy.of(GRAIN.pixels)
CORNERS = corners(extent(FILM.size))
MIDDLES = (CORNERS + np.roll(CORNERS, 1, axis=0)) / 2
greys = st.sampled_from([0, 30, 235, 255])
margins = st.tuples(*[st.floats(0.05, 1)] * 4)


def clearances(copy, points):
    picture = find_field(Picture.of(copy.pixels))
    return picture.clearance(picture.to_file.inverse()(copy.from_original(points)))


def test_a_picture_with_no_frame_is_left_whole():
    picture = find_field(Picture.of(FILM.pixels))
    assert picture.size == FILM.size
    np.testing.assert_allclose(clearances(FILM, CORNERS), 0, atol=1e-3)


@given(greys, margins, st.floats(-20, 20))
def test_the_field_ends_where_any_frame_begins(grey, shares, degrees):
    copy = FILM.tilted(degrees, grey).framed(grey, shares)
    np.testing.assert_allclose(clearances(copy, MIDDLES), 0, atol=8)


@given(margins, st.floats(8, 20))
def test_a_tilted_scan_on_a_white_page(shares, degrees):
    copy = FILM.tilted(degrees, 0).framed(255, shares).compressed()
    assert max(find_field(Picture.of(copy.pixels)).size) < 1.4 * max(FILM.size)
    assert clearances(copy, MIDDLES).min() > -8


@pytest.mark.parametrize("grey", [0, 128, 255])
def test_a_viewers_panels_and_text_are_left_out(grey):
    np.testing.assert_allclose(clearances(FILM.on_screen(grey), MIDDLES), 0, atol=10)


def test_burnt_out_air_is_no_frame():
    x, y = np.meshgrid(np.arange(520) - 260, np.arange(400) - 200)
    head = Copy.of(FILM.pixels * (np.hypot(x, y) < 160))
    assert clearances(head, np.array([(420, 200), (260, 40)])).min() > 30


def test_a_mount_of_films_stays_whole():
    mount = np.hstack([FILM.framed(0).pixels] * 3)
    assert find_field(Picture.of(mount)).size[0] > 3 * FILM.size[0]


@pytest.mark.parametrize("shape", [(96, 96), (96, 30_000), (500, 700)])
def test_a_blank_picture_is_left_whole(shape):
    assert find_field(Picture.of(np.full(shape, 255, np.uint8))).size == shape[::-1]

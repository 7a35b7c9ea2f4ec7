import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor
from report.synthetic import cephalogram, film, periapical, tooth

from dentometry.ceph.landmarks import LANDMARKS
from dentometry.io.result import Review, Source
from dentometry.report import ceph_drawing, palette, png, wording
from dentometry.report.canvas import Canvas

PICTURE_WIDTH = png.WIDTH - png.PANEL_WIDTH - 2 * png.MARGIN


def picture(result, radiograph=None):
    image = Image.open(io.BytesIO(png.render(result, radiograph or film(result))))
    assert image.size == png.SIZE
    return np.asarray(image)[:, :PICTURE_WIDTH].astype(int)


def where(pixels, colour):
    return np.argwhere((pixels == ImageColor.getrgb(colour)).all(axis=-1))


@pytest.fixture
def words(monkeypatch):
    """Renders a result, and gives all the text in the picture."""
    written, text = [], Canvas.text

    def record(canvas, at, line, *style, **options):
        written.append(line)
        end = text(canvas, at, line, *style, **options)
        assert end <= png.WIDTH and 0 < at[1] < png.HEIGHT
        return end

    def render(result):
        written.clear()
        png.render(result, film(result))
        return " ".join(written)

    monkeypatch.setattr(Canvas, "text", record)
    return render


@pytest.mark.parametrize("pixel", [(0.625, 0.625), (0.04, 0.04), (0.2, 0.4)])
def test_a_point_is_drawn_on_its_anatomy_and_nothing_is_distorted(pixel):
    result = cephalogram(pixel=pixel)
    radiograph, sella = film(result), result.landmarks["S"]
    x, y = round(sella.x), round(sella.y)
    across, down = (round(8 / side) for side in pixel)
    radiograph.pixels[y - down : y + down + 1, x - across : x + across + 1] = 255
    pixels = picture(result, radiograph)[:1100]
    grey = (np.ptp(pixels, axis=-1) == 0) & (pixels[..., 0] > 140)
    low, high = np.argwhere(grey).min(axis=0), np.argwhere(grey).max(axis=0)
    assert high[0] - low[0] == pytest.approx(high[1] - low[1], abs=3)
    dots, middle = where(pixels, ceph_drawing.POINT), (low + high) / 2
    dot = dots[np.abs(dots - middle).max(axis=1) < 15]
    assert dot.mean(axis=0) == pytest.approx(middle, abs=1.5)


def test_a_bone_line_has_the_colour_of_its_stage():
    pixels = picture(periapical([tooth(400, 35, 9, 1)]))
    lost, healthy = (where(pixels, palette.STAGES[stage]) for stage in ("III-IV", "none"))
    assert lost[:, 1].mean() < healthy[:, 1].mean()
    assert np.ptp(lost[:, 0]) > 4 * np.ptp(healthy[:, 0])
    assert len(where(pixels, palette.STAGES["II"])) == 0


def test_the_cephalogram_says_what_was_found_and_how_far_to_trust_it(words):
    result = cephalogram(source="ImagerPixelSpacing", warnings=["The film is tilted."])
    text = words(result)
    for expected in (
        f"{result.measures['SNA'].value:.1f}°",
        "82 ± 2",
        "Class ",
        "Model ceph, version 1.2",
        "0.2 mm per pixel, at the detector",
        "The film is tilted.",
        "Not reviewed by a clinician",
        "not a medical device",
    ):
        assert expected in text
    assert "Not reviewed" not in words(cephalogram(review=Review(state="approved")))


def test_no_spacing_gives_no_millimetres(words):
    for result in cephalogram(list(LANDMARKS)[:19], source=None), periapical(source=None):
        text = words(result)
        assert wording.NO_SPACING in text
        assert " mm" not in text


def test_the_periapical_says_what_was_found_and_how_far_to_trust_it(words):
    text = words(periapical())
    for expected in ("50.0% bone loss at 36 mesial", "Furcation involved", "PLS", "suggestions"):
        assert expected in text
    assert wording.NOT_VALIDATED in text
    assert wording.NOT_VALIDATED not in words(periapical(bone_level_sd_mm=0))


def test_too_little_and_too_much_still_fit(words):
    assert "Not known" in words(cephalogram([]))
    assert "No tooth could be measured" in words(periapical([]))
    teeth = [tooth(50 * n, None, 3, 4, roots=2) for n in range(14)]
    text = words(periapical(teeth, warnings=["ж" * 900, *["A warning \udcff."] * 30]))
    assert "more, in the result file" in text
    assert "rest of the warnings" in text
    assert "not a medical device" in text


def test_the_file_name_leaves_no_trace():
    named = cephalogram(source="option").model_copy(update={"source": Source(path="Jane Doe.png")})
    plain = cephalogram()
    assert png.render(named, film(named, path=Path("Jane Doe.png"))) == png.render(
        plain, film(plain)
    )


@pytest.mark.parametrize("size", [(1, 1), (7, 2), (301, 200)])
def test_a_png_holds_every_pixel_of_the_canvas(size):
    canvas = Canvas(size, palette.PAGE)
    noise = np.random.default_rng(0).integers(256, size=(*size[::-1], 3), dtype=np.uint8)
    canvas.image.paste(Image.fromarray(noise))
    content = png.encoded(canvas)
    Image.open(io.BytesIO(content)).verify()
    image = Image.open(io.BytesIO(content))
    assert np.array_equal(image, noise)
    assert image.text == {"Software": png.SOFTWARE}


def test_only_an_overlay_is_taken_for_one(tmp_path):
    result = periapical()
    (tmp_path / "renamed").write_bytes(png.render(result, film(result)))
    assert png.is_overlay(tmp_path / "renamed")
    Image.new("L", (8, 8)).save(tmp_path / "scan.png")
    (tmp_path / "empty.png").touch()
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
    for name in ("scan.png", "empty.png", "missing.png", "pipe", ".", "a\0b"):
        assert not png.is_overlay(tmp_path / name)

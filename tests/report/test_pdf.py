import io
import os
import shutil
import subprocess
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pytest
from PIL import Image, ImageColor
from report.synthetic import TEETH, cephalogram, film, periapical, tooth

from dentometry.ceph.analyses import Norm
from dentometry.ceph.landmarks import LANDMARKS
from dentometry.core.radiograph import Radiograph
from dentometry.io.identity import Identity
from dentometry.io.result import Patient, Review, Source
from dentometry.perio.mouth import Film, chart
from dentometry.report import ceph_drawing, ceph_wording, pdf, wording

NOBODY = Identity()
ANNA = Identity("Anna Berg", "X -17", born=date(2001, 3, 4), taken=date(2025, 6, 1))
NOON = datetime(2025, 6, 2, 12, 5, tzinfo=UTC)


def poppler(tool, content, *options):
    if shutil.which(tool) is None:
        pytest.skip(f"poppler's {tool} is not installed")
    done = subprocess.run([tool, *options], input=content, capture_output=True, check=True)
    assert not done.stderr
    return done.stdout


def pages(result, identity=NOBODY, mouth=None):
    content = pdf.render(result, film(result), identity, mouth)
    text = poppler("pdftotext", content, "-layout", "-", "-").decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def said(*arguments, **options):
    return " ".join(pages(*arguments, **options))


@pytest.mark.parametrize(
    ("review", "state"),
    [
        (Review(), ["Not reviewed by a clinician"]),
        (Review(state="corrected"), ["Corrected, but not yet approved"]),
        (
            Review(state="approved", approved_by="Dr Ito", approved_at=NOON),
            ["Approved", "on 2 Jun 2025 at 12:05 UTC by Dr Ito"],
        ),
    ],
)
def test_every_page_stands_on_its_own(review, state):
    found = pages(cephalogram(review=review), ANNA)
    assert len(found) == 3
    for number, page in enumerate(found, 1):
        for words in (*state, "Anna Berg · X -17", f"Page {number} of 3", wording.NOT_A_DEVICE):
            assert words in page


@pytest.mark.parametrize("path", ["/home/clinic/scan.png", r"C:\home\clinic\scan.png"])
def test_the_first_page_has_the_particulars_and_no_path(path):
    known = {"source": Source(path=path), "patient": Patient(age=24.25, sex="female")}
    result = cephalogram(warnings=["The film is tilted."]).model_copy(update=known)
    first, *rest = pages(result, ANNA)
    assert "4 Mar 2001" in first
    assert "24.2 years Female 1 Jun 2025 scan.png" in first
    assert "Warning: The film is tilted." in first
    assert "Model ceph, version 1.2. Spacing 0.2 mm per pixel, given by the user." in first
    assert all(f"{one.topic} {one.verdict[:8]}" in first for one in ceph_wording.summary(result))
    assert "home" not in first + "".join(rest)


def test_each_analysis_has_its_rows_norms_and_sources():
    result = cephalogram()
    text = said(result)
    for analysis, norms in result.norms.items():
        assert f"{analysis} Value 95% interval" in text
        assert all(norm.source.split(", via ")[0] in text for norm in norms.values() if norm)
    sna = result.measures["SNA"]
    row = "SNA {:.1f}° {:.1f} to {:.1f} 82 ± 2 customary SD".format(sna.value, *sna.interval)
    assert f"{row} {(sna.value - 82) / 2:+z.1f} SD".replace("-", "−") in text
    assert ceph_wording.BISECTED in text


def test_corrections_are_listed():
    result = cephalogram(review=Review(state="corrected"))
    assert "No point was moved" in said(result)
    sella = result.landmarks["S"]
    result.landmarks["S"] = replace(sella, source="edited", model_position=(sella.x - 10, sella.y))
    assert "Moved S by 2.0 mm." in said(result)


def test_missing_values_are_explained():
    text = said(cephalogram(list(LANDMARKS)[:19], source=None))
    assert "Wits appraisal – –" in text
    assert "lengths need a pixel spacing; the tracing has no U6" in text
    assert wording.NO_SPACING in text
    assert " mm" not in text


def test_a_result_with_nothing_in_it_is_one_page():
    (ceph,) = pages(cephalogram([]))
    assert "Too few points" in ceph
    (perio,) = pages(periapical([]), mouth=chart([Film([])]))
    assert "No tooth could be measured." in perio


@pytest.mark.parametrize(
    "name",
    [
        "Łukasz Żółć-Şahin",
        "Nguyễn Thị Hường",
        "Məmmədov Ṣadé Lǚ",
        "Ελένη Παΐσιου Ἀθηνᾶ",
        "Йордан Їжак Қасымов",
        "<b>A&amp;B</b> <img src='x'/> (\\",
    ],
)
def test_a_name_prints_as_it_was_written(name):
    review = Review(state="approved", approved_by=name)
    result = periapical(review=review, warnings=[name])
    text = said(result, Identity(unicodedata.normalize("NFD", name)))
    assert all(f"{lead} {name}" in text for lead in ("Born", "Approved by", "Warning:"))
    assert "[U+" not in text


def test_a_character_that_no_font_has_is_spelt_out():
    text = said(periapical(), Identity("山 Taro\x1b"))
    assert "[U+5C71] Taro?" in text
    assert "given by its Unicode number" in text


def test_a_long_name_wraps_and_is_cut_only_in_the_header():
    name = " ".join(f"Name{number}" for number in range(30))
    first, second, _ = pages(cephalogram(), Identity(name))
    assert set(name.split()) <= set(first.split())
    assert "Name0 Name1" in second
    assert "Name29" not in second
    assert "…" in second


@pytest.mark.parametrize("filler", ["Wolfeschlegel " * 600, "W" * 5000, "山" * 999], ids=len)
def test_text_longer_than_a_page_runs_on_or_is_cut_in_a_cell(filler):
    result = cephalogram(
        norms={filler: {"FMA": Norm(25, 2, f"{filler} source-end", filler), filler: None}},
        review=Review(state="approved", approved_by=f"{filler} approver-end"),
        warnings=[f"{filler} warning-end"],
    )
    text = said(result, Identity(filler, filler))
    assert all(f"{part}-end" in text for part in ("source", "approver", "warning"))
    assert "25 ± 2" in text


def test_a_periapical_lists_its_sites_and_findings():
    result = periapical()
    text = said(result, mouth=chart([Film(result.teeth)]))
    assert "mesial 50.0% 41 to 59 III-IV 8.0 mm 36 involved" in text
    assert "Worst site: 36 mesial, 50.0% bone loss" in text
    assert "2 of 8 sites could not be measured (–): apex not in view." in text
    assert "(PLS): seen in 1 place." in text
    assert "Patient summary Worst site 36 mesial" in text
    assert "Bone level" not in text  # The mouth chart's legend.
    assert text.count("A diagnosis needs probing too.") == 1
    assert wording.NOT_VALIDATED in text
    assert wording.NOT_VALIDATED not in said(periapical(bone_level_sd_mm=0))


def test_several_periapicals_get_a_chart_of_the_mouth():
    result, other = periapical(numbering="universal"), periapical([tooth(320, 14, 11, 1)])
    text = said(result, mouth=chart([Film(result.teeth), Film(other.teeth)]))
    assert "Patient summary, from 2 radiographs" in text
    assert "Worst site #5 mesial, 75.0%" in text
    assert "#1 #2 #3 #4 #5" in text
    assert "Bone level" in text


def test_a_long_table_keeps_every_site():
    numbers = [10 * quadrant + place for quadrant in (1, 2) for place in range(1, 9)]
    first, second = pages(periapical([replace(TEETH[1], fdi=fdi) for fdi in numbers]))
    assert (first + second).count("distal 31.7% 23 to") == len(numbers)
    assert "Tooth Site Bone loss" in first
    assert "Tooth Site Bone loss" in second


@pytest.mark.parametrize("pixel", [(0.2, 0.2), (0.1, 0.3)])
def test_a_point_is_drawn_on_its_own_pixels_and_in_true_shape(pixel):
    result = cephalogram(pixel=pixel)
    sella = result.landmarks["S"]
    result.landmarks["S"] = replace(sella, source="edited")
    y, x = np.indices((result.image.height, result.image.width))
    disc = np.hypot((x - sella.x) * pixel[0], (y - sella.y) * pixel[1]) < 9
    content = pdf.render(result, Radiograph(np.where(disc, 200, 20).astype(np.uint8)), NOBODY)
    raster = poppler("pdftoppm", content, "-r", "144", "-l", "1", "-")
    page = np.array(Image.open(io.BytesIO(raster)))[500:1450].astype(int)

    def extent(colour, tolerance):
        near = np.abs(page - colour).max(axis=2) <= tolerance
        solid = near[1:-1, 1:-1] & near[2:, 2:] & near[:-2, :-2] & near[2:, :-2] & near[:-2, 2:]
        return np.argwhere(solid).min(axis=0), np.argwhere(solid).max(axis=0)

    low, high = extent(162, 4)
    assert high[0] - low[0] == pytest.approx(high[1] - low[1], abs=3)
    dot = np.mean(extent(ImageColor.getrgb(ceph_drawing.EDITED), 2), axis=0)
    assert dot == pytest.approx((low + high) / 2, abs=1.5)


def test_a_large_radiograph_makes_a_small_file():
    result = cephalogram(pixel=(0.04, 0.04))
    grain = np.random.default_rng(0).integers(90, 150, (5000, 5000), np.uint8)
    assert len(pdf.render(result, Radiograph(grain), NOBODY)) < 1_000_000


def test_reports_made_at_once_do_not_mix():
    names = ["Ωμέγα", "Жанна", "Məmmədov", "Hường"]
    with ThreadPoolExecutor(len(names)) as pool:
        texts = pool.map(lambda name: said(periapical(), Identity(name)), names)
    assert [[name for name in names if name in text] for text in texts] == [[n] for n in names]


def test_only_an_unchanged_report_is_ours(tmp_path):
    result, path = periapical(), tmp_path / "scan.pdf"
    assert not pdf.is_replaceable(path, result)
    assert not pdf.is_replaceable(tmp_path, result)
    report = pdf.render(result, film(result), NOBODY)
    path.write_bytes(report)
    assert pdf.is_replaceable(path, result)
    assert not pdf.is_replaceable(path, result.model_copy(update={"source": Source(sha256="1")}))
    for content in (b"", report[:-200], report + b"trailer\n<<>>\nstartxref\n9\n%%EOF\n"):
        path.write_bytes(content)
        assert not pdf.is_replaceable(path, result)
    Image.new("L", (9, 9)).save(path, title="Dentometry report")
    assert not pdf.is_replaceable(path, result)
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.pdf")
        assert not pdf.is_replaceable(tmp_path / "pipe.pdf", result)

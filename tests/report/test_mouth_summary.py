import random
from datetime import date

import numpy as np
import pytest
from perio.films import full_mouth, mouth, tooth

from dentometry.perio.mouth import LOWER, UPPER, Film, chart
from dentometry.report.drawing import Line, Text
from dentometry.report.mouth_drawing import ON_PAPER, ON_SCREEN, SIZE, draw
from dentometry.report.mouth_wording import notes, summary

STAGE = "Radiographic stage"


def said(found, topic, numbering="fdi"):
    return next(line for line in summary(found, numbering) if line.topic == topic)


def random_films(seed):
    rng = random.Random(seed)
    numbers = [*UPPER, *LOWER, None]
    return [
        Film(
            [
                tooth(
                    fdi,
                    *rng.choices([None, 0, 5, 15, 33, 40, 100], [1, 40, 4, 4, 2, 1, seed % 2], k=2),
                    reach=rng.choice([2, 9]),
                    furcation=rng.choice([None, "not seen", "involved"]),
                )
                for fdi in rng.choices(numbers, k=4)
            ],
            rng.choice([None, 30, 60]),
            rng.choice([None, date(2020, 1, 1), date(2024, 1, 1)]),
        )
        for _ in range(rng.choice([0, 1, 3, 18, 18]))
    ]


@pytest.mark.parametrize(
    ("teeth", "expected"),
    [
        ([tooth(36, 50, 50)], "Not given"),
        ([tooth(36, 50), tooth(37, 50)], "Not given"),
        ([tooth(11, 50), tooth(21, 50)], "Not given"),
        ([tooth(41, 50), tooth(31, 50)], "Not given"),
        ([tooth(36, 50), tooth(None, 50)], "Not given"),
        ([tooth(36, 50), tooth(16, 20, reach=20)], "Not given"),
        ([tooth(11, 8), tooth(41, 8)], "Stage I"),
        ([tooth(28, 8), tooth(48, 8)], "Stage I"),
        ([tooth(35, 20), tooth(36, 20), tooth(37, 20)], "Stage II"),
        ([tooth(35, 20), tooth(37, 20, None)], "At least stage II"),
        ([tooth(35, 20), tooth(37, 32)], "Stage II or III-IV (uncertain)"),
        ([tooth(35, 20), tooth(37, 20, reach=15)], "Stage II or III-IV (uncertain)"),
        ([tooth(35, 20), tooth(37, 20, furcation="involved")], "Stage II, possibly III"),
        ([tooth(35, 20), tooth(37, 50, furcation="involved")], "Stage III-IV"),
        ([tooth(35, 8), tooth(37, 8), tooth(None, 50)], "Stage III-IV"),
    ],
)
def test_stage(teeth, expected):
    line = said(mouth(*teeth), STAGE)
    assert line.verdict == expected
    assert line.is_open == ("uncertain" in expected or "possibly" in expected)


def test_a_stage_that_rests_on_one_tooth_says_so():
    assert "only stage I." in said(mouth(tooth(35, 8), tooth(37, 50)), STAGE).detail


def test_the_worst_site_and_the_count_need_no_stage():
    found = mouth(tooth(36, None, 41.26, furcation="involved"), age=40)
    assert said(found, "Worst site", "universal").verdict == "#19 distal, 41.3% bone loss"
    assert said(found, "Not measured").verdict == "1 of 2 sites"
    assert "Furcation involved: 36." in said(found, STAGE).detail
    assert said(found, "Grade").verdict == "Not given"
    assert "probing" in notes(found)[-1]


@pytest.mark.parametrize(
    ("loss", "reach", "age", "expected"),
    [
        (20, 2, None, "Not given"),
        (20, 2, 0, "Not given"),
        (10, 2, 60, "Grade A"),
        (10, 0, 40, "Grade B"),
        (40, 0, 40, "Grade B"),
        (40, 2, 40, "Grade B or C (uncertain)"),
        (50, 2, 40, "Grade C"),
    ],
)
def test_grade(loss, reach, age, expected):
    found = mouth(tooth(36, loss, reach=reach), tooth(16, 5), age=age)
    assert said(found, "Grade").verdict == expected


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        ({}, "Not given"),
        (dict.fromkeys(UPPER[1:9], 25), "Localised"),
        (dict.fromkeys(UPPER[1:10], 25), "Generalised"),
        (dict.fromkeys(UPPER[1:10], 16), "Localised or generalised (uncertain)"),
        (dict.fromkeys(UPPER[1:15], 25) | {36: 50}, "Localised"),
        ({16: 50, 36: 50}, "Localised"),
        ({16: 50, 36: 50, 11: 50}, "Molar/incisor pattern"),
        ({16: 50, 36: 50, 11: 50, 14: 50}, "Localised"),
        ({16: 50, 36: 50, 11: 34}, "Localised or molar/incisor pattern (uncertain)"),
        ({14: 25, 34: 25} | dict.fromkeys(UPPER[8:15]), "Localised or generalised (uncertain)"),
    ],
)
def test_extent(losses, expected):
    assert said(full_mouth(losses), "Extent").verdict == expected


def test_an_extent_needs_every_sextant_and_twenty_teeth():
    sick = dict.fromkeys(UPPER[:6], 25)
    twelve = UPPER[8:11] + UPPER[13:] + LOWER[:3] + LOWER[13:]
    assert said(full_mouth(sick, twelve), "Extent").verdict == "Generalised"  # 6 of 20
    assert said(full_mouth(sick, (*twelve, 41)), "Extent").verdict == "Not given"
    assert said(full_mouth(sick, LOWER[:4]), "Extent").verdict == "Not given"


def test_the_notes_name_differing_dates_and_unplaced_teeth():
    films = [Film([tooth(None, 5)], taken=date(2024, 3, 1)), Film([tooth(36, 5)])]
    dates, unplaced, *_ = notes(chart(films))
    assert "undated, 2024-03-01" in dates
    assert "1 tooth" in unplaced
    assert len(notes(chart(films[1:]))) == 2


def test_the_order_of_films_does_not_matter():
    for seed in range(100):
        films = random_films(seed)
        first, second = chart(films), chart(random.Random(seed).sample(films, len(films)))
        assert first.placed == second.placed
        assert summary(first, "fdi") == summary(second, "fdi")
        assert notes(first) == notes(second)


def test_films_of_one_date_never_lose_the_worst_figure():
    for seed in range(100):
        films = [Film(film.teeth) for film in random_films(seed)]
        figures = [s.bone_loss_pct for f in films for t in f.teeth for s in t.sites.values()]
        worst = chart(films).worst
        assert (worst and worst.loss) == max((f for f in figures if f is not None), default=None)


def spots(found):
    return {s.text: s.centre for s in draw(found, "fdi", ON_PAPER) if isinstance(s, Text)}


@pytest.mark.parametrize("fdi", [16, 26, 36, 46])
def test_the_chart_has_the_patients_right_on_the_left_and_mesial_toward_the_midline(fdi):
    at = spots(mouth(tooth(fdi, 59, 69)))
    mesial, number, distal = (abs(at[text][0] - SIZE[0] / 2) for text in ("59", str(fdi), "69"))
    assert mesial < number < distal
    assert (at["59"][0] < SIZE[0] / 2) == (fdi in (16, 46))
    assert (at["59"][1] < at["11"][1]) == (fdi in UPPER)


@pytest.mark.parametrize(("loss", "shown"), [(14.6, "14"), (15, "15"), (33, "33"), (33.4, "34")])
def test_a_figure_is_not_rounded_into_another_stage(loss, shown):
    shapes = draw(mouth(tooth(36, loss)), "universal", ON_PAPER)
    assert shown in [shape.text for shape in shapes if isinstance(shape, Text)]


def test_every_chart_stays_within_its_size():
    for seed in range(12):
        for shape in draw(chart(random_films(seed)), "fdi", ON_SCREEN):
            points = shape.points if isinstance(shape, Line) else shape.centre
            assert np.all((points >= 0) & (points <= SIZE))

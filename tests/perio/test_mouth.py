from dataclasses import replace
from datetime import date

import pytest
from perio.films import mouth, tooth

from dentometry.core.landmark import Landmark, Region
from dentometry.perio.mouth import LOWER, UPPER, Film, chart

EARLY, LATE = date(2020, 1, 1), date(2024, 1, 1)


def losses(found, fdi):
    return {side: reading.loss for side, reading in found.placed[fdi].readings.items()}


def test_the_arches_run_from_the_patients_right():
    assert (UPPER[0], *UPPER[7:9], UPPER[-1]) == (18, 11, 21, 28)
    assert (LOWER[0], *LOWER[7:9], LOWER[-1]) == (48, 41, 31, 38)


def test_a_site_takes_the_latest_film_that_measured_it_and_then_the_worst_figure():
    found = chart(
        [
            Film([tooth(36, 70, 70)]),
            Film([tooth(36, 50, 40, furcation="involved")], taken=EARLY),
            Film([tooth(36, 20, None, furcation="not seen")], taken=LATE),
            Film([tooth(36, 25, None)], taken=LATE),
        ]
    )
    assert losses(found, 36) == {"mesial": 25, "distal": 40}
    assert (found.sites, found.unmeasured, found.dates) == (2, 0, (None, EARLY, LATE))
    assert found.placed[36].furcation_involved


@pytest.mark.parametrize("fdi", [None, 36, 75])
def test_a_tooth_without_a_number_of_its_own_is_not_lost(fdi):
    first = Film([tooth(36, 5), tooth(fdi, 60, None)], taken=EARLY)
    found = chart([first, Film([tooth(36, 10)], taken=LATE)])
    assert (found.worst.loss, found.unmeasured) == (60, 1)
    assert losses(found, 36)["mesial"] == 10


def test_an_age_is_carried_to_the_date_of_a_film_without_one():
    found = chart([Film([tooth(36, 50)], None, EARLY), Film([tooth(11, 5)], 44, LATE)])
    assert found.worst.age == pytest.approx(40)


def test_an_empty_mouth():
    assert mouth().worst is None
    assert chart([]).sites == 0


def test_a_checked_site_overrules_an_unchecked_one_of_the_same_day():
    unchecked, moved = Film([tooth(46, 50, 40)]), Landmark(0, 0, Region((1, 1), 0), "edited")
    corrected = replace(tooth(46, 5, 5), landmarks={"BL-m": moved})

    def charted(*films):
        return [reading.loss for reading in chart(films).readings]

    assert charted(unchecked, Film([corrected])) == [5, 40]
    assert charted(unchecked, Film([tooth(46, 5, 5)], is_approved=True)) == [5, 5]
    assert charted(replace(unchecked, taken=LATE), Film([corrected])) == [50, 40]

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from own_labels import points_of, traced

from dentometry import UsageError
from dentometry.core.geometry import Affine
from dentometry.core.landmark import Landmark, Region
from dentometry.datasets.cleaning import tooth_from
from dentometry.datasets.sample import Sample
from dentometry.evaluation import calibration, ceph_metrics, perio_errors
from dentometry.evaluation.cases import Case
from dentometry.models.manifest import Calibration
from dentometry.models.observation import Observation

DISC = Region((10.0, 10.0), 0.0)
BEFORE = Calibration(region_scales={"S": 2.0, "N": 2.0})


def case(offsets, **labels):
    """The model's points lie 100 pixels apart, and the labels by these offsets below them."""
    given = {name: Landmark(100 * index, 0, DISC) for index, name in enumerate(offsets)}
    truths = {name: np.add(given[name].point, (0, offset)) for name, offset in offsets.items()}
    sample = Sample("one", Path(), "ceph", "set", frozenset(), "device", landmarks=truths, **labels)
    return Case(sample, Observation(given), BEFORE)


def test_own_landmarks_with_no_spacing_are_scored_in_pixels_and_calibrated():
    cases = [case({"tip-left": 30, "notch": 5})] * 20
    card = ceph_metrics.score(cases, ["tip-left", "notch"])
    assert card.headline["mean radial error, px"] == 17.5
    assert "mm" not in json.dumps(asdict(card), allow_nan=False)
    fitted = calibration.fit(cases)
    assert fitted.interval_scales == {}
    sized = fitted.size_regions(cases[0].seen.landmarks)
    assert sized["notch"].region.radii[0] < 30 <= sized["tip-left"].region.radii[0]


def test_millimetres_come_only_from_images_with_a_spacing():
    cases = [case({"S": 10}, spacing_mm=0.1, aspect=2.0), case({"S": 500})]
    headline = ceph_metrics.score(cases, ["S"]).headline
    assert (headline["mean radial error, mm"], headline["images with no spacing"]) == (2, 1)


def test_with_no_spacing_angles_are_scored_and_lengths_are_not():
    result = traced("ceph")[1]
    sample = replace(case({}).sample, landmarks=points_of(result))
    errors = ceph_metrics.measure_errors(Case(sample, Observation(result.landmarks), BEFORE))
    keys = {error.key for error in errors}
    assert "ANB" in keys
    assert "Wits" not in keys


@pytest.mark.parametrize(("move", "scale"), [(3, 2.0), (50, 5.0)])
def test_corrections_widen_regions_and_never_narrow_them(move, scale):
    cases = [case({"S": move, "N": 0}, left_alone=frozenset({"N"}))] * 20
    assert calibration.fit(cases).region_scales == {"S": scale}
    assert calibration.fit([case({"S": move})] * 20).region_scales == {"S": move / 10}


def test_too_few_moved_points_are_refused_but_still_scored():
    cases = [case({"S": 9, "N": 0}, left_alone=frozenset({"N"}))] * 18
    with pytest.raises(
        UsageError, match=r"18 independently placed points .* the 18 that were left"
    ):
        calibration.fit(cases)
    assert set(calibration.coverage(calibration.cross_validated(cases), "").values()) == {None}
    assert ceph_metrics.score(cases, ["S", "N"]).headline["mean radial error, px"] == 9


def test_a_site_calibrates_only_if_all_its_points_were_placed():
    tooth = traced("periapical")[1].teeth[0]
    label = tooth_from(tooth.box, tooth.roots, points_of(tooth), axis_deg=tooth.axis_deg)

    def counts(*left_alone):
        teeth = (replace(label, left_alone=frozenset(left_alone)),)
        sample = replace(case({}).sample, kind="periapical", jaw="lower", teeth=teeth)
        one = Case(sample, Observation(teeth=(tooth,)), Calibration())
        return len(perio_errors.region_reaches(one)), len(perio_errors.interval_reaches(one))

    points, sites = counts()
    assert (sites, counts("CEJ-m"), counts(*label.points)) == (2, (points - 1, 1), (0, 0))


def on_a_turned_skull(rng):
    """Readers differ along the skull's x alone, though the heatmap is round."""
    frame = Affine.turn(rng.uniform(0, 360)) @ Affine.scale(rng.choice([-10, 10]), 10)
    plain = case({"S": 0})
    sample = replace(plain.sample, landmarks={"S": frame(rng.normal(0, (2.0, 0.2)))})
    return Case(sample, replace(plain.seen, from_mean_skull=frame), BEFORE)


def test_regions_stretch_the_way_that_readers_differ_however_the_skull_lies():
    rng = np.random.default_rng(0)
    cases = [on_a_turned_skull(rng) for _ in range(300)]
    round_ones = [replace(one, seen=replace(one.seen, from_mean_skull=None)) for one in cases]

    def held_and_area(these):
        validated = calibration.cross_validated(these)
        errors = [error for one in validated for error in ceph_metrics.point_errors(one, ["S"])]
        return np.mean([(error.reach <= 1, error.area) for error in errors], axis=0)

    (held, area), (_, round_area) = held_and_area(cases), held_and_area(round_ones)
    assert 0.93 <= held <= 0.97
    assert area < 0.6 * round_area

"""The bundled `ceph-bayesian`. It takes seconds an image, so a few stand for its whole test set."""

import numpy as np
import pytest
from alterations import Copy

from dentometry import Radiograph, analyze
from dentometry.analysis.observing import observe
from dentometry.core.geometry import length
from dentometry.datasets.selection import select
from dentometry.models.bundle import open_bundle
from dentometry.models.picture import reduction


@pytest.fixture(scope="module")
def samples(data):
    return select(data, ["isbi2015/test1-unseen"])[:3]


def test_it_finds_the_landmarks_and_its_regions_hold_them(samples):
    errors, reaches = [], []
    for sample in samples:
        landmarks = analyze(sample.path, model="ceph-bayesian").landmarks
        assert len(landmarks) == 19
        for name, landmark in landmarks.items():
            offset = sample.landmarks[name] - landmark.point
            errors.append(sample.spacing_mm * length(offset))
            reaches.append(landmark.region.reach(offset))
    assert np.mean(errors) <= 1.53
    assert np.mean(np.less_equal(reaches, 1)) >= 0.85


def test_a_smaller_mirrored_copy_has_its_points_and_score_maps_in_its_own_frame(samples):
    copy = Copy.read(samples[0].path).shrunk(900).mirrored()
    _, seen = observe(Radiograph(copy.pixels), bundle=open_bundle("ceph-bayesian"))
    points = copy.in_original(seen.landmarks)
    assert np.mean([length(points[n] - samples[0].landmarks[n]) for n in points]) < 20
    (maps,) = seen.score_maps
    cells = np.array([np.unravel_index(one.argmax(), one.shape)[::-1] for one in maps.chances])
    peaks = (maps.to_file @ reduction(4))(cells) + maps.shifts
    assert np.median(length(peaks - [one.point for one in seen.landmarks.values()])) < 4

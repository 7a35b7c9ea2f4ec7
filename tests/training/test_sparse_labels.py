from dataclasses import replace

import numpy as np
import pytest
from periapical_layouts import drawn_tooth, varied

pytest.importorskip("torch", reason="needs the train extra")

from dentometry.core.errors import UsageError
from dentometry.datasets.cleaning import tooth_from
from dentometry.models.tooth_frame import APEXES_SEEN, TOOTH_FLAGS
from dentometry.training.tasks.detection import DetectionTask
from dentometry.training.tasks.films import both_ways, mesial_is_right
from dentometry.training.tasks.tooth import ToothTask


def sparse(sample, rng, outlined):
    """With half of the points, and nothing that a layout may lack."""
    teeth = tuple(
        tooth_from(
            tooth.box,
            tooth.roots,
            {name: point for name, point in tooth.points.items() if rng.random() < 0.5},
            outline=tooth.outline if outlined else None,
            mesial_known=False,
        )
        for tooth in sample.teeth
    )
    findings = tuple(replace(found, point=None, line=None) for found in sample.findings)
    teeth = tuple(replace(tooth, roots_known=False) for tooth in teeth)
    return replace(sample, teeth=teeth, findings=findings, jaw=None, findings_known=False)


@pytest.mark.parametrize("outlined", [False, True])
def test_what_a_set_lacks_is_not_taught(data, outlined):
    rng = np.random.default_rng(0)
    samples = [sparse(sample, rng, outlined) for sample in varied(data)]
    crops, tooth = ToothTask(samples, defect_share=1.0).batch(rng, 24)
    films, film = DetectionTask(samples, wrong_share=0.0).batch(rng, 12)
    assert np.isfinite(crops).all() and np.isfinite(films).all()
    assert np.isfinite(tooth["points"]).any() and film["tooth"].max() > 0.5
    assert np.isfinite(tooth["outline"]).any() == outlined
    unknown = [tooth[name] for name in ("position", "roots", "PLS")]
    unknown += [film[name] for name in ("position", "roots", "mesial-right", "ARR", "ridge")]
    unknown.append(tooth["flags"][:, TOOTH_FLAGS.index("mesial-right")])
    assert all(np.isnan(targets).all() for targets in unknown)


def test_an_unlabelled_apex_is_not_taught_as_cut_off(data):
    sample = varied(data)[0]
    teeth = [
        replace(t, points={n: p for n, p in t.points.items() if n[0] != "R"}, apex_cut=False)
        for t in sample.teeth
    ]
    task = ToothTask([replace(sample, teeth=tuple(teeth))], defect_share=0)
    flags = task.batch(np.random.default_rng(0), 4)[1]["flags"]
    assert np.isnan(flags[:, [TOOTH_FLAGS.index(name) for name in APEXES_SEEN]]).all()


def test_a_film_with_no_jaw_is_turned_by_its_points_or_left_out(data):
    upper = next(sample for sample in varied(data) if sample.jaw == "upper")
    pointless = replace(upper, jaw=None, teeth=(replace(upper.teeth[0], points={}),))
    films = both_ways([replace(upper, jaw=None), pointless])
    assert [film.labels.jaw for film in films] == ["upper", "upper"]
    with pytest.raises(UsageError, match="no labelled tooth"):
        both_ways([pointless, replace(upper, teeth=())])


@pytest.mark.parametrize("right", [False, True])
def test_one_point_tells_the_mesial_side(right):
    tooth = drawn_tooth(axis_deg=30, mesial_right=right)
    assert mesial_is_right(replace(tooth, points={"BL-d": tooth.points["BL-d"]})) == right

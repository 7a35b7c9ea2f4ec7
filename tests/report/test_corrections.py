from dataclasses import replace

import pytest
from report.synthetic import cephalogram, periapical, tooth

from dentometry.io.result import NO_MODEL, ModelInfo, Review
from dentometry.perio.tooth import Finding
from dentometry.report.corrections import lines


def moved(point, dx, dy):
    origin = point.x, point.y
    return replace(point, x=point.x + dx, y=point.y + dy, source="edited", model_position=origin)


def with_points(result, **points):
    return result.model_copy(update={"landmarks": result.landmarks | points})


def test_an_untouched_result_has_no_corrections():
    assert lines(cephalogram()) == lines(periapical()) == []


@pytest.mark.parametrize(
    ("source", "step", "distance"),
    [
        ("option", (30, 20), "5.0 mm"),
        ("option", (0.1, 0), "under 0.1 mm"),
        (None, (30, 40), "50 pixels"),
    ],
)
def test_a_move_is_in_millimetres_only_with_a_spacing(source, step, distance):
    result = cephalogram(pixel=(0.1, 0.2), source=source)
    result = with_points(result, S=moved(result.landmarks["S"], *step))
    assert lines(result) == [f"Moved S by {distance}."]


def test_each_kind_of_correction_takes_one_line():
    points = cephalogram().landmarks
    review = Review(state="corrected", changes=("Set the\nspacing.",))
    result = with_points(
        cephalogram(["S", "N"], removed={"Ba": points["Ba"], "Pt": points["Pt"]}, review=review),
        S=moved(points["S"], 5, 0),
        N=moved(points["N"], 0, -10),
        Go=replace(points["Go"], source="edited"),
    )
    assert lines(result) == [
        "Moved S by 1.0 mm, N by 2.0 mm.",
        "Placed Go by hand.",
        "Removed Ba, Pt.",
        "Set the spacing.",
    ]


def test_teeth_and_findings_are_named_as_the_report_names_them():
    first, second = tooth(320, 35, 1, 5), tooth(520, None, 1, 1)
    points = dict(first.landmarks)
    apex = points.pop("RL-c")
    points["BL-d"] = moved(points["BL-d"], 0, 30)
    teeth = [
        replace(first, landmarks=points, removed={"RL-c": apex}),
        replace(second, source="edited", landmarks={"RL-c": replace(apex, source="edited")}),
    ]
    findings = [
        Finding(kind="PLS", box=(0, 0, 9, 9), score=1, landmarks={}, source="edited"),
        Finding(kind="ARR", box=(0, 0, 9, 9), score=1, landmarks={}, removed={"ARR": apex}),
    ]
    result = periapical(teeth, numbering="universal").model_copy(update={"findings": findings})
    assert lines(result) == [
        "Tooth #20: moved BL-d by 1.5 mm; removed RL-c.",
        "Tooth ?2: added by hand.",
        "Widened periodontal ligament space: added by hand.",
        "Alveolar ridge resorption: removed ARR.",
    ]


def test_a_tracing_by_hand_is_one_line():
    result = cephalogram().model_copy(update={"model": ModelInfo(name=NO_MODEL, version="")})
    points = {name: replace(point, source="edited") for name, point in result.landmarks.items()}
    assert lines(with_points(result, **points)) == ["Every point was placed by hand."]
    assert lines(result.model_copy(update={"landmarks": {}})) == []

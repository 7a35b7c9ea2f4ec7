import pytest
from report.synthetic import cephalogram

from dentometry.ceph.analyses import Norm
from dentometry.ceph.landmarks import LANDMARKS
from dentometry.ceph.measures import Measure
from dentometry.report.ceph_wording import summary


def said(result, topic):
    return next(line for line in summary(result) if line.topic == topic)


@pytest.mark.parametrize(
    ("key", "value", "topic", "expected"),
    [
        ("ANB", 4.5, "Skeletal class", "Class I or II (uncertain)"),
        ("SN-GoGn", 40, "Vertical pattern", "High angle"),
        ("SN-GoGn", 35, "Vertical pattern", "Average angle"),
        ("SN-GoGn", 28.5, "Vertical pattern", "Average or low angle (uncertain)"),
        ("U1-MxP", 120, "Upper incisors", "Proclined"),
        ("IMPA", 80, "Lower incisors", "Retroclined"),
        ("IMPA", 96, "Lower incisors", "Normally inclined"),
    ],
)
def test_verdicts(key, value, topic, expected):
    result = cephalogram()
    result.measures[key] = Measure(value, "deg", (value - 1, value + 1))
    line = said(result, topic)
    assert (line.verdict, line.is_open) == (expected, "uncertain" in expected)


def test_a_users_norms_set_the_ranges_but_not_the_skeletal_class():
    norms = {"FMA": Norm(35, 2.5, "", None), "ANB": Norm(9, 1, "", None)}
    result = cephalogram(norms={"Ours": norms | {"SN-GoGn": Norm(32, None, "", None)}})
    result.measures["FMA"] = Measure(25, "deg", (24, 26))
    line = said(result, "Vertical pattern")
    assert line.verdict == "Low angle"
    assert line.detail == "FMA 25.0° (95% interval 24.0 to 26.0); usual 32.5 to 37.5° (Ours)."
    assert "usual 0 to 4°" in said(result, "Skeletal class").detail
    assert said(result, "Lower incisors").detail == "No norm with an SD is on file for IMPA."


def test_without_apexes_a_position_is_not_called_an_inclination():
    isbi = list(LANDMARKS)[:19]
    line = said(cephalogram(isbi), "Upper incisors")
    assert line.verdict == "Protruded"
    assert line.detail.endswith("not the inclination: the tracing has no U1A.")
    line = said(cephalogram(isbi, source=None), "Upper incisors")
    assert (line.verdict, line.detail) == ("Not known", "The tracing has no U1A.")


def test_an_empty_tracing_says_nothing():
    assert [line.verdict for line in summary(cephalogram([]))] == ["Not known"] * 4

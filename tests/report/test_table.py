import io

from report.synthetic import cephalogram, periapical
from rich.console import Console

from dentometry.ceph.analyses import Norm
from dentometry.ceph.landmarks import LANDMARKS
from dentometry.ceph.measures import Measure
from dentometry.report.table import tables


def printed(result, title="scan.png"):
    file = io.StringIO()
    Console(file=file, width=80, color_system=None).print(tables(result, title))
    return file.getvalue()


def lines(result):
    return [" ".join(line.split()) for line in printed(result).splitlines()]


def test_every_analysis_is_listed_with_a_line_for_each_measure():
    result = cephalogram()
    found = lines(result)
    start, end = found.index("Steiner"), found.index("")
    assert end - start == sum(1 + len(norms) for norms in result.norms.values())
    assert set(result.norms) <= set(found)
    assert "bisected" in " ".join(found)


def test_a_row_gives_the_value_and_its_distance_from_the_norm():
    result = cephalogram(norms={"Mine": {"ANB": Norm(2, 2, "a book", None)}})
    result.measures["ANB"] = Measure(-3.04, "deg", (-4.5, -1.6))
    found = lines(result)
    assert "ANB -3.0° -4.5 to -1.6 2 ± 2 -2.5 SD" in found
    assert "Skeletal class: Class III" in found
    assert "ANB -3.0° (95% interval -4.5 to -1.6); usual 0 to 4°." in found


def test_each_reason_for_a_dash_is_given_once():
    found = lines(cephalogram(list(LANDMARKS)[:19], source=None))
    assert "Overjet – – –" in found
    found = found[next(i for i, line in enumerate(found) if line.startswith("No value")) :]
    assert " ".join(found).count("lengths need a pixel spacing") == 1
    assert " ".join(found).count("U1A") == 1


def test_a_periapical_leads_with_bone_loss():
    found = lines(periapical())
    assert "36 mesial 50.0% 41 to 59 III-IV 8.0 mm 57% moderate involved" in found
    assert "?1 mesial – – – 3.0 mm –" in found
    assert next(line for line in found if line.startswith("distal 31.7%")).split()[5] == "II*"
    assert next(line for line in found if line.startswith("37")).endswith("not seen")
    assert "Worst site: 36 mesial, 50.0% bone loss (41 to 59), stage III-IV" in found
    assert "2 of 8 sites could not be measured (–): apex not in view." in found
    assert "Widened periodontal ligament space (PLS): seen in 1 place." in found
    assert "probing" in " ".join(found)


def test_users_text_stays_text():
    odd = "[/red]:smile:\x1b[2J\x9b\u202e\udcff"
    result = cephalogram(norms={odd: {"SNA": Norm(82, 2, "a book", odd)}}, warnings=[odd])
    text = printed(result, odd)
    assert text.count("[/red]:smile:?[2J???") == 4
    assert text.replace("\n", "").isprintable()

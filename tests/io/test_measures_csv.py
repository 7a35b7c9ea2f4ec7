import csv

import pytest
from report.synthetic import cephalogram, periapical

from dentometry.ceph.measures import Measure
from dentometry.io import measures_csv


@pytest.fixture
def written(tmp_path):
    def write(name, result):
        path = tmp_path / "out" / "measures.csv"
        measures_csv.write(path, measures_csv.rows(name, result))
        assert path.read_bytes().startswith(b"\xef\xbb\xbffile,kind,")
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return write


def test_a_cephalogram_has_a_row_for_each_measure(written):
    result = cephalogram(source=None)
    result.measures["ANB"] = Measure(-3.04449, "deg", (-4.5, -1.6))
    rows = written("Müller, 1.png", result)
    assert [row["measure"] for row in rows] == list(result.measures)
    assert {row["file"] for row in rows} == {"Müller, 1.png"}
    columns = "value", "unit", "interval_low", "interval_high", "category"
    cells = {row["measure"]: [row[column] for column in columns] for row in rows}
    assert cells["ANB"] == ["-3.044", "deg", "-4.5", "-1.6", "Class III"]
    assert cells["Wits"] == ["", "mm", "", "", ""]


def test_a_periapical_has_a_row_for_each_tooth_site_and_measure(written):
    rows = {(r["tooth"], r["fdi"], r["site"], r["measure"]): r for r in written("a", periapical())}
    assert len(rows) == 4 * 2 * 3 + 2 + 1
    worst = rows["3", "36", "mesial", "bone_loss_pct"]
    assert (worst["value"], worst["unit"], worst["category"]) == ("50.0", "%", "III-IV")
    assert rows["1", "", "distal", "bone_loss_pct"]["value"] == ""
    assert rows["1", "", "distal", "cej_to_bone_mm"]["value"] == "3.0"
    assert rows["4", "37", "", "furcation"]["category"] == "not seen"
    assert rows["", "", "", "finding_score"]["category"] == "PLS"


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "\uff1d1"])
def test_a_name_cannot_run_as_a_formula(written, name):
    assert written(name, periapical())[0]["file"].startswith("'")


def test_a_name_that_is_not_utf8_is_still_told_apart(written):
    assert written("caf\udce9\n.png", periapical())[0]["file"] == "caf\\udce9 .png"


def test_a_periapical_with_no_teeth_is_in_the_table_too():
    bare = periapical().model_copy(update={"teeth": [], "findings": []})
    [row] = measures_csv.rows("bare.png", bare)
    assert (row.file, row.measure, row.value) == ("bare.png", "teeth", 0)

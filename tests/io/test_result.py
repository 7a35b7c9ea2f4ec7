import json
from dataclasses import replace
from pathlib import Path

import pytest
from dicom_files import write_dicom

import dentometry
from dentometry.batch.stored import Stored
from dentometry.samples import SAMPLES

STORED = sorted((Path(__file__).parent / "stored").glob("*.json"))


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_saved_result_loads_as_it_was(kind, tmp_path):
    result = dentometry.analyze(SAMPLES[kind])
    result.save(tmp_path / "result.json")
    assert dentometry.load(tmp_path / "result.json") == result
    assert json.loads((tmp_path / "result.json").read_text()) == result.to_dict()


def test_a_path_that_is_not_unicode_survives(tmp_path):
    radiograph = replace(dentometry.read(SAMPLES["ceph"]), path=Path("m\udcfcller.dcm"))
    dentometry.analyze(radiograph).save(tmp_path / "result.json")
    assert dentometry.load(tmp_path / "result.json").source.path.endswith("m\udcfcller.dcm")


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_files_of_every_released_format_open_whole():
    assert STORED
    for path in STORED:
        assert holds(dentometry.load(path).to_dict(), json.loads(path.read_text())), path.name


def test_a_stored_approval_still_holds():
    assert Stored.open(STORED[0].with_name("format-1-approved.json")).result.review.approved_by


def test_the_patients_name_and_id_stay_out(tmp_path):
    pixels = dentometry.read(SAMPLES["ceph"]).pixels
    tags = {
        "PatientName": "Lovelace^Ada",
        "PatientID": "ZX81ZX",
        "PatientAge": "012Y",
        "PatientSex": "F",
    }
    stored = dentometry.analyze(write_dicom(tmp_path / "scan", pixels, **tags)).to_dict()
    assert stored["patient"] == {"age": 12, "sex": "female"}
    assert "Lovelace" not in str(stored)
    assert "ZX81ZX" not in str(stored)


@pytest.mark.parametrize("content", ["", "[]", '{"format": 2}'])
def test_another_file_is_refused_by_name(content, tmp_path):
    (tmp_path / "other.json").write_text(content)
    with pytest.raises(dentometry.RefusedError, match=r"other\.json: not a result file"):
        dentometry.load(tmp_path / "other.json")

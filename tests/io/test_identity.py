from datetime import date

import numpy as np
import pytest
from dicom_files import write_dicom

from dentometry.core.errors import RefusedError
from dentometry.io.identity import Identity, Typed, identify, typed_path, write_typed

GREY = np.arange(64 * 64, dtype=np.uint8).reshape(64, 64)
# A warning would print the patient's tags.
pytestmark = pytest.mark.filterwarnings("error")


def identified(tmp_path, *changes, **tags):
    path = write_dicom(tmp_path / "IM1", GREY, **tags)
    for good, bad in changes:
        before, after = path.read_bytes().split(good)
        path.write_bytes(before + bad + after)
    return identify(path, "abc", tmp_path / "IM1.json")


@pytest.mark.parametrize(
    ("character_set", "family", "given"),
    [
        (None, "Lovelace", "Ada"),
        ("ISO_IR 192", "Wałęsa", "Zoë"),
        ("ISO_IR 100", "Müller", "Jérôme"),
        ("ISO_IR 126", "Παππάς", "Νίκη"),
        ("ISO_IR 144", "Иванова", "Юлия"),
        (["ISO 2022 IR 6", "ISO 2022 IR 144"], "Иванова", "Юлия"),
        (["", "ISO 2022 IR 87"], "山田", "太郎"),
        (["", "ISO 2022 IR 149"], "홍", "길동"),
    ],
)
def test_names_and_ids_in_any_character_set(tmp_path, character_set, family, given):
    tags = {"PatientName": f"{family}^{given}", "PatientID": f"{family} 7"}
    found = identified(tmp_path, SpecificCharacterSet=character_set, **tags)
    assert (found.name, found.patient_id) == (f"{given} {family}", f"{family} 7")


def test_a_name_in_its_ideographic_form_alone(tmp_path):
    found = identified(tmp_path, SpecificCharacterSet="ISO_IR 192", PatientName="=山田^太郎")
    assert found.name == "太郎 山田"


def test_a_misspelt_character_set_is_understood(tmp_path):
    tags = {"SpecificCharacterSet": "ISO_IR 192", "PatientName": "Zoë"}
    assert identified(tmp_path, (b"ISO_IR 192", b"iso-ir 192"), **tags).name == "Zoë"


@pytest.mark.parametrize("bad", [b"\xff\0nonsense", b"hex       ", b"\\" * 10, b"ISO_IR 192"])
def test_a_wrong_character_set_costs_only_the_accents(tmp_path, bad):
    tags = {"SpecificCharacterSet": "ISO_IR 100", "PatientName": "Zoë", "PatientID": "P7"}
    found = identified(tmp_path, (b"ISO_IR 100", bad), **tags)
    assert found.name.startswith("Zo") and found.patient_id == "P7"


@pytest.mark.parametrize("vr", [b"US", b"FD", b"IS", b"DA", b"AT", b"PN", b"ZZ"])
def test_an_odd_vr_raises_nothing(tmp_path, vr):
    changes = [
        (b"\x10\0" + element + good, b"\x10\0" + element + vr)
        for element, good in ((b"\x10\0", b"PN"), (b"\x20\0", b"LO"))
    ]
    found = identified(tmp_path, *changes, PatientName="Ada", PatientID="P7", StudyDate="20240229")
    assert found.taken == date(2024, 2, 29)


def test_ids_that_differ_after_a_backslash_stay_different(tmp_path):
    assert identified(tmp_path, PatientID=b"2020\\17").patient_id == "2020\\17"


def test_malformed_values_cost_only_themselves(tmp_path):
    tags = {"PatientBirthDate": b"ANON", "StudyDate": b"20241399", "PatientID": b"7" * 99}
    assert identified(tmp_path, **tags) == Identity(patient_id="7" * 99)


@pytest.mark.parametrize("placeholder", ["", "ANONYMOUS", "Anonymized", "0000", "N/A", "^^", "-"])
def test_a_placeholder_is_nobody(tmp_path, placeholder):
    assert identified(tmp_path, PatientName=placeholder, PatientID=placeholder) == Identity()


def test_a_typed_name_is_for_one_image_that_has_none(tmp_path):
    result_path = tmp_path / "IM1.json"
    write_typed(result_path, Typed(sha256="abc", name="Typed Name", group="g"))
    assert identified(tmp_path) == Identity(name="Typed Name", group="g")
    assert identified(tmp_path, PatientName="Lovelace^Ada^^Dr").name == "Dr Ada Lovelace"

    write_typed(result_path, Typed(sha256="another image's", name="Typed Name", group="g"))
    assert identified(tmp_path) == Identity()

    write_typed(result_path, Typed(sha256="abc"))
    assert not typed_path(result_path).exists()


def test_a_damaged_typed_name_is_refused(tmp_path):
    typed_path(tmp_path / "IM1.json").write_text("{")
    with pytest.raises(RefusedError, match="type the name again"):
        identified(tmp_path)

import random
from datetime import date

import pytest
from pydicom import Dataset
from report.synthetic import cephalogram, periapical, tooth

from dentometry.batch.patients import by_patient, mouth_of
from dentometry.io.identity import Identity, are_different, from_tags
from dentometry.io.result import Patient, Review, Source

OLD, YOUNG = date(1950, 1, 1), date(2000, 1, 1)


def person(patient_id=None, born=None, group=None):
    return Identity("One Name", patient_id, born, group=group)


def patients(*identities):
    return by_patient(dict(enumerate(identities)))


def test_only_an_id_or_a_group_ties_images():
    found = patients(person("a"), person(), person(born=OLD), person("a", OLD), person(group="a"))
    assert found == [[0, 3], [1], [2], [4]]


def test_a_group_joins_all_that_shares_an_id_with_a_member():
    found = patients(person("a"), person("b"), person("a", group="g"), person(group="g"))
    assert found == [[0, 2, 3], [1]]


def test_a_group_never_joins_two_people():
    assert patients(person("a", group="g"), person("b", group="g")) == [[0], [1]]
    assert patients(Identity("Ann", group="g"), Identity("Bob", group="g")) == [[0], [1]]


@pytest.mark.parametrize(
    ("tags", "count"),
    [
        ({"PatientName": "Smith^John"}, 2),
        ({"PatientSex": "M"}, 2),
        ({"IssuerOfPatientID": "South"}, 2),
        ({"PatientName": "Jones^Anna^^Dr", "PatientSex": "", "IssuerOfPatientID": ""}, 1),
        ({"PatientName": "ANNA^SMITH"}, 1),
    ],
)
def test_relatives_and_other_clinics_may_share_an_id(tags, count):
    anna = {"PatientName": "Smith^Anna", "PatientSex": "F", "IssuerOfPatientID": "North"}
    headers = Dataset(), Dataset()
    for header, own in zip(headers, (anna, anna | tags), strict=True):
        header.update(own | {"PatientID": "1001"})
    assert len(patients(*map(from_tags, headers))) == count


def test_one_id_with_two_birth_dates_is_two_patients():
    found = patients(person("a", OLD), person("a"), person("a", YOUNG), person("a", OLD))
    assert found == [[0, 3], [1], [2]]


def test_the_order_of_images_does_not_matter():
    rng = random.Random(0)
    choices = ([None, *"abcd"], [None, None, OLD, YOUNG], [None, None, None, "g", "h"])
    for _ in range(200):
        items = [(key, person(*map(rng.choice, choices))) for key in range(8)]
        first, second = (by_patient(dict(rng.sample(items, 8))) for _ in range(2))
        assert sorted(map(sorted, first)) == sorted(map(sorted, second))
        assert sorted(key for keys in first for key in keys) == list(range(8))


def test_very_many_images_of_one_patient():
    assert len(patients(*(person("a", group=f"g{n // 2}") for n in range(20_000)))) == 1


def test_are_different():
    assert are_different(person("a"), person("b"))
    assert are_different(person("a", OLD), person("a", YOUNG))
    assert not are_different(person("a"), person(born=OLD))
    assert not are_different(person("a", OLD), person("a", OLD))


def test_an_image_counts_once_by_its_reviewed_result():
    same = {"source": Source(sha256="1")}
    new = periapical([tooth(100, 36, 8, 8)]).model_copy(update=same)
    reviewed = periapical([tooth(100, 37, 5, 5)]).model_copy(update=same)
    reviewed = reviewed.model_copy(
        update={"review": Review(state="corrected"), "patient": Patient(age=50)}
    )
    unhashed = [periapical([tooth(100, fdi, 1, 1)]) for fdi in (11, 12)]
    results = [new, reviewed, cephalogram(), *unhashed]
    for order in (results, results[::-1]):
        mouth = mouth_of((result, Identity(taken=YOUNG)) for result in order)
        assert (list(mouth.placed), mouth.films) == ([11, 12, 37], 3)
        assert (mouth.worst.age, mouth.dates) == (50, (YOUNG,))


def test_one_id_under_wholly_different_names_is_two_patients():
    ann, married, bob = (Identity(name, "1") for name in ("Ann Alpha", "ANN Gamma", "Bob Beta"))
    assert (patients(ann, married), patients(ann, bob, ann)) == ([[0, 1]], [[0, 2], [1]])

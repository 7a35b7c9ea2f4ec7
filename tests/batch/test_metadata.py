from pathlib import Path

import pydicom
import pytest
from archives import analyze, contents, make_archive

import dentometry
from dentometry.batch.inputs import gather
from dentometry.batch.metadata import Given, read_metadata
from dentometry.batch.stored import Stored
from dentometry.report import pdf

TABLE, OUT = Path("study.csv"), Path("dentometry-results")


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("Zoë 1.png", "2.png", "old/2.png", "a/IM1.dcm", "b/IM1.dcm", "0042.png"):
        Path("scans", name).parent.mkdir(parents=True, exist_ok=True)
        Path("scans", name).touch()


def read(text, encoding="utf-8"):
    TABLE.write_text(text, encoding=encoding)
    return read_metadata(TABLE, gather([Path("scans")]).names)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("file,spacing,age,sex,patient\nZoë 1.png,0.125,12.5,female,P7", "utf-8-sig"),
        ("File Name;Pixel size (mm);Age;Gender;PatientID\r\nZOË 1.PNG;0,125;12,5;F;P7", "cp1252"),
        (
            "Study of 2024\n\nSubject\tSEX\tAge (years)\tmm/px\tImage\n\t\t\t\t\n"
            "P7\tw\t12,5 years\t0,125 mm\t.\\scans\\Zoë 1.png\n\n",
            "utf-16",
        ),
        ("file,spacing,age,sex,patient\n" + "Zoe\u0308 1,.125,12.5,f,P7\n" * 2, "utf-8"),
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(text, encoding):
    given = Given(0.125, 12.5, "female", "P7")
    assert read(text, encoding).by_file == {Path("scans/Zoë 1.png"): given}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2.png", "2.png"),
        ("old\\2.png", "old/2.png"),
        ("scans/b/im1", "b/IM1.dcm"),
        ("D:\\Study\\scans\\a\\IM1.dcm", "a/IM1.dcm"),
        ("/elsewhere/scans/2.png", "2.png"),
        ("42", "0042.png"),
        ("42.0", "0042.png"),
    ],
)
def test_a_row_finds_its_file(written, meant):
    assert list(read(f"file,age\n{written},9").by_file) == [Path("scans", meant)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,spacing\nIM1.dcm,0.1", "line 2: 'IM1.dcm' may be scans/a/IM1.dcm or scans/b"),
        ("file,spacing\n2.png,0.1\nscans/2.png,0.2", "line 2 and line 3 differ on scans/2.png"),
        ("file,spacing\nD:\\other\\2.png,0.1", "names none of the files"),
        ("file,spacing\n2.png,0,1", "line 2 has more cells than the header"),
        ("file,spacing\n2.png,0", "line 2: the spacing is millimetres per pixel, above zero"),
        ("file,spacing\n2.png,100 µm", "line 2: spacing must be a number"),
        ("file,age,Spacing (µm)\n2.png,9,100", "Spacing (µm) is not read as the spacing"),
        ("file,spacing,pixel size\n2.png,0.1,0.2", "say the same"),
        ("file,age\n2.png,2011", "line 2: the age is in years"),
        ("file,sex\n2.png,1", "line 2: the sex is female or male, not '1'"),
        ("file,patient\n2.png,1.23457E+11", "line 2: the patient is a rounded number"),
        ("file,patient\n2.png,#REF!", "line 2: the patient is a rounded number or a formula's"),
        ("2.png,0.1", "needs a header"),
    ],
)
def test_a_doubt_stops_the_run_before_it_starts(text, cause):
    TABLE.write_text(text, encoding="utf-8")
    outcome = analyze("scans", "--metadata", TABLE)
    assert (outcome.exit_code, outcome.stderr.count("\n"), OUT.exists()) == (2, 1, False)
    assert cause in outcome.stderr


@pytest.mark.parametrize("age", ["12y", "012Y", "12 yr", "12 Years", "12.0"])
def test_an_age_may_have_its_unit_and_a_gap_is_no_patient(age):
    [given] = read(f"file,age,patient\n2.png,{age},<NA>").by_file.values()
    assert given == Given(age=12, patient="")


def test_a_number_that_lost_its_zeros_is_not_guessed_between_two_files():
    Path("scans/042.png").touch()
    with pytest.raises(dentometry.UsageError, match="'42' may be"):
        read("file,age\n42,9")


def test_what_is_left_unused_is_told():
    columns, rows, files = read("file,spcing,age\n2.png,0.1,n/a\n3.png,0.1,9").notes
    assert columns.endswith("not read: spcing.")
    assert rows.endswith("match no file: line 3 ('3.png').")
    assert all(words in files for words in ("have no row", "scans/old/2.png"))


def test_each_file_gets_its_row_and_the_patient_stays_out_of_the_results():
    make_archive(Path("study"), 4)
    TABLE.write_text(
        "file;spacing;age;sex;patient\n00.jpg;0,21;30;M;\n02.jpg;;;;\n"
        "01.jpg;0,04;61;F;ZX81ZX\n03.jpg;0,04;61;F;ZX81ZX\n"
    )
    options = "--metadata", TABLE, "--spacing", 0.19, "--format", "json,png,csv,pdf"
    outcome = analyze("study", *options)
    listed, blank = (dentometry.load(OUT / f"a/{name}.jpg.json") for name in ("00", "02"))
    assert (listed.image.spacing_mm, blank.image.spacing_mm) == ((0.21, 0.21), (0.19, 0.19))
    assert (listed.patient.age, listed.patient.sex, blank.patient.age) == (30, "male", None)
    film = Stored.open(OUT / "b/01.jpg.json")
    assert not pdf.is_replaceable(OUT / "b/01.jpg.pdf", film.result), "it sums up both films"
    telling = {name for name, content in contents(OUT).items() if b"ZX81ZX" in content}
    assert {name for name in telling if not name.endswith(".pdf")} == {
        "b/01.jpg.patient.json",
        "b/03.jpg.patient.json",
    }
    assert "ZX81ZX" not in outcome.output
    analyze("study/b/01.jpg", "--metadata", TABLE, "--format", "sr")
    assert pydicom.dcmread(OUT / "01.jpg.sr.dcm").PatientID == "ZX81ZX"

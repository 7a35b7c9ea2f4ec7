import subprocess
import sys
from dataclasses import replace
from datetime import datetime
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from dicom_files import write_dicom
from highdicom.sr import srread
from listening import faults
from PIL import Image
from pydicom import dcmread, uid
from pydicom.sr.codedict import codes
from report.synthetic import TEETH, cephalogram, film, periapical

import dentometry
from dentometry.ceph.landmarks import LANDMARKS
from dentometry.ceph.measures import MEASURES
from dentometry.core.landmark import Landmark, Region
from dentometry.io.identity import Identity, identify
from dentometry.io.reader import is_radiograph_file, read
from dentometry.io.result import NO_MODEL, ModelInfo, Review, Source, load
from dentometry.perio.tooth import KEYPOINTS, Finding
from dentometry.report import wording
from dentometry.report.sr import is_replaceable, render, terms

# The libraries' warnings would print the patient's tags.
pytestmark = pytest.mark.filterwarnings("error")
ROOT = Path(__file__).parents[2]
SMALL = cephalogram(["S", "N", "A"], pixel=(2, 2))
GREY = np.random.default_rng(0).integers(0, 256, (100, 100), np.uint8)
NOBODY = Identity()
WHEN = datetime.fromisoformat("2025-03-04T05:06:07+02:00")


def changed(result, **fields):
    return result.model_copy(update=fields)


def approved(result, by="Dr Νίκη Παππά", at=WHEN):
    return changed(result, review=Review(state="approved", approved_by=by, approved_at=at))


def parsed(data):
    return dcmread(BytesIO(data))


def groups(report):
    return {
        group.ContentSequence[0].TextValue: group
        for group in report.ContentSequence[-2].ContentSequence
    }


def values(container):
    """Each child's value, by its concept's code."""
    found = {}
    for item in container.get("ContentSequence", []):
        name = item.ConceptNameCodeSequence[0].CodeValue
        if item.ValueType == "NUM":
            [number] = item.MeasuredValueSequence
            unit = number.MeasurementUnitsCodeSequence[0].CodeValue
            bounds = [bound for bound, _ in values(item).values()]
            found[name] = (float(number.NumericValue), unit, *bounds)
        elif item.ValueType == "CODE":
            found[name] = item.ConceptCodeSequence[0].CodeValue
        else:
            found[name] = item.get("TextValue") or item.get("GraphicData")
    return found


def about(value, unit, interval):
    value, low, high = (pytest.approx(number, rel=1e-5) for number in (value, *interval))
    return value, unit, low, high


def notes(report):
    return [item.TextValue for item in report.ContentSequence[-1].ContentSequence]


def referenced(report):
    return {item.value for item in report.iterall() if item.keyword == "ReferencedSOPInstanceUID"}


@pytest.fixture
def valid(tmp_path):
    """Renders, has the real validators check the files, and gives them parsed."""

    def check(result, radiograph=None, identity=NOBODY, earlier=()):
        rendered = render(result, radiograph or film(result), identity, earlier)
        report, capture = tmp_path / "checked.sr.dcm", tmp_path / "checked.sc.dcm"
        report.write_bytes(rendered.report)
        assert not faults("dciodvfy", report) and not faults("dsrdump", report)
        if rendered.capture:
            capture.write_bytes(rendered.capture)
            assert not faults("dciodvfy", capture)
        return parsed(rendered.report), rendered.capture and parsed(rendered.capture)

    return check


@pytest.fixture
def source(tmp_path):
    def write(**tags):
        path = write_dicom(tmp_path / "IM1", GREY, **tags)
        return read(path), identify(path, None, tmp_path / "IM1.json")

    return write


def saved(path, data):
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("kind", ["ceph", "periapical"])
def test_the_samples(valid, tmp_path, kind):
    path = ROOT / f"src/dentometry/samples/{kind}.dcm"
    radiograph, image = read(path), dcmread(path)
    result = dentometry.analyze(radiograph)
    report, capture = valid(result, radiograph)
    assert capture is None and referenced(report) == {image.SOPInstanceUID}
    assert report.StudyInstanceUID == image.StudyInstanceUID
    assert report.ContentTemplateSequence[0].TemplateIdentifier == "1500"
    assert (report.VerificationFlag, report.PreliminaryFlag) == ("UNVERIFIED", "PRELIMINARY")

    result.save(tmp_path / "result.json")
    again = render(load(tmp_path / "result.json"), radiograph, NOBODY)
    assert parsed(again.report).SOPInstanceUID == report.SOPInstanceUID


def test_a_cephalogram_reads_back(valid):
    result = cephalogram(pixel=(0.2, 0.25), warnings=["Mind\nthis \\ \x1b", " "])
    landmarks = result.landmarks | {"S": replace(result.landmarks["S"], source="edited")}
    report, _ = valid(changed(result, landmarks=landmarks))
    found = groups(report)
    for key, point in landmarks.items():
        group = values(found[key])
        assert group["111030"] == pytest.approx([point.x + 0.5, point.y + 0.5], abs=1e-3)
        assert group["370129005"] == (codes.SCT.Manual if key == "S" else codes.SCT.Automated).value
    measures = values(found["Cephalometric measures"])
    for key, measure in result.measures.items():
        unit = {"ratio": "{ratio}"}.get(measure.unit, measure.unit)
        assert measures[key] == about(measure.value, unit, measure.interval)
    image = values(found["Image"])
    assert (image["111026"], image["111066"]) == ((0.2, "mm"), (0.25, "mm"))
    assert (image["spacing-source"], image["111003"]) == ("given by the user", "1.2")
    assert {*wording.cautions(result), "Mind this \\ ?"} <= set(notes(report))


def test_highdicom_finds_the_points():
    content = srread(BytesIO(render(SMALL, film(SMALL), NOBODY).report)).content
    [nasion] = content.get_planar_roi_measurement_groups(finding_type=codes.FMA.Nasion)
    assert nasion.roi.value[0] == pytest.approx(SMALL.landmarks["N"].point + 0.5)


def test_null_values_are_left_out(valid):
    result = cephalogram(source=None)
    found = groups(valid(result)[0])
    known = {key for key, measure in result.measures.items() if measure.value is not None}
    assert values(found["Cephalometric measures"]).keys() & MEASURES.keys() == known
    assert "Wits" not in known and "111026" not in values(found["Image"])


def test_a_periapical_reads_back(valid):
    point = Landmark(10.0, 20.0, Region((3, 3), 0))
    ridge = Finding(kind="ARR", box=(-4, 5, 30, 900), score=0.8, landmarks={"ARR": point})
    result = changed(periapical(), findings=[ridge], numbering="universal")
    report, _ = valid(result)
    found = {label: values(group) for label, group in groups(report).items()}
    site, mesial = result.teeth[2].sites["mesial"], found["Tooth 36 mesial"]
    assert mesial["bone-loss"] == about(50, "%", site.interval)
    assert mesial["cej-to-bone"] == about(8, "mm", site.cej_to_bone_interval)
    assert mesial["stage"] == "III-IV"
    assert mesial["363698007"] == codes.SCT.MandibularLeftFirstMolarTooth.value
    assert (found["Tooth 36"]["fdi"], found["Tooth 36"]["furcation"]) == ("36", "involved")
    assert "furcation" not in found["Tooth 35"] and "fdi" not in found["Tooth ?1"]
    assert not {"bone-loss", "stage"} & found["Tooth ?1 mesial"].keys()
    assert found["Tooth 36 CEJ-m"]["111030"] == [450.5, 200.5]
    assert found["Finding 1"]["111030"][:6] == [0, 5.5, 30.5, 5.5, 30.5, 600]
    assert found["Finding 1 ARR"]["111030"] == [10.5, 20.5]
    assert wording.NOT_VALIDATED in notes(report)


def test_two_teeth_of_one_number_are_told_apart():
    result = periapical([TEETH[1], TEETH[1]])
    report = parsed(render(result, film(result), NOBODY).report)
    tracked = [item.value for item in report.iterall() if item.keyword == "UID"]
    assert len(tracked) == len(set(tracked))


@pytest.mark.parametrize(
    "result",
    [
        cephalogram([], source=None),
        changed(periapical([]), findings=[]),
        changed(SMALL, model=ModelInfo(name=NO_MODEL, version="")),
        changed(
            SMALL,
            model=ModelInfo(name="a\\b\0" * 40, version=""),
            landmarks=dict.fromkeys(("", "ü\\" * 50), SMALL.landmarks["S"]),
        ),
    ],
    ids=["no landmarks", "no teeth", "by hand", "odd names"],
)
def test_unusual_results(valid, result):
    report, _ = valid(result)
    assert ("111001" in values(groups(report)["Image"])) == (result.model.name != NO_MODEL)


@pytest.mark.parametrize(
    "sop_class",
    [
        uid.DigitalXRayImageStorageForPresentation,
        uid.DigitalIntraOralXRayImageStorageForPresentation,
        uid.ComputedRadiographyImageStorage,
        uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    ],
)
def test_the_report_joins_the_sources_study(valid, source, sop_class):
    tags = {
        "PatientName": "Иванова^Юлия^^Dr",
        "PatientID": "П-7",
        "IssuerOfPatientID": "Clinic",
        "PatientBirthDate": "20010203",
        "PatientSex": "F",
        "PatientAge": "023Y",
        "StudyInstanceUID": "1.2.3.4",
        "StudyDate": "20240229",
        "StudyTime": "101112.5",
        "AccessionNumber": "A1",
        "StudyID": "S1",
        "ReferringPhysicianName": "Чехов^Антон",
    }
    other = {"SpecificCharacterSet": "ISO_IR 144", "PhotometricInterpretation": "MONOCHROME1"}
    radiograph, identity = source(SOPClassUID=sop_class, **other, **tags)
    report, capture = valid(SMALL, radiograph, replace(identity, name="Typed Name"))
    assert capture is None and report.SpecificCharacterSet == "ISO_IR 192"
    assert {keyword: str(report.get(keyword)) for keyword in tags} == tags


@pytest.mark.parametrize(
    "tags",
    [
        {"PatientAge": b"ANON", "PatientSex": b"female", "PatientBirthDate": b"00010101"},
        {"StudyDate": b"2024.02.30", "StudyTime": b"25:61", "PatientBirthDate": b"2001-02-03"},
        dict.fromkeys(["PatientName", "PatientID", "StudyID", "StudyDescription"], b"\xe9" * 99),
        dict.fromkeys(["PatientName", "PatientID", "AccessionNumber"], b"a\\b\x01\n"),
        {"PatientName": b"a^b^c^d^e^f^g=h=i=j", "ReferringPhysicianName": b"^^^^^^^"},
    ],
)
def test_malformed_tags_are_not_passed_on(valid, source, tags):
    assert valid(SMALL, *source(**tags))[1] is None


def test_ids_that_are_cut_short_still_differ(source):
    reports = [render(SMALL, *source(PatientID=b"7" * 70 + end)).report for end in (b"1", b"2")]
    assert parsed(reports[0]).PatientID != parsed(reports[1]).PatientID


@pytest.mark.parametrize(
    "tags",
    [
        {"StudyInstanceUID": None},
        {"SeriesInstanceUID": b"1.02.x"},
        {"StudyInstanceUID": b"1." + b"2" * 70},
        {"SOPInstanceUID": None, "preamble": False},
        {"SOPClassUID": "1.2.3.4.5"},
    ],
)
def test_a_source_that_cannot_be_referred_to_is_captured(valid, source, tags):
    radiograph, identity = source(PatientName="Lovelace^Ada", PatientID="P7", **tags)
    report, capture = valid(SMALL, radiograph, identity)
    assert referenced(report) == {capture.SOPInstanceUID}
    assert (capture.PatientName, capture.PatientID) == ("Lovelace^Ada", "P7")


@pytest.mark.parametrize("spacing_source", ["ruler", None])
def test_the_capture_is_the_image_as_it_was_measured(valid, tmp_path, spacing_source):
    result = cephalogram(["S"], pixel=(2, 2.5), source=spacing_source)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(GREY[:, :80]).save(tmp_path / "turned.jpg", exif=exif)
    radiograph = read(tmp_path / "turned.jpg")
    report, capture = valid(result, radiograph)
    assert referenced(report) == {capture.SOPInstanceUID}
    assert report.StudyInstanceUID == capture.StudyInstanceUID
    assert report.PatientID == capture.PatientID != ""
    again = read(tmp_path / "checked.sc.dcm")
    assert again.size == (100, 80) and np.array_equal(again.pixels, radiograph.pixels)
    assert again.aspect == 1.25
    assert capture.get("PixelSpacing") == ([2.5, 2] if spacing_source else None)
    assert not any(is_radiograph_file(path) for path in tmp_path.glob("*.dcm"))


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("Zoë Wałęsa", "Zoë Wałęsa^"),
        ("a^b=c\\d\ne\x1b", "a b c/d e?^"),
        ("Я" * 99, "Я" * 31 + "^"),
        ("^", ""),
    ],
)
def test_typed_names_stay_text(valid, typed, written):
    report, capture = valid(approved(SMALL, by=typed), identity=Identity(name=typed))
    assert report.PatientName == capture.PatientName == written
    verifier = report.VerifyingObserverSequence[0].VerifyingObserverName
    assert verifier == (written or "Not recorded^")


def test_uids_follow_content():
    def made(result=SMALL, identity=NOBODY, sha256="a"):
        rendered = render(result, film(SMALL, sha256=sha256), identity)
        return parsed(rendered.report), parsed(rendered.capture)

    report, capture = made()
    same = made(changed(SMALL, source=Source(path="moved.png")))
    assert same[0].SOPInstanceUID == report.SOPInstanceUID and same[1] == capture

    moved = changed(SMALL, landmarks={"S": replace(SMALL.landmarks["S"], x=1.0)})
    rescaled = changed(SMALL, image=changed(SMALL.image, spacing_mm=(1.0, 1.0)))
    results = SMALL, moved, approved(SMALL), approved(SMALL, by="Another"), rescaled
    reports, captures = zip(*map(made, results), made(identity=Identity("Ada")), strict=True)
    assert len({each.SOPInstanceUID for each in reports}) == 6
    assert len({each.SOPInstanceUID for each in captures}) == 3
    assert len({(each.StudyInstanceUID, each.PatientID) for each in reports + captures}) == 1
    assert all(each.SOPInstanceUID.startswith("2.25.") for each in reports + captures)

    other, _ = made(sha256="b")
    assert other.PatientID != report.PatientID
    assert other.StudyInstanceUID != report.StudyInstanceUID


def test_approval_names_the_predecessor_and_keeps_it(valid, tmp_path):
    first = saved(tmp_path / "a.sr.dcm", render(SMALL, film(SMALL), NOBODY).report)
    report, _ = valid(approved(SMALL), earlier=[first, first])
    assert (report.VerificationFlag, report.PreliminaryFlag) == ("VERIFIED", "FINAL")
    [observer], [study] = report.VerifyingObserverSequence, report.PredecessorDocumentsSequence
    assert observer.VerificationDateTime == "20250304050607+0200"
    [predecessor] = study.ReferencedSeriesSequence[0].ReferencedSOPSequence
    assert predecessor.ReferencedSOPInstanceUID == dcmread(first).SOPInstanceUID
    assert report.SOPInstanceUID != dcmread(first).SOPInstanceUID

    verified = tmp_path / "checked.sr.dcm"
    again = render(approved(SMALL), film(SMALL), NOBODY, [first, verified])
    assert again.report == verified.read_bytes()


def test_approval_by_nobody_at_no_time(valid):
    assert valid(approved(SMALL, by=None, at=None))[0].VerificationFlag == "VERIFIED"


def test_only_our_own_whole_files_of_this_image_count(tmp_path):
    radiograph = film(SMALL, sha256="a")
    ours, final = (render(each, radiograph, NOBODY) for each in (SMALL, approved(SMALL)))
    other = render(SMALL, film(SMALL, sha256="b"), NOBODY)
    contents = other.report, other.capture, ours.report[:-9], final.report[:-9], final.report[:400]
    strangers = [
        *(saved(tmp_path / str(n), data) for n, data in enumerate([*contents, b"", b"text"])),
        write_dicom(tmp_path / "image", GREY),
        tmp_path / "absent",
        tmp_path,
    ]
    assert not any(is_replaceable(path, radiograph) for path in strangers)
    assert not is_replaceable(saved(tmp_path / "final", final.report), radiograph)
    assert is_replaceable(saved(tmp_path / "report", ours.report), radiograph)
    capture = saved(tmp_path / "capture", ours.capture)
    assert is_replaceable(capture, radiograph)

    report = parsed(render(approved(SMALL), radiograph, NOBODY, [*strangers, capture]).report)
    assert "PredecessorDocumentsSequence" not in report
    assert wording.cautions(approved(SMALL))[0] in notes(report)
    assert notes(report)[-1] == wording.provenance(SMALL)


def test_each_code_has_one_meaning_and_is_documented():
    fixed = [code for code in vars(terms).values() if isinstance(code, terms.Code)]
    keyed = [*map(terms.point, LANDMARKS | KEYPOINTS), *map(terms.measure, MEASURES)]
    assert len({code.value for code in fixed + keyed}) == len(fixed + keyed)
    assert not any("~" in code.value for code in fixed + keyed)
    page = (ROOT / "docs/dicom.md").read_text(encoding="utf-8")
    assert [code.value for code in fixed if f"`{code.value}`" not in page] == []
    assert len({terms.tooth(10 * q + p) for q in range(1, 5) for p in range(1, 9)}) == 32
    assert terms.tooth(12) == codes.SCT.PermanentMaxillaryRightLateralIncisorTooth
    assert terms.tooth(44) == codes.SCT.MandibularRightFirstPremolarTooth


def test_highdicom_is_loaded_only_to_render():
    code = "import sys, dentometry.report.sr; sys.exit('highdicom' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

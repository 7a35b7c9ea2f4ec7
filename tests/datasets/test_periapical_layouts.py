import json
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from periapical_layouts import (
    drawn_tooth,
    is_on_right,
    real_periapicals,
    varied,
    write_denpar,
    write_perio_kpt,
)
from PIL import Image

from dentometry import samples as built_in
from dentometry.core.errors import UsageError
from dentometry.core.geometry import box_iou
from dentometry.datasets import coco, denpar, perio_kpt, yolo_pose
from dentometry.datasets.sample import Sample
from dentometry.datasets.selection import credits_for, layout_of, load_set, survey
from dentometry.io.reader import read
from dentometry.perio.tooth import KEYPOINTS

SIZE = (900, 800)


def assert_same(old, new):
    if is_dataclass(old):
        for field in fields(old):
            if field.name != "path":
                assert_same(getattr(old, field.name), getattr(new, field.name))
    elif isinstance(old, dict):
        assert old.keys() == new.keys()
        for key in old:
            assert_same(old[key], new[key])
    elif isinstance(old, tuple | list):
        for pair in zip(old, new, strict=True):
            assert_same(*pair)
    elif isinstance(old, np.ndarray | float):
        np.testing.assert_allclose(new, old, atol=1e-3)
    else:
        assert new == old


def blank(path, size=SIZE):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size, 90).save(path)
    return path


def film(folder, name="a", **own):
    labels = {"teeth": (drawn_tooth(roots=2),), "jaw": "lower", "splits": frozenset()} | own
    return Sample(name, blank(folder / "a.jpg"), "periapical", "own", device="own", **labels)


def write_coco(path, categories, annotations):
    image = {"id": 1, "file_name": "a.jpg", "width": SIZE[0], "height": SIZE[1]}
    content = {
        "categories": [{"id": n, "name": c, "keypoints": k} for n, (c, k) in enumerate(categories)],
        "images": [image],
        "annotations": [{"image_id": 1, "category_id": 0} | one for one in annotations],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, default=np.ndarray.tolist))


def test_the_real_set_keeps_its_name_devices_and_credit(data):
    samples = real_periapicals(data)
    assert (len(samples), sum(len(s.teeth) for s in samples)) == (539, 1286)
    assert {(s.dataset, s.device, "external" in s.splits, s.notes) for s in samples} == {
        ("periapical", "first clinic", False, ()),
        ("periapical", "second clinic", True, ()),
    }
    assert credits_for(samples) == [coco.SEPE_CREDIT]
    assert not coco.holds(data)


def test_real_periapicals_survive_coco(data, tmp_path):
    coco.write(varied(data), tmp_path)
    assert_same(varied(data), load_set(tmp_path))


words = st.text("aé/ 1", min_size=1)
points = st.dictionaries(
    st.text("SNaé-' 1", min_size=1, max_size=4).map(str.strip).filter(str.isalpha),
    st.tuples(st.floats(0, 99), st.floats(0, 99)).map(np.array),
    min_size=1,
)


@settings(max_examples=10)
@given(points, st.floats(0.01, 1), st.sets(words), st.none() | words)
def test_cephalograms_survive_coco(tmp_path_factory, landmarks, spacing, splits, text):
    folder = tmp_path_factory.mktemp("coco")
    skull = Sample(
        "a", blank(folder / "a.png", (100, 100)), "ceph", "own", frozenset(splits), "device",
        spacing, landmarks, {"one": landmarks}, patient=text, credit=text, aspect=1.1,
        left_alone=frozenset(list(landmarks)[:1]),
    )  # fmt: skip
    bare = replace(drawn_tooth(roots=3), mesial_known=False, roots_known=False, apex_cut=True)
    both = [skull, film(folder, teeth=(bare,), findings_known=False, notes=("a note",))]
    coco.write(both, folder / "out")
    assert_same(both, coco.survey(folder / "out").samples)


@pytest.mark.parametrize("write", [coco.write, yolo_pose.write])
def test_a_writer_keeps_to_a_new_folder_whatever_the_names(tmp_path, write):
    names = ["../../x", "a", "A", "a", "a-2", "/", "nul", "é" * 300]
    samples = [film(tmp_path, name, splits=frozenset({"../.."})) for name in names]
    out = tmp_path / "deep" / "er" / "out"
    write(samples, out)
    copies = [path for path in (tmp_path / "deep").rglob("*") if path.is_file()]
    assert all(path.is_relative_to(out) for path in copies)
    assert len({path.name.lower() for path in copies if path.suffix == ".jpg"}) == len(names)
    with pytest.raises(UsageError, match="not empty"):
        write(samples, out)
    with pytest.raises(UsageError, match=r"gone\.jpg: there is no such file"):
        write([samples[0], replace(samples[0], path=tmp_path / "gone.jpg")], tmp_path / "other")
    assert not any((tmp_path / "other").iterdir())


def test_dicom_and_turned_images_are_copied_as_they_are_shown(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.linear_gradient("L").resize((90, 70)).save(tmp_path / "turned.jpg", exif=exif)
    paths = [tmp_path / "turned.jpg", Path(built_in.__path__[0], "periapical.dcm")]
    coco.write([replace(film(tmp_path), path=path) for path in paths], tmp_path / "out")
    for path, copy in zip(paths, coco.survey(tmp_path / "out").samples, strict=True):
        assert np.array_equal(Image.open(copy.path), read(path).pixels)
        assert copy.spacing_mm is None, "labels with no spacing may have ruled the file's out"


def test_a_users_coco_needs_none_of_our_fields_and_gets_no_credit(data, tmp_path):
    folder, real = tmp_path / "periapical", varied(data)
    coco.write(real, folder)
    content = json.loads((folder / "annotations.json").read_text())
    content["images"] = [{"id": i["id"], "file_name": i["file_name"]} for i in content["images"]]
    for annotation in content["annotations"]:
        annotation.pop("attributes", None), annotation.pop("segmentation")
    (folder / "annotations.json").write_text(json.dumps(content | {"info": {}}))
    assert not credits_for(load_set(folder))
    for old, new in zip(real, coco.survey(folder).samples, strict=True):
        assert (new.splits, new.jaw) == (frozenset(), old.jaw if old.teeth else None)
        assert_same([(t.points, t.box) for t in old.teeth], [(t.points, t.box) for t in new.teeth])
        assert not any(tooth.outlined for tooth in new.teeth)


@pytest.mark.parametrize(
    ("labels", "image", "attributes", "x"),
    [
        ("annotations/person_keypoints_val2017.json", "val2017/a.jpg", {}, 10),
        ("annotations/person_keypoints_val.json", "images/val/a.jpg", {"occluded": False}, 9.5),
        ("val/_annotations.coco.json", "val/a.jpg", {}, 9.5),
    ],
)
def test_each_exporters_folders_and_origin(tmp_path, labels, image, attributes, x):
    skull = {"keypoints": [10, 20, 2, 0, 0, 0, 5, 5, 1], "attributes": attributes}
    write_coco(tmp_path / labels, [("head", ["Sella", "Nasion", "X"])], [skull])
    blank(tmp_path / "train" / "a.jpg"), blank(tmp_path / image)
    (sample,) = coco.survey(tmp_path).samples
    assert (sample.kind, sample.path, sample.splits) == ("ceph", tmp_path / image, {"val"})
    assert (list(sample.landmarks), sample.landmarks["Sella"][0]) == (["Sella", "X"], x)


def test_coco_takes_our_spelling_and_each_image_once(tmp_path):
    skull = {"keypoints": [10, 20, 2] * 3}
    for name in ("annotations.json", "annotations_old.json"):
        write_coco(tmp_path / name, [("head", ["POG", "N", "n"])], [skull])
    blank(tmp_path / "a.jpg")
    found = survey(tmp_path)
    assert [list(sample.landmarks) for sample in found.samples] == [["Pog", "N", "n"]]
    assert [remark.place.name for remark in found.passed_over] == ["annotations_old.json"]


def test_points_drawn_apart_from_turned_boxes_find_their_teeth(tmp_path):
    tooth = drawn_tooth((400, 400), 25, roots=2)
    named = {n: p for n, p in tooth.points.items() if not n.startswith("FBL")}
    named |= {"FBL-h": tooth.points["FA"] + (-4, 9), "ARR": np.array([5.0, 5.0])}
    box = {"bbox": [240, 100, 320, 600], "attributes": {"rotation": 25}}
    loose = [{"category_id": n, "keypoints": [*p, 2]} for n, p in enumerate(named.values(), 1)]
    categories = [("double_root", []), *((name, ["point"]) for name in named)]
    write_coco(tmp_path / "annotations.json", categories, [box, *loose])
    blank(tmp_path / "a.jpg")
    (sample,) = coco.survey(tmp_path).samples
    assert_same(tooth.points, sample.teeth[0].points)
    assert (sample.teeth[0].axis_deg, sample.teeth[0].furcation) == (25, "healthy")
    assert sample.notes == ("ARR at (5, 5) could not be matched to a tooth",)


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ({"keypoints": [1, 2, 2]}, "3 keypoint values, where its category needs 6"),
        ({"category_id": 7}, "no category 7"),
        ({"keypoints": [float("nan")] * 6}, "finite number"),
        ({"bbox": "wide"}, "annotations.0.bbox"),
    ],
)
def test_bad_coco_names_the_file_and_the_cause(tmp_path, annotation, cause):
    write_coco(tmp_path / "annotations.json", [("head", ["S", "N"])], [annotation])
    blank(tmp_path / "a.jpg")
    with pytest.raises(UsageError, match=rf"annotations\.json.*{cause}"):
        load_set(tmp_path)


def test_coco_passes_over_what_would_be_a_wrong_label(tmp_path):
    twice = [{"keypoints": [x, 2, 2, 8, 8, 2]} for x in (1, 5)]
    write_coco(tmp_path / "annotations.json", [("head", ["S", "N"])], twice)
    assert "a.jpg is missing" in survey(tmp_path).passed_over[0].text
    blank(tmp_path / "a.jpg", (450, 400))
    assert "resized" in survey(tmp_path).passed_over[0].text
    blank(tmp_path / "a.jpg")
    (sample,) = load_set(tmp_path)
    assert (list(sample.landmarks), "doubled" in sample.notes[0]) == (["N"], True)


@pytest.mark.parametrize("styles", [["standard"], ["rotating"], ["standard", "rotating"]])
def test_perio_kpt_gives_back_the_real_teeth(data, tmp_path, styles):
    real = varied(data)
    parts = {
        "1_Experiment/{}/f0/val": real[:1],
        "1_Experiment/{}/f1/train": real[:1],
        "1_Experiment/{}/f1/val": real[1:3],
        "1_Experiment/{}/f0/train": real[1:3],
        "1_Experiment/holdout_test_{}": real[3:4],
        "3_External_Set/{}": real[4:],
    }
    for part, samples in parts.items():
        for style in styles:
            folder, turned = tmp_path / part.format(f"{style}_box"), style == "rotating"
            write_perio_kpt(samples, folder, rotating=turned, keypoints=style == styles[0])
    assert layout_of(tmp_path) == "perio-KPT"
    loaded = {sample.name: sample for sample in perio_kpt.survey(tmp_path).samples}
    assert [min(loaded[s.name].splits) for s in real[:5]] == [
        "fold0", "fold1", "fold1", "test", "external",
    ]  # fmt: skip
    for old in real:
        new = loaded.pop(old.name)
        assert (new.notes, new.jaw) == ((), old.jaw if old.teeth else None)
        sure = [(f.kind, f.box, f.point) for f in old.findings if not f.doubtful]
        assert_same(sure, [(f.kind, f.box, f.point) for f in new.findings])
        for was, now in zip(old.teeth, new.teeth, strict=True):
            assert_same((was.roots, was.points), (now.roots, now.points))
            assert now.furcation == was.furcation or was.furcation == "doubtful"
            assert box_iou(was.box, now.box) > (0.999 if "standard" in styles else 0.5)
            assert now.axis_deg == pytest.approx(was.axis_deg, abs=0.01 if styles[1:] else 25)
    assert not loaded


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0 .5 .5 .1 .1" + " 0 0 0" * 10, "35 values"),
        ("5 .5 .5 .1 .1" + " 0 0 0" * 11, "class must be 0 to 4"),
        ("0 450 400 90 80" + " 0 0 0" * 11, "from 0 to 1"),
        ("0 .5 .5 .1 nan" + " 0 0 0" * 11, "not a number"),
        ("0 .5 .5 .1 0" + " 0 0 0" * 11, "no width or no height"),
        ("0 .5 .5 .1 .1" + " 0 0 .5" * 11, "visibility"),
        ("0 .5 .5 .1 .1 None", "no keypoints"),
    ],
)
def test_a_bad_row_names_its_line(tmp_path, row, cause):
    part = tmp_path / "standard_box" / "f0" / "val"
    write_perio_kpt([film(tmp_path)], part)
    (part / "labels" / "a.txt").write_text(f"\n{row}")
    with pytest.raises(UsageError, match=rf"a\.txt, line 2: .*{cause}"):
        load_set(tmp_path)


def test_a_row_with_a_point_too_many_keeps_only_its_box(tmp_path):
    part = tmp_path / "standard_box" / "f0" / "val"
    write_perio_kpt([film(tmp_path)], part)
    with (part / "labels" / "a.txt").open("a") as file:
        file.write(" 0 0 0")
    (sample,) = load_set(tmp_path)
    assert (sample.teeth, len(sample.unmeasurable), len(sample.notes)) == ((), 1, 1)


def test_yolo_pose_is_read_back_as_the_papers_layout(data, tmp_path):
    real = [replace(s, splits=frozenset({f"fold{n % 2}"})) for n, s in enumerate(varied(data))]
    yolo_pose.write(real, tmp_path / "yolo")
    lines = (tmp_path / "yolo" / "data.yaml").read_text().splitlines()
    yaml = {key: json.loads(value) for key, value in (line.split(": ", 1) for line in lines)}
    assert (yaml["train"], yaml["val"]) == (["images/fold1"], ["images/fold0"])
    assert (yaml["flip_idx"], yaml["keypoint_names"]) == (list(range(11)), list(KEYPOINTS))
    assert yaml["credit"] == [coco.SEPE_CREDIT]
    for fold in "01":
        (part := tmp_path / "standard_box" / f"f{fold}" / "val").mkdir(parents=True)
        for name in ("images", "labels"):
            (tmp_path / "yolo" / name / f"fold{fold}").rename(part / name)
    loaded = {sample.name: sample for sample in perio_kpt.survey(tmp_path).samples}
    for old in real:
        assert_same([t.points for t in old.teeth], [t.points for t in loaded[old.name].teeth])


def test_yolo_pose_hides_a_landmark_that_is_missing_or_outside(tmp_path):
    marks = [{"S": np.array([-0.5, 399.5]), "N": np.array([950.0, 5.0])}, {"Go": np.zeros(2)}]
    skulls = [replace(film(tmp_path, teeth=()), kind="ceph", landmarks=own) for own in marks]
    yolo_pose.write(skulls, tmp_path / "out")
    row = np.loadtxt(next(tmp_path.rglob("a.txt")))
    assert row[5:].tolist() == [0, 0.5, 2] + [0] * 6
    with pytest.raises(UsageError, match="either"):
        yolo_pose.write([skulls[0], film(tmp_path)], tmp_path / "mixed")


def test_denpar_gives_the_real_points_back_to_their_teeth(data, tmp_path):
    real = varied(data)
    write_denpar(real, tmp_path, part="Validation")
    assert layout_of(tmp_path) == "DenPAR"
    loaded = {sample.name: sample for sample in load_set(tmp_path)}
    outcomes = []
    for old in real:
        new = loaded[old.name]
        assert ("valid" in new.splits, new.findings_known) == (True, False)
        assert (new.jaw, new.credit) == (old.jaw if old.teeth else None, denpar.CREDIT)
        assert_same(old.unmeasurable, new.unmeasurable)
        for was, now in zip(old.teeth, new.teeth, strict=True):
            assert (now.outlined, now.mesial_known) == (True, False)
            for name in ("CEJ-m", "CEJ-d", "BL-m", "BL-d"):
                point = now.points.get(name[:-1] + "md"[is_on_right(was, name)])
                assert point is None or np.allclose(point, was.points[name])
                outcomes.append(point is not None)
    assert np.mean(outcomes) > 0.95


def test_denpar_lists_a_stray_point_and_refuses_a_damaged_file(tmp_path):
    write_denpar([film(tmp_path)], tmp_path)
    path = tmp_path / "Dataset" / "Training" / "Key Points Annotations" / "a.json"
    content = json.loads(path.read_text())
    content["CEJ_Points"].append([850.5, 20.5])
    path.write_text(json.dumps(content))
    (sample,) = load_set(tmp_path)
    assert "CEJ at (850, 20) could not be matched to a tooth" in sample.notes
    assert (sample.teeth[0].roots, len(sample.teeth[0].points)) == (2, 6)
    path.write_text(json.dumps(content | {"bboxes": [[1, 2, 3]]}))
    with pytest.raises(UsageError, match=r"a\.json is not as DenPAR has it: bboxes"):
        load_set(tmp_path)

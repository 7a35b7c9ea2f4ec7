import shutil
from collections import Counter

import numpy as np
import pydicom
import pytest
from own_labels import noise, points_of, shape, traced, write_labelme, write_table
from PIL import Image

from dentometry import UsageError
from dentometry.datasets.selection import credits_for, default_splits, is_data_set, select, survey
from dentometry.datasets.splits import splits_named
from dentometry.samples import SAMPLES


def listed(points):
    return {name: point.tolist() for name, point in points.items()}


def numbered(folder, count, details=lambda number: (), columns=""):
    rows = [(noise(folder / f"{n}.png", n).name, "S", 5, 6, *details(n)) for n in range(count)]
    write_table(folder, rows, f"image,landmark,x,y{columns}")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("image,landmark,x,y\n007.png,S,1.5,2\n007.png,Spitze ä,1234.5,4\n", "utf-8"),
        ("Study\r\nFile Name;Point;X (px);Y (px)\r\n7;s;1,5;2\r\n7;Spitze ä;1.234,5;4", "cp1252"),
        ("image\ts_x\ts_y\tSpitze ä X\tSpitze ä Y\tN_x\tN_y\n007\t1.5\t2\t1234.5\t4\t\t", "utf-16"),
        ('image,y_S,x_S,x_Spitze ä,y_Spitze ä\nC:\\images\\007.PNG,2,1.5,"1,234.5",4', "utf-8-sig"),
    ],
)
def test_long_and_wide_tables_read_alike(tmp_path, text, encoding):
    noise(tmp_path / "images/007.png")
    (tmp_path / "points.csv").write_bytes(text.encode(encoding))
    (sample,) = select(tmp_path, ["all"])
    assert listed(sample.landmarks) == {"S": [1.5, 2], "Spitze ä": [1234.5, 4]}
    assert (sample.spacing_mm, credits_for([sample])) == (None, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,landmark,x,y\na.png,S,1,", "line 2: y must be a number"),
        ("image,landmark,x,y\na.png,S,1,5,2,5", "line 2 has more cells"),
        ("image;landmark;x;y\na.png;S;1.234;800", "may be 1234 or about 1"),
        ("image,landmark,x (mm),y (mm)\na.png,S,1,2", "not in pixels"),
        ("image,landmark,x,y,spacing\na.png,S,1,2,0.1\na.png,N,1,3,0.2", "another spacing"),
        ("image,landmark,x,y\nother/b.png,S,1,2", "other/b.png is missing"),
        ("image,landmark,x,y\nb,S,1,2", "give its path"),
        ("image,x,y\na.png,1,2", "needs the columns"),
    ],
)
def test_a_tables_mistake_is_named(tmp_path, text, cause):
    for name in ("a.png", "one/b.png", "two/b.png"):
        noise(tmp_path / name)
    (tmp_path / "points.csv").write_text(text)
    with pytest.raises(UsageError, match=cause):
        select(tmp_path, ["all"])


def test_readers_are_averaged_and_a_doubled_point_is_left_out(tmp_path):
    noise(tmp_path / "a.png")
    marks = [("S", 0, "Ann"), ("S", 4, "Bo"), ("N", 7, "Bo"), ("A", 1, "Bo"), ("A", 2, "Bo")]
    rows = [("a.png", name, x, 9, reader) for name, x, reader in marks]
    write_table(tmp_path, rows, "image,landmark,x,y,reader")
    (sample,) = select(tmp_path, ["all"])
    assert listed(sample.landmarks) == {"S": [2, 9], "N": [7, 9]}
    assert list(sample.readers) == ["ann", "bo"]
    assert sample.notes == ("A is doubled by bo, and is left out",)


def test_names_that_differ_only_in_case_stay_apart_where_both_are_used(tmp_path):
    noise(tmp_path / "a.png")
    write_table(tmp_path, [("a.png", "N", 1, 2), ("a.png", "n", 3, 2), ("a.png", "POG", 3, 9)])
    assert list(select(tmp_path, ["all"])[0].landmarks) == ["N", "n", "Pog"]


def test_the_labels_spacing_comes_before_the_files_but_keeps_its_shape(tmp_path):
    dicom = pydicom.dcmread(SAMPLES["ceph"])
    dicom.PixelSpacing, dicom.PatientID = [0.3, 0.2], "secret"
    for name in "ab":
        dicom.save_as(tmp_path / f"{name}.dcm")
    write_table(tmp_path, [("a", 1, 2, ""), ("b", 1, 2, 0.1)], "image,S_x,S_y,spacing")
    a, b = select(tmp_path, ["all"])
    assert (a.spacing_mm, a.aspect, b.spacing_mm, b.aspect) == pytest.approx((0.2, 1.5, 0.1, 1.5))
    assert a.patient == b.patient == "1"


def test_folds_are_even_and_part_no_patient_or_copy(tmp_path):
    numbered(tmp_path, 30, lambda number: [f"p{number // 3}" if number < 9 else ""], ",patient")
    shutil.copy(tmp_path / "0.png", tmp_path / "20.png")
    samples = select(tmp_path, ["all"])
    folds = [min(s for s in sample.splits if s.startswith("fold")) for sample in samples]
    assert set(Counter(folds).values()) == {6}
    assert {folds[n] for n in (0, 1, 2, 20)} == {folds[0]}
    assert default_splits(samples) == (("fit",), ("tune",))
    assert [s.path for s in select(tmp_path, ["tune"])] == [
        sample.path for sample in select(tmp_path.parent, [f"{tmp_path.name}/fold0"])
    ]

    header, *lines = (tmp_path / "labels.csv").read_text().splitlines()
    (tmp_path / "labels.csv").write_text("\n".join([header, *reversed(lines)]))
    assert [s.splits for s in select(tmp_path, ["all"])] == [s.splits for s in reversed(samples)]


@pytest.mark.parametrize(
    ("splits", "expected"),
    [
        (["Train", "val", "test"], (("train",), ("val",))),
        (["train", "test"], (("fit",), ("tune",))),
        (["fold 0", "fold1", "fold2", "external"], (("fold1", "fold2"), ("fold0",))),
    ],
)
def test_the_default_splits_never_touch_a_test_set(tmp_path, splits, expected):
    numbered(tmp_path, 12, lambda number: [splits[number % len(splits)]], ",split")
    assert default_splits(select(tmp_path, ["all"])) == expected
    used = select(tmp_path, [*expected[0], *expected[1]])
    assert all(sample.splits.isdisjoint({"test", "external"}) for sample in used)


def test_a_test_set_alone_has_no_default_splits(tmp_path):
    numbered(tmp_path, 3, lambda _: ["test"], ",split")
    with pytest.raises(UsageError, match="no pair to train and calibrate"):
        default_splits(select(tmp_path, ["all"]))


def test_a_folder_of_sets_is_no_set_and_names_them(tmp_path):
    numbered(tmp_path / "aariz", 1)
    write_labelme(noise(tmp_path / "mine/a.png"), [shape("S", (1, 2))])
    assert not is_data_set(tmp_path)
    assert credits_for(select(tmp_path, ["aariz/all", "mine"])) == []
    with pytest.raises(UsageError, match="it holds aariz, mine"):
        select(tmp_path, ["fit"])


def test_labelme_counts_from_the_corner_of_the_image_as_it_is_shown(tmp_path, caplog):
    exif = Image.Exif()
    exif[274] = 6
    for name, size in {"train/a": (48, 64), "test/stored": (64, 48)}.items():
        image = noise(tmp_path / f"{name}.jpg", exif=exif)
        sizes = dict(zip(("imageWidth", "imageHeight"), size, strict=True))
        write_labelme(image, [shape("pog", (10.5, 60.5))], imagePath="renamed.jpg", **sizes)
    (sample,) = select(tmp_path, ["train"])
    assert listed(sample.landmarks) == {"Pog": [10, 60]}
    assert "stored.json (its points are for an image of 64 × 48" in caplog.text


def test_labelme_passes_over_what_it_cannot_use(tmp_path):
    for name in ("good", "cut", "gone", "empty"):
        write_labelme(noise(tmp_path / f"{name}.png"), [shape("S", (1, 2))] * (name != "empty"))
    (tmp_path / "cut.json").write_text("{")
    (tmp_path / "gone.png").unlink()
    found = survey(tmp_path)
    assert [sample.name for sample in found.samples] == ["good"]
    assert [remark.text for remark in found.passed_over] == [
        "not a LabelMe file (it is not JSON)",
        "it has no points",
        "its image gone.png is missing",
    ]


@pytest.mark.parametrize("by_group", [True, False])
def test_labelme_points_become_teeth_by_group_or_by_outline(tmp_path, by_group):
    teeth, shapes = traced("periapical")[1].teeth, []
    for number, tooth in enumerate(teeth):
        group = number if by_group else None
        shapes += [shape(n.lower(), p + 0.5, group_id=group) for n, p in points_of(tooth).items()]
        shapes.append(shape("tooth", *np.add(tooth.outline, 0.5), shape_type="polygon"))
    write_labelme(noise(tmp_path / "a.png"), shapes)
    (sample,) = select(tmp_path, ["periapical/all"])
    assert (sample.jaw, sample.notes, sample.unmeasurable) == ("lower", (), ())
    for label, tooth in zip(sample.teeth, teeth, strict=True):
        assert (label.roots, label.outlined) == (tooth.roots, True)
        assert label.points["BL-d"] == pytest.approx(points_of(tooth)["BL-d"])


def test_folders_above_the_set_name_no_split(tmp_path):
    numbered(tmp_path / "test/own", 1)
    write_table(tmp_path / "test/own", [(tmp_path / "test/own/0.png", "S", 1, 2)])
    assert "test" not in select(tmp_path / "test/own", ["all"])[0].splits


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        ("test_labels/images", {"test"}),
        ("points/TrainingData", {"training"}),
        ("training_labels/test", {"test"}),
        ("fold0/keypoints_val2017", {"fold0", "val"}),
        ("train_test/latest/fine-tune", set()),
    ],
)
def test_a_word_in_a_name_gives_a_split(names, splits):
    assert splits_named(*names.split("/")) == splits


def test_a_table_in_each_splits_folder_makes_one_set(tmp_path):
    numbered(tmp_path / "train", 2)
    numbered(tmp_path / "test_set", 2)
    (tmp_path / "test_set/1.png").unlink()
    assert [s.path for s in select(tmp_path, ["test"])] == [tmp_path / "test_set/0.png"]
    assert default_splits(select(tmp_path, ["all"])) == (("fit",), ("tune",))
    numbered(tmp_path / "another", 1)
    assert not is_data_set(tmp_path)


def test_labelme_takes_other_spellings_and_a_pls_as_a_line(tmp_path):
    points = {"CEJ_m": (10, 10), "cej distal": (30, 10), "RL centre": (20, 40)}
    shapes = [
        *(shape(name, point) for name, point in points.items()),
        shape("pls", (12.5, 20.5), (12.5, 30.5), shape_type="line"),
        shape("ARR", (50, 9), (55, 9), shape_type="circle"),
    ]
    write_labelme(noise(tmp_path / "a.png"), shapes)
    (sample,) = select(tmp_path, ["all"])
    assert list(sample.teeth[0].points) == ["CEJ-m", "CEJ-d", "RL-c"]
    (found,) = sample.findings
    assert (found.kind, found.box) == ("PLS", (0, 8, 24, 42))
    assert found.line.tolist() == [[12, 20], [12, 30]]
    assert sample.notes == ("ARR is left out: it is drawn as a circle",)


def test_isbis_layout_claims_no_spacing_or_labellers_that_it_lacks(tmp_path):
    noise(tmp_path / "RawImage/TrainingData/001.bmp")
    for reader in ("junior", "senior"):
        (labels := tmp_path / f"AnnotationsByMD/400_{reader}").mkdir(parents=True)
        (labels / "001.txt").write_text("5,6\n" * 19)
    (sample,) = select(tmp_path, ["train"])
    assert (sample.spacing_mm, len(sample.notes)) == (None, 1)
    assert ("Wang" in sample.credit, "CL-Detection" in sample.credit) == (True, False)

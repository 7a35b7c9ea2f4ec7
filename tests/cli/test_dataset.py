import json
import shutil
from collections import Counter

import numpy as np
import pytest
from own_labels import noise, points_of, traced, write_table
from PIL import Image
from typer.testing import CliRunner

from dentometry.cli.main import app
from dentometry.datasets.selection import credits_for, default_splits, select

HEADER = "image,landmark,x,y,spacing,split"


def dataset(*arguments):
    return CliRunner().invoke(app, ["dataset", *map(str, arguments)], catch_exceptions=False)


def faults(folder):
    """By each file's stem."""
    done, found = dataset("check", folder), {}
    for line in done.output.splitlines():
        place, _, text = line.removeprefix(f"{folder}/").partition(": ")
        if line.startswith(f"{folder}/") and not text.endswith("(no fault)"):
            stem = place.partition(".")[0]
            found[stem] = f"{found.get(stem, '')}{text}\n"
    assert done.exit_code == bool(found), done.output
    return found


def assert_named(found, expected):
    assert found.keys() == expected.keys()
    assert {name: found[name] for name, text in expected.items() if text not in found[name]} == {}


def flipped(points, pixels):
    return {name: (pixels.shape[1] - 1 - x, y) for name, (x, y) in points.items()}


def test_check_names_each_fault_of_a_cephalogram(tmp_path):
    pixels, result = traced("ceph")
    good, mm = points_of(result), result.image.spacing_mm[0]
    tracings = {
        "good": good,
        "left": flipped(good, pixels),
        "mirrored": flipped(good, pixels),
        "short": {name: point for name, point in good.items() if name != "Go"},
        "twice": good | {"B": good["A"]},
        "outside": good | {"G": (pixels.shape[1] + 5, 100)},
        **dict.fromkeys(["resized", "damaged"], good),
    }
    rows = [("gone.bmp", "S", 1, 2, mm, "train")]
    for name, points in tracings.items():
        Image.fromarray(pixels[:, :: -1 if name == "left" else 1]).save(tmp_path / f"{name}.bmp")
        spacing = mm / 2 if name == "resized" else mm
        rows += [(f"{name}.bmp", key, *point, spacing, "train") for key, point in points.items()]
    (tmp_path / "damaged.bmp").write_bytes(b"BM")
    write_table(tmp_path, rows, HEADER.replace("split", "patient"))
    expected = {
        "mirrored": "its labels are mirrored",
        "short": "missing Go",
        "twice": "doubled as A and B",
        "outside": "outside the image",
        "resized": "impossible spacing",
        "damaged": "not an image",
        "labels": "gone.bmp is missing",
    }
    assert_named(faults(tmp_path), expected)


def test_check_finds_mirrored_labels_of_a_users_own_list(tmp_path):
    pixels, result = traced("ceph")
    good = {f"my {name}": points_of(result)[name] for name in ("S", "N", "Me", "Go")}
    rows = []
    for name in "abcd":
        Image.fromarray(pixels[:, :: -1 if name == "c" else 1]).save(tmp_path / f"{name}.bmp")
        points = flipped(good, pixels) if name in "cd" else good
        rows += [(name, key, *point, "one") for key, point in points.items()]
    write_table(tmp_path, rows, "image,landmark,x,y,patient")
    assert_named(faults(tmp_path), {"d": "mirrored"})


def test_check_finds_swapped_and_mirrored_teeth(tmp_path, data):
    sample = next(s for s in select(data, ["periapical/test"]) if len(s.teeth) == 2)
    pixels, rows = np.asarray(Image.open(sample.path)), []
    for name in ("good", "swapped", "mirrored"):
        shutil.copy(sample.path, tmp_path / f"{name}{sample.path.suffix}")
        for number, tooth in enumerate(sample.teeth):
            points = flipped(tooth.points, pixels) if name == "mirrored" else dict(tooth.points)
            if name == "swapped":
                points["BL-m"], points["BL-d"] = points["BL-d"], points["BL-m"]
            rows += [(name, key, *point, number) for key, point in points.items()]
    write_table(tmp_path, rows, "image,landmark,x,y,tooth")
    assert_named(faults(tmp_path), {"swapped": "distal swapped", "mirrored": "mirrored"})


def test_check_finds_isbis_repeats_however_they_were_saved(tmp_path, data):
    # 282 is the least like its original, and 154 and 211 are the likest of all other pairs.
    splits = {"080": "train", "154": "train", "211": "test", "282": "test"}
    for name in splits:
        with Image.open(next(data.glob(f"isbi2015/RawImage/*/{name}.*"))) as image:
            image.reduce(2 if name == "080" else 3).save(tmp_path / f"{name}.jpg", quality=60)
    with Image.open(tmp_path / "154.jpg") as image:
        dimmed = image.point(lambda grey: grey**0.8).resize((300, 372))
        dimmed.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "copy.png")
    rows = [(name, "S", 5, 6, "", split) for name, split in (splits | {"copy": "val"}).items()]
    write_table(tmp_path, rows, HEADER)
    expected = {"282": "in test, but the same image as 080.jpg in train", "copy": "as 154.jpg"}
    assert_named(faults(tmp_path), expected)


def test_check_passes_a_clean_set_and_finds_a_listing_in_two_splits(tmp_path):
    rows = [(noise(tmp_path / f"{n}.png", n).name, "S", 5, 6, "train", n) for n in range(6)]
    write_table(tmp_path, rows, "image,landmark,x,y,split,patient")
    assert faults(tmp_path) == {}
    rows[1] = (*rows[1][:4], "test", 0)
    rows.append((*rows[2][:4], "val", 2))
    rows[3] = ("3.png", "S", -1, -1, "train", 3)
    write_table(tmp_path, rows, "image,landmark,x,y,split,patient")
    expected = {"1": "same patient as 0.png", "2": "in train and in val", "3": "image's corner"}
    assert_named(faults(tmp_path), expected)


def test_check_of_a_folder_with_no_labels_is_wrong_usage(tmp_path):
    assert dataset("check", tmp_path).exit_code == 2


def test_a_limited_copy_spans_the_devices_and_can_be_trained_on(tmp_path, data):
    options = "--to", "coco", "--out", tmp_path / "few", "--split", "fit", "--limit", 10
    assert dataset("convert", data / "aariz", *options).exit_code == 0
    samples = select(tmp_path, ["few/all"])
    assert len(samples) == 10
    assert max(Counter(sample.device for sample in samples).values()) <= 3
    assert len(select(tmp_path / "few", default_splits(samples)[1])) == 2
    assert "Khalid" in credits_for(samples)[0]


@pytest.mark.parametrize("layout", ["coco", "yolo-pose"])
def test_convert_keeps_namesakes_apart_and_overwrites_nothing(tmp_path, layout):
    own, out = tmp_path / "own", tmp_path / "out"
    for seed, folder in enumerate("ab"):
        noise(own / folder / "scan.png", seed)
    write_table(own, [(f"{folder}/scan.png", "tip", 5, 6, "", "../..") for folder in "ab"], HEADER)
    assert dataset("convert", own, "--to", layout, "--out", out).exit_code == 0
    assert len(list(out.rglob("*.png"))) == 2
    for taken in (out, own / "copy"):
        assert dataset("convert", own, "--to", layout, "--out", taken).exit_code == 2


def test_check_names_what_a_published_layout_has_lost(tmp_path, data):
    names = sorted(path.stem for path in data.glob("aariz/valid/Cephalograms/*"))[:4]
    for path in (data / "aariz").rglob("*"):
        if path.stem in names or path.suffix == ".csv":
            copy = tmp_path / path.relative_to(data / "aariz")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    short, doubled = (next(tmp_path.rglob(f"Junior*/{name}.json")) for name in names[:2])
    for path, part in ((short, np.s_[1:]), (doubled, [0, *range(29)])):
        points = np.array(json.loads(path.read_bytes())["landmarks"])[part]
        path.write_text(json.dumps({"landmarks": list(points)}))
    next(tmp_path.rglob(f"Cephalograms/{names[2]}.*")).unlink()
    found = {name.rpartition("/")[2]: text for name, text in faults(tmp_path).items()}
    texts = "junior is missing", "doubled by junior", "its image is missing"
    assert_named(found, dict(zip(names, texts, strict=False)))

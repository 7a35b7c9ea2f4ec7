import pytest

from dentometry import UsageError
from dentometry.datasets.selection import select

SIZES = {
    "aariz/train": 347, "aariz/tune": 40, "aariz/fit": 307, "aariz/valid": 73,
    "isbi2015/train": 150, "isbi2015/tune": 30, "isbi2015/test1": 150, "isbi2015/test2": 100,
    "isbi2015/test1-unseen": 130, "isbi2015/spare": 40, "isbi2015/pool": 360,
    "aariz/valid-unseen": 69, "aariz/left-out": 97, "aariz/fit-rest": 218,
    "periapical/test": 65, "periapical/external": 74,
}  # fmt: skip


def test_the_splits_have_their_sizes(data):
    assert {split: len(select(data, [split])) for split in SIZES} == SIZES


def test_a_sample_in_two_splits_comes_once(data):
    assert len(select(data / "isbi2015", ["isbi2015/train", "isbi2015/tune"])) == 150


def test_the_truth_is_the_mean_of_the_readers(data):
    sample = select(data, ["aariz/valid"])[0]
    assert len(sample.landmarks) == 29
    assert 2 * sample.landmarks["U1"] == pytest.approx(
        sum(r["U1"] for r in sample.readers.values())
    )


def test_a_wrong_split_lists_the_right_ones(data):
    with pytest.raises(UsageError, match="fit, fit-rest, left-out, train, tune, tune-rest, valid"):
        select(data, ["aariz/validation"])


def test_a_folder_without_the_set_says_what_is_missing(tmp_path):
    with pytest.raises(UsageError, match="no labels in a known layout"):
        select(tmp_path, ["periapical/test"])

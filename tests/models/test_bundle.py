import json
import shutil

import pytest

import dentometry
from dentometry.models.bundle import BUNDLED, BUNDLED_NAMES, open_bundle, write_manifest
from dentometry.samples import SAMPLES


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(BUNDLED / "ceph-isbi2015", tmp_path / "copy")


def test_a_folder_works_like_a_name(copy):
    by_folder, by_name = (
        dentometry.analyze(SAMPLES["ceph"], model=m) for m in (copy, "ceph-isbi2015")
    )
    assert by_folder == by_name
    assert len(by_name.landmarks) == 19
    assert by_name.measures["IMPA"].value is None


@pytest.mark.parametrize("name", BUNDLED_NAMES)
def test_a_bundled_models_version_is_the_digest_of_what_is_shipped(name, tmp_path):
    manifest = open_bundle(name).manifest
    folder = shutil.copytree(BUNDLED / name, tmp_path / name)
    assert write_manifest(folder, manifest).manifest.version == manifest.version
    assert manifest.training.credits


def test_an_unknown_name_lists_the_models():
    with pytest.raises(
        dentometry.UsageError, match="ceph, ceph-bayesian, ceph-isbi2015, periapical"
    ):
        open_bundle("cef")


@pytest.mark.parametrize(
    "change", [{"format": 2}, {"skull": None}, {"graphs": {}}, {"landmarks": ["S"]}]
)
def test_a_manifest_that_cannot_be_followed_is_rejected(copy, change):
    manifest = copy / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(dentometry.UsageError, match="not a model bundle"):
        open_bundle(copy)


def test_a_damaged_graph_is_named(copy):
    (copy / "patch.onnx").write_bytes(b"cut")
    with pytest.raises(dentometry.UsageError, match=r"patch\.onnx"):
        dentometry.analyze(SAMPLES["ceph"], model=copy)

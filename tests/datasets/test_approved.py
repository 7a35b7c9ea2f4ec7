import json
import shutil

import pytest
from own_labels import traced

from dentometry import UsageError
from dentometry.datasets.selection import select, survey
from dentometry.review.edits.points import MovePoint, Point
from dentometry.review.edits.whole import Approve
from dentometry.samples import SAMPLES


def moved(result, by, **where):
    point = Point(**where)
    to = point.owner_in(result).landmarks[point.name].point + by
    return MovePoint(op="move", point=point, to=tuple(to)).apply(result)


def approved(result):
    return Approve(op="approve", by="Ann").apply(result)


def test_approved_results_say_which_points_were_left_alone(tmp_path):
    ceph = moved(moved(traced("ceph")[1], 9, name="S"), 0.2, name="N")
    approved(ceph).save(tmp_path / "one/ceph.dcm.json")
    film = approved(moved(traced("periapical")[1], 9, name="BL-m", tooth=0))
    film.save(tmp_path / "two/film.dcm.json")

    (skull,) = select(tmp_path, ["ceph/all"])
    assert skull.path == SAMPLES["ceph"]
    assert skull.spacing_mm == ceph.image.spacing_mm[0]
    assert skull.landmarks["S"] == pytest.approx(ceph.landmarks["S"].point)
    assert skull.landmarks.keys() - skull.left_alone == {"S"}
    (sample,) = select(tmp_path, ["periapical/all"])
    tooth = sample.teeth[0]
    assert tooth.points.keys() - tooth.left_alone == {"BL-m"}
    assert (sample.jaw, tooth.position) == ("lower", film.teeth[0].fdi % 10)


def test_only_a_standing_approval_counts(tmp_path):
    result = traced("ceph")[1]
    result.save(tmp_path / "new.json")
    with pytest.raises(UsageError, match=r"new\.json \(it is not approved\)"):
        select(tmp_path, ["all"])

    approved(result).save(tmp_path / "first.json")
    approved(result).save(tmp_path / "second.json")
    altered = approved(result).to_dict()
    altered["landmarks"]["S"]["x"] += 1
    (tmp_path / "altered.json").write_text(json.dumps(altered))
    found = survey(tmp_path)
    assert len(found.samples) == 1
    assert {remark.place.stem: remark.hurts for remark in found.passed_over} == {
        "new": False,
        "first": False,
        "altered": True,
    }


def test_the_image_may_lie_beside_the_result_but_must_be_the_same(tmp_path):
    result = approved(traced("ceph")[1])
    source = result.source.model_copy(update={"path": r"D:\scans\a.dcm"})
    result.model_copy(update={"source": source}).save(tmp_path / "a.dcm.json")
    shutil.copy(SAMPLES["ceph"], tmp_path / "a.dcm")
    assert select(tmp_path, ["all"])[0].path == tmp_path / "a.dcm"
    shutil.copy(SAMPLES["periapical"], tmp_path / "a.dcm")
    with pytest.raises(UsageError, match="is gone or has changed"):
        select(tmp_path, ["all"])

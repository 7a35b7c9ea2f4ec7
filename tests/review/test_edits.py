import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

import dentometry
from dentometry.analysis.measuring import measured
from dentometry.analysis.pipeline import blank
from dentometry.ceph.measures import values
from dentometry.core.errors import UsageError
from dentometry.io.result import parse
from dentometry.perio.numbering import FDI_NUMBERS, number_in
from dentometry.report import corrections
from dentometry.review.edits import AnyEdit
from dentometry.review.edits.points import points_of
from dentometry.review.views.case import Display, previewed
from dentometry.samples import SAMPLES

EDITS = TypeAdapter(AnyEdit)
CEPH, PERIAPICAL = (dentometry.analyze(SAMPLES[kind]) for kind in ("ceph", "periapical"))
MOLAR = next(index for index, tooth in enumerate(PERIAPICAL.teeth) if tooth.roots > 1)


def edited(result, op, **details):
    return EDITS.validate_python({"op": op, **details}).apply(result)


def moved(result, name, to, **owner):
    return edited(result, "move", point={"name": name, **owner}, to=tuple(to))


def by_hand(kind, **changes):
    radiograph = replace(dentometry.read(SAMPLES[kind]), **changes)
    return blank(radiograph, kind, spacing=None, norms=None)


def test_a_moved_point_is_measured_like_any_other_and_remembers_the_models():
    was = CEPH.landmarks["A"]
    result = moved(moved(CEPH, "A", (1, 1)), "A", was.point + np.array([20, 0]))
    points = {name: point.point * CEPH.image.spacing_mm for name, point in result.landmarks.items()}
    assert {key: m.value for key, m in result.measures.items()} == pytest.approx(values(points))
    assert result.measures["ANB"].value > CEPH.measures["ANB"].value + 2
    now = result.landmarks["A"]
    assert (now.source, now.by_model, result.review.state) == ("edited", was, "corrected")
    assert now.region.radii == pytest.approx((2.7 / 0.2, 2.7 / 0.2))
    assert corrections.lines(result) == ["Moved A by 4.0 mm."]


def test_a_removed_point_takes_its_measures_along_and_a_reset_brings_all_back():
    point = {"name": "A"}
    removed = edited(moved(CEPH, "A", (5, 5)), "remove", point=point)
    assert (removed.measures["ANB"].value, "A" in removed.landmarks) == (None, False)
    back = edited(parse(removed.to_bytes(), "file"), "reset", point=point)
    assert (back.landmarks, back.removed) == (CEPH.landmarks, {})
    assert back.measures["ANB"].interval == pytest.approx(CEPH.measures["ANB"].interval)


def test_a_point_that_was_placed_is_no_longer_said_to_be_left_out():
    radiograph = dentometry.read(SAMPLES["ceph"])
    cut = int(CEPH.landmarks["MeS"].y)
    result = dentometry.analyze(replace(radiograph, pixels=radiograph.pixels[:cut]))
    assert "MeS" in result.warnings[0]
    assert "MeS" not in str(moved(result, "MeS", (600, cut - 2)).warnings)


def test_the_furcations_bone_levels_follow_its_apex_until_they_are_moved():
    far = PERIAPICAL.teeth[MOLAR].landmarks["FA"].point + np.array([0, 120])
    assert moved(PERIAPICAL, "FA", far, tooth=MOLAR).teeth[MOLAR].furcation == "not seen"
    assert moved(PERIAPICAL, "FBL-m", far, tooth=MOLAR).teeth[MOLAR].furcation == "involved"


def test_a_tooth_traced_by_hand_gives_the_figures_of_its_geometry():
    result = edited(by_hand("periapical"), "spacing", mm=0.04)
    result = edited(result, "add-tooth", crown=(300, 20), root=(300, 560), fdi=35, roots=1)
    places = {"CEJ-m": (226, 200), "CEJ-d": (374, 200), "BL-m": (230, 325), "BL-d": (370, 250)}
    for name, at in places.items():
        result = moved(result, name, at, tooth=0)
    site = result.teeth[0].sites["mesial"]
    assert (site.cej_to_bone_mm, site.bone_loss_pct) == (pytest.approx(5), None)
    sites = moved(result, "RL-c", (300, 550), tooth=0).teeth[0].sites
    assert (sites["mesial"].bone_loss_pct, sites["mesial"].stage) == (pytest.approx(25), "II")
    assert sites["distal"].bone_loss_pct == pytest.approx(0)


def test_swapping_exchanges_the_sites_and_the_other_side_only_renumbers():
    was = PERIAPICAL.teeth[MOLAR]
    swapped = edited(PERIAPICAL, "swap", tooth=MOLAR).teeth[MOLAR]
    assert swapped.landmarks["CEJ-m"] == was.landmarks["CEJ-d"]
    assert swapped.sites["mesial"].pbl_pct == pytest.approx(was.sites["distal"].pbl_pct)
    other = edited(PERIAPICAL, "side").teeth[MOLAR]
    assert ({other.fdi // 10, was.fdi // 10}, other.fdi % 10) == ({3, 4}, was.fdi % 10)
    assert other.sites == was.sites


def test_what_leaves_no_trace_on_a_point_is_listed():
    name = PERIAPICAL.teeth[0].fdi
    result = edited(edited(PERIAPICAL, "number", tooth=0, fdi=18), "delete-tooth", tooth=0)
    assert corrections.lines(result) == [f"Tooth {name}: renumbered 18.", "Tooth 18: deleted."]


def test_universal_numbers_run_round_the_mouth():
    named = {fdi: number_in("universal", fdi) for fdi in FDI_NUMBERS}
    assert [named[fdi] for fdi in (18, 11, 21, 28, 38, 31, 41, 48)] == [
        f"#{number}" for number in (1, 8, 9, 16, 17, 24, 25, 32)
    ]


def test_a_ruler_sets_the_spacing_whatever_the_pixels_shape():
    result = edited(
        by_hand("ceph", aspect=1.5, spacings=()), "ruler", ends=((9, 0), (9, 100)), mm=30
    )
    assert result.image.spacing_mm == pytest.approx((0.2, 0.3))
    assert result.image.spacing_source == "ruler"


def test_a_spacing_that_the_anatomy_rules_out_is_never_used():
    with pytest.raises(UsageError, match="S–N"):
        edited(CEPH, "ruler", ends=((0, 0), (0, 200)), mm=4)
    stale = moved(by_hand("ceph"), "S", (300, 300))
    wrong, right = (moved(stale, "N", (300 + pixels, 300)) for pixels in (100, 330))
    assert (wrong.image.spacing_mm, len(wrong.warnings)) == (None, 1)
    assert moved(wrong, "N", (630, 300)) == right
    assert (right.image.spacing_mm, right.warnings) == ((0.2, 0.2), [])


def test_age_and_sex_choose_the_norms_but_never_drop_a_users_own(tmp_path):
    assert edited(CEPH, "patient", age=30, sex="male").norms["Wits"]["Wits"].mean == -1
    (tmp_path / "own.toml").write_text('[Own]\nsource = "Us"\nSNA = { mean = 84, sd = 3 }\n')
    own = dentometry.analyze(SAMPLES["ceph"], norms=tmp_path / "own.toml")
    edit = EDITS.validate_python({"op": "patient", "age": 30, "sex": None})
    assert edit.apply(own, tmp_path / "own.toml").norms == own.norms
    with pytest.raises(UsageError, match="--norms"):
        edit.apply(own)


def test_an_approved_result_is_locked_until_it_is_reopened():
    approved = edited(CEPH, "approve", by=" Dr Ng ")
    assert (approved.review.state, approved.review.approved_by) == ("approved", "Dr Ng")
    with pytest.raises(UsageError, match="Reopen"):
        moved(approved, "A", (5, 5))
    review = moved(edited(approved, "reopen"), "A", (5, 5)).review
    assert (review.state, review.approved_by, review.approved_at) == ("corrected", None, None)


@pytest.mark.parametrize(
    ("result", "edit"),
    [
        (CEPH, {"op": "move", "point": {"name": "A"}, "to": (-3, 5)}),
        (CEPH, {"op": "move", "point": {"name": "A"}, "to": (float("nan"), 5)}),
        (CEPH, {"op": "move", "point": {"name": "CEJ-m"}, "to": (5, 5)}),
        (CEPH, {"op": "add-finding", "kind": "ARR", "corners": ((0, 0), (90, 90))}),
        (CEPH, {"op": "patient", "age": 500, "sex": None}),
        (CEPH, {"op": "approve", "by": " "}),
        (PERIAPICAL, {"op": "delete-tooth", "tooth": -1}),
        (PERIAPICAL, {"op": "number", "tooth": 0, "fdi": 19}),
    ],
)
def test_an_impossible_edit_is_refused(result, edit):
    with pytest.raises((UsageError, ValidationError)):
        EDITS.validate_python(edit).apply(result)


@given(st.sampled_from([CEPH, PERIAPICAL, by_hand("ceph")]), st.data())
def test_any_run_of_edits_can_be_saved_opened_and_shown(result, data):
    few_places = st.tuples(*[st.sampled_from([0.0, 250.0, 500.0])] * 2)
    for _ in range(8):
        point = data.draw(st.sampled_from(list(points_of(result))))
        choices = [
            {"op": "move", "point": point, "to": data.draw(few_places)},
            {"op": data.draw(st.sampled_from(["remove", "reset"])), "point": point},
        ]
        if point.tooth is not None:
            choices += [
                {"op": "swap", "tooth": point.tooth},
                {"op": "roots", "tooth": point.tooth, "roots": data.draw(st.integers(1, 3))},
            ]
        result = edited(result, **data.draw(st.sampled_from(choices)))
    assert parse(result.to_bytes(), "file") == result == measured(result)
    assert len(previewed(result, Display())["points"]) == len(list(points_of(result)))


@pytest.mark.parametrize("result", [CEPH, PERIAPICAL])
def test_an_approval_survives_saving_and_not_an_edit_of_the_file(result):
    stored = edited(result, "approve", by="Dr Ng").to_dict()
    assert measured(parse(json.dumps(stored).encode(), "file")).review.state == "approved"
    next(iter(stored.get("teeth", [stored])[0]["landmarks"].values()))["x"] += 9
    assert measured(parse(json.dumps(stored).encode(), "file")).review.state == "corrected"


def test_changing_the_roots_back_brings_the_apexes_back():
    was = PERIAPICAL.teeth[MOLAR]
    result = moved(PERIAPICAL, "RL-m", was.landmarks["RL-m"].point + 3, tooth=MOLAR)
    single = edited(result, "roots", tooth=MOLAR, roots=1)
    assert single.teeth[MOLAR].sites["mesial"].bone_loss_pct is None
    back = edited(parse(single.to_bytes(), "file"), "roots", tooth=MOLAR, roots=was.roots)
    assert back.teeth[MOLAR] == result.teeth[MOLAR]


def test_a_point_where_none_can_be_is_named_until_it_is_put_right():
    tooth = PERIAPICAL.teeth[MOLAR]
    cej, bone = (tooth.landmarks[name].point for name in ("CEJ-m", "BL-m"))
    crownward = 0.3 * (cej - tooth.landmarks["RL-m"].point)
    others = [one.landmarks["BL-m"].point for one in PERIAPICAL.teeth]
    furthest = max(others, key=lambda point: np.linalg.norm(point - bone))
    for to, fault in (
        (cej + crownward, "on the crown's side of CEJ-m"),
        (furthest, "far from that tooth"),
    ):
        result = moved(PERIAPICAL, "BL-m", to, tooth=MOLAR)
        assert result.warnings[-1] == f"Check BL-m of tooth {tooth.fdi}: it lies {fault}."
        assert moved(result, "BL-m", bone + 2, tooth=MOLAR).warnings == PERIAPICAL.warnings
    typo = replace(CEPH.landmarks["A"], x=13_000, source="edited")
    result = measured(CEPH.model_copy(update={"landmarks": CEPH.landmarks | {"A": typo}}))
    assert result.warnings[-1] == "Check A: it lies outside the image."

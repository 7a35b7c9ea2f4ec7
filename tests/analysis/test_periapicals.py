import numpy as np
import pytest
from dicom_files import write_dicom

import dentometry
from dentometry import Radiograph
from dentometry.samples import SAMPLES

PIXELS = dentometry.read(SAMPLES["periapical"]).pixels


def molars(result):
    return {tooth.fdi: tooth for tooth in result.teeth if tooth.roots == 2}


@pytest.fixture(scope="module")
def plain():
    return molars(dentometry.analyze(SAMPLES["periapical"]))


def test_the_average_molars_are_numbered_and_healthy(plain):
    assert list(plain) == [47, 46]
    for tooth in plain.values():
        points = tooth.landmarks
        assert points["CEJ-m"].x > points["CEJ-d"].x
        assert points["CEJ-m"].y < points["BL-m"].y < points["RL-m"].y
        assert tooth.box[0] < points["FA"].x < tooth.box[2]
        assert tooth.furcation == "not seen"
        assert all(s.bone_loss_pct < 15 and s.cej_to_bone_mm is None for s in tooth.sites.values())


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_turn_changes_nothing_and_mirroring_only_the_quadrant(plain, quarters, mirrored):
    pixels = np.rot90(PIXELS[:, ::-1] if mirrored else PIXELS, quarters)
    found = molars(dentometry.analyze(Radiograph(pixels)))
    assert set(found) == ({36, 37} if mirrored else {46, 47})
    for fdi, tooth in found.items():
        for side, site in tooth.sites.items():
            assert site.pbl_pct == pytest.approx(plain[40 + fdi % 10].sites[side].pbl_pct, abs=1)


def test_a_negative_reads_alike(plain):
    found = molars(dentometry.analyze(Radiograph(255 - PIXELS)))
    assert found[46].sites["mesial"].pbl_pct == pytest.approx(
        plain[46].sites["mesial"].pbl_pct, abs=0.5
    )


def test_a_dim_export_reads_alike(plain):
    found = molars(dentometry.analyze(Radiograph(PIXELS // 10 + 100)))
    assert found[46].sites["mesial"].pbl_pct == pytest.approx(
        plain[46].sites["mesial"].pbl_pct, abs=2
    )


def test_a_periapical_without_its_crowns_has_no_teeth_and_says_why():
    result = dentometry.analyze(Radiograph(PIXELS[420:]))
    assert (result.kind, result.teeth, result.findings) == ("periapical", [], [])
    assert "No whole tooth" in result.warnings[0]


def test_dicom_laterality_sets_the_side(tmp_path):
    path = write_dicom(tmp_path / "left", PIXELS, ImageLaterality="L")
    assert set(molars(dentometry.analyze(path))) == {36, 37}


def test_cut_roots_get_millimetres_and_no_percentage():
    found = molars(dentometry.analyze(Radiograph(PIXELS[:560]), spacing=0.03))
    sites = [site for tooth in found.values() for site in tooth.sites.values()]
    assert len(sites) == 4
    assert all(site.pbl_pct is None and 0.5 < site.cej_to_bone_mm < 4 for site in sites)


def test_a_spacing_that_makes_the_teeth_giants_is_not_used():
    result = dentometry.analyze(SAMPLES["periapical"], spacing=0.1)
    assert result.image.spacing_mm is None
    assert "usual size" in result.warnings[0]

"""Real radiographs are accepted, and what is not in a picture gets no measure.

With `-s`, these print the figures of docs/accuracy.md.
"""

from collections import Counter

import numpy as np
import pytest
import wrong_pictures
from alterations import Copy

from dentometry import Radiograph, RefusedError, analyze
from dentometry.core.geometry import inside
from dentometry.datasets.selection import select


@pytest.fixture(scope="module")
def cephalograms(data):
    return select(data, ["aariz/valid-unseen"])


@pytest.fixture(scope="module")
def periapicals(data):
    """Each sample with a copy whose crowns are at the top."""
    samples = select(data, ["periapical/test"])
    return [(s, Copy.read(s.path).turned(2 * (s.jaw == "upper"))) for s in samples if s.teeth]


def assert_all_refused(pictures):
    outcomes = {name: Copy.of(pixels).analysed() for name, pixels in pictures}
    print(f"\nwrong pictures: {dict(Counter(name.split('/')[0] for name in outcomes))}")
    assert [name for name, result in outcomes.items() if result] == []
    return len(outcomes)


def test_real_radiographs_are_accepted(data):
    outcomes = Counter()
    for sample in select(data, ["aariz/valid", "isbi2015/spare", "periapical/test"]):
        result = Copy.read(sample.path).analysed(kind=sample.kind)
        outcomes[sample.kind, bool(result and (result.landmarks or result.teeth))] += 1
    print(f"\nreal radiographs, by kind and whether they were measured: {dict(outcomes)}")
    assert outcomes["ceph", True] + outcomes["periapical", True] >= 0.99 * outcomes.total()


def test_the_sample_pictures_of_python_packages_are_refused():
    assert assert_all_refused(wrong_pictures.from_packages()) >= 200


def test_noise_text_tiles_and_fragments_are_refused(cephalograms, periapicals):
    skulls = [Copy.read(sample.path).pixels for sample in cephalograms[:56]]
    films = [copy.pixels for _, copy in periapicals]
    assert assert_all_refused(wrong_pictures.made_from(skulls, films)) >= 100


def test_a_sheet_of_periapicals_is_refused(periapicals):
    films = [copy.resized(400, 280).framed(0, (0.03,) * 4).pixels for _, copy in periapicals]
    for start in range(0, 56, 8):
        rows = [np.hstack(films[start + at : start + at + 4]) for at in (0, 4)]
        assert Copy.of(np.vstack([rows[0][::-1], rows[1]])).analysed() is None


def test_a_landmark_that_was_cut_off_is_not_given(cephalograms):
    rng = np.random.default_rng(0)
    cut_off, given, refused = 0, [], 0
    for sample in cephalograms[::2]:
        original, points = Copy.read(sample.path), np.array(list(sample.landmarks.values()))
        for index, side in enumerate(("left", "top", "right", "bottom")):
            window = np.array([0.0, 0.0, *original.size])
            depth = rng.uniform(2, 30) / sample.spacing_mm
            along = points[:, index % 2]
            window[index] = along.min() + depth if index < 2 else along.max() - depth
            copy = original.cropped(**{side: window[index]})
            grey = int(rng.choice([0, 255]))
            copy = rng.choice([copy, copy, copy.framed(grey), copy.tilted(10, grey)])
            # The labels themselves are a millimetre or two off.
            gone = [
                n
                for n, p in sample.landmarks.items()
                if not inside(p, window, -2 / sample.spacing_mm)
            ]
            result = copy.analysed()
            cut_off, refused = cut_off + len(gone), refused + (result is None)
            given += [name for name in gone if result and name in result.landmarks]
    print(f"\n{cut_off} landmarks cut off, {len(given)} given; {refused} crops refused")
    assert cut_off > 300
    assert given == []


def test_a_masked_landmark_is_not_given(cephalograms):
    for sample in cephalograms[::8]:
        chin, reach = sample.landmarks["Gn"], 15 / sample.spacing_mm
        result = Copy.read(sample.path).masked([chin - reach, chin + reach], 0).analysed()
        assert result is None or result.measures["SN-GoGn"].value is None


def without_apexes(sample, copy, share):
    """Cut at this share of the way from the bone level to the highest apex, 1 mm short or more."""
    depths = {"BL": [], "RL": []}
    for tooth in sample.teeth:
        for name, point in tooth.points.items():
            depths.get(name[:2], []).append(copy.from_original(point)[1])
    # Stumps and cut teeth have no labelled points, but their apexes may be in the picture.
    whole = copy.analysed()
    for tooth in whole.teeth if whole else []:
        depths["RL"] += [point.y for name, point in tooth.landmarks.items() if name[:2] == "RL"]
    bone, apex = np.mean(depths["BL"]), min(depths["RL"], default=copy.size[1])
    return copy.cropped(bottom=min(bone + share * (apex - bone), apex - 33))


def percentages(result):
    sites = [site for tooth in result.teeth for site in tooth.sites.values()] if result else []
    return [(site.pbl_pct, site.bone_loss_pct) for site in sites]


@pytest.mark.parametrize("share", [1.0, 0.75, 0.5, 0.25])
def test_an_apex_that_was_cut_off_gives_no_percentage(periapicals, share):
    sites = []
    for index, (sample, copy) in enumerate(periapicals):
        strip = without_apexes(sample, copy, share)
        sites += percentages([strip, strip.framed(0), strip.framed(255)][index % 3].analysed())
    print(f"\ncut at {share:.0%} of the root: {len(sites)} sites, {set(sites)}")
    assert len(sites) > 200, "cut teeth are still found, for their millimetres"
    assert set(sites) == {(None, None)}


def test_a_bitewing_gives_no_percentage(periapicals):
    def crowns(jaw):
        for sample, copy in periapicals:
            if sample.jaw == jaw and copy.size[0] > copy.size[1]:
                cusps = min(copy.from_original(tooth.outline)[:, 1].min() for tooth in sample.teeth)
                yield without_apexes(sample, copy, 0.5).cropped(top=cusps).pixels[:, :1190]

    causes = Counter()
    for upper, lower in zip(crowns("upper"), crowns("lower"), strict=False):
        try:
            result = analyze(Radiograph(np.vstack([upper[::-1], lower])))
        except RefusedError as error:
            causes["bitewing" if "bitewing" in str(error) else "other"] += 1
        else:
            causes["accepted"] += 1
            assert set(percentages(result)) <= {(None, None)}
    print(f"\nmock bitewings: {dict(causes)}")
    assert causes["bitewing"] > causes.total() / 2

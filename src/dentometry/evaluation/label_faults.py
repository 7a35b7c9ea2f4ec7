"""What is wrong with one image's labels, as far as they and the image's size can tell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from dentometry.analysis.spacing import objection_to
from dentometry.core.geometry import Affine, Array, corners, dot, extent, inside, length
from dentometry.core.landmark import Landmark, Region
from dentometry.core.radiograph import Spacing
from dentometry.datasets.cleaning import place
from dentometry.datasets.sample import LabelledTooth, Points, Sample
from dentometry.evaluation.tooth_matching import as_tooth
from dentometry.models.observation import Observation

USUAL_SHARE = 0.75
"""A landmark that fewer of a set's images have is an optional one."""
RARE_SHARE = 0.05
POSSIBLE_IMAGE_MM = {"ceph": (20, 600), "periapical": (15, 120)}
"""Of the longer side. A user's own landmarks may be on any radiograph."""
EDGE_PIXELS = 1.0
"""Tools differ by this much in where an image ends."""
# Teeth in contact, and a chin's points on a sharp chin, can share a pixel.
MAY_COINCIDE = ({"U6", "L6"}, {"U5", "L5"}, {"U1", "L1"}, {"UL", "LL"}, {"Gn", "Me"}, {"Gn", "Pog"})
NECK = ("CEJ-m", "BL-m", "CEJ-d", "BL-d")
FIRST_PREMOLAR = 4


def missing_landmarks(samples: Sequence[Sample]) -> Iterator[tuple[Sample, str]]:
    """Against what the set's other images have, and what each reader placed on theirs."""
    counts = Counter(name for sample in samples for name in sample.landmarks)
    usual = _usual([sample.landmarks for sample in samples])
    usual_by = {
        reader: _usual([s.readers[reader] for s in samples if reader in s.readers])
        for reader in {reader for sample in samples for reader in sample.readers}
    }
    for sample in samples:
        if missing := [name for name in usual if name not in sample.landmarks]:
            yield sample, f"missing {', '.join(missing)}, which most of the images have"
        elif not sample.landmarks:
            yield sample, "all its points are missing"
        for reader, points in sample.readers.items():
            if own := [name for name in usual_by[reader] if name not in (*points, *missing)]:
                yield sample, f"the reader {reader} is missing {', '.join(own)}"
        if odd := [name for name in sample.landmarks if counts[name] <= RARE_SHARE * len(samples)]:
            yield sample, f"few other images have {', '.join(odd)}; check the spelling"


def _usual(tracings: Sequence[Points]) -> list[str]:
    counts = Counter(name for points in tracings for name in points)
    # In a small set, one image without a point must not make it optional.
    least = min(USUAL_SHARE * len(tracings), len(tracings) - 1)
    return [name for name, count in counts.items() if count >= least]


def missing_keypoints(sample: Sample) -> Iterator[str]:
    """An apex may be out of the picture, and a furcation hidden."""
    for tooth in sample.teeth:
        if missing := [name for name in NECK if name not in tooth.points]:
            yield f"{_named(tooth)} is missing {', '.join(missing)}"


def placeholders(sample: Sample) -> Iterator[str]:
    """Programs write (0, 0) or (-1, -1) for a point that was not placed."""
    for points in _point_sets(sample):
        for name, point in points.items():
            if point[0] == point[1] and -1 <= point[0] <= 0:
                yield f"{name} lies in the image's corner; leave out a point that was not placed"


def doubled_points(sample: Sample) -> Iterator[str]:
    for points in sample.readers.values() or [sample.landmarks]:
        for (a, first), (b, second) in combinations(points.items(), 2):
            if tuple(first) == tuple(second) and {a, b} not in MAY_COINCIDE:
                yield f"one point is doubled as {a} and {b}, at {place(first)}"
    for one, other in combinations(sample.teeth, 2):
        shared = one.points.keys() & other.points.keys()
        gaps = [float(length(one.points[name] - other.points[name])) for name in shared]
        if len(gaps) > 1 and max(gaps) < 0.05 * length(np.subtract(one.box[2:], one.box[:2])):
            yield f"{_named(one)} is doubled"


def points_outside(sample: Sample, size: tuple[int, int]) -> Iterator[str]:
    outside: dict[str, Array] = {}
    for points in _point_sets(sample):
        for name, point in points.items():
            if not inside(point, extent(size), -EDGE_PIXELS):
                outside.setdefault(name, point)
    if outside:
        listed = ", ".join(f"{name} {place(point)}" for name, point in outside.items())
        yield f"outside the image of {size[0]} × {size[1]} pixels: {listed}"
    if len(sample.landmarks) > 1 and np.abs([*sample.landmarks.values()]).max() <= 1:
        yield "its points are shares of the image's size; give pixels"


def impossible_spacing(sample: Sample, size: tuple[int, int]) -> Iterator[str]:
    if sample.spacing_mm is None:
        return
    exact = Region((0.0, 0.0), 0.0)
    labels = Observation(
        {name: Landmark(x, y, exact) for name, (x, y) in sample.landmarks.items()},
        tuple(as_tooth(tooth, sample.jaw) for tooth in sample.teeth),
    )
    mm = sample.spacing_mm * max(size[0], size[1] * sample.aspect)
    least, most = POSSIBLE_IMAGE_MM[sample.kind]
    objection = None if least <= mm <= most else f"the image {mm:.0f} mm long"
    if 0 < mm < np.inf:
        spacing = Spacing.of_width(sample.spacing_mm, sample.aspect)
        objection = objection_to(spacing, labels) or objection
    if objection:
        yield f"impossible spacing: {sample.spacing_mm:.4g} mm a pixel makes {objection}"


def swapped_sides(sample: Sample) -> Iterator[str]:
    """Within a tooth, and between back teeth, whose mesial sides all face one way."""
    facing = []
    for tooth in sample.teeth:
        if (mesial := _mesial(tooth)) is None:
            continue
        for level in ("BL", "RL"):
            if {f"{level}-m", f"{level}-d"} <= tooth.points.keys():
                along = dot(tooth.points[f"{level}-m"] - tooth.points[f"{level}-d"], mesial)
                # Apexes that overlap may cross by a little.
                if along < -0.25 * dot(mesial, mesial):
                    yield f"{_named(tooth)} has mesial and distal swapped between CEJ and {level}"
        is_back = tooth.roots > 1 or (tooth.position or 0) >= FIRST_PREMOLAR
        if tooth.mesial_known and is_back:
            facing.append((tooth, mesial))
    for (one, mesial), (other, others_mesial) in combinations(facing, 2):
        if dot(mesial, others_mesial) < 0:
            yield f"mesial and distal are swapped on {_named(one)} or on {_named(other)}"
            return
        further_back = other.position - one.position if one.position and other.position else 0
        if further_back * dot(_middle(other) - _middle(one), mesial) > 0:
            yield "mesial and distal are swapped: the teeth's numbers rise toward the mesial side"
            return


def _point_sets(sample: Sample) -> list[Points]:
    ridges = [{"ARR": f.point} for f in sample.findings if f.point is not None]
    return [*sample.readers.values(), sample.landmarks, *ridges, *(t.points for t in sample.teeth)]


def _mesial(tooth: LabelledTooth) -> Array | None:
    """Across the axis, as long as the neck is wide."""
    if not {"CEJ-m", "CEJ-d"} <= tooth.points.keys():
        return None
    across = Affine.turn(tooth.axis_deg)((1, 0))
    return across * dot(tooth.points["CEJ-m"] - tooth.points["CEJ-d"], across)


def _middle(tooth: LabelledTooth) -> Array:
    return np.asarray(corners(tooth.box).mean(axis=0))


def _named(tooth: LabelledTooth) -> str:
    return f"the tooth at {place(_middle(tooth))}"

"""Looks through a data set for what will hurt training, calibration or a reported figure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

from dentometry.core.errors import RefusedError, UsageError
from dentometry.core.radiograph import Pixels
from dentometry.datasets import selection
from dentometry.datasets.repeats import repeats, thumbnail
from dentometry.datasets.sample import Points, Sample
from dentometry.datasets.splits import roles_of
from dentometry.datasets.survey import Remark
from dentometry.evaluation import label_faults, mirroring
from dentometry.io.reader import read


@dataclass(frozen=True)
class Checked:
    samples: list[Sample]
    remarks: list[Remark]


def check(folder: Path) -> Checked:
    try:
        found = selection.survey(folder)
    except UsageError as error:
        if not selection.is_data_set(folder):
            raise
        return Checked([], [Remark(folder, str(error))])
    samples = found.samples
    remarks = [Remark(r.place, f"passed over: {r.text}", r.hurts) for r in found.passed_over]
    if not samples:
        remarks.append(Remark(folder, "it has no labelled image that can be used"))
    remarks += _of_images(samples, folder)
    return Checked(samples, sorted(dict.fromkeys(remarks), key=lambda one: str(one.place)))


def _of_images(samples: Sequence[Sample], folder: Path) -> Iterator[Remark]:
    cephalograms = [sample for sample in samples if sample.kind == "ceph"]
    yield from (Remark(s.path, fault) for s, fault in label_faults.missing_landmarks(cephalograms))
    thumbnails: dict[Sample, Pixels] = {}
    uprights: dict[Sample, Points] = {}
    for sample in samples:
        faults = [
            *sample.notes,
            *label_faults.missing_keypoints(sample),
            *label_faults.placeholders(sample),
            *label_faults.doubled_points(sample),
            *label_faults.swapped_sides(sample),
        ]
        try:
            radiograph = read(sample.path)
        except RefusedError as error:
            faults.append(str(error).removeprefix(f"{sample.path}: "))
        else:
            thumbnails[sample] = thumbnail(radiograph.pixels)
            faults += label_faults.points_outside(sample, radiograph.size)
            faults += label_faults.impossible_spacing(sample, radiograph.size)
            if sample.teeth and mirroring.has_mirrored_teeth(sample, radiograph):
                faults.append("its labels are mirrored: they fit the teeth of the flipped image")
            if sample.landmarks and (upright := mirroring.upright_landmarks(sample, radiograph)):
                uprights[sample] = upright
        yield from (Remark(sample.path, fault) for fault in faults)
    if uprights:
        yield from (Remark(s.path, fault) for s, fault in mirroring.mirrored_faces(uprights))
    yield from _leaks(samples, thumbnails, folder)


def _leaks(
    samples: Sequence[Sample], thumbnails: dict[Sample, Pixels], folder: Path
) -> Iterator[Remark]:
    apart = _splits_apart(samples)

    def parted(a: Sample, b: Sample) -> tuple[str, str] | None:
        pairs = [pair for pair in product(a.splits, b.splits) if pair in apart]
        return min(pairs, key=apart.__getitem__, default=None)

    def named(sample: Sample) -> Path:
        inside = sample.path.is_relative_to(folder)
        return sample.path.relative_to(folder) if inside else sample.path

    for sample in samples:
        if len(roles := roles_of(sample.splits)) > 1:
            yield Remark(sample.path, f"the same image is in {' and in '.join(roles)}")
    readable, repeated = list(thumbnails), set()
    for pair in repeats(list(thumbnails.values())):
        first, second = (readable[index] for index in pair)
        repeated.add(second)
        if splits := parted(first, second):
            text = f"in {splits[1]}, but the same image as {named(first)} in {splits[0]}"
            yield Remark(second.path, text)
        else:
            yield Remark(second.path, f"repeats {named(first)} within its split", hurts=False)
    firsts: dict[str, Sample] = {}
    for sample in samples:
        if sample.patient and sample not in repeated:
            first = firsts.setdefault(sample.patient, sample)
            if splits := parted(first, sample):
                text = f"in {splits[1]}, but the same patient as {named(first)} in {splits[0]}"
                yield Remark(sample.path, text)


def _splits_apart(samples: Sequence[Sample]) -> dict[tuple[str, str], tuple[int, str, str]]:
    """Pairs of splits that share no image, each with its rank: the widest say the most."""
    members = defaultdict(set)
    for sample in samples:
        for split in sample.splits:
            members[split].add(sample)
    apart: dict[tuple[str, str], tuple[int, str, str]] = {}
    for a, b in combinations(members, 2):
        # Two roles are apart even where some image is listed in both.
        if members[a].isdisjoint(members[b]) or len(roles_of((a, b))) > 1:
            size = len(members[a]) + len(members[b])
            apart |= {(a, b): (-size, a, b), (b, a): (-size, b, a)}
    return apart

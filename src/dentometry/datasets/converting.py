"""Writes a data set, or a part of one, in another layout."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path

from dentometry.core.errors import UsageError
from dentometry.datasets import coco, yolo_pose
from dentometry.datasets.sample import Sample
from dentometry.datasets.selection import is_data_set, load_set, select
from dentometry.datasets.splits import FOLDS, completed

WRITERS = {"coco": coco.write, "yolo-pose": yolo_pose.write}


def write_copy(
    folder: Path, layout: str, out: Path, splits: Sequence[str] = (), limit: int | None = None
) -> list[Sample]:
    """Returns the samples that were written."""
    if is_data_set(folder) and out.resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"{out} lies within the data set; name a folder outside it")
    samples = select(folder, splits) if splits else load_set(folder)
    if limit is not None and limit < len(samples):
        # Of the old folds, a few images might leave none to calibrate on.
        dealt = {"fit", "tune", "all", *FOLDS}
        samples = completed([replace(s, splits=s.splits - dealt) for s in spread(samples, limit)])
    WRITERS[layout](samples, out)
    return samples


def spread(samples: Sequence[Sample], count: int) -> list[Sample]:
    """As many from each device as it can give, at even steps through its images."""
    by_device = defaultdict(list)
    for sample in samples:
        by_device[sample.device].append(sample)
    in_turns = (sample for turn in zip_longest(*by_device.values()) for sample in turn if sample)
    devices = [sample.device for sample in islice(in_turns, count)]
    chosen = set()
    for device, own in by_device.items():
        share = devices.count(device)
        chosen |= {own[(2 * step + 1) * len(own) // (2 * share)] for step in range(share)}
    return [sample for sample in samples if sample in chosen]

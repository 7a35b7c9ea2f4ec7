"""The Aariz cephalograms (Khalid et al.), in their published layout."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from dentometry.core.tables import read_table
from dentometry.datasets.sample import Points, Sample, mean_of_readers

MARKER = "cephalogram_machine_mappings.csv"
CREDIT = (
    "Khalid et al., 'Aariz: A Benchmark Dataset for Automatic Cephalometric Landmark Detection "
    "and CVM Stage Classification. Labelled by its junior and senior orthodontists. CC BY 4.0."
)
TUNING_IMAGES = 40
NAMES = {
    "LIT": "L1", "UIT": "U1", "LIA": "L1A", "UIA": "U1A", "LMT": "L6", "UMT": "U6",
    "LPM": "L5", "UPM": "U5", "Li": "LL", "Ls": "UL", "Pog`": "PogS", "N`": "NS", "Pn": "Prn",
}  # fmt: skip


def holds(folder: Path) -> bool:
    return (folder / MARKER).exists()


def load(folder: Path) -> list[Sample]:
    """Splits: `train`, which is `fit` and `tune` together, `valid` and `test`.

    Some files are in the set twice. `valid-unseen` leaves out those that `train` also has.
    """
    table = read_table(folder / MARKER, "cephalogram_id", "machine", "pixel_size")
    rows = {row["cephalogram_id"]: row for row in table}
    training = sorted(path.stem for path in folder.glob("train/Cephalograms/*"))
    tuning = training[4::8][:TUNING_IMAGES]
    samples = []
    for path in sorted(folder.glob("*/Cephalograms/*")):
        if path.stem not in rows:
            continue
        split = path.parents[1]
        labels = split / "Annotations" / "Cephalometric Landmarks"
        readers = {
            reader.lower(): _points(labels / f"{reader} Orthodontists" / f"{path.stem}.json")
            for reader in ("Junior", "Senior")
        }
        splits = {split.name}
        if split.name == "train":
            splits.add("tune" if path.stem in tuning else "fit")
        samples.append(
            Sample(
                name=path.stem,
                path=path,
                kind="ceph",
                dataset="aariz",
                splits=frozenset(splits),
                device=rows[path.stem]["machine"],
                spacing_mm=rows[path.stem].number("pixel_size"),
                landmarks=mean_of_readers(readers),
                readers=readers,
            )
        )
    trained = {sample.digest() for sample in samples if "train" in sample.splits}
    return [
        replace(sample, splits=sample.splits | {"valid-unseen"})
        if "valid" in sample.splits and sample.digest() not in trained
        else sample
        for sample in samples
    ]


def _points(path: Path) -> Points:
    return {
        NAMES.get(point["symbol"], point["symbol"]): np.array(
            [point["value"]["x"], point["value"]["y"]], dtype=float
        )
        for point in json.loads(path.read_bytes())["landmarks"]
    }

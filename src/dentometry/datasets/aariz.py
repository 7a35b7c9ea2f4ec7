"""The Aariz cephalograms (Khalid et al.), in their published layout."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from dentometry.core.errors import RefusedError
from dentometry.core.tables import read_table
from dentometry.datasets.sample import Sample, mean_of_readers
from dentometry.datasets.survey import Remark, Survey
from dentometry.datasets.tracings import Mark, by_reader

MARKER = "cephalogram_machine_mappings.csv"
CREDIT = (
    "Khalid et al., 'Aariz: A Benchmark Dataset for Automatic Cephalometric Landmark Detection "
    "and CVM Stage Classification. Labelled by its junior and senior orthodontists. CC BY 4.0."
)
LABELS = "Annotations/Cephalometric Landmarks"
TUNING_IMAGES = 40
LEFT_OUT_DEVICE = "Hyperion X5"
NAMES = {
    "LIT": "L1", "UIT": "U1", "LIA": "L1A", "UIA": "U1A", "LMT": "L6", "UMT": "U6",
    "LPM": "L5", "UPM": "U5", "Li": "LL", "Ls": "UL", "Pog`": "PogS", "N`": "NS", "Pn": "Prn",
}  # fmt: skip


def holds(folder: Path) -> bool:
    return (folder / MARKER).exists()


def survey(folder: Path) -> Survey:
    """Splits: `train`, which is `fit` and `tune` together, `valid` and `test`.

    Some files are in the set twice. `valid-unseen` leaves out those that `train` also has.
    `train` is also `left-out`, one device's images, with `fit-rest` and `tune-rest`.
    """
    table = read_table(folder / MARKER, "cephalogram_id", "machine", "pixel_size")
    rows = {row["cephalogram_id"]: row for row in table}
    training = sorted(
        path.stem for path in folder.glob("train/Cephalograms/*") if path.stem in rows
    )
    tuning = training[4::8][:TUNING_IMAGES]
    images = sorted(folder.glob("*/Cephalograms/*"))
    stems = {path.stem for path in images}
    labels = sorted(folder.glob(f"*/{LABELS}/Senior Orthodontists/[!.]*.json"))
    passed_over = [Remark(p, "its image is missing") for p in labels if p.stem not in stems]
    unlisted = {path.stem for path in labels} - rows.keys()
    passed_over += [Remark(p, f"{MARKER} has no row for it") for p in images if p.stem in unlisted]
    samples = []
    for path in images:
        if path.stem not in rows:
            continue
        split = path.parents[1]
        try:
            marks = [*_marks(path, "Junior"), *_marks(path, "Senior")]
        except RefusedError as error:
            passed_over.append(Remark(path, str(error)))
            continue
        notes: list[str] = []
        readers = by_reader(marks, notes)
        splits, device = {split.name}, rows[path.stem]["machine"]
        if split.name == "train":
            part = "tune" if path.stem in tuning else "fit"
            splits |= {part, "left-out" if device == LEFT_OUT_DEVICE else f"{part}-rest"}
        samples.append(
            Sample(
                name=path.stem,
                path=path,
                kind="ceph",
                dataset="aariz",
                splits=frozenset(splits),
                device=device,
                spacing_mm=rows[path.stem].number("pixel_size"),
                landmarks=mean_of_readers(readers),
                readers=readers,
                notes=tuple(notes),
            )
        )
    trained = {sample.digest() for sample in samples if "train" in sample.splits}
    samples = [
        replace(sample, splits=sample.splits | {"valid-unseen"})
        if "valid" in sample.splits and sample.digest() not in trained
        else sample
        for sample in samples
    ]
    return Survey(samples, passed_over)


def _marks(image: Path, reader: str) -> list[Mark]:
    path = image.parents[1] / LABELS / f"{reader} Orthodontists" / f"{image.stem}.json"
    try:
        return [
            Mark(
                NAMES.get(point["symbol"], point["symbol"]),
                np.array([float(point["value"]["x"]), float(point["value"]["y"])]),
                reader.lower(),
            )
            for point in json.loads(path.read_bytes())["landmarks"]
        ]
    except (OSError, KeyError, TypeError, ValueError):
        raise RefusedError(f"{path} is missing or damaged") from None

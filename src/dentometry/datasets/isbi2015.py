"""The ISBI 2015 challenge's cephalograms (Wang et al.), in the challenge's layout."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from dentometry.core.errors import RefusedError
from dentometry.core.tables import read_table
from dentometry.datasets.image_headers import plain_header
from dentometry.datasets.sample import Points, Sample, mean_of_readers
from dentometry.datasets.survey import Remark, Survey

MARKER = "AnnotationsByMD"
_WANG = (
    "Wang et al., A benchmark for comparison of dental radiography analysis algorithms, Medical "
    "Image Analysis 31:63-76 (2016), labelled by two orthodontists"
)
CREDIT = f"{_WANG}. It states no licence."
CREDIT_WITH_EXTRAS = (
    f"{_WANG}; further landmarks by the clinicians of the CL-Detection 2023 challenge. "
    "Neither states a licence."
)
SIZE, SPACING_MM = (1935, 2400), 0.1
LANDMARKS = (
    "S", "N", "Or", "Po", "A", "B", "Pog", "Me", "Gn", "Go",
    "L1", "U1", "UL", "LL", "Sn", "PogS", "PNS", "ANS", "Ar",
)  # fmt: skip
# The other extra points are not ours, or are other points under our names (U6, L6, Co).
EXTRA_LANDMARKS = ("U1A", "L1A", "Prn", "NS", "Ba", "Pt", "G", "MeS")
REPEATS_OF_TRAINING = frozenset(
    (173, 201, 275, 276, *range(279, 284), 285, 287, 288, 289, 291, 292, 293, 295, 296, 297, 299)
)
SPARE_IMAGES = 40
_RESIZED = f"it is not the challenge's {SIZE[0]} × {SIZE[1]} pixels, so its spacing is unknown"


def holds(folder: Path) -> bool:
    return (folder / MARKER).exists()


def survey(folder: Path) -> Survey:
    """Splits: `train` (`fit` and `tune`), `test` (`test1` and `test2`) and `test1-unseen`.

    For models that may learn from the whole set there is `pool`: all but `spare`, which are the
    last images that have the extra landmarks.
    """
    extras = _extras(folder / "extra_landmarks.csv")
    spare = sorted(extras)[-SPARE_IMAGES:]
    images = sorted(folder.glob("RawImage/*/[0-9][0-9][0-9].*"), key=lambda path: path.name)
    stems = {path.stem for path in images}
    labels = sorted(folder.glob(f"{MARKER}/400_senior/[0-9][0-9][0-9].txt"))
    passed_over = [Remark(p, "its image is missing") for p in labels if p.stem not in stems]
    samples = []
    for path in images:
        number = int(path.stem)
        try:
            readers = {
                reader: _points(folder / MARKER / f"400_{reader}" / f"{path.stem}.txt")
                for reader in ("junior", "senior")
            }
        except RefusedError as error:
            passed_over.append(Remark(path, str(error)))
            continue
        is_resized = (header := plain_header(path)) is not None and header.size != SIZE
        samples.append(
            Sample(
                name=path.stem,
                path=path,
                kind="ceph",
                dataset="isbi2015",
                splits=frozenset({*_splits(number), "spare" if number in spare else "pool"}),
                device="ISBI 2015",
                spacing_mm=None if is_resized else SPACING_MM,
                landmarks=mean_of_readers(readers) | extras.get(number, {}),
                readers=readers,
                notes=(_RESIZED,) if is_resized else (),
                credit=CREDIT_WITH_EXTRAS if extras else None,
            )
        )
    return Survey(samples, passed_over)


def _splits(number: int) -> set[str]:
    if number <= 150:
        return {"train", "tune" if number % 5 == 0 else "fit"}
    if number > 300:
        return {"test", "test2"}
    return {"test", "test1"} | (set() if number in REPEATS_OF_TRAINING else {"test1-unseen"})


def _points(path: Path) -> Points:
    try:
        rows = np.loadtxt(path, delimiter=",", max_rows=len(LANDMARKS), encoding="utf-8-sig")
    except OSError:
        raise RefusedError(f"{path} is missing") from None
    except ValueError:
        rows = np.empty(0)
    if rows.shape != (len(LANDMARKS), 2) or not np.isfinite(rows).all():
        raise RefusedError(f"{path} is missing points: it must start with 19 lines of x,y")
    return dict(zip(LANDMARKS, rows, strict=True))


def _extras(path: Path) -> dict[int, Points]:
    extras: dict[int, Points] = defaultdict(dict)
    for row in read_table(path, "image", "landmark", "x", "y") if path.exists() else ():
        if row["landmark"] in EXTRA_LANDMARKS:
            point = np.array([row.number("x"), row.number("y")])
            extras[int(row.number("image"))][row["landmark"]] = point
    return dict(extras)

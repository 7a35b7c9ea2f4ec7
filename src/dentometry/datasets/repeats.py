"""Finds the same picture twice, though it was saved again, resized, mirrored or re-windowed."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from dentometry.core.radiograph import Pixels

SIDE = 128
COARSE_SIDE = 32
# As correlations. On ISBI and Aariz, repeats reach 0.97 and 0.95, and other pairs 0.85 and 0.57.
LEAST_COARSE, LEAST_FINE = 0.85, 0.75
BLOCK = 1024

Detail = NDArray[np.float32]


def thumbnail(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA))


def repeats(thumbnails: Sequence[Pixels]) -> Iterator[tuple[int, int]]:
    """Pairs of indices, the lower first.

    One matrix product screens all pairs, in far less time than the images take to read.
    """
    if not thumbnails:
        return
    coarse = np.array([_detail(one, COARSE_SIDE, 1.5) for one in thumbnails])
    rows = coarse.reshape(len(coarse), -1)
    views = {step: coarse[:, :, ::step].reshape(len(coarse), -1) for step in (1, -1)}
    for start in range(0, len(rows), BLOCK):
        found = set()
        for step, view in views.items():
            alike = np.abs(rows[start : start + BLOCK] @ view[start:].T) > LEAST_COARSE
            for a, b in (np.argwhere(np.triu(alike, 1)) + start).tolist():
                if _are_one(thumbnails[a], thumbnails[b][:, ::step]):
                    found.add((a, b))
        yield from sorted(found)


def _are_one(a: Pixels, b: Pixels) -> bool:
    """A negative correlates as well as its original, with the other sign."""
    return bool(abs((_detail(a, SIDE, 2.0) * _detail(b, SIDE, 2.0)).sum()) > LEAST_FINE)


def _detail(thumbnail: Pixels, side: int, blur: float) -> Detail:
    """Texture at even contrast, of unit length. All skulls, frames and rulers share the rest."""
    small = cv2.resize(thumbnail.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
    rim = side // 16
    detail = (small - cv2.GaussianBlur(small, (0, 0), blur))[rim:-rim, rim:-rim]
    detail = detail / (np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 2 * blur)) + 0.5)
    detail -= detail.mean()
    return np.asarray(detail / max(float(np.linalg.norm(detail)), 1.0), dtype=np.float32)

"""Split-conformal scaling: the factor at which regions or intervals hold 95% of held-out truths."""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil

import numpy as np

from dentometry.core.errors import UsageError
from dentometry.core.landmark import COVERAGE

TYPICAL_PERCENTILE = 90
POOLING = 15
"""A key's own evidence counts as much as all keys' together once it has this many truths."""
FEWEST = ceil(round(COVERAGE / (1 - COVERAGE), 6))
"""With fewer truths, even the largest of their errors would hold under 95% of new ones."""


def scales(reaches: Iterable[tuple[str, float]]) -> dict[str, float]:
    """For each key, from its reaches: the factors at which each of its truths was just held.

    A few dozen images cannot give each key its own 95th percentile. So keys are first evened out
    by a steadier one, and a single conformal quantile over all of them sets the size.
    """
    by_key = defaultdict(list)
    for key, reach in reaches:
        by_key[key].append(max(reach, 1e-6))
    count = sum(map(len, by_key.values()))
    rank = ceil((count + 1) * COVERAGE)
    if count < FEWEST:
        raise UsageError(f"{count} labelled values are too few to calibrate on; give more images")
    overall = np.percentile(np.concatenate(list(by_key.values())), TYPICAL_PERCENTILE)
    typical = {
        key: overall
        * (np.percentile(own, TYPICAL_PERCENTILE) / overall) ** (len(own) / (len(own) + POOLING))
        for key, own in by_key.items()
    }
    evened = np.sort([reach / typical[key] for key, own in by_key.items() for reach in own])
    return {key: float(f"{evened[rank - 1] * value:.4g}") for key, value in typical.items()}

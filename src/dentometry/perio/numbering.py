"""Suggests FDI numbers for a row of teeth."""

from typing import Literal

import numpy as np

from dentometry.core.geometry import Array

Numbering = Literal["fdi", "universal"]
FDI_NUMBERS = [10 * quadrant + position for quadrant in (1, 2, 3, 4) for position in range(1, 9)]
PLACES = np.array([-8, -7, -6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 7, 8])
"""The arch from left to right. Left of the midline, where places are negative, mesial is right."""
SKIP_COST = 2.5
"""In log odds, for each tooth that a numbering skips beyond, or short of, what the gap shows."""


def places_in_arch(positions: Array, mesial_right: Array, gaps: Array) -> list[int]:
    """The likeliest places of teeth given from left to right, no two the same and all in order.

    `positions` (teeth, 8) are log probabilities, `mesial_right` log odds, and `gaps` the number of
    teeth that would fit between each tooth and the next.
    """
    evidence = positions[:, np.abs(PLACES) - 1] - np.sign(PLACES) * mesial_right[:, None] / 2
    order = np.arange(len(PLACES))
    skipped = order - order[:, None] - 1
    best, routes = evidence[0], [[int(place)] for place in PLACES]
    for gap, next_evidence in zip(gaps, evidence[1:], strict=True):
        totals = best[:, None] - np.where(skipped < 0, 1e6, SKIP_COST * np.abs(skipped - gap))
        routes = [[*routes[i], int(p)] for i, p in zip(totals.argmax(axis=0), PLACES, strict=True)]
        best = totals.max(axis=0) + next_evidence
    return routes[int(best.argmax())]


def fdi_number(position: int, upper: bool, patients_right: bool) -> int:
    quadrant = (1 if patients_right else 2) if upper else (4 if patients_right else 3)
    return 10 * quadrant + position


def on_other_side(fdi: int) -> int:
    return fdi + (10 if fdi // 10 % 2 else -10)


def number_in(numbering: Numbering, fdi: int) -> str:
    """Universal numbers get the usual "#", since 11 to 32 are FDI numbers of other teeth too."""
    if numbering == "fdi":
        return str(fdi)
    quadrant, position = divmod(fdi, 10)
    return f"#{8 * quadrant + 1 - position if quadrant % 2 else 8 * (quadrant - 1) + position}"

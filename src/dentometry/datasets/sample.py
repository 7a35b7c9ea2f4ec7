"""The one type that every data set is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from dentometry.core.geometry import Array, Box
from dentometry.core.radiograph import Kind
from dentometry.io.files import digest_of

Points = dict[str, Array]


def stack(points: Points, names: Sequence[str]) -> Array:
    """The named points as rows, NaN where one is not labelled."""
    return np.array([points.get(name, (np.nan, np.nan)) for name in names], dtype=float)


def mean_of_readers(readers: dict[str, Points]) -> Points:
    """Of those who placed each point."""
    names = dict.fromkeys(name for points in readers.values() for name in points)
    return {
        name: np.mean([points[name] for points in readers.values() if name in points], axis=0)
        for name in names
    }


@dataclass(frozen=True, eq=False)
class LabelledTooth:
    roots: int
    box: Box
    outline: Array
    axis_deg: float
    points: Points
    position: int | None
    """From 1, the central incisor, to 8."""
    mesial_known: bool
    furcation: Literal["healthy", "involved", "doubtful"] | None
    outlined: bool = True
    """Otherwise the outline only stands in for one, and is not taught."""
    left_alone: frozenset[str] = frozenset()
    """As in `Sample`."""
    roots_known: bool = True
    """Otherwise `roots` is a guess, from the apexes that were labelled and the tooth's shape."""
    apex_cut: bool = False
    """Whether a missing apex is known to be out of the picture, and not just unlabelled."""


@dataclass(frozen=True, eq=False)
class LabelledFinding:
    kind: Literal["ARR", "PLS"]
    box: Box
    doubtful: bool
    point: Array | None
    """The lowest point of a resorbed ridge."""
    line: Array | None
    """The course of a widened ligament space."""
    left_alone: bool = False
    """As in `Sample`, of its point."""


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    path: Path
    kind: Kind
    dataset: str
    splits: frozenset[str]
    device: str
    spacing_mm: float | None = None
    landmarks: Points = field(default_factory=dict)
    readers: dict[str, Points] = field(default_factory=dict)
    jaw: Literal["upper", "lower"] | None = None
    teeth: tuple[LabelledTooth, ...] = ()
    unmeasurable: tuple[Box, ...] = ()
    """Cut, unerupted and primary teeth, stumps, pontics and implants: neither hit nor miss."""
    findings: tuple[LabelledFinding, ...] = ()
    patient: str | None = None
    notes: tuple[str, ...] = ()
    """What its reader had to leave out or could not match."""
    aspect: float = 1.0
    """A pixel's height over its width. `spacing_mm` is the width."""
    left_alone: frozenset[str] = frozenset()
    """Landmarks that are a model's own, approved but not moved: to train on, not calibrate on."""
    credit: str | None = None
    """Whom a model that learns from it must credit. By default, its layout's `CREDIT`."""
    findings_known: bool = True
    """Otherwise nobody looked for ARR or PLS, so their absence teaches nothing."""

    def digest(self) -> str:
        return digest_of(self.path)[:10]

"""The mean and standard deviation of each figure over the folds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dentometry.evaluation.scorecard import Cell, Table, mean


@dataclass(frozen=True)
class Spread:
    mean: float | None
    sd: float | None
    """Of the sample. It takes two folds."""
    folds: tuple[float | None, ...]
    """A fold with no figure, as for a class that it has no label of, is left out of both."""

    @classmethod
    def of(cls, figures: Iterable[float | None]) -> "Spread":
        folds = tuple(figures)
        known = [figure for figure in folds if figure is not None]
        return cls(mean(known), float(np.std(known, ddof=1)) if len(known) > 1 else None, folds)


@dataclass(frozen=True)
class Summary:
    title: str
    columns: list[str]
    rows: list[list[str | Spread]]


def summarise(tables: Mapping[str, Sequence[Sequence[Table]]]) -> list[Summary]:
    """From each method's tables of each fold, to tables that hold all methods."""
    first = next(iter(tables.values()))[0]
    return [
        Summary(
            table.title,
            ["method", *table.columns],
            [
                [method, *map(_over_folds, zip(*rows, strict=True))]
                for method, folds in tables.items()
                for rows in zip(*(fold[index].rows for fold in folds), strict=True)
            ],
        )
        for index, table in enumerate(first)
    ]


def _over_folds(cells: Sequence[Cell]) -> str | Spread:
    if isinstance(cells[0], str):
        return cells[0]
    return Spread.of(cell for cell in cells if not isinstance(cell, str))

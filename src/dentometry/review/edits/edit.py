"""What all edits share."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from dentometry.analysis.measuring import measured
from dentometry.core.errors import UsageError
from dentometry.core.geometry import extent, inside
from dentometry.io.result import Record, Result

Position = tuple[float, float]
Item = TypeVar("Item")


class Edit(Record):
    def apply(self, result: Result, norms: Path | None = None) -> Result:
        """`norms` is the user's own file of them, if any."""
        if result.review.state == "approved":
            raise UsageError("This result is approved. Reopen it to change it.")
        review = result.review.as_corrected()
        return measured(self.change(result.model_copy(update={"review": review}), norms))

    @abstractmethod
    def change(self, result: Result, norms: Path | None) -> Result: ...


def item(items: Sequence[Item], index: int) -> Item:
    if not 0 <= index < len(items):
        raise UsageError("This image has no such tooth or finding.")
    return items[index]


def replaced(items: Sequence[Item], index: int, *others: Item) -> list[Item]:
    return [*items[:index], *others, *items[index + 1 :]]


def noted(result: Result, change: str) -> Result:
    review = result.review.model_copy(update={"changes": (*result.review.changes, change)})
    return result.model_copy(update={"review": review})


def check_in_image(result: Result, *positions: Position) -> None:
    if not inside(np.array(positions), extent((result.image.width, result.image.height))).all():
        raise UsageError("That lies outside the image.")

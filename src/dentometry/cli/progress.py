"""How far a run is: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from dentometry.cli.messages import say

T = TypeVar("T")
LINE_EVERY_S = 30


@contextmanager
def progress(items: Iterable[T], total: int, what: str) -> Iterator[Iterable[T]]:
    """Gives the items back, and counts each when the next is asked for."""
    if total < 2:
        yield items
        return
    from rich import progress as bars
    from rich.console import Console

    has_bar = sys.stderr.isatty()
    bar = bars.Progress(
        what,
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        "left",
        console=Console(stderr=True, soft_wrap=True),
        refresh_per_second=2,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not has_bar,
    )
    bar.add_task(what, total=total)

    def counted() -> Iterator[T]:
        [task], said = bar.tasks, time.monotonic()
        for item in items:
            yield item
            bar.advance(task.id)
            if not has_bar and task.time_remaining and time.monotonic() - said > LINE_EVERY_S:
                left, said = timedelta(seconds=task.time_remaining), time.monotonic()
                say(f"{what}: {task.completed:.0f} of {total}, {left} left.")

    with bar:
        yield counted()

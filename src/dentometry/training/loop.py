"""The one training loop. It resumes, and runs as one process or as many."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

import cv2
import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import InitProcessGroupKwargs, broadcast_object_list
from torch.utils.data import DataLoader, Dataset

from dentometry.core.errors import UsageError
from dentometry.models.picture import Image
from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.thinning import load, thin
from dentometry.training.optimiser import Optimiser, Schedule
from dentometry.training.tasks.task import Task

log = logging.getLogger(__name__)
CHECKPOINT_SECONDS = 60.0
LONGEST_STEP_SECONDS = 30.0
"""A longer step was a pause, or a laptop asleep, and is not taken from the budget."""
MOST_LOADERS = 6
THINNING_CROPS = 96


@cache
def processes() -> Accelerator:
    """This process's place among those that `accelerate launch` started, if it did."""
    # The others wait for as long as the first one calibrates.
    patience = InitProcessGroupKwargs(backend=None, timeout=timedelta(days=1))
    return Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=[patience])


def use_threads(threads: int | None) -> None:
    torch.set_num_threads(threads or torch.get_num_threads())


class _Batches(Dataset[tuple[Image, dict[str, Image]]]):
    """Drawn by the step's number, so that a resumed run sees what an unbroken one would."""

    def __init__(self, task: Task, size: int, seed: list[int]) -> None:
        self.task, self.size, self.seed = task, size, seed

    def __getitem__(self, step: int) -> tuple[Image, dict[str, Image]]:
        return self.task.batch(np.random.default_rng([step, *self.seed]), self.size)


def _one_thread(_loader: int) -> None:
    cv2.setNumThreads(0)


@contextmanager
def _without_denormals() -> Iterator[None]:
    """They slow a processor down many times. The setting reaches the caller's arithmetic too."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_denormals()
def fit(
    task: Task, schedule: Schedule, checkpoint: Path, initialise: Callable[[Architecture], object]
) -> Architecture:
    """Train until the budget is spent, going on from the checkpoint if there is one.

    Each process draws batches of its own. Only the first reads and writes the run's files.
    """
    team = processes()
    torch.manual_seed(team.process_index)
    network = task.network()
    start = _start(network, task, schedule, checkpoint, initialise) if team.is_main_process else {}
    [start] = broadcast_object_list([start])
    load(network, start["network"])
    network.to(device=team.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser, step, spent = Optimiser(network, schedule), start["step"], start["seconds"]
    if step:
        optimiser.resume(start)
    shared = team.prepare_model(network)

    # Beside a GPU the cores are free to prepare its batches.
    loaders = min(torch.get_num_threads(), MOST_LOADERS) if team.device.type == "cuda" else 0
    drawn = _Batches(task, schedule.batch, [*checkpoint.stem.encode(), team.process_index])
    batches = iter(
        DataLoader(
            drawn, None, sampler=count(step), num_workers=loaders, worker_init_fn=_one_thread
        )
    )
    saved_at, losses = spent, []
    while (progress := schedule.progress(step, spent)) < 1:
        started = monotonic()
        crops, targets = next(batches)
        outputs = shared(crops.to(team.device, memory_format=torch.channels_last))
        loss = task.loss(outputs, {name: one.to(team.device) for name, one in targets.items()})
        network.zero_grad()
        team.backward(loss)
        if not torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0).isfinite():
            raise UsageError(f"{checkpoint.stem} has diverged; give it a lower rate in the recipe")
        optimiser.step(schedule.rate_at(progress))
        # The processes share one clock, so that all stop at the same step.
        lasted = loss.new_tensor(min(monotonic() - started, LONGEST_STEP_SECONDS))
        mean_loss, seconds = team.reduce(torch.stack([loss.detach(), lasted]), "mean").tolist()
        losses.append(mean_loss)
        step, spent = step + 1, spent + seconds
        progress = schedule.progress(step, spent)
        if team.is_main_process and (spent - saved_at >= CHECKPOINT_SECONDS or progress >= 1):
            state = {"network": network.state_dict(), "step": step, "seconds": spent}
            _save(checkpoint, state | optimiser.state())
            done = f"{min(progress, 1):.0%} in {spent / 60:.1f} min, step {step}"
            log.info("%s: %s, loss %.3f", checkpoint.stem, done, np.mean(losses))
            saved_at, losses = spent, []
    team.free_memory()
    return network.cpu().eval()


def _start(
    network: Architecture,
    task: Task,
    schedule: Schedule,
    checkpoint: Path,
    initialise: Callable[[Architecture], object],
) -> dict[str, Any]:
    if checkpoint.exists():
        return dict(torch.load(checkpoint, "cpu", weights_only=True))
    initialise(network)
    if schedule.thin < 1:
        crops, _ = task.batch(np.random.default_rng(0), THINNING_CROPS)
        thin(network, schedule.thin, torch.from_numpy(crops))
    return {"network": network.state_dict(), "step": 0, "seconds": 0.0}


def _save(path: Path, state: dict[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)

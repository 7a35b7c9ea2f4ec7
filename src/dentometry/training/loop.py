"""The one training loop. It runs for a time, not for a number of steps, and resumes."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import numpy as np
import torch

from dentometry.training.network import Network
from dentometry.training.optimiser import Optimiser
from dentometry.training.tasks.task import Task

log = logging.getLogger(__name__)
CHECKPOINT_SECONDS = 60.0
WARM_UP = 0.03
LONGEST_STEP_SECONDS = 10.0
"""A longer step was a pause, or a laptop asleep, and is not taken from the budget."""


@dataclass(frozen=True)
class Schedule:
    minutes: float
    batch: int
    rate: float

    def __post_init__(self) -> None:
        if not (self.minutes > 0 and self.batch > 1 and 0 < self.rate < 1):
            raise ValueError("minutes must be above 0, batch above 1, and rate between 0 and 1")


def rate_at(progress: float) -> float:
    """A short rise, then a straight fall to zero."""
    return min(0.1 + progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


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
    task: Task, schedule: Schedule, checkpoint: Path, initialise: Callable[[Network], None]
) -> Network:
    """Train until the budget is spent, going on from the checkpoint if there is one."""
    torch.manual_seed(0)
    network = Network(task.design)
    saved = torch.load(checkpoint, "cpu", weights_only=True) if checkpoint.exists() else None
    if saved:
        network.load_state_dict(saved["network"])
    else:
        initialise(network)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device=device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = Optimiser(network)
    step, spent = (saved["step"], saved["seconds"]) if saved else (0, 0.0)
    if saved:
        optimiser.adam.load_state_dict(saved["adam"])
        optimiser.momenta = {name: value.to(device) for name, value in saved["momenta"].items()}

    budget, saved_at, losses = schedule.minutes * 60, spent, []
    while spent < budget:
        started = monotonic()
        rng = np.random.default_rng([step, *checkpoint.stem.encode()])
        crops, targets = task.batch(rng, schedule.batch)
        outputs = network(torch.from_numpy(crops).to(device, memory_format=torch.channels_last))
        loss = task.loss(outputs, {k: torch.from_numpy(v).to(device) for k, v in targets.items()})
        network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, error_if_nonfinite=True)
        optimiser.step(schedule.rate * rate_at(spent / budget))
        losses.append(loss.item())
        step += 1
        spent += min(monotonic() - started, LONGEST_STEP_SECONDS)
        if spent - saved_at >= CHECKPOINT_SECONDS or spent >= budget:
            _save(checkpoint, network, optimiser, step, spent)
            progress = f"{spent / 60:.1f} of {schedule.minutes:g} min, step {step}"
            log.info("%s: %s, loss %.3f", checkpoint.stem, progress, np.mean(losses))
            saved_at, losses = spent, []
    return network.cpu().eval()


def _save(path: Path, network: Network, optimiser: Optimiser, step: int, seconds: float) -> None:
    state = {
        "network": network.state_dict(),
        "adam": optimiser.adam.state_dict(),
        "momenta": optimiser.momenta,
        "step": step,
        "seconds": seconds,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)

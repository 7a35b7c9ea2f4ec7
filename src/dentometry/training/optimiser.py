"""How long and how fast a network learns: Muon for its filters and Adam for the rest."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from dentometry.training.networks.architecture import Architecture

MOMENTUM = 0.9
WARM_UP = 0.03


@dataclass(frozen=True)
class Schedule:
    minutes: float
    batch: int
    rate: float
    steps: int | None = None
    """If given, the run takes these however long they last, and `minutes` is only a guide."""
    muon: bool = True
    """Otherwise Adam moves every weight."""
    decay: float = 0.0
    """Half of this times the filters' squared weights is added to the loss."""
    thin: float = 1.0
    """Before it learns, the network's blocks are cut down inside to this share of their width."""

    def __post_init__(self) -> None:
        if not (self.minutes > 0 and self.batch > 1 and 0 < self.rate < 1):
            raise ValueError("minutes must be above 0, batch above 1, and rate between 0 and 1")
        if not 0 < self.thin <= 1:
            raise ValueError("thin must be above 0 and at most 1")
        if self.decay < 0 or (self.steps is not None and self.steps < 1):
            raise ValueError("steps must be above 0, and decay not below it")

    def progress(self, step: int, seconds: float) -> float:
        return step / self.steps if self.steps else seconds / (60 * self.minutes)

    def rate_at(self, progress: float) -> float:
        """A short rise, then a straight fall to zero."""
        return self.rate * min(0.1 + progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


class Optimiser:
    """Muon (Jordan et al., 2024) steps equally far in every direction of a layer's momentum.

    torch's own takes no convolutions, and works in bfloat16, which most CPUs only emulate.
    """

    def __init__(self, network: Architecture, schedule: Schedule) -> None:
        filters, self.decay = network.filters(), schedule.decay
        self.decayed = list(filters.values()) if self.decay else []
        self.filters = filters if schedule.muon else {}
        self.momenta = {name: torch.zeros_like(weight) for name, weight in self.filters.items()}
        taken = {id(weight) for weight in self.filters.values()}
        rest = [parameter for parameter in network.parameters() if id(parameter) not in taken]
        self.adam = torch.optim.Adam(rest, betas=(0.9, 0.99 if schedule.muon else 0.999))

    def state(self) -> dict[str, Any]:
        return {"adam": self.adam.state_dict(), "momenta": self.momenta}

    def resume(self, state: dict[str, Any]) -> None:
        self.adam.load_state_dict(state["adam"])
        for name, momentum in self.momenta.items():
            momentum.copy_(state["momenta"][name])

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Under Muon, `rate` is the step of a convolution as a share of its weights' own size."""
        for weight in self.decayed:
            assert weight.grad is not None
            weight.grad.add_(weight, alpha=self.decay)
        nudges = []
        for name, weight in self.filters.items():
            assert weight.grad is not None
            momentum = self.momenta[name].lerp_(weight.grad, 1 - MOMENTUM)
            nudges.append(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
        for weight, direction in zip(self.filters.values(), _whitened(nudges), strict=True):
            size = weight.norm() / (direction.norm() + 1e-12)
            weight.sub_(direction.view(weight.shape) * (rate * size))
        self.adam.param_groups[0]["lr"] = rate / 4 if self.filters else rate
        self.adam.step()


def _whitened(matrices: list[Tensor]) -> list[Tensor]:
    """The small eigenproblems go to the processor, all together: a GPU is slower at them."""
    grams, whitened = [matrix @ matrix.T for matrix in matrices], []
    for matrix, gram in zip(matrices, [gram.cpu() for gram in grams], strict=True):
        values, vectors = torch.linalg.eigh(gram)
        gain = (values.clamp(min=0) + 1e-4 * values[-1] + 1e-30).rsqrt()
        whitened.append(((vectors * gain) @ vectors.T).to(matrix, non_blocking=True) @ matrix)
    return whitened

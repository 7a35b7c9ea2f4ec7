"""Makes a trained network faster, by taking channels out from inside its residual blocks."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from dentometry.training.networks.layers import Block, Unit

LANE = 16
"""Integer convolutions work on this many channels at a time, so fewer would save nothing."""


def _blocks(network: nn.Module) -> dict[str, Block]:
    return {name: part for name, part in network.named_modules() if isinstance(part, Block)}


def _resize(block: Block, inner: int) -> None:
    first, second = block.first.conv, block.second.conv
    block.first = Unit(first.in_channels, inner, 3, first.stride[0]).train(block.training)
    block.second = Unit(inner, second.out_channels, 3).train(block.training)


def shape_like(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Make the network as thin as the one that these weights are from."""
    for name, block in _blocks(network).items():
        inner = len(weights[f"{name}.first.conv.weight"])
        if inner != block.first.conv.out_channels:
            _resize(block, inner)


def load(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    shape_like(network, weights)
    network.load_state_dict(weights)


@torch.no_grad()
def thin(network: nn.Module, share: float, crops: Tensor) -> None:
    """Each block keeps this share of its width inside. Training must follow, to mend the rest."""

    def thin_block(block: Block, inputs: tuple[Tensor]) -> None:
        inner = LANE * math.ceil(share * block.second.conv.out_channels / LANE)
        if inner < block.first.conv.out_channels:
            _keep(block, inner, block.first(inputs[0]).relu())

    hooks = [block.register_forward_pre_hook(thin_block) for block in _blocks(network).values()]
    network.eval()(crops)
    for hook in hooks:
        hook.remove()


def _keep(block: Block, inner: int, activations: Tensor) -> None:
    first, second = block.first.state_dict(), block.second.state_dict()
    gains = (second["norm.weight"].square() / second["norm.running_var"]).sqrt()
    kept, filters = _least_missed(second["conv.weight"], gains, activations, inner)
    before = block.second.conv(activations).mean(dim=(0, 2, 3))
    _resize(block, inner)
    block.first.load_state_dict({key: one[kept] if one.ndim else one for key, one in first.items()})
    block.second.load_state_dict(second | {"conv.weight": filters})
    after = block.second.conv(activations[:, kept]).mean(dim=(0, 2, 3))
    block.second.get_buffer("norm.running_mean").add_(after - before)


def _least_missed(
    filters: Tensor, gains: Tensor, activations: Tensor, count: int
) -> tuple[Tensor, Tensor]:
    """Which channels stay, and the filters that then come closest to what all of them gave.

    This is Optimal Brain Surgeon (Hassibi and Stork, 1993): the channel that the others best
    stand in for goes, they take over its weights, and so on.
    """
    covariance = activations.transpose(0, 1).flatten(1).double().cov()
    damping = 0.01 * covariance.diagonal().mean() + 1e-12
    inverse = torch.linalg.inv(covariance + damping * torch.eye(len(covariance)))
    filters, kept = filters.movedim(1, -1).double(), torch.ones(len(inverse), dtype=torch.bool)
    while kept.sum() > count:
        costs = gains.double().square() @ filters.square().sum(dim=(1, 2)) / inverse.diagonal()
        gone = int(costs.masked_fill(~kept, torch.inf).argmin())
        stand_ins = inverse[gone] / inverse[gone, gone]
        filters = filters - filters[..., gone, None] * stand_ins
        inverse = inverse - inverse[:, gone, None] * stand_ins
        kept[gone] = False
    return kept, filters[..., kept].movedim(-1, 1).float()

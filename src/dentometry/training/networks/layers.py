"""What the architectures are built from."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

Tensors = dict[str, Tensor]


class Unit(nn.Module):
    """A convolution and its batch norm, which export folds into one."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int,
        stride: int = 1,
        activation: Callable[[], nn.Module] = nn.Identity,
        groups: int = 1,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(
            inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False
        )
        self.norm: nn.Module = nn.BatchNorm2d(outputs)
        self.activation = activation()

    def forward(self, x: Tensor) -> Tensor:
        activated: Tensor = self.activation(self.norm(self.conv(x)))
        return activated


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.first = Unit(inputs, outputs, 3, stride)
        self.second = Unit(outputs, outputs, 3)
        self.shortcut = Unit(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(self.second(functional.relu(self.first(x))) + self.shortcut(x))


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.first = Unit(inputs, outputs // 4, 1, activation=nn.ReLU)
        self.second = Unit(outputs // 4, outputs // 4, 3, stride, nn.ReLU)
        self.third = Unit(outputs // 4, outputs, 1)
        self.shortcut = Unit(inputs, outputs, 1, stride) if inputs != outputs else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(self.third(self.second(self.first(x))) + self.shortcut(x))


def bottlenecks(inputs: int, outputs: int, count: int, stride: int = 1) -> nn.Sequential:
    rest = (Bottleneck(outputs, outputs) for _ in range(count - 1))
    return nn.Sequential(Bottleneck(inputs, outputs, stride), *rest)


def silu(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> Unit:
    return Unit(inputs, outputs, kernel, stride, nn.SiLU, groups)


class PyramidPooling(nn.Module):
    """Three poolings of 5 in a row see what poolings of 5, 9 and 13 would."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.enter = silu(width, width // 2, 1)
        self.merge = silu(2 * width, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        steps = [self.enter(x)]
        for _ in range(3):
            steps.append(functional.max_pool2d(steps[-1], 5, 1, 2))
        merged: Tensor = self.merge(torch.cat(steps, 1))
        return merged


def doubled_onto(coarse: Tensor, fine: Tensor) -> Tensor:
    return torch.cat([functional.interpolate(coarse, scale_factor=2.0), fine], 1)


def by_cell(maps: list[Tensor]) -> Tensor:
    """(batch, cells of all the maps, channels)."""
    return torch.cat([level.flatten(2) for level in maps], 2).transpose(1, 2)


STRIDES = (8, 16, 32)


class Cells(nn.Module):
    """Where a detector's cells lie, in the order of `by_cell`."""

    corners: Tensor
    strides: Tensor

    def __init__(self, side: int) -> None:
        super().__init__()
        steps = [torch.arange(0.0, side, stride) for stride in STRIDES]
        corners = [torch.cartesian_prod(step, step).flip(1) for step in steps]
        strides = [torch.full((len(c), 1), float(s)) for c, s in zip(corners, STRIDES, strict=True)]
        self.register_buffer("corners", torch.cat(corners), persistent=False)
        self.register_buffer("strides", torch.cat(strides), persistent=False)

    @property
    def centres(self) -> Tensor:
        return self.corners + self.strides / 2

"""CSPNeXt-tiny, the backbone of RTMDet and RTMPose (Lyu et al., 2022)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentometry.training.networks.layers import PyramidPooling, silu

WIDTHS = (96, 192, 384)


class CrossStage(nn.Module):
    """Half of the channels pass a block with a large depthwise kernel, and half go round it."""

    def __init__(
        self, inputs: int, outputs: int, residual: bool = False, attention: bool = False
    ) -> None:
        super().__init__()
        half, self.residual = outputs // 2, residual
        self.main, self.short = silu(inputs, half, 1), silu(inputs, half, 1)
        self.block = nn.Sequential(
            silu(half, half, 3), silu(half, half, 5, groups=half), silu(half, half, 1)
        )
        self.gate = nn.Conv2d(outputs, outputs, 1) if attention else None
        self.merge = silu(outputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        main = self.main(x)
        main = self.block(main) + main if self.residual else self.block(main)
        x = torch.cat([main, self.short(x)], 1)
        if self.gate is not None:
            x = x * functional.hardsigmoid(self.gate(x.mean((2, 3), keepdim=True)))
        merged: Tensor = self.merge(x)
        return merged


class CspNext(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        stem = silu(1, 12, 3, 2), silu(12, 12, 3), silu(12, 24, 3)
        self.to8 = nn.Sequential(*stem, _stage(24, 48), _stage(48, 96))
        self.to16 = _stage(96, 192)
        self.to32 = nn.Sequential(
            silu(192, 384, 3, 2), PyramidPooling(384), CrossStage(384, 384, attention=True)
        )

    def forward(self, image: Tensor) -> list[Tensor]:
        fine = self.to8(image)
        middle = self.to16(fine)
        return [fine, middle, self.to32(middle)]


def _stage(inputs: int, width: int) -> nn.Sequential:
    block = CrossStage(width, width, residual=True, attention=True)
    return nn.Sequential(silu(inputs, width, 3, 2), block)

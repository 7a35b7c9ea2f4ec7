"""The ResNet-34 U-Net of McCouat and Voiculescu, "Contour-Hugging Heatmaps" (CVPR 2022)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.layers import Unit

DECODER_WIDTHS = (256, 128, 64, 32, 32)


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.branch = nn.Sequential(
            Unit(inputs, outputs, 3, stride, nn.ReLU), Unit(outputs, outputs, 3, 1, nn.Identity)
        )
        self.shortcut = Unit(inputs, outputs, 1, 2, nn.Identity) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.branch(x) + self.shortcut(x))


class UNet(Architecture):
    """From one grey channel to a heatmap of the same size for each landmark."""

    def __init__(self, landmarks: int) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            [
                Unit(1, 64, 7, 2, nn.ReLU),
                nn.Sequential(nn.MaxPool2d(3, 2, 1), *_stage(64, 64, 3)),
                _stage(64, 128, 4),
                _stage(128, 256, 6),
                _stage(256, 512, 3),
            ]
        )
        self.decoder = nn.ModuleList(
            nn.Sequential(
                Unit(below + skip, width, 3, 1, nn.ReLU), Unit(width, width, 3, 1, nn.ReLU)
            )
            for below, skip, width in zip(
                (512, *DECODER_WIDTHS[:-1]), (256, 128, 64, 64, 0), DECODER_WIDTHS, strict=True
            )
        )
        self.head = nn.Conv2d(DECODER_WIDTHS[-1], landmarks, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for stage in self.encoder:
            x = stage(x)
            skips.append(x)
        x = skips.pop()
        for stage in self.decoder:
            x = functional.interpolate(x, scale_factor=2)
            x = stage(torch.cat([x, skips.pop()], 1) if skips else x)
        return self.head(x)


def _stage(inputs: int, width: int, depth: int) -> nn.Sequential:
    return nn.Sequential(
        Residual(inputs, width), *(Residual(width, width) for _ in range(depth - 1))
    )

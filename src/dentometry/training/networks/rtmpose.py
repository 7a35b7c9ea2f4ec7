"""RTMPose-tiny (Jiang et al., 2023): each coordinate is a choice among half pixels."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentometry.core.geometry import Size
from dentometry.models.pose_codecs import BINS_PER_PIXEL
from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.cspnext import WIDTHS, CspNext
from dentometry.training.networks.layers import STRIDES, Tensors

HIDDEN, GATE, KEY = 256, 512, 128
SHARPNESS = 10.0


class ScaleNorm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(1))

    def forward(self, x: Tensor) -> Tensor:
        return x * (x.square().mean(-1, keepdim=True) + 1e-10).rsqrt() * self.gain


class GatedAttention(nn.Module):
    """Lets the keypoints, a token each, heed one another."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = ScaleNorm()
        self.enter = nn.Linear(HIDDEN, 2 * GATE + KEY, bias=False)
        self.gains = nn.Parameter(torch.rand(2, KEY))
        self.shifts = nn.Parameter(torch.rand(2, KEY))
        self.leave = nn.Linear(GATE, HIDDEN, bias=False)
        self.kept = nn.Parameter(torch.ones(HIDDEN))

    def forward(self, x: Tensor) -> Tensor:
        gate, value, base = torch.split(functional.silu(self.enter(self.norm(x))), GATE, 2)
        query, key = (base * self.gains[row] + self.shifts[row] for row in range(2))
        attention = functional.relu(query @ key.transpose(1, 2) / KEY**0.5).square()
        heeded: Tensor = self.kept * x + self.leave(gate * (attention @ value))
        return heeded


class RtmPose(Architecture):
    def __init__(self, keypoints: int, size: Size) -> None:
        super().__init__()
        self.backbone = CspNext()
        self.tokens = nn.Conv2d(WIDTHS[-1], keypoints, 7, padding=3)
        cells = (size[0] // STRIDES[-1]) * (size[1] // STRIDES[-1])
        self.widen = nn.Sequential(ScaleNorm(), nn.Linear(cells, HIDDEN, bias=False))
        self.attention = GatedAttention()
        self.across, self.down = (nn.Linear(HIDDEN, n * BINS_PER_PIXEL, bias=False) for n in size)
        for layer in (self.across, self.down):
            nn.init.normal_(layer.weight, std=0.01)

    def forward(self, crops: Tensor) -> Tensors:
        x = self.attention(self.widen(self.tokens(self.backbone(crops)[-1]).flatten(2)))
        return {"across": SHARPNESS * self.across(x), "down": SHARPNESS * self.down(x)}

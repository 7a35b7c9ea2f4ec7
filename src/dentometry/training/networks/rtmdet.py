"""RTMDet-tiny (Lyu et al., 2022)."""

from math import log

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.cspnext import WIDTHS, CrossStage, CspNext
from dentometry.training.networks.layers import Cells, Tensors, by_cell, doubled_onto, silu

HEAD_WIDTH, HEAD_DEPTH = 96, 2
FIRST_CHANCE = 0.01


class Neck(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow32, self.up16 = silu(384, 192, 1), CrossStage(384, 192)
        self.narrow16, self.up8 = silu(192, 96, 1), CrossStage(192, 96)
        self.halve8, self.down16 = silu(96, 96, 3, 2), CrossStage(192, 192)
        self.halve16, self.down32 = silu(192, 192, 3, 2), CrossStage(384, 384)
        self.ends = nn.ModuleList(silu(width, HEAD_WIDTH, 3) for width in WIDTHS)

    def forward(self, maps: list[Tensor]) -> list[Tensor]:
        fine, middle, coarse = maps
        coarse = self.narrow32(coarse)
        middle = self.narrow16(self.up16(doubled_onto(coarse, middle)))
        fine = self.up8(doubled_onto(middle, fine))
        middle = self.down16(torch.cat([self.halve8(fine), middle], 1))
        coarse = self.down32(torch.cat([self.halve16(middle), coarse], 1))
        return [end(x) for end, x in zip(self.ends, (fine, middle, coarse), strict=True)]


class Tower(nn.Module):
    """The levels share its convolutions, and each has batch norms and an end of its own."""

    def __init__(self, outputs: int, bias: float) -> None:
        super().__init__()
        self.convs = nn.ModuleList(
            nn.Conv2d(HEAD_WIDTH, HEAD_WIDTH, 3, padding=1, bias=False) for _ in range(HEAD_DEPTH)
        )
        self.norms = nn.ModuleList(
            nn.BatchNorm2d(HEAD_WIDTH) for _ in range(HEAD_DEPTH * len(WIDTHS))
        )
        self.ends = nn.ModuleList(nn.Conv2d(HEAD_WIDTH, outputs, 1) for _ in WIDTHS)
        for weight, biases in (end.parameters() for end in self.ends):
            nn.init.normal_(weight, std=0.01)
            nn.init.constant_(biases, bias)

    def forward(self, maps: list[Tensor]) -> Tensor:
        norms, levels = iter(self.norms), []
        for x, end in zip(maps, self.ends, strict=True):
            for conv in self.convs:
                x = functional.silu(next(norms)(conv(x)))
            levels.append(end(x))
        return by_cell(levels)


class RtmDet(Architecture):
    def __init__(self, classes: int, side: int) -> None:
        super().__init__()
        self.backbone, self.neck, self.cells = CspNext(), Neck(), Cells(side)
        self.classes = Tower(classes, log(FIRST_CHANCE / (1 - FIRST_CHANCE)))
        # Boxes that start with no size overlap nothing, and so would learn nothing at first.
        self.sides = Tower(4, 2.0)

    def forward(self, crops: Tensor) -> Tensors:
        maps, anchors = self.neck(self.backbone(crops)), self.cells.corners
        reach = self.sides(maps) * self.cells.strides
        boxes = torch.cat([anchors - reach[..., :2], anchors + reach[..., 2:]], 2)
        outputs = {"boxes": boxes, "classes": self.classes(maps)}
        taught = {"centres": anchors, "strides": self.cells.strides}
        return outputs | taught if self.training else outputs

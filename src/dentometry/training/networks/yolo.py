"""YOLOv8n with its pose and segmentation heads (Jocher et al., 2023)."""

from math import log

import torch
from torch import Tensor, nn

from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.layers import (
    STRIDES,
    Cells,
    PyramidPooling,
    Tensors,
    by_cell,
    doubled_onto,
    silu,
)

WIDTHS = (64, 128, 256)
BINS = 16
PROTOTYPES = 32
USUAL_OBJECTS = 5


class C2f(nn.Module):
    """Half of the channels pass a chain of bottlenecks, and every step of it is merged."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1, residual: bool = False) -> None:
        super().__init__()
        self.width, self.residual = outputs // 2, residual
        self.enter = silu(inputs, outputs, 1)
        self.chain = nn.ModuleList(_pair(self.width, self.width) for _ in range(depth))
        self.merge = silu((2 + depth) * self.width, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        steps = list(self.enter(x).split([self.width, self.width], 1))
        for bottleneck in self.chain:
            step = bottleneck(steps[-1])
            steps.append(step + steps[-1] if self.residual else step)
        merged: Tensor = self.merge(torch.cat(steps, 1))
        return merged


class Features(nn.Module):
    """The backbone and the neck, which give a map at each of the three strides."""

    def __init__(self, colours: int) -> None:
        super().__init__()
        self.to8 = nn.Sequential(silu(colours, 16, 3, 2), _stage(16, 32, 1), _stage(32, 64, 2))
        self.to16 = _stage(64, 128, 2)
        self.to32 = nn.Sequential(_stage(128, 256, 1), PyramidPooling(256))
        self.up16, self.up8 = C2f(256 + 128, 128), C2f(128 + 64, 64)
        self.halve8, self.down16 = silu(64, 64, 3, 2), C2f(64 + 128, 128)
        self.halve16, self.down32 = silu(128, 128, 3, 2), C2f(128 + 256, 256)

    def forward(self, image: Tensor) -> list[Tensor]:
        fine = self.to8(image)
        middle = self.to16(fine)
        coarse = self.to32(middle)
        middle = self.up16(doubled_onto(coarse, middle))
        fine = self.up8(doubled_onto(middle, fine))
        middle = self.down16(torch.cat([self.halve8(fine), middle], 1))
        coarse = self.down32(torch.cat([self.halve16(middle), coarse], 1))
        return [fine, middle, coarse]


class Head(nn.Module):
    """Some numbers for every cell of the three maps."""

    def __init__(self, width: int, outputs: int, biases: tuple[float, ...] = ()) -> None:
        super().__init__()
        self.pairs = nn.ModuleList(_pair(inputs, width) for inputs in WIDTHS)
        ends = [nn.Conv2d(width, outputs, 1) for _ in WIDTHS]
        for end, bias in zip(ends, biases, strict=False):
            assert end.bias is not None
            nn.init.constant_(end.bias, bias)
        self.ends = nn.ModuleList(ends)

    def forward(self, maps: list[Tensor]) -> Tensor:
        levels = zip(self.pairs, self.ends, maps, strict=True)
        return by_cell([end(pair(x)) for pair, end, x in levels])


class Yolo(Architecture):
    def __init__(self, classes: int, side: int, colours: int) -> None:
        super().__init__()
        self.features, self.cells = Features(colours), Cells(side)
        self.sides = Head(4 * BINS, 4 * BINS, (1.0,) * len(STRIDES))
        rarity = tuple(log(USUAL_OBJECTS / classes / (side / stride) ** 2) for stride in STRIDES)
        self.classes = Head(max(WIDTHS[0], classes), classes, rarity)

    def detect(self, maps: list[Tensor]) -> Tensors:
        """Each side of a box is the mean of a distribution over distances from the cell."""
        sides = self.sides(maps).reshape(-1, self.cells.strides.shape[0], 4, BINS)
        steps = torch.arange(float(BINS), device=sides.device)
        reach = (sides.softmax(3) * steps).sum(3) * self.cells.strides
        centres = self.cells.centres
        boxes = torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], 2)
        outputs = {"boxes": boxes, "classes": self.classes(maps)}
        taught = {"sides": sides, "centres": centres, "strides": self.cells.strides}
        return outputs | taught if self.training else outputs


class YoloPose(Yolo):
    def __init__(self, classes: int, keypoints: int, side: int, colours: int = 1) -> None:
        super().__init__(classes, side, colours)
        self.keypoints = keypoints
        self.points = Head(max(WIDTHS[0] // 4, 3 * keypoints), 3 * keypoints)

    def forward(self, crops: Tensor) -> Tensors:
        maps, cells = self.features(crops), self.cells
        raw = self.points(maps).reshape(-1, cells.strides.shape[0], self.keypoints, 3)
        points = 2 * raw[..., :2] * cells.strides[:, None] + cells.corners[:, None]
        return self.detect(maps) | {"points": points, "visible": raw[..., 2]}


class YoloSeg(Yolo):
    def __init__(self, classes: int, side: int, colours: int = 1) -> None:
        super().__init__(classes, side, colours)
        self.coefficients = Head(PROTOTYPES, PROTOTYPES)
        self.prototypes = nn.Sequential(
            silu(64, 64, 3),
            nn.ConvTranspose2d(64, 64, 2, 2),
            silu(64, 64, 3),
            silu(64, PROTOTYPES, 1),
        )

    def forward(self, crops: Tensor) -> Tensors:
        maps = self.features(crops)
        masks = {"coefficients": self.coefficients(maps), "prototypes": self.prototypes(maps[0])}
        return self.detect(maps) | masks


def _pair(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(silu(inputs, width, 3), silu(width, width, 3))


def _stage(inputs: int, width: int, depth: int) -> nn.Sequential:
    return nn.Sequential(silu(inputs, width, 3, 2), C2f(width, width, depth, residual=True))

"""Our own architecture: three stages of a ResNet-18, a light feature pyramid and two heads."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn import functional

from dentometry.training.networks.architecture import Architecture, resnet_names
from dentometry.training.networks.layers import Block, Unit

PYRAMID_WIDTH = 64
CONTEXT_WIDTH = 128


@dataclass(frozen=True)
class Design:
    maps: tuple[str, ...] = ()
    """Outputs with a value in every cell."""
    scores: tuple[str, ...] = ()
    """Outputs with one value for the whole crop."""
    stride: int = 4
    context: bool = True
    """A narrow fourth stage. ResNet's own would quadruple the size of the weights."""


class Network(Architecture):
    pretrained = "timm/resnet18.a1_in1k"

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        widths = [64, 128, 256] + [CONTEXT_WIDTH] * design.context
        self.stem = Unit(1, 64, 7, 2)
        self.stages = nn.ModuleList(
            nn.Sequential(Block(before, width, 2 if index else 1), Block(width, width, 1))
            for index, (before, width) in enumerate(zip([64, *widths], widths, strict=False))
        )
        if design.maps:
            used = widths[design.stride.bit_length() - 3 :]
            self.laterals = nn.ModuleList(Unit(width, PYRAMID_WIDTH, 1) for width in reversed(used))
            self.blends = nn.ModuleList(Unit(PYRAMID_WIDTH, PYRAMID_WIDTH, 3) for _ in used[1:])
            self.maps = nn.Conv2d(PYRAMID_WIDTH, len(design.maps), 1)
        if design.scores:
            self.scores = nn.Conv2d(widths[-1], len(design.scores), 1)

    def forward(self, crops: Tensor) -> dict[str, Tensor]:
        x = functional.max_pool2d(functional.relu(self.stem(crops)), 3, 2, 1)
        features = []
        for stage in self.stages:
            x = stage(x)
            features.append(x)
        outputs = {}
        if self.design.maps:
            merged = self.laterals[0](x)
            for lateral, blend, finer in zip(
                list(self.laterals)[1:], self.blends, features[-2::-1], strict=False
            ):
                merged = functional.interpolate(merged, scale_factor=2.0) + lateral(finer)
                merged = functional.relu(blend(merged))
            outputs["maps"] = self.maps(merged)
        if self.design.scores:
            outputs["scores"] = functional.adaptive_avg_pool2d(self.scores(x), 1).flatten(1)
        return outputs

    def timm_units(self) -> dict[str, Unit]:
        """The stem and the first three stages."""
        return resnet_names(self.units(), 3)

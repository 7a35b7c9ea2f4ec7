"""DeepPose (Toshev and Szegedy, 2014) on a ResNet-50, which also says how sure it is."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentometry.training.networks.architecture import Architecture, resnet_names
from dentometry.training.networks.layers import Tensors, Unit, bottlenecks

STAGES = ((64, 256, 3, 1), (256, 512, 4, 2), (512, 1024, 6, 2), (1024, 2048, 3, 2))
COUPLINGS, COUPLING_WIDTH = 6, 64


class Flow(nn.Module):
    """A RealNVP (Dinh et al., 2017) that learns how errors are spread. Only training runs it."""

    def __init__(self) -> None:
        super().__init__()
        self.scales = nn.ModuleList(_coupling(nn.Tanh()) for _ in range(COUPLINGS))
        self.shifts = nn.ModuleList(_coupling(nn.Identity()) for _ in range(COUPLINGS))

    def forward(self, errors: Tensor) -> Tensor:
        """Their log density, but for a constant."""
        kept, moved = errors.chunk(2, -1)
        log_stretch = torch.zeros_like(kept)
        for scale, shift in zip(self.scales, self.shifts, strict=True):
            log_scale = scale(kept)
            kept, moved = (moved - shift(kept)) * (-log_scale).exp(), kept
            log_stretch = log_stretch - log_scale
        density: Tensor = log_stretch - (kept.square() + moved.square()) / 2
        return density[..., 0]


def _coupling(end: nn.Module) -> nn.Sequential:
    width = COUPLING_WIDTH
    hidden = nn.Linear(1, width), nn.LeakyReLU(), nn.Linear(width, width), nn.LeakyReLU()
    last = nn.Linear(width, 1)
    for parameter in last.parameters():
        nn.init.zeros_(parameter)
    return nn.Sequential(*hidden, last, end)


class DeepPose(Architecture):
    pretrained = "timm/resnet50.a1_in1k"

    def __init__(self, keypoints: int, flow: Flow) -> None:
        super().__init__()
        self.keypoints, self.flow = keypoints, flow
        self.stem = Unit(1, 64, 7, 2, nn.ReLU)
        self.stages = nn.Sequential(*(bottlenecks(*stage) for stage in STAGES))
        self.head = nn.Linear(STAGES[-1][1], 4 * keypoints)
        nn.init.normal_(self.head.weight, std=0.001)

    def forward(self, crops: Tensor) -> Tensors:
        """Both outputs are shares of the crop's sides, the `offsets` from its middle."""
        features = self.stages(functional.max_pool2d(self.stem(crops), 3, 2, 1)).mean((2, 3))
        raw = self.head(features).reshape(-1, self.keypoints, 4)
        return {"offsets": raw[..., :2], "spreads": raw[..., 2:].sigmoid()}

    def timm_units(self) -> dict[str, Unit]:
        return resnet_names(self.units(), len(STAGES))

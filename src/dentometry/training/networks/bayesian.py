"""The pixel classifier of Lee et al.: four convolutional clusters and two full layers."""

from math import gcd
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentometry.models.screening import DEPTHS, BayesianSettings, Screening
from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.layers import Tensors

KERNELS = (10, 7, 5, 1)
LAST_SIDE = 3
UNUSED = 6
"""The rows and columns at the end of a patch that its poolings round away."""


class PixelClassifier(Architecture):
    """Gives each landmark's log odds for every patch of a crop, `stride` pixels apart.

    Where patches are closer than the poolings' stride, a pooling keeps every pixel and the layers
    after it are dilated, so overlapping patches share their work. Without a shared trunk there is
    a whole network for each landmark, as a group of channels that reads its own input channel.
    """

    open_axes: ClassVar[dict[int, str]] = {0: "batch", 2: "rows", 3: "columns"}

    def __init__(self, landmarks: int, settings: BayesianSettings, screening: Screening) -> None:
        super().__init__()
        self.settings, self.screening = settings, screening
        self.trunks = trunks = settings.trunks(landmarks)
        depths = [trunks * depth for depth in (1, *DEPTHS)]
        self.norms = nn.ModuleList(nn.BatchNorm2d(depth) for depth in depths[:-1])
        self.convs = nn.ModuleList(
            nn.Conv2d(before, depth, kernel, groups=trunks)
            for before, depth, kernel in zip(depths, depths[1:], KERNELS, strict=False)
        )
        self.hidden = nn.Conv2d(depths[-1], trunks * settings.hidden, LAST_SIDE, groups=trunks)
        self.classes = nn.Conv2d(trunks * settings.hidden, 2 * landmarks, 1, groups=trunks)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d) and layer.bias is not None:
                for own in layer.weight.data.chunk(trunks):
                    nn.init.xavier_uniform_(own)
                nn.init.zeros_(layer.bias)

    def forward(self, crops: Tensor, keep: Tensor | None = None) -> Tensors:
        """`keep` has a factor for each channel of each cluster, and is drawn if not given."""
        if keep is None:
            ones = self.inputs_for(crops)["keep"]
            keep = functional.dropout(ones, self.settings.dropout, self.training)
        stride = self.screening.taught_stride if self.training else self.screening.stride
        x, taken, dilation = crops[..., :-UNUSED, :-UNUSED], 1, 1
        factors = torch.split(keep, [self.trunks * depth for depth in DEPTHS], 1)
        for norm, conv, factor in zip(self.norms, self.convs, factors, strict=True):
            x = self._dilated(conv, norm(x), dilation)
            step = gcd(2, stride // taken)
            x = functional.relu(functional.max_pool2d(x, 2, step, dilation=dilation)) * factor
            taken, dilation = taken * step, dilation * 2 // step
        x = functional.relu(self._dilated(self.hidden, x, dilation, stride // taken))
        logits = self.classes(x)
        # The softmax of two classes depends on their difference alone.
        return {"maps": logits[:, 0::2] - logits[:, 1::2]}

    def _dilated(self, layer: nn.Module, x: Tensor, dilation: int, stride: int = 1) -> Tensor:
        assert isinstance(layer, nn.Conv2d)
        return functional.conv2d(x, layer.weight, layer.bias, stride, 0, dilation, self.trunks)

    def filters(self) -> Tensors:
        weights = dict(self.named_parameters())
        return {k: v for k, v in weights.items() if v.ndim > 1 and not k.startswith("classes")}

    def inputs_for(self, crops: Tensor) -> Tensors:
        shape = (len(crops), self.trunks * sum(DEPTHS), 1, 1)
        return {"crops": crops, "keep": torch.ones(shape, device=crops.device)}

"""HRNet-W18 (Sun et al., 2019): branches at four resolutions that keep exchanging features."""

from torch import Tensor, nn
from torch.nn import functional

from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.layers import Block, Tensors, Unit, bottlenecks

WIDTHS = (18, 36, 72, 144)
MODULES = {2: 1, 3: 4, 4: 3}
"""By the number of branches."""
BLOCKS = 4


class Exchange(nn.Module):
    """Residual blocks on each branch, and then every branch is added to every other."""

    def __init__(self, branches: int, outputs: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(*(Block(width, width) for _ in range(BLOCKS)))
            for width in WIDTHS[:branches]
        )
        self.fuse_layers = nn.ModuleList(
            nn.ModuleList(_path(source, target) for source in range(branches))
            for target in range(outputs)
        )

    def forward(self, maps: list[Tensor]) -> list[Tensor]:
        maps = [branch(x) for branch, x in zip(self.branches, maps, strict=True)]
        fused = []
        for target, paths in enumerate(self.fuse_layers):
            total = maps[target]
            for source, path in enumerate(paths.children()):
                if source > target:
                    zoom = 2.0 ** (source - target)
                    total = total + functional.interpolate(path(maps[source]), scale_factor=zoom)
                elif source < target:
                    total = total + path(maps[source])
            fused.append(functional.relu(total))
        return fused


def _path(source: int, target: int) -> nn.Module:
    inputs, outputs = WIDTHS[source], WIDTHS[target]
    if source >= target:
        return Unit(inputs, outputs, 1) if source > target else nn.Identity()
    halvings = (Unit(inputs, inputs, 3, 2, nn.ReLU) for _ in range(target - source - 1))
    return nn.Sequential(*halvings, Unit(inputs, outputs, 3, 2))


class HrNet(Architecture):
    """Its layers are named as timm names them."""

    pretrained = "timm/hrnet_w18.ms_aug_in1k"

    def __init__(self, keypoints: int) -> None:
        super().__init__()
        self.first, self.second = Unit(1, 64, 3, 2, nn.ReLU), Unit(64, 64, 3, 2, nn.ReLU)
        self.layer1 = bottlenecks(64, 256, BLOCKS)
        self.transition1 = nn.ModuleList([Unit(256, WIDTHS[0], 3, 1, nn.ReLU), _new(256, 1)])
        self.transition2 = nn.ModuleDict({"2": _new(WIDTHS[1], 2)})
        self.transition3 = nn.ModuleDict({"3": _new(WIDTHS[2], 3)})
        self.stage2, self.stage3 = (
            nn.Sequential(*(Exchange(n, n) for _ in range(MODULES[n]))) for n in (2, 3)
        )
        # Only the finest branch is read in the end.
        self.stage4 = nn.Sequential(*(Exchange(4, n) for n in [4] * (MODULES[4] - 1) + [1]))
        self.maps = nn.Conv2d(WIDTHS[0], keypoints, 1)
        for parameter in self.maps.parameters():
            nn.init.normal_(parameter, std=0.001)

    def forward(self, crops: Tensor) -> Tensors:
        x = self.layer1(self.second(self.first(crops)))
        maps = self.stage2([path(x) for path in self.transition1])
        maps = self.stage3([*maps, self.transition2["2"](maps[-1])])
        maps = self.stage4([*maps, self.transition3["3"](maps[-1])])
        return {"maps": self.maps(maps[0])}


def _new(inputs: int, branch: int) -> nn.Sequential:
    return nn.Sequential(Unit(inputs, WIDTHS[branch], 3, 2, nn.ReLU))

"""What the loop and export ask of a network, and how it takes timm's ImageNet weights."""

from collections.abc import Mapping
from typing import ClassVar

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from dentometry.training.networks.layers import Tensors, Unit

PARTS = {
    "first": ("conv1", "bn1"),
    "second": ("conv2", "bn2"),
    "third": ("conv3", "bn3"),
    "shortcut": ("downsample.0", "downsample.1"),
}


class Architecture(nn.Module):
    """From a batch of crops to named outputs."""

    open_axes: ClassVar[dict[int, str]] = {0: "batch"}
    """The axes of its inputs and outputs that may have any length once it is exported."""
    pretrained: ClassVar[str | None] = None

    def load_pretrained(self) -> None:
        if self.pretrained:
            _load_timm(self.pretrained, self.timm_units())

    def timm_units(self) -> dict[str, Unit]:
        """Those that have pretrained weights, by timm's path to them."""
        return self.units()

    def units(self) -> dict[str, Unit]:
        return {name: unit for name, unit in self.named_modules() if isinstance(unit, Unit)}

    def fold_norms(self) -> None:
        """For inference alone: each unit's batch norm goes into its convolution."""
        for unit in self.units().values():
            assert isinstance(unit.norm, nn.BatchNorm2d)
            unit.conv, unit.norm = fuse_conv_bn_eval(unit.conv, unit.norm), nn.Identity()

    def filters(self) -> Tensors:
        """The weights that Muon moves."""
        return {name: unit.conv.weight for name, unit in self.units().items()}

    def inputs_for(self, crops: Tensor) -> Tensors:
        return {"crops": crops}


@torch.no_grad()
def _load_timm(model: str, units: Mapping[str, Unit]) -> None:
    """Each unit is keyed by timm's path to its block, and its own name within that."""
    weights = load_file(hf_hub_download(model, "model.safetensors"))
    # A grey picture is three equal colours.
    weights["conv1.weight"] = weights["conv1.weight"].sum(dim=1, keepdim=True)
    for name, unit in units.items():
        block, dot, part = name.rpartition(".")
        conv, norm = (block + dot + n for n in PARTS.get(part, (f"{part}.0", f"{part}.1")))
        unit.conv.weight.copy_(weights[f"{conv}.weight"])
        unit.norm.load_state_dict({k: weights[f"{norm}.{k}"] for k in unit.norm.state_dict()})


def resnet_names(units: Mapping[str, Unit], stages: int) -> dict[str, Unit]:
    """The `stem` and the first `stages`, under timm's names."""
    return {"first": units["stem"]} | {
        name.replace(f"stages.{stage}", f"layer{stage + 1}"): unit
        for stage in range(stages)
        for name, unit in units.items()
        if name.startswith(f"stages.{stage}.")
    }

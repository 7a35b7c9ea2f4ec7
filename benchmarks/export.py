"""`python benchmarks/export.py FOLDER` writes the baselines as ONNX, and prints their sizes."""

import json
import sys
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn
from unet import UNet

from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.yolo import BINS, YoloPose, YoloSeg

SIZE = 640
GREY = (1, 1, 800, 640)
COLOUR = (1, 3, SIZE, SIZE)


@torch.no_grad()
def fold(network: Architecture, image: Tensor) -> Architecture:
    """Folds every batch norm into its convolution, with the statistics of `image`.

    They keep activations near 1, as in a trained network. Without them, random weights shrink
    the signal at every layer, toward denormals that would slow the baseline.
    """
    for unit in network.units().values():
        unit.norm.momentum = 1.0
    network.train()(image)
    network.eval().fold_norms()
    return network


@torch.no_grad()
def inspect(network: nn.Module, image: Tensor) -> dict[str, int]:
    """Counts parameters and multiply-adds, and fails on numbers that a CPU is slow with."""
    multiply_adds = []

    def visit(layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        for values in (layer.weight.abs(), inputs[0].abs(), output.abs()):
            denormal = (values > 0) & (values < torch.finfo().tiny)
            if denormal.any() or not values.max().isfinite():
                raise ArithmeticError(f"{layer} meets denormal or infinite values")
        swept = inputs[0] if layer.transposed else output
        multiply_adds.append(layer.weight.numel() * swept[0, 0].numel())

    hooks = [
        layer.register_forward_hook(visit)
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d)
    ]
    network(image)
    for hook in hooks:
        hook.remove()
    parameters = sum(parameter.numel() for parameter in network.parameters())
    return {"parameters": parameters, "multiply_adds": sum(multiply_adds)}


def check_against_published() -> None:
    """With COCO's heads, the YOLO networks have exactly the parameters that Ultralytics reports."""
    image = torch.rand(COLOUR)
    # Its 12.6 GFLOPs for segmentation count the transposed convolution four times: 0.6 too many.
    pose, segment = YoloPose(1, 17, SIZE, colours=3), YoloSeg(80, SIZE, colours=3)
    for network, published in (pose, (3_289_964, 9.2)), (segment, (3_404_320, 12.0)):
        size = inspect(fold(network, image), image)
        # It also counts the fixed distances of a box's bins.
        found = size["parameters"] + BINS, round(2 * size["multiply_adds"] / 1e9, 1)
        if found != published:
            raise AssertionError(f"{found} parameters and GFLOPs, where {published} are published")


def export(network: Architecture, shape: tuple[int, ...], path: Path) -> dict[str, int]:
    image = torch.rand(shape)
    size = inspect(fold(network, image), image)
    with torch.no_grad(), warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(network, (image,), path, opset_version=17, dynamo=False)
    return size


def main(folder: Path) -> None:
    torch.manual_seed(0)
    check_against_published()
    # The YOLO heads are those of Banks et al.
    networks = {
        "unet": (UNet(landmarks=19), GREY),
        "pose": (YoloPose(classes=5, keypoints=11, side=SIZE, colours=3), COLOUR),
        "segment": (YoloSeg(classes=1, side=SIZE, colours=3), COLOUR),
    }
    sizes = {name: export(*networks[name], folder / f"{name}.onnx") for name in networks}
    print(json.dumps(sizes))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

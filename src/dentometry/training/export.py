"""From a trained network to an ONNX graph, and from such a graph back to a network."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from onnxruntime import quantization
from torch import Tensor, nn

from dentometry.core.errors import UsageError
from dentometry.models.manifest import Graph
from dentometry.models.picture import Image
from dentometry.training.networks.architecture import Architecture
from dentometry.training.networks.layers import Unit
from dentometry.training.networks.pyramid import Network
from dentometry.training.networks.thinning import shape_like
from dentometry.training.tasks.task import Task

HEADS = ("maps", "scores")
RANGE_BATCHES = 12


class _Batches(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, batches: Iterable[Image]) -> None:
        self.batches = iter(batches)

    def get_next(self) -> dict[str, Image] | None:
        crops = next(self.batches, None)
        return None if crops is None else {"crops": crops}


def export(network: Architecture, task: Task, path: Path) -> None:
    """Our own networks become int8. The papers' stay in floating point."""
    rng = np.random.default_rng(0)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(network, Network):
        _export_int8(network, [task.batch(rng, 16)[0] for _ in range(RANGE_BATCHES)], path)
    else:
        _trace(network, task.batch(rng, 1)[0], path)


@torch.no_grad()
def _trace(network: Architecture, crops: Image, path: Path) -> None:
    inputs = network.eval().inputs_for(torch.from_numpy(crops[:1]))
    outputs = list(network(**inputs))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=dict.fromkeys(("crops", *outputs), network.open_axes),
            opset_version=17,
            dynamo=False,
            # Unfolded, each weight keeps its name, by which it is restored.
            do_constant_folding=isinstance(network, Network),
        )


def _export_int8(network: Network, batches: list[Image], path: Path) -> None:
    """The batches set the ranges of the activations."""
    folded = copy.deepcopy(network).eval()
    folded.fold_norms()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact = Path(folder) / "float.onnx"
        _trace(folded, batches[0], exact)
        heads = [
            node.name
            for node in onnx.load(exact).graph.node
            if node.op_type == "Conv" and node.input[1].split(".")[0] in HEADS
        ]
        logging.disable(logging.WARNING)
        try:
            quantization.quantize_static(
                exact,
                path,
                _Batches(batches),
                op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool", "Resize"],
                # Eight bits would step a heatmap's logits, and with them the points.
                nodes_to_exclude=heads,
                per_channel=True,
                # Without VNNI, full-range weights overflow x86's 16-bit sums.
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
                extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
            )
        finally:
            logging.disable(logging.NOTSET)


def restore(network: Architecture, task: Task, path: Path, graph: Graph) -> None:
    """Make the network compute what the graph does, so that training can go on from it."""
    if isinstance(network, Network):
        restore_int8(network, path, graph, task.batch(np.random.default_rng(0), 64)[0])
        return
    stored, own = _constants(onnx.load(path, load_external_data=False).graph), network.state_dict()
    state = {name: torch.tensor(stored[name]) for name in own if name in stored}
    if task.design.maps != graph.maps or any(
        own[name].shape != state[name].shape for name in state
    ):
        raise UsageError(
            f"{path} has other landmarks or sizes than this run; name its own with --landmarks, "
            "or leave out --from"
        )
    network.load_state_dict(own | state)


@torch.no_grad()
def restore_int8(network: Network, path: Path, graph: Graph, crops: Image) -> None:
    """Outputs are matched by name, and those that the graph lacks stay as they are.

    The batch norms that export folded away come back as identities, measured on `crops`.
    """
    convolutions = _convolutions(path)
    shape_like(network, {f"{layer}.weight": own[0] for layer, own in convolutions.items()})
    for head in HEADS:
        if hasattr(network, head) and head in convolutions:
            layer, (weight, bias) = getattr(network, head), convolutions[head]
            theirs = getattr(graph, head)
            for row, name in enumerate(getattr(network.design, head)):
                if (plain := name.rpartition(":")[2]) in theirs:
                    source = theirs.index(name if name in theirs else plain)
                    layer.weight[row], layer.bias[row] = weight[source], bias[source]

    def unfold(unit: Unit, inputs: tuple[Tensor]) -> None:
        weight, bias = convolutions[f"{names[unit]}.conv"]
        # Folding left each filter at a size of its own; the optimiser wants them alike.
        sizes = weight.flatten(1).norm(dim=1).clamp(min=1e-8)
        unit.conv.weight.copy_(weight / sizes[:, None, None, None])
        variance, mean = torch.var_mean(unit.conv(inputs[0]), dim=(0, 2, 3))
        assert isinstance(unit.norm, nn.BatchNorm2d)
        state = {
            "running_mean": mean,
            "running_var": variance,
            "weight": sizes * (variance + unit.norm.eps).sqrt(),
            "bias": sizes * mean + bias,
        }
        unit.norm.load_state_dict(unit.norm.state_dict() | state)

    names = {unit: name for name, unit in network.units().items()}
    hooks = [unit.register_forward_pre_hook(unfold) for unit in names]
    network.eval()(torch.from_numpy(crops))
    for hook in hooks:
        hook.remove()


def _constants(graph: onnx.GraphProto) -> dict[str, NDArray[Any]]:
    values = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in values:
            values[node.output[0]] = values[node.input[0]]
        elif node.op_type == "DequantizeLinear" and node.input[0] in values:
            levels, scale = values[node.input[0]], values[node.input[1]]
            values[node.output[0]] = (levels.T * scale).T.astype(np.float32)
    return values


def _convolutions(path: Path) -> dict[str, list[Tensor]]:
    """Each convolution's float weight and bias, by its layer's name."""
    graph = onnx.load(path, load_external_data=False).graph
    values = _constants(graph)
    return {
        node.input[1].partition(".weight")[0]: [torch.tensor(values[n]) for n in node.input[1:]]
        for node in graph.node
        if node.op_type == "Conv"
    }

"""Making a run's int8 ONNX model, and getting trainable weights back out of it."""

import io
import logging
import re
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.torch import load_model
from torch import Tensor, nn

from ner.encoders import build_untrained
from ner.network import Network, build_network
from ner.run import ENCODER_CONFIG, FAST_MODEL, WEIGHTS, Run
from ner.windows import Window

_TRANSPOSED = "transposed."


class _OneWindow(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *arrays: Tensor) -> Tensor:
        ids, hints, *words = (array[None] for array in arrays)
        states = self.network.states(ids, hints, None, *words)
        return self.network.scores(states[0])


def _name_weights(model: onnx.ModelProto, network: Network) -> None:
    """The exporter renames the matrices that it transposes. Give them their names back."""
    names = {
        weight.T.contiguous().numpy().tobytes(): f"{_TRANSPOSED}{name}"
        for name, weight in network.state_dict().items()
        if weight.ndim == 2
    }
    renamed = {}
    for initializer in model.graph.initializer:
        if name := names.get(initializer.raw_data):
            renamed[initializer.name] = name
            initializer.name = name
    for node in model.graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]


def export(run: Run) -> None:
    """From the run's torch weights."""
    network = load_network(run)
    hints, positions = torch.zeros(20, len(run.hints.columns), dtype=torch.long), torch.arange(1, 8)
    sizes = torch.tensor([1] * 16 + [2] * 2)
    example = (torch.arange(10, 30), hints, positions, torch.ones_like(positions), sizes)
    lengths = ("tokens", "tokens", "words", "words", "words in view", "words")
    axes = dict(zip((*Window.ARRAYS, "scores"), lengths, strict=True))
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _OneWindow(network).cpu().eval(),
            example,
            traced,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=20,
            input_names=list(Window.ARRAYS),
            output_names=["scores"],
            dynamic_axes={name: {0: axis} for name, axis in axes.items()},
        )
    model = onnx.load_from_string(traced.getvalue())
    _name_weights(model, network)
    exact = [
        node.name for node in model.graph.node if re.match("/(?:head|hints|MatMul)", node.name)
    ]
    logging.disable(logging.WARNING)  # the quantizer advises the root logger on every call
    try:
        quantize_dynamic(
            model,
            run.folder / FAST_MODEL,
            op_types_to_quantize=["MatMul", "Gather"],
            nodes_to_exclude=exact,
            per_channel=True,
            reduce_range=True,  # full 8-bit weights overflow on processors without VNNI
            weight_type=QuantType.QInt8,
        )
    finally:
        logging.disable(logging.NOTSET)


def read_weights(path: Path) -> dict[str, Tensor]:
    """The network's weights as an exported model holds them, rounding included."""
    graph = onnx.load(path).graph
    stored = {i.name: numpy_helper.to_array(i) for i in graph.initializer}
    multiplied = {
        node.input[1].removesuffix("_quantized")
        for node in graph.node
        if node.op_type.startswith("MatMul")
    }
    weights = {}
    for name, array in stored.items():
        if name.endswith("_quantized"):
            name = name.removesuffix("_quantized")
            array = (array.astype(np.float32) - stored[f"{name}_zero_point"]) * stored[
                f"{name}_scale"
            ]
        if name.startswith(_TRANSPOSED):
            weights[name.removeprefix(_TRANSPOSED)] = torch.tensor(array.T.copy())
        elif name in multiplied:  # the quantizer transposes a Gemm's weight, and may rename it
            own = name.removeprefix("network.").removesuffix("_Transposed")
            weights[own] = torch.tensor(array.T.copy())
        elif name.startswith("network."):
            weights[name.removeprefix("network.")] = torch.tensor(array)
    return weights


def load_network(run: Run, *, dropout: float = 0.0) -> Network:
    """A run's network for torch. The bundled run ships only its int8 model, which then serves."""
    network = build_network(build_untrained(run.file(ENCODER_CONFIG), dropout=dropout), run)
    if (run.folder / WEIGHTS).is_file():
        load_model(network, run.folder / WEIGHTS)
    else:
        stored = read_weights(run.file(FAST_MODEL))
        network.load_state_dict({name: stored[name] for name in network.state_dict()})
    return network.eval()

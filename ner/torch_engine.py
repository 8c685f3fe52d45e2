"""The torch engine: length-sorted batches across notes, for GPUs and for scoring in training."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ner.bio import Scores
from ner.network import Network
from ner.windows import Window


def pad(rows: Sequence[Any], value: int = 0) -> Tensor:
    tensors = [torch.from_numpy(np.array(row, dtype=np.int64)) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=value)


def network_inputs(windows: Sequence[Window]) -> dict[str, Tensor]:
    """A batch padded on the right, whatever the tokenizer's habit. Padded words have length 0."""
    inputs = {name: pad([getattr(w, name) for w in windows]) for name in Window.ARRAYS}
    return inputs | {"mask": pad([np.ones_like(window.ids) for window in windows])}


class TorchEngine:
    def __init__(self, network: Network, *, dtype: torch.dtype | None = None) -> None:
        self.network = network
        self.dtype = dtype

    @torch.inference_mode()
    def __call__(self, windows: Sequence[Window]) -> list[Scores]:
        device = next(self.network.eval().parameters()).device
        batch_size = 8 if device.type == "cpu" else 256
        order = sorted(range(len(windows)), key=lambda index: len(windows[index].ids))
        results: dict[int, Scores] = {}
        for first in range(0, len(order), batch_size):
            batch = order[first : first + batch_size]
            inputs = network_inputs([windows[index] for index in batch])
            inputs = {name: tensor.to(device) for name, tensor in inputs.items()}
            with torch.autocast(device.type, self.dtype) if self.dtype else nullcontext():
                scores = self.network.scores(self.network.states(**inputs)[inputs["lengths"] > 0])
            ends = np.cumsum([len(windows[index].positions) for index in batch])
            results.update(zip(batch, np.split(scores.cpu().numpy(), ends[:-1]), strict=True))
        return [results[index] for index in range(len(windows))]

"""The torch engine: length-sorted batches across notes, for GPUs and for scoring in training."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ner.bio import Scores
from ner.network import Network, probabilities
from ner.windows import Window


def pad(rows: Sequence[Any], value: int = 0) -> Tensor:
    tensors = [torch.from_numpy(np.array(row, dtype=np.int64)) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=value)


def network_inputs(ids: Sequence[Any], hints: Sequence[Any]) -> dict[str, Tensor]:
    """A batch padded on the right, whatever the tokenizer's habit."""
    return {"ids": pad(ids), "hints": pad(hints), "mask": pad([[1] * len(row) for row in ids])}


class TorchEngine:
    def __init__(self, network: Network, *, dtype: torch.dtype | None = None) -> None:
        self.network = network
        self.dtype = dtype

    @torch.inference_mode()
    def __call__(self, windows: Sequence[Window]) -> list[Scores]:
        device = next(self.network.eval().parameters()).device
        batch_size = 16 if device.type == "cpu" else 256
        order = sorted(range(len(windows)), key=lambda index: len(windows[index].ids))
        results = {}
        for first in range(0, len(order), batch_size):
            batch = order[first : first + batch_size]
            inputs = network_inputs(
                [windows[i].ids for i in batch], [windows[i].hints for i in batch]
            )
            with torch.autocast(device.type, self.dtype) if self.dtype else nullcontext():
                logits = self.network(**{k: v.to(device) for k, v in inputs.items()})
            for index, scores in zip(batch, probabilities(logits).cpu().numpy(), strict=True):
                results[index] = scores[windows[index].positions]
        return [results[index] for index in range(len(windows))]

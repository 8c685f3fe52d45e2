"""Making a BERT-shaped encoder smaller: fewer layers, narrower feed-forward blocks and states."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ner.network import Network
from ner.training.loop import Batch
from noteio.errors import InputError

_KEPT_VARIANCE = 0.7  # about what the principal directions hold


def _layers(encoder: Any) -> Any:
    if not hasattr(getattr(encoder, "encoder", None), "layer"):
        raise InputError(
            f"only BERT-shaped encoders can be shrunk, not {encoder.config.model_type}"
        )
    return encoder.encoder.layer


def keep_layers(network: Network, numbers: list[int]) -> None:
    encoder: Any = network.encoder
    layers = _layers(encoder)
    if not all(0 <= number < len(layers) for number in numbers):
        raise InputError(
            f"setting keep_layers: expected numbers below {len(layers)}, got {numbers}"
        )
    encoder.encoder.layer = nn.ModuleList(layers[number] for number in numbers)
    encoder.config.num_hidden_layers = len(numbers)
    if network.mix is not None:  # the embeddings come first
        network.mix = nn.Parameter(network.mix[[0, *(number + 1 for number in numbers)]])


def _importance(linears: Sequence[Any], loss: nn.Module, batches: Iterable[Batch]) -> Tensor:
    """[linear, input]: how much the loss would change without each input, to first order."""
    weights = [linear.weight for linear in linears]
    importance = torch.zeros(len(weights), weights[0].shape[1])
    for batch in batches:
        for row, weight, gradient in zip(
            importance, weights, torch.autograd.grad(loss(**batch), weights), strict=True
        ):
            row += (weight.detach() * gradient).sum(dim=0).abs()
    return importance


def narrow_feed_forward(
    encoder: Any, units: int, loss: nn.Module, batches: Iterable[Batch]
) -> None:
    """Keep the units that matter most."""
    layers = _layers(encoder)
    importance = _importance([layer.output.dense for layer in layers], loss, batches)
    for layer, row in zip(layers, importance, strict=True):
        kept = row.topk(min(units, len(row))).indices.sort().values
        inner, outer = layer.intermediate.dense, layer.output.dense
        inner.weight, inner.bias = nn.Parameter(inner.weight[kept]), nn.Parameter(inner.bias[kept])
        outer.weight = nn.Parameter(outer.weight[:, kept].contiguous())
        inner.out_features = outer.in_features = encoder.config.intermediate_size = len(kept)


@torch.no_grad()
def _basis(network: Network, width: int, batches: Iterable[Batch]) -> Tensor:
    """[old width, width]: the states' principal directions, mixed so that all vary alike."""
    spread = torch.zeros(2 * [network.encoder.config.hidden_size])
    for batch in batches:
        embedded = network.encoder.get_input_embeddings()(batch["ids"])
        output = network.encode(embedded, batch["hints"], batch["mask"], every_layer=True)
        for states in output.hidden_states:
            tokens = states[batch["mask"] > 0]
            spread += tokens.T @ tokens / tokens.square().sum()
    basis: Tensor = torch.linalg.eigh(spread)[1][:, -width:]
    return basis @ torch.linalg.qr(torch.randn(width, width))[0]  # type: ignore[no-any-return]


def _best_heads(importance: Tensor, heads: int, size: int) -> Tensor:
    """Their rows. One is taken from each run of heads, since each has its own reach."""
    by_head = importance.view(-1, size).sum(dim=1)
    best = [run[by_head[run].argmax()] for run in torch.arange(len(by_head)).tensor_split(heads)]
    return (torch.stack(best)[:, None] * size + torch.arange(size)).flatten()


def _projected(name: str, weight: Tensor, basis: Tensor, rows: Tensor) -> Tensor:
    """A weight of the encoder, for states in `basis` and the attention heads at `rows`."""
    if name.endswith("LayerNorm.weight"):
        scale = (_KEPT_VARIANCE * len(basis) / basis.shape[1]) ** 0.5
        return torch.full([basis.shape[1]], float(weight.abs().mean()) * scale)
    if ".attention.self." in name or ".intermediate." in name:  # these read the states
        weight = weight[rows] if ".attention." in name else weight
        return weight @ basis if weight.ndim == 2 else weight
    if name.endswith("output.dense.weight"):
        return basis.T @ (weight[:, rows] if ".attention." in name else weight)
    return weight @ basis


def narrow_states(network: Any, width: int, loss: nn.Module, batches: Sequence[Batch]) -> Tensor:
    """Project a tagging network onto narrower states, and give the basis that they have."""
    old: Any = network.encoder
    layers, size = _layers(old), old.config.hidden_size // old.config.num_attention_heads
    if width % size or width > old.config.hidden_size:
        raise InputError(
            f"setting width: expected a multiple of {size} up to {old.config.hidden_size}, "
            f"got {width}"
        )
    basis = _basis(network, width, batches)
    importance = _importance([layer.attention.output.dense for layer in layers], loss, batches)
    rows = [_best_heads(row, width // size, size) for row in importance]
    gain = old.embeddings.LayerNorm.weight.detach()
    gain = gain / gain.mean()  # the new norm has one gain for all, so the embeddings carry it
    weights = {}
    for name, weight in old.state_dict().items():
        number = int(name.split(".")[2]) if name.startswith("encoder.") else 0
        weight = weight * gain if name.endswith("embeddings.weight") else weight
        weights[name] = _projected(name, weight, basis, rows[number])
    config = copy.deepcopy(old.config)
    # The projection is rough anyway, so the faster activation costs nothing.
    config.update(
        {"hidden_size": width, "num_attention_heads": width // size, "hidden_act": "relu"}
    )
    network.encoder = type(old)(config, add_pooling_layer=False)
    network.encoder.load_state_dict(weights)
    is_learnt = old.get_input_embeddings().weight.requires_grad
    network.encoder.get_input_embeddings().requires_grad_(is_learnt)
    network.hints.weight = nn.Parameter(network.hints.weight * gain @ basis)
    network.head.weight = nn.Parameter(network.head.weight @ basis)
    return basis

"""The trainable networks: a pretrained encoder under a BIO head or a document head."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from ner.bio import FLAGS
from ner.run import Run

_HINT_SCALE = 0.4  # or the hints soon drown the pretrained position embeddings


class Network(nn.Module):
    """Gives logits for the words at `positions`, each `lengths` tokens long."""

    def __init__(self, encoder: PreTrainedModel, run: Run) -> None:
        super().__init__()
        self.encoder = encoder
        self.pooling = run.pooling
        self.locality = run.locality
        self.mix = None
        if run.scalar_mix:
            self.mix = nn.Parameter(torch.linspace(-3, 0, encoder.config.num_hidden_layers + 1))

    def hinted(self, embedded: Tensor, hints: Tensor) -> Tensor:
        return embedded

    def _nearness(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        """An attention bias that falls with distance, steeply for some heads, gently for others."""
        slopes = torch.logspace(-1, -5.5, self.encoder.config.num_attention_heads, base=2)
        places = torch.arange(tokens.shape[1], device=tokens.device).float()
        bias = -slopes.to(tokens.device)[None, :, None, None] * (places[:, None] - places).abs()
        return bias if mask is None else bias - 1e4 * (1 - mask)[:, None, None, :]

    def encode(
        self, embedded: Tensor, hints: Tensor, mask: Tensor | None, every_layer: bool
    ) -> Any:
        return self.encoder(
            inputs_embeds=self.hinted(embedded, hints),
            attention_mask=self._nearness(embedded, mask) if self.locality else mask,
            output_hidden_states=every_layer,
        )

    def states(
        self,
        ids: Tensor,
        hints: Tensor,
        mask: Tensor | None,
        positions: Tensor,
        lengths: Tensor,
        sizes: Tensor,
    ) -> Tensor:
        """[window, word, width]"""
        embedded = self.encoder.get_input_embeddings()(ids)
        if self.pooling == "merged":  # the encoder reads one vector a word
            ends = sizes.cumsum(dim=1)
            scale = sizes.clamp(min=1).float().rsqrt()[..., None]
            embedded = _sums(embedded, ends - sizes, sizes) * scale
            hints = _at(hints, ends - 1)
            mask = None if mask is None else (sizes > 0).long()
            positions = (ends[:, None] <= positions[..., None]).sum(dim=-1)
        output = self.encode(embedded, hints, mask, every_layer=self.mix is not None)
        tokens: Tensor = output.last_hidden_state.float()
        if self.mix is not None:
            tokens = (torch.stack(output.hidden_states, dim=-1) * self.mix.softmax(0)).sum(-1)
        if self.pooling == "mean":
            return _sums(tokens, positions, lengths) / lengths.clamp(min=1)[..., None]
        return _at(tokens, positions)

    def logits(self, states: Tensor) -> Tensor:
        raise NotImplementedError

    def scores(self, states: Tensor) -> Tensor:
        """What an engine hands back."""
        return self.logits(states)


def _at(tokens: Tensor, positions: Tensor) -> Tensor:
    if torch.jit.is_tracing():  # type: ignore[attr-defined]
        # An exported model reads one window, for which this is far faster.
        return tokens.index_select(1, positions[0])
    return tokens[torch.arange(len(tokens), device=tokens.device)[:, None], positions]


def _sums(tokens: Tensor, positions: Tensor, lengths: Tensor) -> Tensor:
    """The sum of each word's tokens."""
    running = nn.functional.pad(tokens.cumsum(dim=1), (0, 0, 1, 0))
    return _at(running, positions + lengths) - _at(running, positions)


class TaggingNetwork(Network):
    membership: Tensor

    def __init__(self, encoder: PreTrainedModel, run: Run) -> None:
        super().__init__(encoder, run)
        scheme = run.scheme
        self.layers = scheme.layers
        self.hints = nn.Embedding(len(run.hints.names), encoder.config.hidden_size)
        nn.init.zeros_(self.hints.weight)
        # Each class also gets its family's logit, so rare drug classes learn from common ones.
        self.register_buffer("membership", torch.tensor(scheme.membership.T), persistent=False)
        self.parts = [len(scheme.families), scheme.classes, FLAGS]
        self.head = nn.Linear(encoder.config.hidden_size, scheme.layers * sum(self.parts))
        with torch.no_grad():
            self.head.weight.normal_(std=0.01)
            self.head.bias.zero_().view(scheme.layers, -1)[:, len(scheme.families)] = 6.0  # outside

    def hinted(self, embedded: Tensor, hints: Tensor) -> Tensor:
        hinted: Tensor = embedded + _HINT_SCALE * self.hints(hints).sum(dim=-2)
        return hinted

    def logits(self, states: Tensor) -> Tensor:
        """[word, layer, each class then FLAGS]"""
        with torch.autocast(states.device.type, enabled=False):
            raw = self.head(states).view(-1, self.layers, sum(self.parts))
            families, classes, flags = raw.split(self.parts, dim=-1)
            return torch.cat([classes + families @ self.membership, flags], dim=-1)

    def scores(self, states: Tensor) -> Tensor:
        logits = self.logits(states)
        return torch.cat([logits[..., :-FLAGS].softmax(-1), logits[..., -FLAGS:].sigmoid()], dim=-1)


class DocumentNetwork(Network):
    """The sparse-label paper's classifier: a linear layer on the summary token, with no hints."""

    def __init__(self, encoder: PreTrainedModel, run: Run) -> None:
        super().__init__(encoder, run)
        self.head = nn.Linear(encoder.config.hidden_size, len(run.scheme.labels))

    def logits(self, states: Tensor) -> Tensor:
        logits: Tensor = self.head(states).float()
        return logits


def build_network(encoder: PreTrainedModel, run: Run) -> Network:
    return (DocumentNetwork if run.excerpts else TaggingNetwork)(encoder, run)

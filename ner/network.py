"""The trainable network: a pretrained encoder, embeddings for the hints, and the BIO head."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from ner.bio import FLAGS, Scheme
from ner.words import HINT_SLOTS

IGNORED = -100


class Network(nn.Module):
    membership: Tensor

    def __init__(self, encoder: PreTrainedModel, scheme: Scheme) -> None:
        super().__init__()
        self.encoder = encoder
        self.scheme = scheme
        self.hints = nn.Embedding(HINT_SLOTS, encoder.get_input_embeddings().embedding_dim)
        nn.init.zeros_(self.hints.weight)
        # Each class also gets its family's logit, so rare drug classes learn from common ones.
        self.register_buffer("membership", torch.tensor(scheme.membership.T), persistent=False)
        self.parts = [len(scheme.families), scheme.classes, FLAGS]
        self.head = nn.Linear(encoder.config.hidden_size, scheme.layers * sum(self.parts))
        with torch.no_grad():
            self.head.weight.normal_(std=0.01)
            self.head.bias.zero_().view(scheme.layers, -1)[:, len(scheme.families)] = 6.0

    def encode(self, ids: Tensor, hints: Tensor, mask: Tensor | None = None) -> Tensor:
        embedded = self.encoder.get_input_embeddings()(ids) + self.hints(hints).sum(dim=-2)
        states: Tensor = self.encoder(inputs_embeds=embedded, attention_mask=mask)[0]
        return states

    def logits(self, states: Tensor) -> Tensor:
        """[..., layer, each class then FLAGS]"""
        with torch.autocast(states.device.type, enabled=False):
            raw = self.head(states.float()).unflatten(-1, (self.scheme.layers, -1))
            families, classes, flags = raw.split(self.parts, dim=-1)
            return torch.cat([classes + families @ self.membership, flags], dim=-1)

    def forward(self, ids: Tensor, hints: Tensor, mask: Tensor) -> Tensor:
        return self.logits(self.encode(ids, hints, mask))


def probabilities(logits: Tensor) -> Tensor:
    return torch.cat([logits[..., :-FLAGS].softmax(-1), logits[..., -FLAGS:].sigmoid()], dim=-1)


def _word_weights(tags: Tensor) -> Tensor:
    """Words of long spans weigh less, or their uncertain edges would drown the one-word spans."""
    in_order = tags.T.flatten()
    spans = torch.where(in_order > 0, (in_order % 2).cumsum(0), 0)
    lengths = torch.where(spans > 0, torch.bincount(spans)[spans], 1)
    return lengths.float().rsqrt().view(tags.T.shape).T


def tagging_loss(logits: Tensor, tags: Tensor, times: Tensor) -> Tensor:
    """Summed over [word, layer]: cross entropy of the class and, inside a span, of each flag."""
    classes = logits[..., :-FLAGS].transpose(1, 2)
    loss = functional.cross_entropy(classes, (tags + 1) // 2, reduction="none")
    flags = torch.cat([(tags % 2).unsqueeze(-1), times], dim=-1).float()
    flag_loss = functional.binary_cross_entropy_with_logits(
        logits[..., -FLAGS:], flags, reduction="none"
    )
    loss = loss + flag_loss[..., 0] * (tags > 0) + flag_loss[..., 1:].sum(-1) * times.any(dim=-1)
    return (loss * _word_weights(tags)).sum()

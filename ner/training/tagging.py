"""Token tagging as a task for the training loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from ner.bio import FLAGS
from ner.network import Network
from ner.tagger import Tagger
from ner.training.augment import augment
from ner.training.data import Example, WindowBatches, window_dataset
from ner.training.loop import Batch, Metrics, Task
from ner.training.scoring import score_spans

_TEMPERATURE = 2
_LOGITS_WEIGHT = 1 / 12  # against the states, from which a small student learns more


def _word_weights(tags: Tensor) -> Tensor:
    """Words of long spans weigh less, or their uncertain edges would drown the one-word spans."""
    in_order = tags.T.flatten()
    spans = torch.where(in_order > 0, (in_order % 2).cumsum(0), 0)
    lengths = torch.where(spans > 0, torch.bincount(spans)[spans], 1)
    return lengths.float().rsqrt().view(tags.T.shape).T


def _tagging_loss(logits: Tensor, tags: Tensor, times: Tensor) -> Tensor:
    """Summed over [word, layer]: cross entropy of the class and, inside a span, of each flag."""
    classes = logits[..., :-FLAGS].transpose(1, 2)
    loss = functional.cross_entropy(classes, (tags + 1) // 2, reduction="none")
    flags = torch.cat([(tags % 2).unsqueeze(-1), times], dim=-1).float()
    flag_loss = functional.binary_cross_entropy_with_logits(
        logits[..., -FLAGS:], flags, reduction="none"
    )
    loss = loss + flag_loss[..., 0] * (tags > 0) + flag_loss[..., 1:].sum(-1) * times.any(dim=-1)
    return (loss * _word_weights(tags)).sum()


def _soft_loss(logits: Tensor, wanted: Tensor, tags: Tensor) -> Tensor:
    """As `_tagging_loss`, against a teacher's softened logits."""
    logits, wanted = logits / _TEMPERATURE, wanted / _TEMPERATURE
    classes = wanted[..., :-FLAGS].softmax(-1)
    loss = -(classes * logits[..., :-FLAGS].log_softmax(-1)).sum(-1)
    flag_loss = functional.binary_cross_entropy_with_logits(
        logits[..., -FLAGS:], wanted[..., -FLAGS:].sigmoid(), reduction="none"
    )
    loss = loss + (1 - classes[..., 0]) * flag_loss.sum(-1)
    return _TEMPERATURE**2 * (loss * _word_weights(tags)).sum()


class TaggingLoss(nn.Module):
    """With a teacher, the network also learns to give each word the teacher's state and logits."""

    def __init__(self, network: Network, teacher: Network | None = None, distil: float = 0) -> None:
        super().__init__()
        self.network = network
        self.teacher = teacher.requires_grad_(False) if teacher else None
        self.distil = distil
        self.widen: nn.Module = nn.Identity()

    def use_basis(self, basis: Tensor) -> None:
        """For a network whose states are narrower than the teacher's."""
        self.widen = nn.Linear(*basis.T.shape)
        self.widen.load_state_dict({"weight": basis, "bias": torch.zeros(len(basis))})

    def forward(self, tags: Tensor, times: Tensor, **inputs: Tensor) -> Tensor:
        is_word = inputs["lengths"] > 0
        states = self.network.states(**inputs)[is_word]
        logits = self.network.logits(states)
        loss = _tagging_loss(logits, tags[is_word], times[is_word])
        if self.teacher:
            wanted = self.teacher.eval().states(**inputs)[is_word]
            by_logits = _soft_loss(logits, self.teacher.logits(wanted), tags[is_word])
            by_states = (self.widen(states) - wanted).square().mean(dim=-1).sum()
            loss = loss + self.distil * (by_states + _LOGITS_WEIGHT * by_logits)
        return loss / is_word.sum().clamp(min=1)


@dataclass(kw_only=True)
class Tagging(Task):
    tagger: Tagger
    train: Sequence[Example]
    dev: Sequence[Example]

    def _rewrite(self, example: Example, random: Random) -> Example:
        return augment(example, random) if random.random() < self.config.augment else example

    def batches(self, epoch: int) -> Sequence[Batch]:
        seed = f"{self.config.seed} {epoch}"
        dataset = window_dataset(self.train, self._rewrite, self.tagger, self.config, seed)
        return WindowBatches(dataset, self.config, Random(seed))

    def evaluate(self) -> Metrics:
        found = self.shared_out(self.tagger.tag, [(note.text, seen) for note, seen in self.dev])
        return score_spans(self.dev, found, self.tagger.run)

    def merit(self, metrics: Metrics) -> float:
        return metrics["document_f1"]

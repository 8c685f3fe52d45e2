"""Token tagging as a task for the training loop."""

from collections.abc import Sequence
from random import Random

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from safetensors.torch import save_model
from torch import Tensor, nn
from torch.nn import functional

from configs import Config
from ner.network import IGNORED, Network, tagging_loss
from ner.run import WEIGHTS
from ner.tagger import Tagger
from ner.training.augment import augment
from ner.training.data import Example, WindowBatches, window_dataset
from ner.training.loop import Batch, Metrics
from ner.training.scoring import score_spans


class TaggingLoss(nn.Module):
    def __init__(self, network: Network, teacher: Network | None = None, distil: float = 0) -> None:
        super().__init__()
        self.network = network
        self.teacher = teacher.requires_grad_(False) if teacher else None
        self.distil = distil

    def forward(
        self,
        ids: Tensor,
        hints: Tensor,
        mask: Tensor,
        positions: Tensor,
        tags: Tensor,
        times: Tensor,
    ) -> Tensor:
        rows = torch.arange(len(ids), device=ids.device)[:, None]
        is_word = tags[..., 0] != IGNORED
        states = self.network.encode(ids, hints, mask)[rows, positions][is_word]
        loss = tagging_loss(self.network.logits(states), tags[is_word], times[is_word])
        if self.teacher:
            wanted = self.teacher.eval().encode(ids, hints, mask)[rows, positions][is_word]
            distance = functional.mse_loss(states.float(), wanted.float(), reduction="none")
            loss = loss + self.distil * distance.mean(dim=-1).sum()
        return loss / is_word.sum().clamp(min=1)


class Tagging:
    def __init__(
        self,
        loss: TaggingLoss,
        tagger: Tagger,
        train: Sequence[Example],
        dev: Sequence[Example],
        config: Config,
        accelerator: Accelerator,
    ) -> None:
        self.model: nn.Module = loss
        self.network = loss.network
        self.tagger = tagger
        self.train = train
        self.dev = dev
        self.config = config
        self.accelerator = accelerator

    def batches(self, epoch: int) -> Sequence[Batch]:
        config, random = self.config, Random(f"{self.config.seed} {epoch}")
        examples = (
            augment(e, random) if random.random() < config.augment else e for e in self.train
        )
        dataset = window_dataset(examples, self.tagger, config, random)
        return WindowBatches(dataset, self.network.scheme.layers, config.batch_tokens, random)

    def evaluate(self) -> Metrics:
        """Each process tags its own notes, so none is repeated to fill a batch."""
        share = range(self.accelerator.process_index, len(self.dev), self.accelerator.num_processes)
        with self.accelerator.autocast():
            found = self.tagger.tag([(self.dev[i].note.text, self.dev[i].outline) for i in share])
        gathered = sorted(gather_object(list(zip(share, found, strict=True))))
        return score_spans(self.dev, [spans for _, spans in gathered], self.tagger.run)

    def merit(self, metrics: Metrics) -> float:
        return metrics["document_f1"]

    def save(self) -> None:
        partial = self.tagger.run.folder / f"{WEIGHTS}.partial"
        save_model(self.network, str(partial))
        partial.replace(self.tagger.run.folder / WEIGHTS)

"""Continued masked-language-model training on the user's own notes, before fine-tuning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn
from transformers import DataCollatorForLanguageModeling

from configs import Config
from ner.encoders import fast_tokenizer, load_checkpoint
from ner.torch_engine import pad
from ner.training.data import batch_by_length
from ner.training.loop import Batch, Metrics, Task, fit
from ner.windows import Windower, WindowShape
from ner.words import plain_words
from noteio.text import PlainText

_DONE = "finished"
Ids = list[int]


class _MaskedLoss(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, labels: Tensor, **inputs: Tensor) -> Tensor:
        """Only masked tokens go through the vocabulary's projection, the largest layer."""
        is_masked, projection = labels >= 0, self.encoder.get_output_embeddings()
        with projection.register_forward_pre_hook(lambda _, states: (states[0][is_masked],)):
            logits = self.encoder(**inputs).logits
        loss = nn.functional.cross_entropy(logits.float(), labels[is_masked], reduction="sum")
        return loss / is_masked.sum().clamp(min=1)


@dataclass(kw_only=True)
class _MaskedLanguage(Task):
    tokenizer: Any
    train: Sequence[Ids]
    dev: Sequence[Ids]

    def _masked(self, windows: Sequence[Ids], seed: str) -> list[Batch]:
        random = Random(seed)
        torch.manual_seed(random.getrandbits(32))
        collator = DataCollatorForLanguageModeling(self.tokenizer)
        batches = []
        for rows in batch_by_length([len(ids) for ids in windows], self.config, random):
            padded = pad([windows[row] for row in rows], self.tokenizer.pad_token_id)
            ids, labels = collator.torch_mask_tokens(padded)
            mask = pad([[1] * len(windows[row]) for row in rows])
            batches.append({"input_ids": ids, "labels": labels, "attention_mask": mask})
        return batches

    def batches(self, epoch: int) -> Sequence[Batch]:
        return self._masked(self.train, f"{self.config.seed} {epoch}")

    @torch.inference_mode()
    def _losses(self, batches: Sequence[Batch]) -> list[float]:
        device, model = self.accelerator.device, self.model.eval()
        return [model(**{k: v.to(device) for k, v in batch.items()}).item() for batch in batches]

    def evaluate(self) -> Metrics:
        return {"masked_loss": fmean(self.shared_out(self._losses, self._masked(self.dev, "dev")))}

    def merit(self, metrics: Metrics) -> float:
        return -metrics["masked_loss"]

    def save(self) -> None:
        self.saved.save_pretrained(self.folder)  # type: ignore[operator]
        self.tokenizer.save_pretrained(self.folder)


def continue_pretraining(
    config: Config, train: Sequence[str], dev: Sequence[str], folder: Path, accelerator: Accelerator
) -> None:
    """Leaves a Hugging Face checkpoint in `folder`."""
    if (folder / _DONE).exists():
        return
    model, tokenizer = load_checkpoint(config.encoder, dropout=config.dropout, masked_lm=True)
    windower = Windower(fast_tokenizer(tokenizer), WindowShape(size=config.window, context=0))

    def windows(texts: Sequence[str]) -> list[Ids]:
        plain = (PlainText(text).text for text in texts)
        words = (plain_words(text, (0, len(text))) for text in plain)
        return [window.ids.tolist() for note in words for window in windower.windows(note)]

    task = _MaskedLanguage(
        model=_MaskedLoss(model),
        saved=model,
        config=replace(config, epochs=config.mlm_epochs),
        accelerator=accelerator,
        folder=folder,
        tokenizer=tokenizer,
        train=windows(train),
        dev=windows(dev),
    )
    fit(task)
    (folder / _DONE).touch()

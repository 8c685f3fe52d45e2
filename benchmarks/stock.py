"""A fine-tuned encoder against stock transformers: the pipeline and the Trainer."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import torch
import transformers
from safetensors.torch import load_file

import configs
from benchmarks.common import dev_notes, extract, seconds, write_xml
from cardiorisk.commands.train import FICTIONAL_NOTES
from cardiorisk.pipeline import Pipeline, Settings
from evaluation.documents import micro_counts
from ner.run import METRICS, WEIGHTS, Run
from ner.training.data import Example
from ner.training.folder import PLAN
from ner.training.scoring import gate_recall
from ner.training.train import train
from noteio.readers.corpus import read_corpus, split_by_patient
from noteio.types import Note

_ON_GPU = torch.cuda.is_available()
_DEVICE = "cuda" if _ON_GPU else "cpu"
_STOCK_STEPS, _STOCK_BATCH, _SAMPLE_SHARE = (100, 8, 1) if _ON_GPU else (3, 4, 10)


def _stock(run: Path) -> tuple[Any, Any]:
    """The run's encoder under the stock head. The head's values play no part in the timing."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name = json.loads((run / PLAN).read_bytes())["config"]["encoder"]
    labels = dict(enumerate(Run.load(run).scheme.tag_names))
    model = transformers.AutoModelForTokenClassification.from_pretrained(name, id2label=labels)
    weights = {key.removeprefix("encoder."): w for key, w in load_file(run / WEIGHTS).items()}
    model.base_model.load_state_dict({key: weights[key] for key in model.base_model.state_dict()})
    model.classifier.bias.data[0] = 10  # as in real output, nearly every token is outside a span
    return model, transformers.AutoTokenizer.from_pretrained(name)


def inference(shared: Path, scratch: Path, run: Path) -> Iterator[str]:
    """Stock is not charged for loading, and on a CPU reads every sixth note. Ours is a process."""
    notes, (model, tokenizer) = dev_notes(shared), _stock(run)
    stock = transformers.pipeline(
        "token-classification", model=model, tokenizer=tokenizer, device=_DEVICE,
        stride=64, aggregation_strategy="simple",
    )  # fmt: skip
    texts = [note.text for note in (notes if _ON_GPU else notes[::6])]
    stock(texts[0][:200])
    start = time.perf_counter()
    stock(texts)
    base = sum(map(len, texts)) / (time.perf_counter() - start)
    yield f"{_DEVICE}, stock pipeline: {base:.0f} characters a second"
    for name, repeats, *options in (("default", 4), ("every token", 1, "--no-gate")):
        batch = notes * repeats * (20 if _ON_GPU else 1)
        folder = write_xml(batch, scratch / name)
        command = extract(folder, scratch / "out", "--model", run, "--device", _DEVICE, *options)
        ours = sum(len(note.text) for note in batch) / seconds(command)
        yield f"{_DEVICE}, {name}: {ours:.0f} characters a second, {ours / base:.1f} times stock"


def fidelity(shared: Path, _scratch: Path, run: Path) -> Iterator[str]:
    notes = dev_notes(shared)
    for name, models in (("bundled model", ()), (run.name, (run,))):
        kept = gate_recall(map(Example.of, notes), Settings(models=models).runs[0].gate)
        yield f"{name}: the gate keeps {kept:.2%} of dev's evidence"
        for setting, options in (
            ("default", {}),
            ("fp32, every token", {"device": "fp32", "gate": False}),
        ):
            tagged = Pipeline(Settings(models=models, **options), threads=0)(notes)
            f1 = micro_counts((a.tags, b.tags) for a, b in zip(tagged, notes, strict=True)).f1
            yield f"{name}, {setting}: document F1 {f1:.4f} on dev"


def _corpus(shared: Path) -> list[Note]:
    return read_corpus([shared / "open-notes" / "train", FICTIONAL_NOTES]).notes


def _one_pass(run: Path, notes: list[Note], dev: list[Note], out: Path, *settings: str) -> Any:
    name = json.loads((run / PLAN).read_bytes())["config"]["name"]
    train(configs.load(name, ["epochs=1", "linear_reader=false", *settings]), notes, dev, out)
    return json.loads((out / METRICS).read_bytes())["epochs"][0]


def training(shared: Path, scratch: Path, run: Path) -> Iterator[str]:
    """One pass over the corpus: on a CPU ours from a tenth, stock from a few steps."""
    notes = _corpus(shared)
    sample = Random(0).sample(notes, len(notes) // _SAMPLE_SHARE)
    unfrozen = "freeze_embeddings=false"  # as stock trains them
    ours = _one_pass(run, sample, notes[:2], scratch / "ours", unfrozen)["seconds"] * _SAMPLE_SHARE

    model, tokenizer = _stock(run)
    windows = tokenizer(
        [note.text for note in notes], truncation=True, padding="max_length", max_length=512,
        stride=64, return_overflowing_tokens=True,
    )  # fmt: skip
    rows = [
        {"input_ids": ids, "attention_mask": mask, "labels": [0] * len(ids)}
        for ids, mask in zip(windows["input_ids"], windows["attention_mask"], strict=True)
    ]
    arguments = transformers.TrainingArguments(
        str(scratch / "stock"), max_steps=_STOCK_STEPS, per_device_train_batch_size=_STOCK_BATCH,
        save_strategy="no", disable_tqdm=True,
    )  # fmt: skip
    torch.use_deterministic_algorithms(False)  # our loop turned it on
    result = transformers.Trainer(model, arguments, train_dataset=rows).train()
    stock = result.metrics["train_runtime"] / (_STOCK_STEPS * _STOCK_BATCH) * len(rows)
    yield f"a pass: {ours:.1f} s, stock Trainer {stock:.1f} s: {stock / ours:.1f} times as fast"


def steps_needed(shared: Path, scratch: Path, run: Path) -> Iterator[str]:
    """How far one pass gets on stock's windows. Our loop stands in for it, in bf16, with hints."""
    notes, dev = split_by_patient(_corpus(shared), 0.1)
    shape = ("whole_notes=1.0", "empty_windows=1.0", "window=508", "window_context=32")
    reached = _one_pass(run, notes, dev, scratch / "steps", *shape, f"batch_size={_STOCK_BATCH}")
    yield f"one pass over whole 512-token windows: document F1 {reached['document_f1']:.4f}"
    for epoch in json.loads((run / METRICS).read_bytes())["epochs"]:
        yield f"{run.name}, pass {epoch['epoch']}: document F1 {epoch['document_f1']:.4f}"

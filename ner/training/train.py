"""From labelled notes to a finished run folder."""

import copy
import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

from accelerate import Accelerator
from accelerate.utils import set_seed
from tokenizers import Tokenizer

from configs import Config
from ner import run as files
from ner.bio import Scheme, stack
from ner.encoders import load_pretrained
from ner.export import export, load_network
from ner.gate import Gate
from ner.network import Network
from ner.onnx_engine import OnnxEngine
from ner.run import Run
from ner.tagger import Tagger
from ner.torch_engine import TorchEngine
from ner.training import scoring, shrink
from ner.training.data import Example
from ner.training.loop import CHECKPOINTS, fit, make_accelerator
from ner.training.tagging import Tagging, TaggingLoss
from ner.windows import WindowShape
from noteio.errors import InputError
from noteio.types import Note
from postprocess.collapse import RULES

_PLAN = "training.json"
_IMPORTANCE_BATCHES = 40


def claim_folder(folder: Path, config: Config, notes: Sequence[Note]) -> None:
    """Take an empty folder, or one in which this very job was cut short. Nothing is overwritten."""
    content = repr([(note.text, sorted(note.tags)) for note in notes]).encode()
    plan = {"config": asdict(config), "notes_sha256": hashlib.sha256(content).hexdigest()}
    if (folder / files.METRICS).exists():
        raise InputError(f"{folder}: already holds a finished run; remove it or pass another --out")
    if (folder / _PLAN).exists():
        if json.loads((folder / _PLAN).read_bytes()) != plan:
            raise InputError(f"{folder}: holds an unfinished run with other settings or notes")
    elif folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: is not empty; pass another --out")
    else:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / _PLAN).write_text(json.dumps(plan, indent=1) + "\n")


def _start(config: Config, train: Sequence[Example]) -> tuple[Network, Tokenizer, Gate]:
    """A new network on a pretrained encoder, or an earlier run's network with its labels."""
    gate = Gate.learn(train)
    if (Path(config.encoder) / files.SETTINGS).is_file():
        earlier = Run.load(Path(config.encoder))
        tokenizer = Tokenizer.from_file(str(earlier.file(files.TOKENIZER)))
        return load_network(earlier), tokenizer, Gate(gate.words | earlier.gate.words)
    scheme = Scheme.learn([stack(e.all_words(), e.note.evidence) for e in train])
    encoder, tokenizer = load_pretrained(config.encoder, dropout=config.dropout)
    return Network(encoder, scheme), tokenizer, gate


def _finish(
    run: Run, dev: Sequence[Example], config: Config, say: Callable[[str], None]
) -> dict[str, Any]:
    """Export the best epoch, and settle its rules on the model that users will run."""
    export(load_network(run), run.folder / files.FAST_MODEL)
    tagger = Tagger(run, OnnxEngine(run.file(files.FAST_MODEL), threads=0))
    found = tagger.tag([(note.text, outline) for note, outline in dev])
    selected, gains = scoring.select_rules(dev, found, run)
    run = scoring.select_thresholds(dev, found, selected if config.select_rules else run)
    fingerprint = hashlib.sha256(run.file(files.FAST_MODEL).read_bytes()).hexdigest()[:8]
    replace(run, fingerprint=fingerprint).save()
    for rule, gain in gains.items():
        say(f"Rule {rule}: {gain:+.4f} document F1, {'kept' if rule in run.rules else 'dropped'}.")
    final = scoring.score_spans(dev, found, run)
    say(f"Saved {run.folder}. Development document F1 {final['document_f1']:.4f}.")
    return {"rule_gains": gains, "final": final}


def train(
    config: Config,
    train_notes: Sequence[Note],
    dev_notes: Sequence[Note],
    folder: Path,
    accelerator: Accelerator | None = None,
) -> None:
    accelerator = accelerator or make_accelerator(config)
    say = accelerator.print
    set_seed(config.seed)
    examples, dev = list(map(Example.of, train_notes)), list(map(Example.of, dev_notes))
    network, tokenizer, gate = _start(config, examples)
    shape = WindowShape(size=config.window, context=config.window_context)
    run = Run(
        folder=folder, name=config.name, scheme=network.scheme, shape=shape, gate=gate, rules=RULES
    )
    with accelerator.main_process_first():
        claim_folder(folder, config, [*train_notes, *dev_notes])
        if accelerator.is_main_process:
            tokenizer.save(str(folder / files.TOKENIZER), pretty=False)

    metrics: dict[str, Any] = {
        "format": files.FORMAT_VERSION,
        "label_ceiling": scoring.label_ceiling([*examples, *dev], run.scheme),
        "gate_recall": scoring.gate_recall(dev, gate),
    }
    say(f"Gold spans -> BIO -> document tags: F1 {metrics['label_ceiling']:.4f}, the ceiling.")
    say(f"The gate keeps {metrics['gate_recall']:.1%} of the development set's evidence.")
    say(f"Training on {accelerator.device.type}, mixed precision: {accelerator.mixed_precision}.")

    loss = TaggingLoss(network, copy.deepcopy(network) if config.distil else None, config.distil)
    network.encoder.get_input_embeddings().requires_grad_(not config.freeze_embeddings)
    engine = TorchEngine(network)
    task = Tagging(loss, Tagger(run, engine), examples, dev, config, accelerator)
    if config.feed_forward:
        batches = islice(task.batches(-1), _IMPORTANCE_BATCHES)
        shrink.narrow_feed_forward(
            network.encoder, config.feed_forward, TaggingLoss(network), batches
        )
    if config.keep_layers:
        shrink.keep_layers(network.encoder, config.keep_layers)
    metrics["epochs"] = fit(task, config, accelerator, folder)

    if accelerator.is_main_process:
        network.encoder.config.to_json_file(folder / files.ENCODER_CONFIG)
        metrics |= _finish(run, dev, config, say)
        (folder / files.METRICS).write_text(json.dumps(metrics, indent=1) + "\n")
        shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
    accelerator.wait_for_everyone()

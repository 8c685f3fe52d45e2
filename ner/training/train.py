"""From labelled notes to a finished run folder."""

import copy
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import set_seed
from tokenizers import Tokenizer

from configs import Config
from ner import run as files
from ner.bio import Scheme, stack
from ner.classifier import Classifier
from ner.encoders import fast_tokenizer, load_checkpoint, longest_window
from ner.excerpts import Excerpts
from ner.export import export, load_network
from ner.gate import Gate
from ner.linear import LinearReader
from ner.network import Network, build_network
from ner.onnx_engine import OnnxEngine
from ner.run import Run
from ner.tagger import Tagger
from ner.torch_engine import TorchEngine
from ner.training import classifying, scoring, shrink
from ner.training import folder as run_folder
from ner.training.data import Example
from ner.training.linear_fit import fit_linear_reader
from ner.training.loop import CHECKPOINTS, Task, fit, make_accelerator
from ner.training.masked_lm import continue_pretraining
from ner.training.tagging import Tagging, TaggingLoss
from ner.windows import WindowShape
from noteio.errors import InputError
from noteio.schema import LABELS, RULES
from noteio.types import Note

_LANGUAGE_MODEL = "language-model"
_IMPORTANCE_BATCHES = 40


@dataclass(frozen=True)
class Job:
    config: Config
    train: Sequence[Note]
    dev: Sequence[Note]
    unlabelled: Sequence[Note]
    folder: Path
    accelerator: Accelerator

    def claim(self) -> None:
        if self.accelerator.is_main_process:
            run_folder.claim(self.folder, self.config, [*self.train, *self.dev, *self.unlabelled])
        self.accelerator.wait_for_everyone()

    def _pretrained(self) -> str:
        if not self.config.mlm_epochs:
            return self.config.encoder
        self.claim()
        texts = [note.text for note in (*self.train, *self.unlabelled)]
        folder = self.folder / _LANGUAGE_MODEL
        dev = [note.text for note in self.dev]
        continue_pretraining(self.config, texts, dev, folder, self.accelerator)
        set_seed(self.config.seed)
        return str(folder)

    def start(self, scheme: Scheme, **fields: Any) -> tuple[Run, Network]:
        """A new network on a pretrained encoder, or an earlier run's network with its labels."""
        config = self.config
        run = Run(
            folder=self.folder,
            name=config.name,
            scheme=scheme,
            shape=WindowShape(size=config.window, context=config.window_context),
            preprocessing=config.preprocessing,
            pooling=config.pooling,
            scalar_mix=config.scalar_mix,
            locality=config.locality,
            **fields,
        )
        if (Path(config.encoder) / files.SETTINGS).is_file():
            earlier = Run.load(Path(config.encoder))
            if earlier.members or earlier.excerpts != run.excerpts or config.mlm_epochs:
                raise InputError(f"{config.encoder}: is a run of another kind than this job trains")
            kept = {
                name: getattr(earlier, name)
                for name in ("scheme", "hints", "pooling", "scalar_mix", "locality")
            }
            run = replace(run, gate=Gate(run.gate.words | earlier.gate.words), **kept)
            tokenizer = Tokenizer.from_file(str(earlier.file(files.TOKENIZER)))
            network = load_network(earlier, dropout=config.dropout)
        else:
            encoder, loaded = load_checkpoint(self._pretrained(), dropout=config.dropout)
            network, tokenizer = build_network(encoder, run), fast_tokenizer(loaded)
        if config.window > (longest := longest_window(network.encoder) or config.window):
            raise InputError(f"setting window: expected at most {longest}, got {config.window}")
        if run.locality and not hasattr(network.encoder, "encoder"):
            raise InputError("setting locality: needs a BERT-shaped encoder")
        network.encoder.get_input_embeddings().requires_grad_(not config.freeze_embeddings)
        self.claim()
        if self.accelerator.is_main_process:
            tokenizer.save(str(self.folder / files.TOKENIZER), pretty=False)
        self.accelerator.wait_for_everyone()
        return run, network

    def task_fields(self, loss: torch.nn.Module, network: Network) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("config", "accelerator", "folder")}
        return {"model": loss, "saved": network, **fields}

    def fit_and_export(self, task: Task, run: Run, network: Network) -> dict[str, Any]:
        """Train, then turn the best epoch into the int8 model that users run."""
        if self.config.keep_layers:
            shrink.keep_layers(network, self.config.keep_layers)
        epochs = fit(task)
        if self.accelerator.is_main_process:
            network.encoder.config.to_json_file(self.folder / files.ENCODER_CONFIG)
            export(run)
        return {"epochs": epochs}


Recipe = Callable[[Job], tuple[Run, dict[str, Any]]]  # gives the run and its metrics


def _inherited_reader(config: Config) -> list[LinearReader]:
    """An earlier run's linear reader, which may know more than a small corpus can teach."""
    path = Path(config.encoder) / files.LINEAR_READER
    return [LinearReader.load(path)] if path.is_file() else []


def _train_tagger(job: Job) -> tuple[Run, dict[str, Any]]:
    config, say = job.config, job.accelerator.print
    train, dev = list(map(Example.of, job.train)), list(map(Example.of, job.dev))
    scheme = Scheme.learn([stack(example.all_words(), example.note.evidence) for example in train])
    run, network = job.start(scheme, gate=Gate.learn(train), rules=RULES)
    metrics: dict[str, Any] = {
        "label_ceiling": scoring.label_ceiling([*train, *dev], run.scheme),
        "gate_recall": scoring.gate_recall(dev, run.gate),
    }
    say(f"Gold spans -> BIO -> document tags: F1 {metrics['label_ceiling']:.4f}, the ceiling.")
    say(f"The gate keeps {metrics['gate_recall']:.1%} of the development set's evidence.")

    loss = TaggingLoss(network, copy.deepcopy(network) if config.distil else None, config.distil)
    if config.pooling == "merged":  # even if the run that it goes on from reads subwords
        run, network.pooling = replace(run, pooling=config.pooling), config.pooling
    tagger = Tagger(run, TorchEngine(network))
    task = Tagging(**job.task_fields(loss, network), tagger=tagger, train=train, dev=dev)
    if config.feed_forward or config.width:
        batches, plain = list(islice(task.batches(-1), _IMPORTANCE_BATCHES)), TaggingLoss(network)
        if config.feed_forward:
            shrink.narrow_feed_forward(network.encoder, config.feed_forward, plain, batches)
        if config.width:
            loss.use_basis(shrink.narrow_states(network, config.width, plain, batches))
    metrics |= job.fit_and_export(task, run, network)

    if job.accelerator.is_main_process:
        tagger = Tagger(
            run, OnnxEngine(run.file(files.FAST_MODEL), threads=torch.get_num_threads())
        )
        found = tagger.tag([(note.text, preprocessed) for note, preprocessed in dev])
        if config.linear_reader:
            readers = [*_inherited_reader(config), fit_linear_reader(train)]
            reader, found = scoring.select_linear_reader(dev, found, run, readers)
            reader.save(run.folder / files.LINEAR_READER)
            run = replace(run, linear_share=reader.share)
            say(f"The linear reader's share of each decision: {run.linear_share}.")
        run, metrics["rule_gains"] = scoring.tune(
            dev,
            found,
            run,
            select_rules=config.select_rules,
            least_for_diagnosis=config.diagnosis_probability,
        )
        metrics["final"] = scoring.score_spans(dev, found, run)
        for rule, gain in metrics["rule_gains"].items():
            say(f"Rule {rule}: {gain:+.4f} F1, {'kept' if rule in run.rules else 'dropped'}.")
        say(f"Development document F1 of the saved model: {metrics['final']['document_f1']:.4f}.")
    return run, metrics


def _train_classifier(job: Job) -> tuple[Run, dict[str, Any]]:
    config = job.config
    labels = tuple(label for label in LABELS if label.tag == config.classify)
    train, dev = classifying.labelled(job.train, labels), classifying.labelled(job.dev, labels)
    excerpts = Excerpts(
        tag=config.classify, characters=config.characters, every_match=config.every_match
    )
    run, network = job.start(Scheme(labels, 1), excerpts=excerpts)
    weights = classifying.class_weights(train, len(labels))
    loss = classifying.ClassifyingLoss(
        network, weights if config.imbalance == "weights" else torch.ones_like(weights)
    )
    classifier = Classifier(run, TorchEngine(network))
    task = classifying.Classifying(
        **job.task_fields(loss, network), classifier=classifier, train=train, dev=dev
    )
    return run, job.fit_and_export(task, run, network)


def train(
    config: Config,
    train_notes: Sequence[Note],
    dev_notes: Sequence[Note],
    folder: Path,
    unlabelled: Sequence[Note] = (),
    recipe: Recipe | None = None,
) -> None:
    """Start the job, resume it if it was cut short, or do nothing if it has finished."""
    accelerator = make_accelerator(config)
    is_finished = run_folder.is_finished(folder, config, [*train_notes, *dev_notes, *unlabelled])
    accelerator.wait_for_everyone()
    if is_finished:
        accelerator.print(f"{folder} already holds this run, finished.")
        return
    set_seed(config.seed)
    job = Job(config, train_notes, dev_notes, unlabelled, folder, accelerator)
    run, metrics = (recipe or (_train_classifier if config.classify else _train_tagger))(job)
    if accelerator.is_main_process:
        run_folder.finish(run, metrics)
        for scratch in (CHECKPOINTS, _LANGUAGE_MODEL):
            shutil.rmtree(folder / scratch, ignore_errors=True)
        accelerator.print(f"Saved {folder}.")
    accelerator.wait_for_everyone()

import json
import socket
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pytest
import torch
from release import write_release
from safetensors.torch import load_file
from tiny import fictional_notes

import configs
from cardiorisk.pipeline import BUNDLED_MODEL
from ner.encoders import load_checkpoint
from ner.engines import load_tagger
from ner.run import Run
from ner.training import scoring
from ner.training.data import Example, window_dataset
from noteio.readers import markup


def metrics(run):
    return json.loads((run / "metrics.json").read_text())


def scores(run, device, notes):
    tagger = load_tagger([Run.load(run)], device=device, gate=False, threads=1)
    examples = map(Example.of, notes)
    return np.concatenate(
        tagger.scores([tagger.words(n.text, preprocessed) for n, preprocessed in examples])
    )


@pytest.mark.parametrize(
    "job",
    [("bert",), ("roberta",), ("roberta", "locality=true"), ("modernbert",), ("xlnet",),
     ("roberta", "pooling=mean", "scalar_mix=true", "mlm_epochs=1", "oversample=3"),
     ("bert", "keep_layers=[1]", "feed_forward=16", "width=16", "distil=1.0", "augment=1.0",
      "scalar_mix=true", "pooling=merged")],
    ids=" ".join,
)  # fmt: skip
def test_each_architecture_learns_and_its_int8_model_agrees(tiny_run, job):
    run = tiny_run(*job)
    first, last = metrics(run)["epochs"]
    assert last["train_loss"] < first["train_loss"]
    notes = [*fictional_notes()[:2], markup.read_note("HTN")]
    assert np.abs(scores(run, "cpu", notes) - scores(run, "fp32", notes)).mean() < 0.002
    assert {file.name for file in run.iterdir()} == {
        "run.json", "config.json", "tokenizer.json", "model.onnx", "model.safetensors",
        "metrics.json", "training.json", "linear.npz",
    }  # fmt: skip


def test_a_cased_checkpoint_without_a_model_type_keeps_its_case(tiny_encoder):
    model, tokenizer = load_checkpoint(str(tiny_encoder("bert")), dropout=0.3)
    assert (model.config.model_type, model.config.hidden_dropout_prob) == ("bert", 0.3)
    assert tokenizer.tokenize("MI") != tokenizer.tokenize("mi")
    stored = torch.load(tiny_encoder("bert") / "pytorch_model.bin")
    assert torch.equal(
        model.get_input_embeddings().weight, stored["bert.embeddings.word_embeddings.weight"]
    )


def test_the_main_job_on_the_release(cli, tiny_encoder, tmp_path):
    release, run, tags = write_release(tmp_path, archives=True), tmp_path / "run", tmp_path / "tags"
    settings = [
        "--set=epochs=14",
        "--set=learning_rate=5e-3",
        "--set=head_learning_rate=2e-2",
        "--set=batch_size=4",
    ]
    _, out, _ = cli(
        "train", "--config", tiny_encoder("roberta"), "--data", release, "--out", run, *settings
    )
    assert "22 notes to train on, 2 for development" in out
    assert "Could not use 24 pieces of evidence: not found in the text" in out
    assert "F1 0.9565, the ceiling" in out
    assert (
        cli(
            "extract",
            release / "testing-RiskFactors-Gold.tar.gz",
            "--model",
            run,
            "--format",
            "gold",
            "--out",
            tags,
        )[0]
        == 0
    )
    assert sorted(file.name[0] for file in tags.iterdir()) == ["3"] * 6
    report = json.loads(cli("evaluate", "cr", "--json", tags, release)[1])
    assert report["systems"][0]["micro"]["f1"] > 0.7  # its gold holds an unexpanded "continuing"


def test_rules_against_a_corpus_conventions_are_dropped():
    """In this corpus 140/90 is high, so the values rule only does harm."""
    example = Example.of(
        markup.read_note("[[BP 140/90|high bp|d]]. [[Quit smoking 2 months ago|current]].")
    )
    bundled = Run.load(BUNDLED_MODEL)
    pressure, smoking = example.note.evidence
    found = [[pressure, smoking._replace(label=smoking.label._replace(value="past"))]]
    run, gains = scoring.tune([example] * 8, found * 8, bundled, select_rules=True)
    assert set(bundled.rules) - set(run.rules) == {"values"}
    assert gains["values"] < 0 == gains["lookalikes"] < gains["smoking"]
    # One note is too little to overrule a rule.
    assert scoring.tune([example], found, bundled, select_rules=True)[0].rules == bundled.rules


def test_oversampling_repeats_windows_with_rare_classes():
    common = [
        markup.read_note(text) for text in ("[[HTN|HYPERTENSION|bda]]", "[[DM|DIABETES|bda]]") * 6
    ]
    examples = list(map(Example.of, [*common, markup.read_note("[[obese|OBESE|bda]]")]))
    tagger = load_tagger([Run.load(BUNDLED_MODEL)], device="cpu", gate=True, threads=1)
    dataset = window_dataset(
        examples, lambda e, _: e, tagger, configs.load("minilm", ["oversample=4"]), ""
    )
    names = Counter(
        dataset.features["tags"].feature.int2str(int(row[0])) for row in dataset[:]["tags"]
    )
    assert names == {"B-HYPERTENSION:mention": 6, "B-DIABETES:mention": 6, "B-OBESE:mention": 4}


def train_command(encoder, corpus, out, *settings):
    overrides = [f"--set={setting}" for setting in settings]
    return [
        "-m",
        "cardiorisk",
        "train",
        "--config",
        encoder,
        "--data",
        corpus,
        "--out",
        out,
        *overrides,
    ]


def test_a_killed_run_resumes_to_the_same_weights(tiny_encoder, small_corpus, tmp_path):
    def start(name):
        settings = ("epochs=2", "batch_size=2", "checkpoint_steps=7", "dropout=0.1", "augment=0.5")
        command = train_command(tiny_encoder("roberta"), small_corpus, tmp_path / name, *settings)
        return subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE, text=True)

    unbroken, broken = start("unbroken"), start("broken")
    while not (tmp_path / "broken/checkpoints/latest.json").exists():
        assert broken.poll() is None
        time.sleep(0.005)
    broken.kill()
    broken.wait()
    assert "Resuming in epoch" in start("broken").communicate()[0]
    unbroken.communicate()
    a, b = (load_file(tmp_path / name / "model.safetensors") for name in ("unbroken", "broken"))
    assert all(torch.equal(a[name], b[name]) for name in a)
    losses = [[e["train_loss"] for e in metrics(run)["epochs"]] for run in tmp_path.iterdir()]
    assert losses[0] == losses[1]


def test_two_processes_score_each_development_note_once(tiny_encoder, small_corpus, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    settings = ("epochs=1", "dev_share=0.24", "precision=no", "linear_reader=false")
    command = train_command(tiny_encoder("roberta"), small_corpus, tmp_path, *settings)
    done = subprocess.run([sys.executable, *launcher, *command], capture_output=True, text=True)
    assert "Training on 2 x cpu" in done.stdout and done.returncode == 0, done.stderr
    (epoch,), alone = metrics(tmp_path)["epochs"], metrics(tmp_path)["final"]
    assert epoch["dev_notes"] == alone["dev_notes"] == 5
    assert epoch["token_accuracy"] == pytest.approx(alone["token_accuracy"], abs=0.005)


def test_an_existing_run_is_never_overwritten(cli, tiny_run, tiny_encoder, small_corpus):
    run = tiny_run("roberta")
    before = (run / "model.safetensors").read_bytes()
    status, _, error = cli(
        "train", "--config", tiny_encoder("roberta"), "--data", small_corpus, "--out", run
    )
    assert status == 1 and "other settings or notes" in error
    assert (run / "model.safetensors").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--config", "robert"], "unknown model 'robert'"),
     (["--config", "minilm", "--data", "nowhere"], "nowhere: no such file"),
     (["--config", "minilm", "--set", "epochs=many"], "expected int, got 'many'"),
     (["--config", "minilm", "--set", "epoch=1"], "unknown setting 'epoch'"),
     (["--config", "minilm", "--preset", "x"], "unknown preset 'x'"),
     (["--config", "."], "cannot load the encoder")],
)  # fmt: skip
def test_mistakes_get_one_line(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    status, _, error = cli("train", *arguments)
    assert status == 1 and cause in error and error.count("\n") == 1
    assert not any(tmp_path.iterdir())


def test_every_shipped_config_loads_with_each_preset():
    for name in configs.names():
        assert configs.load(name, preset="sparse-paper").batch_size == 3
    dropouts = [
        configs.load(m, preset="transformer-paper").dropout for m in ("bert", "roberta", "xlnet")
    ]
    assert dropouts == [0.5, 0.1, 0.4]

"""The contract between the rules and stored models, and what earlier releases stored."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from api_notes import DATA, custom_run

from cardiorisk import Limits
from cardiorisk.pipeline import BUNDLED_MODEL, Pipeline, Settings
from evaluation.documents import keys, micro_counts
from ner.run import Run
from noteio.errors import InputError
from noteio.readers.corpus import read_corpus
from noteio.readers.results import read_results
from noteio.types import Note

ROOT = Path(__file__).parents[1]
FORMAT_1 = Path(__file__).with_name("format_1")
TAG = """
import json, sys, cardiorisk
extractor = cardiorisk.Extractor()
found = [repr((r.evidence, r.rejected, r.error)) for r in extractor.stream(json.load(sys.stdin))]
print(json.dumps([extractor.model_version, found]))
"""


@pytest.fixture
def source(tmp_path):
    """A copy of the product to edit."""
    for package in ("cardiorisk", "ner", "noteio", "postprocess", "preprocess"):
        shutil.copytree(ROOT / package, tmp_path / package)
    return tmp_path


def tagged_by(folder, texts):
    done = subprocess.run(
        [sys.executable, "-c", TAG], cwd=folder, input=json.dumps(texts), text=True,
        stdout=subprocess.PIPE, check=True,
    )  # fmt: skip
    return json.loads(done.stdout)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    "edits",
    [
        [("noteio/drugs.toml", "[drugs]\n", '[drugs]\n"PCSK9" = ["evolocumab, Repatha"]\n')],
        [
            ("noteio/schema.py", '    "OBESE": (', '    "GOUT": ("mention",),\n    "OBESE": ('),
            ("preprocess/vocabulary.toml", "[mentions]\n", '[mentions]\nGOUT = "gout"\n'),
        ],
    ],
    ids=["drug class", "factor"],
)
def test_an_addition_changes_the_version_and_no_result(source, edits):
    texts = [note.text for note in read_corpus([DATA / "heldout/tuning"]).notes[:60]]
    texts.append("PMH: gout, HTN. Takes Repatha and Lipitor.")
    version, before = tagged_by(source, texts)
    for file, old, new in edits:
        edit(source / file, old, new)
    new_version, after = tagged_by(source, texts)
    assert after == before and "statin" in after[-1]
    assert new_version != version


def test_the_version_covers_weights_thresholds_and_settings(tmp_path):
    def version(**settings):
        return Settings(models=(run,), device="cpu", **settings).version

    run = custom_run(tmp_path / "run")
    versions = [version(), version(gate=False), version(rules=False)]
    versions.append(version(limits=Limits(ldl=70)))
    assert version(limits=Limits(ldl=100.0)) == versions[0]
    for name in ("model.onnx", "tokenizer.json", "run.json"):
        with (run / name).open("ab") as file:
            file.write(b" ")
        versions.append(version())
    assert len(set(versions)) == len(versions)


def test_hints_are_found_by_name(tmp_path):
    run, notes = custom_run(tmp_path / "run"), [Note("1", "No diabetes. Stop Lipitor.")]
    before = Pipeline(Settings(models=(run,)))(notes)
    edit(run / "run.json", '"stopped"', '"a hint that is gone"')
    assert before == Pipeline(Settings())(notes) != Pipeline(Settings(models=(run,)))(notes)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "run format 99"),
        ({"rules": ["values", "telepathy"]}, "the rule 'telepathy'"),
        ({"labels": ["GOUT:mention"]}, "the label 'GOUT:mention'"),
    ],
)
def test_a_run_of_a_later_release_fails_at_load(tmp_path, change, cause):
    settings = json.loads((BUNDLED_MODEL / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(settings | change))
    with pytest.raises(InputError, match=f"{cause}.*upgrade cardiorisk"):
        Run.load(tmp_path)


@pytest.mark.parametrize("device", ["cpu", "fp32"])
def test_a_format_1_run_scores_as_it_did(device):
    pipeline = Pipeline(Settings(models=(FORMAT_1 / "run",), device=device))
    notes = read_corpus([DATA / "heldout/tuning"]).notes
    notes = [note for note in notes if note.id.startswith("tuning-notes")]
    pairs = zip(pipeline(notes), notes, strict=True)
    recorded = json.loads((FORMAT_1 / "scores.json").read_text())
    assert pipeline.tagger.linear and len(notes) == recorded["notes"]
    assert micro_counts((a.tags, b.tags) for a, b in pairs).f1 >= recorded[device] - 0.005


def test_a_format_2_run_tags_as_the_run_that_it_was_saved_from(tmp_path):
    run = shutil.copytree(FORMAT_1 / "run", tmp_path / "run")
    shutil.copy(FORMAT_1.with_name("format_2") / "run.json", run)
    notes = read_corpus([DATA / "heldout/tuning/terse.marked"]).notes
    old, new = (Pipeline(Settings(models=(folder,)))(notes) for folder in (FORMAT_1 / "run", run))
    assert old == new and any(note.evidence for note in new)


def test_format_1_outputs_open_whole(cli, tmp_path):
    def spans(notes):
        return Counter((n.text, *s[:4]) for n in notes for s in n.evidence)

    results = [note for note, _ in read_results(FORMAT_1 / "found/results.jsonl")]
    assert len(spans(results)) == json.loads((FORMAT_1 / "scores.json").read_text())["spans"]
    assert any(note.rejected for note in results)
    for name in ("complete", "brat"):
        assert spans(read_corpus([FORMAT_1 / name]).notes) == spans(results)
    gold = {note.text: keys(note.tags) for note in read_corpus([FORMAT_1 / "gold"]).notes}
    assert gold == {note.text: keys(note.tags) for note in results}
    assert cli("report", FORMAT_1 / "found", "--out", tmp_path / "page.html")[0] == 0
    status, _, said = cli("cohort", FORMAT_1 / "found", "--out", tmp_path / "study.jsonl")
    first = json.loads((tmp_path / "study.jsonl").read_text().splitlines()[0])
    assert (status, first["hypertension"], first["on_arb"]) == (0, True, True)
    assert "format 1, which has no measurements" in said

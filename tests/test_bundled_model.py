import json
from pathlib import Path

import pytest
from api_notes import DATA

from cardiorisk.commands.train import FICTIONAL_NOTES
from cardiorisk.pipeline import BUNDLED_MODEL, Pipeline, Settings
from evaluation.documents import keys, micro_counts
from noteio.readers.corpus import read_corpus
from noteio.schema import Label
from noteio.types import Evidence, Note, group_into_tags
from preprocess.values import Limits

HARD_CASES = [
    json.loads(line)
    for line in Path(__file__).with_name("hard_cases.jsonl").read_text().splitlines()
]


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(Settings())


@pytest.fixture(scope="module")
def held_out():
    return read_corpus(sorted(DATA.glob("heldout/tuning/templated-*"))).notes


@pytest.mark.parametrize("case", HARD_CASES, ids=lambda case: case["text"])
def test_hard_case(pipeline, case):
    spans = [
        Evidence(0, 0, Label.from_attributes(t["tag"], t), tuple(t.get("times", ())))
        for t in case["tags"]
    ]
    (note,) = pipeline([Note("1", case["text"])])
    assert keys(note.tags) == keys(group_into_tags(spans))


def test_scores_well_on_notes_it_was_not_trained_on(pipeline, held_out):
    pairs = zip(pipeline(held_out), held_out, strict=True)
    assert micro_counts((found.tags, gold.tags) for found, gold in pairs).f1 > 0.95


def test_no_held_out_text_is_a_training_text():
    held_out = read_corpus([DATA / "heldout"]).notes
    trained = {note.text for note in read_corpus([DATA / "written", FICTIONAL_NOTES]).notes}
    assert not trained & {*(note.text for note in held_out), *(case["text"] for case in HARD_CASES)}


def test_a_note_does_not_depend_on_its_batch_or_on_threads(pipeline, held_out):
    notes = held_out[:20]
    assert pipeline(notes) == [pipeline([note])[0] for note in notes]
    assert pipeline(notes) == Pipeline(Settings(), threads=2)(notes[::-1])[::-1]


def test_evidence_is_found_once_at_the_end_of_a_long_note():
    text = "The wound was closed in layers. " * 150 + "She takes Lipitor."
    for gate in (True, False):
        (note,) = Pipeline(Settings(gate=gate))([Note("1", text)])
        assert [text[span.start : span.end] for span in note.evidence] == ["Lipitor"]


@pytest.mark.parametrize(
    ("text", "count"), [("HTN", 1), ("Morbid obesity", 1), ("DM?", 0), ("HTN, DM2\nKnee pain.", 2)]
)
def test_jotted_diagnoses_are_stated(pipeline, text, count):
    assert len(pipeline([Note("1", text)])[0].evidence) == count


def test_limits_move_the_line_both_ways():
    def found(**limits):
        (note,) = Pipeline(Settings(limits=Limits(**limits)))(
            [Note("1", "Vitals: BP 134/82, BMI 33.")]
        )
        return {span.label.value for span in note.evidence}

    assert found() == {"BMI"}
    assert found(systolic=130, bmi=35) == {"high bp"}


def test_it_fits_in_25_megabytes():
    assert sum(file.stat().st_size for file in BUNDLED_MODEL.iterdir()) < 25_000_000

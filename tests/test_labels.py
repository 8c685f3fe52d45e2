"""Words, BIO tags, windows, the gate and augmentation."""

from random import Random

import numpy as np
import pytest
from api_notes import DATA
from hypothesis import given
from hypothesis import strategies as st
from release import record
from tiny import fictional_notes, tokenizer_of

from cardiorisk.pipeline import BUNDLED_MODEL
from evaluation.documents import keys
from ner.bio import Scheme, stack
from ner.gate import Gate, covers
from ner.run import Run
from ner.training.augment import Edit, augment, rewrite
from ner.training.data import Example
from ner.training.scoring import gate_recall, label_ceiling
from ner.windows import Windower, WindowShape
from ner.words import plain_words
from noteio.readers import i2b2, markup
from noteio.readers.corpus import read_corpus
from noteio.schema import TIMES, Label, ordered_times
from noteio.types import Evidence, group_into_tags
from preprocess.values import MEASURED

FILLER = "The wound was irrigated and closed in layers. " * 8


def scheme_for(examples):
    return Scheme.learn([stack(example.all_words(), example.note.evidence) for example in examples])


def test_gold_spans_survive_bio():
    examples = list(map(Example.of, fictional_notes()))
    assert label_ceiling(examples, scheme_for(examples)) == 1


def test_three_annotators_overlaps_survive_bio():
    example = Example.of(i2b2.read_note(record().encode(), "f", "1-01"))
    scheme = scheme_for([example])
    assert scheme.layers == 2
    # Of its 12 tags, only the one whose time is "not mentioned" is lost.
    assert label_ceiling([example], scheme) == pytest.approx(22 / 23)


LABELS = [Label.parse(name) for name in ("CAD", "event", "ARB", "ARB+diuretic")]
SPANS = st.tuples(
    st.integers(0, 19),
    st.integers(1, 6),
    st.sampled_from(LABELS),
    st.sets(st.sampled_from(TIMES), min_size=1),
)


@given(st.lists(SPANS, max_size=4))
def test_any_overlaps_and_sets_of_times_survive_bio(spans):
    words = plain_words("w " * 30, (0, 60))
    evidence = [
        Evidence(2 * at, 2 * (at + n) - 1, label, ordered_times(times))
        for at, n, label, times in spans
    ]
    scheme = Scheme.learn([stack(words, evidence)])
    decoded = scheme.decode(words, scheme.certain_scores(*scheme.encode(words, evidence)))
    assert keys(group_into_tags(decoded)) == keys(group_into_tags(evidence))


@pytest.mark.parametrize("kind", ["wordpiece", "bytes", "unigram"])
@given(note=st.integers(0, 39), size=st.integers(7, 90), context=st.integers(0, 12))
def test_each_word_is_read_once_wherever_the_edges_fall(kind, note, size, context):
    text, tokenizer = fictional_notes()[note].text + " 😀 \ufffd", tokenizer_of(kind)
    words = plain_words(text, (0, len(text)))
    shape = WindowShape(size=size + 2 * context, context=context)
    windows = Windower(tokenizer, shape).windows(words)
    (whole,) = Windower(tokenizer, WindowShape(size=10**6, context=0)).windows(words)
    assert [i for w in windows for i in range(len(words.texts))[w.words]] == list(
        range(len(words.texts))
    )
    assert np.array_equal(
        np.concatenate([w.ids[w.positions] for w in windows]), whole.ids[whole.positions]
    )
    assert np.array_equal(np.concatenate([w.hints[w.positions] for w in windows]), words.hints)
    assert all(len(window.ids) <= shape.size + 2 for window in windows)
    for window in windows:
        size_at = dict(zip(np.cumsum(window.sizes) - window.sizes, window.sizes, strict=True))
        assert window.sizes.sum() == len(window.ids)
        assert [size_at[position] for position in window.positions] == window.lengths.tolist()


def test_byte_level_words_are_tokenized_as_running_text_is():
    text, tokenizer = " On HTN/DM meds, BP 150/90.", tokenizer_of("bytes")
    (window,) = Windower(tokenizer, WindowShape(size=99, context=0)).windows(
        plain_words(text, (0, len(text)))
    )
    assert window.ids.tolist() == tokenizer.encode(text).ids


def kept_text(gate, text):
    example = Example.of(markup.read_note(text))
    return "|".join(text[start:end] for start, end in gate.ranges(text, example.preprocessed))


@pytest.mark.parametrize("drug", ["lisinopril", "lisinipril", "zofenopril"])
def test_the_gate_keeps_a_drug_its_sentence_and_its_heading(drug):
    kept = kept_text(Gate(), f"{FILLER}\nALLERGIES:\n{FILLER}Got a rash from {drug} once. {FILLER}")
    assert "ALLERGIES:" in kept and f"Got a rash from {drug} once." in kept
    assert len(kept) < 100


def test_the_gate_learns_a_corpus_own_words():
    example = Example.of(markup.read_note(f"{FILLER}He is [[corpulent|OBESE|bda]]. {FILLER}"))
    span = example.note.evidence[0]
    assert not covers(Gate().ranges(example.note.text, example.preprocessed), span.start, span.end)
    assert "Corpulent" in kept_text(Gate.learn([example]), f"{FILLER}Corpulent lady. {FILLER}")


def test_the_gate_keeps_unseen_evidence():
    unseen = read_corpus([DATA / "heldout" / "tuning"]).notes
    assert gate_recall(map(Example.of, unseen), Run.load(BUNDLED_MODEL).gate) >= 0.995


def test_rewriting_moves_evidence_along():
    note = markup.read_note("Has [[high BP|HYPERTENSION|bda]] and [[CAD|CAD|bda]].")
    new = rewrite(note, [Edit(0, 3, "History of"), Edit(9, 11, "blood pressure")], note.evidence)
    assert [new.text[s.start : s.end] for s in new.evidence] == ["high blood pressure", "CAD"]


def test_augmentation_recomputes_labels():
    example = Example.of(markup.read_note(
        "Takes [[lisinopril|ACE inhibitor|bda]]. [[BP 148/88|high bp|d]]. "
        "[[Father had an MI at 50|present]]."
    ))  # fmt: skip
    outcomes = set()
    for seed in range(200):
        note, preprocessed = augment(example, Random(seed))
        labelled = {span.label for span in note.evidence}
        seen = {
            cue.label for cue in preprocessed.cues if cue.kind in ("drug", "premature", *MEASURED)
        }
        outcomes.add(frozenset(labelled))
        assert seen <= labelled  # a typo may hide a cue, but no label is stale
        assert (Label.parse("high bp") in labelled) == (Label.parse("high bp") in seen)
    assert len(outcomes) > 30

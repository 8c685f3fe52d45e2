"""The short cuts in the rules change no result."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardiorisk
from benchmarks.common import chart_notes
from noteio.errors import InputError
from noteio.text import find_words
from preprocess.cues import preprocess
from preprocess.memory import forget
from preprocess.vocabulary import MOST_TERMS


def test_remembered_sentences_change_nothing_in_any_order():
    notes, alone = chart_notes(), {}
    for note in notes:
        forget()
        alone[note.id] = preprocess(note.text, date=note.date)
    for note in random.Random(0).sample(notes, len(notes)):
        assert preprocess(note.text, date=note.date) == alone[note.id]


@given(st.text("abβé1 -\n\U0001f600\ud800"))
def test_words_are_found_where_a_pattern_finds_them(text):
    expected = [word.span() for word in re.finditer("[abβ]+", text) if len(word[0]) != 2]
    assert list(find_words(text, lambda word: len(word) != 2)) == expected


def test_a_note_of_too_many_terms_is_refused():
    with pytest.raises(InputError, match=f"over the limit of {MOST_TERMS:,} names"):
        cardiorisk.extract("DM/HTN/" * 700_000)

"""The words that the encoder reads, with the hints that its tokenizer would lose or never see."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ner.hints import (
    ASSERTION,
    CASE,
    COLUMNS,
    CUE,
    DETAIL,
    GLUED,
    HINT_IDS,
    SECTION,
    SETTING,
    SKIPPED,
    SPACING,
)
from noteio.types import Preprocessed, Section

# Letters (split where two words ran together, as in "dialysisHypertension"), a number, or a sign.
WORD = re.compile(
    r"[A-Za-z][a-z]{2,40}(?=[A-Z][a-z]{3}|[A-Z]{2,4}\b(?<=HTN|CAD|HLD|.DM))"
    r"|[A-Z]{2,8}(?=[A-Z][a-z]{4})|[^\W\d_]{1,48}|\d{1,12}(?:\.\d{1,6})?|\S"
)


class Words(NamedTuple):
    texts: list[str]
    starts: list[int]
    ends: list[int]
    hints: NDArray[np.int64]  # a row a word, with one hint for each of COLUMNS

    def overlapping(self, start: int, end: int) -> slice:
        return slice(bisect_right(self.ends, start), bisect_left(self.starts, end))


def _spacing(gap: str) -> int:
    if gap == " ":
        return HINT_IDS["space"]
    if not gap:
        return GLUED
    if not gap.isspace():
        return SKIPPED
    return HINT_IDS[("wide space", "new line", "new paragraph")[min(2, gap.count("\n"))]]


@lru_cache(maxsize=2**14)
def _case(word: str) -> int:
    if word.isupper():
        return HINT_IDS["capitals"]
    return HINT_IDS["capitalised"] if word[0].isupper() else 0


def split_words(text: str, ranges: Iterable[tuple[int, int]], preprocessed: Preprocessed) -> Words:
    """The words within `ranges`, which are sorted and do not overlap."""
    places = [match.span() for start, end in ranges for match in WORD.finditer(text, start, end)]
    return words_at(text, places, preprocessed)


def plain_words(text: str, within: tuple[int, int]) -> Words:
    """The words of one stretch, with no hints from the rules."""
    return split_words(text, [within], Preprocessed([], [Section(0, 0, "")]))


def words_at(text: str, places: list[tuple[int, int]], preprocessed: Preprocessed) -> Words:
    words = Words(
        [text[start:end] for start, end in places],
        [start for start, _ in places],
        [end for _, end in places],
        np.zeros((len(places), len(COLUMNS)), dtype=np.int64),
    )
    if not places:
        return words
    gaps = zip([0, *words.ends], words.starts, strict=False)
    words.hints[:, SPACING] = [_spacing(text[end:start]) for end, start in gaps]
    words.hints[:, CASE] = list(map(_case, words.texts))
    if words.starts[0] == 0:
        words.hints[0, SPACING] = HINT_IDS["new line"]
    for cue in preprocessed.cues:
        hints = words.hints[words.overlapping(cue.start, cue.end)]
        hints[:, DETAIL if cue.kind in ("premature", "relative") else CUE] = HINT_IDS[cue.kind]
        course = cue.course and f"{cue.kind} {cue.course}"
        if any(found := (cue.assertion, cue.temporality, course, cue.note_fact)):
            hints[:, ASSERTION:] = [HINT_IDS[hint or "none"] for hint in found]
        if cue.label and cue.kind == "drug":
            hints[:, DETAIL] = HINT_IDS[cue.label.value]
    words.hints[:, SETTING] = HINT_IDS[preprocessed.setting or "none"]
    kinds = np.array([HINT_IDS.get(f"in {section.kind}", 0) for section in preprocessed.sections])
    starts = [section.start for section in preprocessed.sections]
    words.hints[:, SECTION] = kinds[np.searchsorted(starts, words.starts, side="right") - 1]
    return words

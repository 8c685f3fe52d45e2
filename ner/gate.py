"""The gate: which stretches of a note are worth the encoder's time."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from noteio.text import WORD_BYTES, find_words, lower_case, sentence_around
from noteio.types import Note, Preprocessed
from preprocess.sections import section_at

_LETTERS = re.compile(r"[A-Za-z]{2,}")
_SPACE = re.compile(r"\s|$")
# Characters kept around a trigger: its sentence up to the first pair, and at least the second.
_MOST_BEFORE, _MOST_AFTER = 120, 80
_LEAST_BEFORE, _LEAST_AFTER = 8, 14
# The end of a line that asks or announces, then only short lines up to the trigger.
_LEAD_IN = re.compile(r"[:?] *\n(?:[^\n:?]{1,60}\n)*+[^\n:?]{0,40}\Z")
_LIST_REACH = 400
_SHORTEST_SKIP = 16
_SHORT_NOTE = 200
_NEARBY = 40  # where to look for a word when the evidence is a bare number
# Merit is evidence found for each sentence added. Less will do for a span with no better word,
# and far less in a corpus whose conventions the cues often miss.
_TELLING, _FAIR_MERIT, _LEAST_MERIT, _OFTEN_MISSED = 0.4, 0.25, 0.08, 0.03
_WORTH_IF_FOUND_ANYWAY = 0.03


def _words(text: str) -> set[str]:
    return set(_LETTERS.findall(text.lower()))


def _merge(ranges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start - merged[-1][1] < _SHORTEST_SKIP:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _context(text: str, start: int, end: int) -> tuple[int, int]:
    left, right = sentence_around(text, start, end, before=_MOST_BEFORE, after=_MOST_AFTER)
    left, right = max(0, min(left, start - _LEAST_BEFORE)), max(right, end + _LEAST_AFTER)
    floor = max(0, left - 24)
    word_start = max(text.rfind(" ", floor, left), text.rfind("\n", floor, left)) + 1
    word_end = _SPACE.search(text, min(right, len(text)), right + 24)
    return max(floor, word_start), word_end.start() if word_end else len(text)


def _lead_in(text: str, start: int) -> tuple[int, int] | None:
    """The line that introduces the list in which an offset stands."""
    floor = max(0, start - _LIST_REACH)
    lead = _LEAD_IN.search(text[floor:start])
    return _context(text, floor + lead.start(), floor + lead.start()) if lead else None


def covers(ranges: Sequence[tuple[int, int]], start: int, end: int) -> bool:
    """Whether any of a span lies in `ranges`."""
    index = bisect_right(ranges, start, key=lambda kept: kept[1])
    return index < len(ranges) and ranges[index][0] < end


@dataclass(frozen=True)
class Gate:
    """Opens at the vocabulary's cues and at words learnt from the training corpus."""

    words: frozenset[str] = frozenset()

    @cached_property
    def _encoded(self) -> set[bytes]:
        return {word.encode(WORD_BYTES) for word in self.words}

    def triggers(self, text: str, preprocessed: Preprocessed) -> Iterator[tuple[int, int]]:
        yield from (cue[:2] for cue in preprocessed.cues if not cue.reason)
        yield from find_words(lower_case(text), self._encoded.__contains__)

    def ranges(self, text: str, preprocessed: Preprocessed) -> list[tuple[int, int]]:
        """Each trigger's sentence with a margin, its list's lead-in and its heading."""
        if len(text) <= _SHORT_NOTE:
            return [(0, len(text))]
        kept = []
        for start, end in self.triggers(text, preprocessed):
            kept.append(_context(text, start, end))
            if lead_in := _lead_in(text, start):
                kept.append(lead_in)
            section = section_at(preprocessed.sections, start)
            if section.kind:
                kept.append((section.start, section.body))
        return _merge(kept)

    @classmethod
    def learn(cls, examples: Sequence[tuple[Note, Preprocessed]]) -> "Gate":
        """Add the words that find evidence which the cues miss, at a fair price in text read."""
        worth: dict[str, float] = defaultdict(float)
        price: Counter[str] = Counter()
        missed, spans = [], 0
        for note, preprocessed in examples:
            seeded = cls().ranges(note.text, preprocessed)
            everywhere = _LETTERS.finditer(note.text)
            price.update(m[0].lower() for m in everywhere if not covers(seeded, *m.span()))
            for start, end in {span[:2] for span in note.evidence}:
                words, spans = _words(note.text[start:end]), spans + 1
                if is_missed := not covers(seeded, start, end):
                    words = words or _words(
                        note.text[max(0, start - _NEARBY) : end].partition(" ")[2]
                    )
                    missed.append(words)
                for word in words:
                    worth[word] += 1 if is_missed else _WORTH_IF_FOUND_ANYWAY

        def merit(word: str) -> float:
            return worth[word] / (price[word] + 2)

        # A word that the cues always cover is left to them.
        chosen = {word for word in worth if price[word] and merit(word) >= _TELLING}
        least = _LEAST_MERIT if len(missed) > _OFTEN_MISSED * spans else _FAIR_MERIT
        for words in missed:
            best = max(sorted(words), key=merit, default=None)
            if best and not words & chosen and merit(best) >= least:
                chosen.add(best)
        return cls(frozenset(chosen))

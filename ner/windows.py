"""Words as subword windows. Each word is read out of exactly one window."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import sub
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ner.hints import CURRENT_HINTS, GLUED, SPACING, Hints
from ner.words import Words

_MOST_PIECES = 12  # of one word; more than this is noise, and would crowd a window


@dataclass(frozen=True, slots=True)
class Window:
    ARRAYS: ClassVar = ("ids", "hints", "positions", "lengths", "sizes")

    ids: NDArray[np.int64]
    hints: NDArray[np.int64]  # a row a token
    positions: NDArray[np.int64]  # the first token of each word that this window answers for
    lengths: NDArray[np.int64]  # those words' lengths in tokens
    sizes: NDArray[np.int64]  # the length of every word in view, and 1 for each special token
    first_word: int = 0

    @property
    def words(self) -> slice:
        return slice(self.first_word, self.first_word + len(self.positions))


@dataclass(frozen=True, kw_only=True)
class WindowShape:
    size: int  # tokens, without the special ones
    context: int  # tokens at an inner edge that are read but answered for by the neighbour


class Windower:
    def __init__(
        self, tokenizer: Tokenizer, shape: WindowShape, hints: Hints = CURRENT_HINTS
    ) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer = tokenizer
        self.shape = shape
        self._columns, self._rows = hints.translation()
        # Asking the tokenizer covers encoders that put their special tokens last.
        sample = tokenizer.encode("a")
        content = [index for index, special in enumerate(sample.special_tokens_mask) if not special]
        self._prefix, self._suffix = sample.ids[: content[0]], sample.ids[content[-1] + 1 :]
        self._filler = tokenizer.encode("?", add_special_tokens=False).ids
        self._pieces = lru_cache(maxsize=2**16)(self._encode)

    def _encode(self, word: str, is_glued: bool) -> list[int]:
        spelt = word if is_glued else " " + word
        ids: list[int] = self.tokenizer.encode(spelt, add_special_tokens=False).ids
        return ids[:_MOST_PIECES] or self._filler

    def _split(self, words: Words) -> list[list[int]]:
        return list(map(self._pieces, words.texts, (words.hints[:, SPACING] == GLUED).tolist()))

    def _framed(self, ids: list[int]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The ids between their special tokens, and empty hints for them."""
        framed = np.array(self._prefix + ids + self._suffix, dtype=np.int64)
        return framed, np.zeros((len(framed), len(self._columns)), dtype=np.int64)

    def _sizes(self, firsts: list[int], start: int, end: int) -> NDArray[np.int64]:
        """Of the words whose tokens lie between two places, cut at both."""
        inner = firsts[bisect_right(firsts, start) : bisect_left(firsts, end)]
        sizes = map(sub, [*inner, end], [start, *inner])
        return np.array([*[1] * len(self._prefix), *sizes, *[1] * len(self._suffix)], np.int64)

    def truncated(self, words: Words) -> Window:
        """One window that answers for the whole text, at the encoder's summary token."""
        ids, hints = self._framed(list(chain.from_iterable(self._split(words)))[: self.shape.size])
        summary = np.array([0 if self._prefix else len(ids) - 1])
        return Window(ids, hints, summary, np.array([1]), np.ones_like(ids))

    def windows(self, words: Words) -> list[Window]:
        """As few windows as will hold the words, of even length."""
        pieces = self._split(words)
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        ids = list(chain.from_iterable(pieces))
        hints = np.repeat(self._rows[words.hints[:, self._columns]], lengths, axis=0)
        firsts = np.cumsum(lengths) - lengths

        context, lead = self.shape.context, len(self._prefix)
        inner = len(ids) - 2 * context
        count = max(1, -(-inner // (self.shape.size - 2 * context)))
        cuts = [0, *(context + inner * part // count for part in range(1, count)), len(ids)]
        bounds = firsts.tolist()
        first_words = np.searchsorted(firsts, cuts).tolist()
        windows = []
        for part in range(count):
            start, end = max(0, cuts[part] - context), min(len(ids), cuts[part + 1] + context)
            window_ids, window_hints = self._framed(ids[start:end])
            window_hints[lead : lead + end - start] = hints[start:end]
            owned = slice(first_words[part], first_words[part + 1])
            if owned.start < owned.stop:
                positions = firsts[owned] - start + lead
                visible = np.minimum(lengths[owned], end - firsts[owned])
                sizes = self._sizes(bounds, start, end)
                windows.append(
                    Window(window_ids, window_hints, positions, visible, sizes, owned.start)
                )
        return windows

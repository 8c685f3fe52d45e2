"""Words as subword windows. Each word is read out of exactly one window."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ner.words import GLUED, SPACING, Words

_MOST_PIECES = 12  # of one word; more than this is noise, and would crowd a window


class Window(NamedTuple):
    ids: NDArray[np.int64]
    hints: NDArray[np.int64]  # a row a token
    positions: NDArray[np.int64]  # the first token of each word that this window answers for
    words: slice  # those words


@dataclass(frozen=True, kw_only=True)
class WindowShape:
    size: int  # tokens, without the special ones
    context: int  # tokens at an inner edge that are read but answered for by the neighbour


class Windower:
    def __init__(self, tokenizer: Tokenizer, shape: WindowShape) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer = tokenizer
        self.shape = shape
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

    def windows(self, words: Words) -> list[Window]:
        if not words.texts:
            return []
        pieces = list(map(self._pieces, words.texts, (words.hints[:, SPACING] == GLUED).tolist()))
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        ids = list(chain.from_iterable(pieces))
        hints = np.repeat(words.hints, lengths, axis=0)
        firsts = np.cumsum(lengths) - lengths

        size, context = self.shape.size, self.shape.context
        count = max(1, -(-(len(ids) - 2 * context) // (size - 2 * context)))
        inner = len(ids) - 2 * context
        cuts = [0, *(context + inner * part // count for part in range(1, count)), len(ids)]
        first_words = np.searchsorted(firsts, cuts).tolist()
        lead = len(self._prefix)
        windows = []
        for part in range(count):
            start, end = max(0, cuts[part] - context), min(len(ids), cuts[part + 1] + context)
            window_ids = np.array(self._prefix + ids[start:end] + self._suffix, dtype=np.int64)
            window_hints = np.zeros((len(window_ids), hints.shape[1]), dtype=np.int64)
            window_hints[lead : lead + end - start] = hints[start:end]
            owned = slice(first_words[part], first_words[part + 1])
            windows.append(Window(window_ids, window_hints, firsts[owned] - start + lead, owned))
        return windows

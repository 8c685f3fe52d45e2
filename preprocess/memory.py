"""Reuse for sentences that templates and copying repeat. It is exact, bounded and in memory."""

from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, cast

Sentence = ParamSpec("Sentence")

_SENTENCES = 8192  # for each reading
_erasers: list[Callable[[], None]] = []


def remembered(reading: Callable[Sentence, str]) -> Callable[Sentence, str]:
    """For a reading that depends on its arguments alone."""
    cached = lru_cache(maxsize=_SENTENCES)(reading)
    _erasers.append(cached.cache_clear)
    return cast(Callable[Sentence, str], cached)


def forget() -> None:
    for erase in _erasers:
        erase()

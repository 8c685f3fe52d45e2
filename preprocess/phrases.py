"""The data files of this package.

In a file of phrases, a table is a list. Each key is a regular expression for lower-case text, and
its value is an example that runs as a test: `No {diabetes|negated}` says what a cue must get.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from preprocess.patterns import WORD_START, lazy


@cache
def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def phrases(name: str) -> dict[str, str]:
    """Each list of a file, as one pattern that matches any of its phrases."""
    return {title: f"(?:{'|'.join(listed)})" for title, listed in read_data(name).items()}


def whole_words(pattern: str) -> re.Pattern[str]:
    return lazy(rf"{WORD_START}{pattern}(?!\w)")


def last_match(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return ([None, *pattern.finditer(text)])[-1]


class Choice:
    """Several lists as one pattern. A match knows its list; at one place, the earlier list wins."""

    def __init__(self, lists: dict[str, str], titles: Iterable[str], frame: str = "{}") -> None:
        self.titles = tuple(titles)
        self.pattern = lazy(frame.format("|".join(f"({lists[t]})" for t in self.titles)))

    def title(self, match: re.Match[str] | None) -> str:
        return self.titles[match.lastindex - 1] if match and match.lastindex else ""

"""Ways to spend less on regular expressions."""

import re
from typing import AnyStr, cast

from noteio.text import lower_case

WORD_START = r"\b(?=\w)"  # a bare \b would try every phrase at each word's end too
_LOOK_BEHIND = 8


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> object:
        attribute = getattr(re.compile(*self._source), name)
        setattr(self, name, attribute)  # later look-ups do not come here
        return attribute


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A stand-in for `re.compile(pattern, flags)`, which compiles at its first use."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))


def search_before(
    pattern: re.Pattern[str], text: str, place: int, reach: int
) -> re.Match[str] | None:
    """Search up to a place in lower case, which is much faster than re.IGNORECASE on word lists."""
    before = lower_case(text[max(0, place - reach - _LOOK_BEHIND) : place])
    return pattern.search(before, len(before) - reach)


def stretches(sign: re.Pattern[AnyStr], text: AnyStr, reach: int) -> list[list[int]]:
    """The stretches around each sign, which spare a slower pattern most of a note."""
    found: list[list[int]] = []
    for match in sign.finditer(text):
        if found and match.start() - reach <= found[-1][1]:
            found[-1][1] = match.end() + reach
        else:
            found.append([max(0, match.start() - reach), match.end() + reach])
    return found

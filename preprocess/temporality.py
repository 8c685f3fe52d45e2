"""What a sentence says of when a result, an event or a disease was. Sentences are in lower case."""

import datetime
import re
from collections.abc import Iterator
from typing import NamedTuple

from noteio.dates import Period, find_dates
from preprocess.memory import remembered
from preprocess.patterns import WORD_START, lazy
from preprocess.phrases import Choice, last_match, phrases, whole_words

DATED_EARLIER, DATED_TODAY, EARLIER, TODAY = "dated earlier", "dated today", "earlier", "today"
PLANNED, NEW, RESOLVED = "planned", "new", "resolved"
TEMPORALITIES = (DATED_EARLIER, DATED_TODAY, EARLIER, TODAY, PLANNED, NEW, RESOLVED)

_PHRASES = phrases("temporality")
_WHEN = Choice(
    _PHRASES, ("today", "here", "ago", "past", "earlier", "compared"), WORD_START + r"(?:{})\b"
)
_PAST = whole_words(f"(?:{_PHRASES['ago']}|{_PHRASES['past']})")
_PLANNED, _NEW, _KNOWN, _RESOLVED = (
    whole_words(_PHRASES[title]) for title in ("planned", "new", "known", "resolved")
)
_CLAUSE = lazy(r";|>|,(?! ?\d{4})")
# The time in "6.8 (last 7.9)" is the second result's.
_OTHER_RESULT = lazy(
    r"\((?:was|(?:last|prior|prev\w*|baseline|peak|from|(?:up|down) from)[a-z :]* \d{1,3}"
    r"(?:\.\d|/\d{2,3}\b(?!/)|\b(?![/-]| (?:y|mo|w|d))))"
)
_LONGEST_STAY = datetime.timedelta(days=14)  # a date this near may still belong to the stay


class Calendar(NamedTuple):
    """The note's day, how its dates are written, and the first day of the stay that it is about."""

    today: datetime.date | None
    order: str = ""
    admitted: datetime.date | None = None

    def dates(self, text: str) -> Iterator[Period]:
        return find_dates(text, near=self.today, order=self.order)


def last_clause(before: str) -> str:
    return _CLAUSE.split(before)[-1]


def first_clause(after: str) -> str:
    return _CLAUSE.split(after, maxsplit=1)[0]


def past_time(text: str) -> re.Match[str] | None:
    return _PAST.search(text)


def time_words(*titles: str) -> str:
    """A pattern for the whole phrases of some lists."""
    return rf"\b(?:{'|'.join(_PHRASES[title] for title in titles)})\b"


def by_period(first: datetime.date, last: datetime.date, calendar: Calendar) -> str:
    today, _, admitted = calendar
    if not today:
        return EARLIER
    if first >= (admitted or today):
        return DATED_TODAY if last <= today else PLANNED if first >= today else EARLIER
    is_earlier = last < admitted if admitted else today - last > _LONGEST_STAY
    return DATED_EARLIER if is_earlier else EARLIER


def by_date(side: str, calendar: Calendar) -> str:
    periods = list(calendar.dates(side))
    return by_period(periods[-1].first, periods[-1].last, calendar) if periods else ""


@remembered
def dated(before: str, after: str, calendar: Calendar) -> str:
    """When a result or an event was, by the nearest date or word of time."""
    following = first_clause(after)
    if _PLANNED.search(following):
        return PLANNED
    for side in (_OTHER_RESULT.split(following[:30])[0], last_clause(before), before):
        if when := by_date(side, calendar):
            return when
        if _PLANNED.search(side):
            return PLANNED
        if word := last_match(_WHEN.pattern, side):
            return TODAY if _WHEN.title(word) in ("today", "here") else EARLIER
    return ""


@remembered
def onset(before: str, after: str) -> str:
    """Whether a disease is gone, new, or history."""
    near = f"{last_clause(before)[-28:]}x {after[:48].partition(';')[0]}"
    if _RESOLVED.search(near):
        return RESOLVED
    return NEW if _NEW.search(near) else EARLIER if _KNOWN.search(before) else ""

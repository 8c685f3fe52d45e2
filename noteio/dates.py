"""Dates as notes and tables write them."""

import calendar
import datetime
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

DATE_ORDERS = ("dmy", "mdy")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?:19|2[01])\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"(?<![\w./])(?=[\d'adfjmnos])(?:(?P<iso>{_YEAR}[-/.]\d\d?[-/.]\d\d?)"
    rf"|(?P<numeric>\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?:{_YEAR}|\d\d))"
    rf"|(?P<day_first>{_DAY}[ -](?:of )?{_MONTH}[.,]?[ -]{_YEAR}|\d\d?-{_MONTH}-\d\d"
    rf"|\d\d?{_MONTH}{_YEAR})"
    rf"|(?P<month_first>{_MONTH}\.? {_DAY},? {_YEAR}|{_MONTH}-\d\d?-{_YEAR})"
    rf"|(?P<month>(?:\d\d?/|{_MONTH}[.,]? (?:of )?){_YEAR})"
    rf"|(?P<year>{_YEAR}|'\d\d))(?![\d/]|\.\d| ?(?:mg|ml|cc|units|k?cal|hrs?|h)\b)",
    re.IGNORECASE,
)
_RECORD_DATE = re.compile(
    r"^[ \t]*(?:(?:record|visit|note|encounter|service) date|date(?: of (?:visit|service))?|dos)"
    r"[ \t]*:[ \t]*",
    re.IGNORECASE | re.MULTILINE,
)
_YEAR_FIRST = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)"
_COMPACT = r"((?:19|2[0-2])\d\d)([01]\d)([0-3]\d)(?:t?(?:\d\d){1,3}(?:[.+z-].*)?|[+-]\d{4}|\.0)?"
_NOT_THE_DAY = (
    r"(?:^|[t\s:_@])\d\d?(?::\d\d(?::\d\d)?|\.\d\d\.\d\d(?=\.\d|\s[ap]m))(?:[.,:]\d+)?"  # the time
    r"(?:\s?[ap]\.?m\.?)?(?:\s?(?:z|utc|gmt|[a-z]{1,3}t)\b)?(?:\s?[+-]\d\d(?::?\d\d)?)?"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|\bat\b"
    r"|(?:(?<=[/-]\d{4})|(?<=/\d\d))\s\d{4}$"  # a time with no colon
)
_NUMBERS = r"(?:1[89]|2\d)\d\d(?: \d\d?)+|(?:\d\d? )+(?:1[89]|2\d)?\d\d"
_NUMERIC = re.compile(r"(\d(?<![\d./-]\d)\d?)([/.-])(\d\d?)\2(?:19|2[01])\d\d\b")
_HEADER_LENGTH = 400
_LATEST_SHORT_YEAR = 2067


class Period(NamedTuple):
    """A written date: where it stands, and the first and last day that it may mean."""

    start: int
    end: int
    first: datetime.date
    last: datetime.date


@lru_cache(maxsize=4096)
def _days(written: str, near_year: int, order: str) -> tuple[datetime.date, datetime.date]:
    """The one place where numbers and month names become days."""
    digits = re.findall(r"\d+", written)
    is_year_first = len(digits[0]) == 4
    numbers = list(map(int, digits))
    year = numbers.pop(0 if is_year_first else -1)
    if year < 100:
        year = near_year + 1 - (near_year + 1 - year) % 100
    if name := re.search(_MONTH, written.lower()):
        numbers.insert(0, _MONTHS.index(name[0][:3]) + 1)
    if len(numbers) == 2:
        if order == "dmy" and not (name or is_year_first):
            numbers.reverse()
        month, day = numbers if numbers[0] <= 12 else reversed(numbers)
        return datetime.date(year, month, day), datetime.date(year, month, day)
    first, last = (numbers[0], numbers[0]) if numbers else (1, 12)
    start = datetime.date(year, first, 1)
    return start, datetime.date(year, last, calendar.monthrange(year, last)[1])


def find_dates(
    text: str, *, near: datetime.date | None = None, order: str = ""
) -> Iterator[Period]:
    """Dates with a year. `03/05/81` is month first unless `order` is dmy, and not after `near`."""
    for match in DATE.finditer(text):
        try:
            yield Period(
                *match.span(), *_days(match[0], near.year if near else _LATEST_SHORT_YEAR, order)
            )
        except ValueError:  # shaped like a date but not one, as 13/14/15
            continue


def whole_days(written: str) -> dict[str, datetime.date]:
    """What a text that is one day, and perhaps a time, means in each order that fits it."""
    text = written.strip().lower()[:64]
    if match := re.match(_YEAR_FIRST, text) or re.fullmatch(_COMPACT, text):
        parts = list(match.groups())
    else:
        parts = re.findall(r"\d+|[^\W\d_]+", re.sub(_NOT_THE_DAY, " ", text))
    numbers = [part for part in parts if not re.fullmatch(_MONTH, part)]
    if len(parts) != 3 or len(numbers) < 2 or not re.fullmatch(_NUMBERS, " ".join(numbers)):
        return {}
    try:
        days = {o: _days(" ".join(parts), _LATEST_SHORT_YEAR, o)[0] for o in DATE_ORDERS}
    except ValueError:
        return {}
    if len(numbers) == 2:
        return days
    if len(parts[0]) == 4:
        return days if int(parts[1]) <= 12 else {}
    return {order: day for order, day in days.items() if day.month == int(parts[order.index("m")])}


def shown_order(text: str, today: datetime.date | None) -> str:
    """`dmy` if a note's dates show it: by a day above 12, or by the note's own day."""
    shown = set()
    for match in _NUMERIC.finditer(text):
        first, second = int(match[1]), int(match[3])
        is_today = today and first != second and (first, second) == (today.day, today.month)
        if is_today or second <= 12 < first:
            shown.add("dmy")
        elif first <= 12 < second:
            shown.add("mdy")
    return "dmy" if shown == {"dmy"} else ""


def record_date(text: str, order: str = "") -> datetime.date | None:
    """The day that a `Record date:` line, or one like it, gives at the head of a note."""
    if line := _RECORD_DATE.search(text, 0, _HEADER_LENGTH):
        rest = text[line.end() : line.end() + 48]
        for period in find_dates(rest[:32], order=order):
            if period.start == 0 and period.first == period.last:
                return period.first
        days = whole_days(rest.partition("\n")[0])
        return days.get(order or "mdy") or next(iter(days.values()), None)
    return None

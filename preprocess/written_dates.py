"""Finding a text's dates and times, also those with no year, and masking them."""

import calendar
import datetime
import re
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from noteio.dates import find_dates
from preprocess.patterns import lazy, stretches

DAY, CLOCK = "\x01", "\x02"  # what each character of a date and of a time of day is masked with

_YEAR = "january february march april may june july august september october november december"
_MONTHS = _YEAR.split()
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + "|sept"
_YEARLESS = lazy(
    r"(?<![\w./])(?:(?P<first>\d\d?)/(?P<second>\d\d?)(?![\w/]|\.\d)"
    rf"|(?P<month>{_MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?(?![\w/%]|[.:]\d| ?%)"
    rf"|(?P<early_day>\d\d?)(?:st|nd|rd|th)?[ -](?!may [a-z])(?P<late_month>{_MONTH})\b"
    rf"|(?:(?<=\bin )|(?<=\blast )|(?<=\bfrom )|(?<=\())(?P<alone>{_MONTH})\b)",
    re.IGNORECASE,
)
_LIKE_A_DATE = lazy(r"[\d'](?:\d\d\d|(?<=')\d\d|[-/.]\w{1,3}[-/.]\d)")
_LIKE_A_DAY = re.compile(rf"/\d\d?\b|(?:{_MONTH})\b".encode())
_CLOCK = lazy(
    r"\d(?:(?<!\d\d)\d?:[0-5]\d(?::\d\d)?(?![\d/]|\.\d)(?: ?[AaPp][Mm]\b)?"
    r"|(?<=\x01[ \n@-]\d)(?<=[012])\d[0-5]\d\b|(?<=\x01  [012])\d[0-5]\d\b)"
)
# Dots that lead to a value, Read and LOINC codes, and the property in a LOINC name.
_FILLER = lazy(
    r"[.(\[\d](?:(?<=\.)\.\.+|(?<=\()(?:\d\w{1,3}\.\.?|\d\d[A-Z]\w\w)\)"
    r"|(?<=\[)(?:Ratio|(?:Mass|Moles)/\w+)\]|(?<=\d)(?<![\d.]\d)\d{3,4}-\d(?![\d.]))"
)
_ROW, _AROUND = 100, 22


class Written(NamedTuple):
    """A written date. It has no days if it lacks a year and the note has no date."""

    start: int
    end: int
    first: datetime.date | None
    last: datetime.date | None


def _without_year(match: re.Match[str], today: datetime.date | None, order: str) -> Written | None:
    """The last such day, or month, that is not after today."""
    if match["first"]:
        month, day = int(match["first"]), int(match["second"])
        if day <= 12 if order == "dmy" else month > 12:
            month, day = day, month
    else:
        name = (match["month"] or match["late_month"] or match["alone"])[:3].lower()
        month = [full[:3] for full in _MONTHS].index(name) + 1
        day = int(match["day"] or match["early_day"] or 0)
    if not 1 <= month <= 12 or (match["first"] and not day):
        return None
    if not today:
        return Written(*match.span(), None, None) if day <= 31 else None
    if day > 31:  # 3/98 is a month
        year, day = today.year - (today.year - day) % 100, 0
    else:
        year = today.year - ((month, day) > (today.month, today.day))
    if year < 1 or day > (length := calendar.monthrange(year, month)[1]):
        return None
    first, last = (datetime.date(year, month, day or end) for end in (1, length))
    return Written(*match.span(), first, last)


def _masked(text: str, dates: list[Written], mask: str = DAY) -> str:
    pieces, at = [], 0
    for date in dates:
        pieces += [text[at : date.start], mask * (date.end - date.start)]
        at = date.end
    return "".join(pieces) + text[at:]


def _by_line(text: str, dates: list[Written]) -> list[list[Written]]:
    lines: list[list[Written]] = []
    for date in dates:
        if not lines or text.find("\n", lines[-1][-1].end, date.start) >= 0:
            lines.append([])
        lines[-1].append(date)
    return lines


def _is_day_over_year(text: str, day: Written, year: Written) -> bool:
    top, under = (d.start - text.rfind("\n", max(0, d.start - _ROW), d.start) for d in (day, year))
    is_year = year.end - year.start == 4 and year.first != year.last
    return is_year and bool(day.first) and day.first == day.last and abs(top - under) < 3


def _with_stacked_years(text: str, dates: list[Written]) -> tuple[str, list[Written]]:
    """Column headings in two lines, with "Jun 20" over "2023", as one date each."""
    whole, used = {}, set()
    for days, years in pairwise(_by_line(text, dates)):
        pairs = list(zip(days, years, strict=False))
        is_stacked = len(days) == len(years) and text.count("\n", days[0].end, years[0].start) == 1
        if is_stacked and all(_is_day_over_year(text, *pair) for pair in pairs):
            for day, year in pairs:
                assert day.first and year.first
                with suppress(ValueError):  # 29 February
                    date = day.first.replace(year=year.first.year)
                    whole[day] = day._replace(first=date, last=date)
                    used.add(year)
    return _masked(text, sorted(used), " "), [whole.get(d, d) for d in dates if d not in used]


def mask_dates(
    text: str, today: datetime.date | None, order: str
) -> tuple[str, list[Written], set[int]]:
    """The masked text, its dates, and the starts of those that are written with no year."""
    full = [
        Written(start + date.start, start + date.end, date.first, date.last)
        for start, end in stretches(_LIKE_A_DATE, text, _AROUND)
        for date in find_dates(text[start:end], near=today, order=order)
    ]
    text = _CLOCK.sub(lambda time: CLOCK * len(time[0]), _masked(text, full))
    text = _FILLER.sub(lambda filler: " " * len(filler[0]), text)
    lowered = text.encode("ascii", "replace").lower()
    short = [
        date
        for start, end in stretches(_LIKE_A_DAY, lowered, _AROUND)
        for match in _YEARLESS.finditer(text, start, end)
        if (date := _without_year(match, today, order))
    ]
    text, dates = _with_stacked_years(_masked(text, short), sorted(full + short))
    return text, dates, {date.start for date in short}

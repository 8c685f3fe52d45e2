"""The days of the visit or stay that a text is about, from its fields and tables."""

import datetime
import re
from collections.abc import Iterator

from noteio.dates import find_dates
from preprocess.patterns import lazy, stretches
from preprocess.temporality import Calendar

_LEADS_TO_DAY = r"(?:[\s:|,]|date|/time|of|on|for|[a-z]+day){1,12}+(?=[\dadfjmnos])"
_VISIT = lazy(
    r"(?:encounter|visit(?: summary)?|seen|date of (?:service|surgery|procedure|exam\w*)"
    rf"|(?:service|exam\w*) date){_LEADS_TO_DAY}"
)
_ADMISSION = lazy(rf"admi(?:t(?:ted)?|ssion)(?=:| date|(?<=of admission)){_LEADS_TO_DAY}")
_DISCHARGE = lazy(rf"discharged?(?=:| date|(?<=of discharge)){_LEADS_TO_DAY}")
_LEFT = lazy(r"discharge(?s:.){8,32}")
_TABLE = lazy(
    r"\n\W{0,24}(?:[a-z]+(?: | - )){0,3}?(?:encounters?|visits?|vitals?|vital signs?|measurements)"
    r"(?: (?:history|details|information|list|and \w+))?(?: \([^)\n]*\))?[ :=*-]*\n+"
    r"(?P<rows>(?:[^\n]+\n?){1,40})"
)
_NOT_YET = r"schedul|planned|upcoming|future|next|booked|cancel"
_PLANNED = lazy(_NOT_YET)
_ANOTHER_TIME = lazy(
    rf"{_NOT_YET}|follow|return|previous|prior|first|initial|last(?! filed)|reason|expect|anticip"
    r"|\b(?:s?he|was|will|be)\b"
)
_FIELD_START = lazy(r"(?:\A|[\n|\t]|  )[a-z ,'-]{0,40}\Z")
_NEXT_HEADING = lazy(r"\n[a-z &/,]{4,40}:?\n")
_STAY = lazy(r"inpatient|hospital|admi[ts]")
_LIKE_A_DAY = lazy(r"\d(?:\d\d\d|/\d\d?/\d|-[a-z]{3}-\d)")
_LABEL_REACH = 90
_LONGEST_STAY = datetime.timedelta(days=90)


def _days(text: str, order: str) -> list[datetime.date]:
    return [date.first for date in find_dates(text, order=order) if date.first == date.last]


def _fields(
    label: re.Pattern[str], text: str, places: list[list[int]], order: str
) -> Iterator[datetime.date]:
    """The days that follow a label at the start of a line or a cell."""
    for field in (field for near in places for field in label.finditer(text, *near)):
        date = next(find_dates(text[field.end() : field.end() + 24], order=order), None)
        if date and not date.start and date.first == date.last:
            lead = _FIELD_START.search(text, max(0, field.start() - 42), field.start())
            if lead and not _ANOTHER_TIME.search(lead[0]):
                yield date.first


def _rows(text: str) -> Iterator[str]:
    """The encounters and vital signs that tables list as having happened."""
    for table in _TABLE.finditer(text := "\n" + text):
        if not _ANOTHER_TIME.search(text, table.start(), table.start("rows")):
            rows = _NEXT_HEADING.split(table["rows"])[0].split("\n")
            yield from (row for row in rows if not _PLANNED.search(row))


def visit_calendar(lowered: str, today: datetime.date | None, order: str) -> Calendar:
    """Without `today`, as in an EHR's summary, it is the day of the latest visit or vitals."""
    if not (places := stretches(_LIKE_A_DAY, lowered, _LABEL_REACH)):
        return Calendar(today, order)
    admissions = list(_fields(_ADMISSION, lowered, places, order))
    if not today:
        rows = {row: _days(row, order) for row in _rows(lowered)}
        visits = [
            *_fields(_VISIT, lowered, places, order),
            *(d for days in rows.values() for d in days),
        ]
        today = max([*visits, *_fields(_DISCHARGE, lowered, places, order)], default=None)
        stays = (days for row, days in rows.items() if len(days) == 2 and _STAY.search(row))
        admissions += [days[0] for days in stays if days[1] == today]
    admitted = max(admissions, default=None)
    if not (today and admitted and today - _LONGEST_STAY < admitted <= today):
        return Calendar(today, order)
    left = (day for told in _LEFT.finditer(lowered) for day in _days(told[0], order)[:1])
    if not any(admitted <= day < today - datetime.timedelta(days=1) for day in left):
        return Calendar(today, order, admitted)
    # A summary may be written days after its stay. Any other note is then of a later visit.
    return Calendar(today, order, None if "discharge summ" in lowered else today)

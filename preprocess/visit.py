"""The day of the visit, in a text that has no date of its own, such as an EHR's summary."""

import datetime

from noteio.dates import find_dates
from preprocess.patterns import lazy

_TABLE = lazy(
    r"\n\W{0,24}(?:[a-z]+(?: | - )){0,3}?(?:encounters?|visits?|vitals?|vital signs?|measurements)"
    r"(?: (?:history|details|information|list|and \w+))?(?: \([^)\n]*\))?[ :=*-]*\n+"
    r"(?P<rows>(?:[^\n]+\n?){1,40})"
)
_FIELD = lazy(
    r"(?:\n|[|\t]|  )[a-z ,'-]{0,40}?\b(?:encounter|visit(?: summary)?|seen|date of (?:service|surgery|procedure|discharge|exam\w*)"
    r"|(?:service|discharge|exam\w*) date|discharged(?=:))"
    r"(?:[\s:|,]|date|/time|of|on|for|[a-z]+day){1,12}+(?P<day>.{6,20})"
)
_NOT_YET = lazy(r"schedul|planned|upcoming|future|next|booked|cancel")
_ANOTHER_TIME = lazy(
    rf"{_NOT_YET.pattern}|follow|return|previous|prior|first|initial|last(?! filed)|reason"
    r"|\b(?:s?he|was|will|be)\b"
)
_NEXT_HEADING = lazy(r"\n[a-z &/,]{4,40}:?\n")
_YEAR = lazy(r"\d(?:\d\d\d|/\d\d?/\d|-[a-z]{3}-\d)")


def visit_day(lowered: str, order: str) -> datetime.date | None:
    """The latest day that a field gives to the visit, or a table to an encounter or vital signs."""
    if not _YEAR.search(lowered):
        return None
    text, places = "\n" + lowered, []
    for field in _FIELD.finditer(text):
        date = next(find_dates(field["day"], order=order), None)
        if date and not date.start and not _ANOTHER_TIME.search(field[0][: -len(field["day"])]):
            places.append(field["day"])
    for table in _TABLE.finditer(text):
        if not _ANOTHER_TIME.search(text, table.start(), table.start("rows")):
            rows = _NEXT_HEADING.split(table["rows"])[0].split("\n")
            places += [row for row in rows if not _NOT_YET.search(row)]
    dates = (date for place in places for date in find_dates(place, order=order))
    return max((date.first for date in dates if date.first == date.last), default=None)

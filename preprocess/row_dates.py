"""What the dates in a list's row say of a drug or a problem: begun at this visit, or ended."""

import datetime

from noteio.dates import Period
from noteio.types import Cue, Section
from preprocess.assertion import UNTRUE
from preprocess.drug_actions import BEGUN_HERE, CONTINUED, STARTED, STOPPED, STOPPED_EARLIER
from preprocess.patterns import lazy
from preprocess.sections import section_at
from preprocess.temporality import NEW, RESOLVED, Calendar

_START = r"start|began|begin|effective|onset|noted|diagnosed|date of diagnosis|from\b|since"
_END = r"\bend|stop|discontinued|resolved"
_START_COLUMN, _END_COLUMN = lazy(rf"{_START}|prescribed|written"), lazy(_END)
_STARTS = lazy(rf"(?:{_START}|prescribed)\w*(?: date| on)?[\s:|]*\Z")
_ENDS = lazy(rf"(?:{_END}|until|through)\w*(?: date| on)?[\s:|]*\Z")
_TO = lazy(r" ?(?:-|to) ?")
_CELL = lazy(r"[\s\d:apm]*[|\t]\s*|  +")
_CELL_START = lazy(r"(?:[|\t]|  )\s*\Z")
_LISTS = {"drug": ("drugs", "discharge drugs"), "mention": ("past",)}
_ROW, _HEADER = 300, 200


def _period(row: str, header: str, calendar: Calendar) -> tuple[Period | None, Period | None]:
    """A row's start and end, by their own labels or by the titles of the list's columns."""
    start = end = None
    for date in calendar.dates(row):
        before = row[max(0, date.start - 32) : date.start]
        gap = row[start.end : date.start] if start else None
        if _ENDS.search(before) or (
            gap is not None
            and (_TO.fullmatch(gap) or _CELL.fullmatch(gap) and _END_COLUMN.search(header))
        ):
            return start, date
        is_titled = _CELL_START.search(before) and _START_COLUMN.search(header)
        if not start and (is_titled or _STARTS.search(before)):
            start = date
    return start, end


def _verdict(cue: Cue, start: Period | None, end: Period | None, today: datetime.date) -> str:
    is_drug = cue.kind == "drug"
    if end and end.last <= today:
        return (STOPPED if end.first == today else STOPPED_EARLIER) if is_drug else RESOLVED
    if cue.temporality not in (STOPPED, STOPPED_EARLIER, RESOLVED) and start:
        if start.first == start.last == today:
            return STARTED if is_drug else NEW
        if is_drug and cue.temporality in (STARTED, BEGUN_HERE) and start.last < today:
            return CONTINUED
    return cue.temporality


def with_row_dates(
    lowered: str, cues: list[Cue], sections: list[Section], calendar: Calendar
) -> list[Cue]:
    """An order that has ended says nothing of a drug that has another, running one."""
    told, ended, running = {}, set(), set()
    for cue in cues:
        if not calendar.today or cue.kind not in _LISTS or cue.assertion in UNTRUE:
            continue
        section = section_at(sections, cue.start)
        if section.kind in _LISTS[cue.kind]:
            row = lowered[cue.end : cue.end + _ROW].partition("\n")[0]
            header = lowered[section.body : min(cue.start, section.body + _HEADER)]
            start, end = _period(row, header.lstrip().partition("\n")[0], calendar)
            told[cue] = _verdict(cue, start, end, calendar.today)
            if end and end.last <= calendar.today:
                ended.add(cue)
            elif start and told[cue] not in (STOPPED, STOPPED_EARLIER):
                running.add(cue.value)
    for cue in ended:
        if cue.kind == "drug" and cue.value in running:
            told[cue] = CONTINUED
    return [c._replace(temporality=told[c]) if c in told else c for c in cues] if told else cues

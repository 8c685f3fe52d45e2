"""What the dates in a list's row say of its drug, problem, procedure or habit."""

from noteio.dates import Period
from noteio.types import Cue, Section
from preprocess.assertion import UNTRUE
from preprocess.drug_actions import BEGUN_HERE, CONTINUED, GIVEN, STARTED, STOPPED, STOPPED_EARLIER
from preprocess.patterns import lazy
from preprocess.sections import section_at
from preprocess.smoking import SAYS_PAST, since_quitting
from preprocess.temporality import (
    DATED_EARLIER,
    DATED_TODAY,
    EARLIER,
    NEW,
    PLANNED,
    RESOLVED,
    Calendar,
    by_period,
)

_START = (
    r"start|beg[aiu]n|commenced|effective|onset|noted|diagnos|identified|from\b|since|prescribed|written"
    r"|first (?:ordered|taken)"
)
_END = r"\bend|stop|discontinue|ceased|quit|resolved|closed|until|through|^\W*to\b"
_STARTS, _ENDS = lazy(_START), lazy(_END)
_LABEL = lazy(rf"(?:(?P<start>{_START})|{_END})\w*(?: date| on)?[\s:]*\Z")
_TO = lazy(r" ?(?:-|to|\.\.) ?")
_TO_OR_CELL = lazy(r" ?(?:-|to|\.\.|[|\t]) *")
_UNTITLED = lazy(r"\W*(?:dates?|details)?\W*")
_SEPARATOR = lazy(r"[|\t]")
_SEVERAL = lazy(r"^[a-z ]+:.*[,;]|^[a-z /-]+[,;] [a-z]{5}.*[,;]")  # a list on one line
_GOES_ON = lazy(r"(?<!longer )\b(?:active|current|continue|ongoing)\b")
_RENEWED = lazy(r"\b(?:refill|renew\w*|reorder\w*)\s*(?:[|\t]|$)")
_STOPS = (STOPPED, STOPPED_EARLIER)
_TITLES = lazy(r"[^\d|\t]*[|\t]\D*")
_LISTS = {"drug": ("drugs", "discharge drugs", "old drugs", "stopped drugs"), "mention": ("past",)}
_KINDS = (*_LISTS, "event", "test", "smoking")
_ROW, _TABLE = 300, 3000


def row_at(text: str, place: int) -> str:
    before = text[max(0, place - _ROW) : place].rpartition("\n")[2]
    return before + text[place : place + _ROW].partition("\n")[0]


def _period(row: str, dates: list[Period], header: str) -> tuple[Period | None, Period | None]:
    """A row's start and end, by their own labels or else by the titles of their columns."""
    titles = _SEPARATOR.split(header)
    start = None
    for date in dates:
        *cells, lead = _SEPARATOR.split(row[: date.start])
        title = titles[len(cells)] if len(cells) < len(titles) > 1 else ""
        is_year = date.end - date.start <= 4  # after a word, it is more often a remark's
        if not is_year and (label := _LABEL.search(lead[-32:])):
            is_start, is_end = bool(label["start"]), not label["start"]
        elif start and (_TO if header else _TO_OR_CELL).fullmatch(row, start.end, date.start):
            is_start, is_end = False, True
        elif not lead.strip() and _SEPARATOR.search(row):
            is_start = bool(_STARTS.search(title) or _UNTITLED.fullmatch(title))
            is_end = not is_start and bool(_ENDS.search(title))
        else:
            continue
        if is_end:
            return start, date
        start = start or (date if is_start else None)
    return start, None


def _header(text: str, section: Section, place: int) -> str:
    """The nearest row above a place that holds titles alone."""
    rows = text[max(section.start, place - _TABLE) : place].split("\n")[-2::-1]
    return next((row for row in rows if _TITLES.fullmatch(row)), "")


def _drug(cue: Cue, row: str, start: Period | None, end: Period | None, calendar: Calendar) -> Cue:
    began, ended = (date and by_period(date.first, date.last, calendar) for date in (start, end))
    if ended and ended != PLANNED and not _GOES_ON.search(row):
        action = STOPPED_EARLIER if ended == DATED_EARLIER else STOPPED
        if began == DATED_TODAY:
            return cue._replace(temporality=GIVEN)
        return cue._replace(temporality=action, is_dated=EARLIER not in (began, ended))
    if began in (None, PLANNED) or cue.temporality in _STOPS or _RENEWED.search(row):
        return cue
    action = {DATED_TODAY: STARTED, DATED_EARLIER: CONTINUED}.get(began or "", BEGUN_HERE)
    if action == STARTED and start and start.first != calendar.today:
        action = BEGUN_HERE
    return cue._replace(temporality=action, is_dated=action != BEGUN_HERE)


def _dated(text: str, cue: Cue, section: Section, calendar: Calendar) -> Cue:
    row = row_at(text, cue.start)
    is_tabular = _SEPARATOR.search(row)
    is_own = is_tabular or (cue.kind in _LISTS and not _SEVERAL.search(row))
    if not (is_own and (dates := list(calendar.dates(row)))):
        return cue
    if cue.kind in ("event", "test"):
        when = by_period(dates[0].first, dates[0].last, calendar)
        return cue._replace(temporality=when) if len(dates) == 1 else cue
    start, end = _period(row, dates, _header(text, section, cue.start) if is_tabular else "")
    if cue.kind == "drug":
        return _drug(cue, row, start, end, calendar)
    if end and calendar.today and end.last <= calendar.today:
        if cue.kind == "smoking":
            return cue._replace(temporality=since_quitting(end, calendar.today) or SAYS_PAST)
        return cue if _GOES_ON.search(row) else cue._replace(temporality=RESOLVED)
    is_new = start and by_period(start.first, start.last, calendar) == DATED_TODAY
    return cue._replace(temporality=NEW) if is_new and cue.kind == "mention" else cue


def with_row_dates(
    text: str, cues: list[Cue], sections: list[Section], calendar: Calendar
) -> list[Cue]:
    def told(cue: Cue) -> Cue:
        if cue.kind not in _KINDS or cue.reason or cue.assertion in UNTRUE:
            return cue
        section = section_at(sections, cue.start)
        is_listed = cue.kind not in _LISTS or section.kind in _LISTS[cue.kind]
        return _dated(text, cue, section, calendar) if is_listed else cue

    return list(map(told, cues)) if calendar.today else cues

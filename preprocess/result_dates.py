"""The dates of results: beside them, over their columns, or in the heading of their panel."""

import datetime
import re
from bisect import bisect_left
from functools import cached_property

from preprocess.patterns import lazy, search_before
from preprocess.temporality import time_words
from preprocess.written_dates import DAY, Written, mask_dates

_COLON = lazy(r"\)?: +\w")
_COLUMN_GAP = lazy(r"[\s|\x02]*(?:Recorded: )?")
_LABS = (
    r"labs?\b|labcorp|quest\b|laborator|panel|lipid|profile|chemistr|blood ?(?:work|tests?)"
    r"|bloods|[bc]mp\b"
)
_LAB_PANEL = lazy(rf"\b(?:{_LABS}|coll(?:ect|\b)|drawn|specimen|component)", re.IGNORECASE)
_VITALS = lazy(r"\bvital", re.IGNORECASE)
_PANEL = lazy(
    rf"\b(?:{_LABS}|coll(?:ect|\b)|drawn|specimen|component|result|vital|value|test|reading|measure"
    r"|screening|plasma|serum|flowsheet|studies|data\b)",
    re.IGNORECASE,
)
_OPENING = lazy(r"[\s\W]*(?:(?:on|in|as of|date(?: ?/ ?time)?)\W*)?", re.IGNORECASE)
_NOT_A_RESULTS_DATE = lazy(
    r"\b(?:dob|birth|born|next|due|until|since|quit|start\w*|began|stop\w*|expir\w*|recheck|f/u"
    r"|follow|return|schedul\w+|will|by|before|after|dx|diagnos\w+|onset|noted|lmp|s/p)\b[^,;]*\Z"
)
_END_OF_PANEL = lazy(
    rf"{time_words('today', 'ago')}|\b(?:previous(?= \w\Z)|assessment|impression|plan|a/p|hpi"
    r"|exam\w*|subjective|objective|medications|history)\b"
    r"|(?:[a-z]{2}|[\d%)])\.\s+(?-i:[A-Z])",
    re.IGNORECASE,
)
_COLLECTED = lazy(r"\b(?:coll(?:ected|ection)?|drawn)(?: (?:on|date(?:/time)?|dt))?[ \t:]*\Z")
_END_OF_REPORT = lazy(
    r"(?:\n|  )\W{0,4}(?:assessment|impression|plan|a/p|a&p|hpi|subjective|history|problem"
    r"|\w* ?exam)",
    re.IGNORECASE,
)
_COMMENT = lazy(r"^[ \t]*(?:comments?|notes?|interpretation)\b.*", re.IGNORECASE | re.M)
_LINE_START = lazy(r"(?s:.*)(?:\n|[a-z\d)\x01]\. +(?=[A-Z])|\S {3,}(?=[A-Za-z]))")
_SEPARATOR = lazy(r"[\t|]|  ")
_TO_NAME = lazy(r"[ \t\x02|):-]*(?:[A-Za-z/]+[ -]+){0,2}")
_ROW_START = lazy(r"(?:^|\n)\t?[ |(•*-]*\Z")
_DATE_FIRST = lazy(r"\bDate(?:/Time)?(?:[ |]+[A-Za-z]+){1,6}[ |]{2,}\Z")
_PANEL_REACH, _DATES_BACK, _MOST_COLUMNS, _ROW = 1500, 3, 24, 100
_REPORT_REACH = 2500


class DatedText:
    """A text with its dates and times masked, so that none of their digits is read as a result."""

    def __init__(self, text: str, today: datetime.date | None, order: str) -> None:
        self.text, self._dates, self._yearless = mask_dates(text, today, order)
        self._starts = [date.start for date in self._dates]
        self.claimed: set[int] = set()  # the starts of dates that follow their own result

    def within(self, start: int, end: int) -> list[Written]:
        return self._dates[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def is_of_result(self, start: int, date: Written) -> bool:
        """Whether the words from `start` up to a date leave it free to be a result's."""
        return not search_before(_NOT_A_RESULTS_DATE, self.text, date.start, date.start - start)

    def opens_row(self, place: int) -> Written | None:
        """The date in the first cell of a place's row, be the rows on their own lines or on one."""
        index = bisect_left(self._starts, place) - 1
        if index < 0 or (date := self._dates[index]).start in self.claimed:
            return None
        if place - date.end > 48 or not _TO_NAME.fullmatch(self.text, date.end, place):
            return None
        if _ROW_START.search(self.text[max(0, date.start - _ROW) : date.start]):
            return date
        rows = self._dates[max(0, index - _MOST_COLUMNS) : index + 1]
        if self.text.find("Date", max(0, rows[0].start - _ROW), date.start) < 0:
            return None
        for row in reversed(rows):
            before = self.text[max(0, row.start - _ROW) : row.start]
            if _DATE_FIRST.search(before):
                return date
            if DAY not in before or "\n" in before.rpartition(DAY)[2]:
                break
        return None

    def _run_ending_at(self, index: int) -> list[Written]:
        first = index
        while first and index - first < _MOST_COLUMNS:
            left, right = self._dates[first - 1].end, self._dates[first].start
            if right - left > 40 or not _COLUMN_GAP.fullmatch(self.text, left, right):
                break
            if self.text[left:right].strip(" ") == "\n" or self._starts[first - 1] in self.claimed:
                break
            first -= 1
        return self._dates[first : index + 1]

    def _governs(self, run: list[Written], title: str, place: int, *, is_vital: bool) -> bool:
        """Whether the panel under a heading runs on as far as a place."""
        body = _COMMENT.sub("-", self.text[run[-1].end : place])
        rest, *rows = body.split("\n")
        has_blank_line = "\n\n" in "\n".join(rows).lstrip("\n-= ")
        if has_blank_line or _END_OF_PANEL.search(body + self.text[place]):
            return False
        if is_vital and _VITALS.search(body.lstrip(" :-")[10:]) and not _VITALS.search(title):
            return False
        if is_vital and len(run) > 1 and _LAB_PANEL.search(title) and not _VITALS.search(title):
            return False
        if not rows:
            return len(run) > 1 or is_vital or not _VITALS.search(title) or len(rest) < 200
        if len(run) == 1 and (_LAB_PANEL if is_vital else _VITALS).search(title):
            return False
        if any(len(row.split()) > 9 and not _SEPARATOR.search(row) for row in rows):
            return False
        if re.search(r"\d", rest):  # results follow the date on its line
            row = self.text[place - len(rows[-1]) : place + 60].partition("\n")[0]
            is_table = _SEPARATOR.search(rest) and _SEPARATOR.search(row)
            return bool(is_table or rest.rstrip().endswith(","))
        return len(rest.split()) <= 10 and len(rows[-1].split()) <= 14

    def _is_heading(self, title: str, date: Written, place: int) -> bool:
        """Whether a date, after the words of its line, introduces results."""
        text = self.text
        if _PANEL.search(title) and not re.search(r"\d[^a-z]*\Z", title):
            return True
        if _PANEL.match(text, date.end + 1):
            return True
        if _OPENING.fullmatch(title):
            return date.start not in self._yearless or text.find("\n", date.end, place) < 0
        if re.search(r"\d|date", title, re.IGNORECASE):
            return False
        is_beside = date.first == date.last and text[date.end : place] == " "
        return is_beside or bool(_COLON.match(text, date.end))  # "FLP 3/2/22: LDL 90"

    @cached_property
    def _collections(self) -> list[Written]:
        return [d for d in self._dates if search_before(_COLLECTED, self.text, d.start, 32)]

    def collected(self, place: int) -> Written | None:
        """The collection date of the laboratory report that a place is in."""
        index = bisect_left(self._collections, (place,)) - 1
        date = self._collections[index] if index >= 0 else None
        is_near = date and date.start not in self.claimed and place - date.end < _REPORT_REACH
        return (
            date
            if date and is_near and not _END_OF_REPORT.search(self.text, date.end, place)
            else None
        )

    def heading(self, place: int, *, is_vital: bool) -> list[Written]:
        """The date of the panel or sentence that a place is in, or those of its table's columns."""
        dates = self._nearest_heading(place, is_vital=is_vital)
        collected = None if is_vital or len(dates) > 1 else self.collected(place)
        # A date on the collection's own line is when the specimen was received or reported.
        if collected and not (dates and "\n" in self.text[collected.end : dates[0].start]):
            return dates if dates and dates[0].start - collected.end > _ROW else [collected]
        return dates

    def _nearest_heading(self, place: int, *, is_vital: bool) -> list[Written]:
        index = bisect_left(self._starts, place) - 1
        for _ in range(_DATES_BACK):
            if index < 0 or place - self._dates[index].end > _PANEL_REACH:
                break
            run = self._run_ending_at(index)
            index -= len(run)
            start = run[0].start
            line = _LINE_START.match(self.text, max(0, start - 80), start)
            title = self.text[line.end() if line else max(0, start - 80) : start]
            if start in self.claimed or _NOT_A_RESULTS_DATE.search(title.lower()):
                continue
            if len(run) > 1 or self._is_heading(title, run[0], place):
                return run if self._governs(run, title, place, is_vital=is_vital) else []
        return []

"""Every result in a note, by whichever layout its test's name stands in."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from noteio.types import Cue
from preprocess.goals import is_goal
from preprocess.measures import (
    OTHER,
    PRESSURE,
    PRESSURES,
    Name,
    find_names,
    is_pressure,
    pair_starts,
)
from preprocess.patterns import lazy
from preprocess.quantities import UNIT, find_quantity, find_spoken, unit_of
from preprocess.result_dates import DatedText
from preprocess.results import Result, tied
from preprocess.tables import cells_under, column_dates, column_titles
from preprocess.temporality import time_words
from preprocess.ties import TODAY, only_links, results_after

_VITAL_SIGNS = (*PRESSURES, "bmi", "waist")
_NUMBER_FIRST = lazy(
    r"(?<![\w/.])\d+(?:\.\d)?(?:'?s)?(?:-\d+(?:'?s)?)?"
    r"(?:[ -]?(?:inch(?:es)?|cm) (?:(?:at|around) the )?(?=wais)"
    r"|(?: ?mm ?Hg)? (?=(?:systolic|diastolic)(?!\w*[ :=]+\d)))",
    re.IGNORECASE,
)
_SLASHED = lazy(r"(?:[a-z :=,]|\d\d?(?= ?[a-z])){1,32}((?:[\d.]+ ?/ ?){1,9}[\d.]*\d)")
_CALCULATOR = lazy(r"values used to calculate|risk (?:calculator|score) inputs", re.I)
_CALCULATOR_TESTS, _CALCULATOR_LENGTH = ("systolic", "cholesterol", "hdl"), 520
_OWN_TIME = lazy(time_words("today", "ago"), re.IGNORECASE)
_GOAL_COLUMN = lazy(r"\b(?:goal|target|ref|normal|desir|optimal|limit|points)", re.IGNORECASE)
_EARLIER_COLUMN = lazy(rf"{time_words('ago', 'past', 'compared')}|\b(?:start|initial|oldest)", re.I)
_LIPIDS = {"cholesterol", "ldl", "hdl", "triglycerides"}
_LISTED = lazy(r"(?:,| /|,? (?P<last>and))? [A-Za-z1 -]{2,24}")
_DATE_VALUE = lazy(r"\bDate\s+Value\s+Ref")
_NEXT_HISTORY = lazy(r"\bDate\s+Value|\bValue\s+Date|Readings from")
_WORDS_NEXT = lazy(r"[ :]*[a-z]")
_DIGIT = lazy(r"\d")
_SAME_SERIES, _TO_A_ROW, _TO_SPOKEN, _HISTORY_LENGTH = 80, 400, 70, 1500


def _in_column(page: DatedText, name: Name) -> list[Result]:
    text, results = page.text, []
    heading = re.match(r"[ ,]?\(?[^\s|]*", text[name.end : name.end + 14])
    unit = unit_of(UNIT.search(heading[0])) if heading else ""
    for cell, row in cells_under(text, (name.start, name.end)):
        if text.endswith("[", 0, name.start):  # "WEIGHT LB(KG)[BMI]" over "190(86)[26]"
            cell = max(cell[0], text.find("[", *cell)), cell[1]
        quantity = find_quantity(text, *cell)
        if quantity and (result := tied(name.test, quantity, unit)):
            dates = page.within(*row) or page.heading(
                name.start, is_vital=name.test in _VITAL_SIGNS
            )
            is_target = bool(quantity.bound == "<" or _GOAL_COLUMN.search(text, row[0], cell[0]))
            if name.test != "glucose" and name.test not in PRESSURES:
                is_target = is_target or quantity.is_range
            is_target = is_target or bool((quantity.bound or quantity.is_range) and not dates)
            results.append(result._replace(is_goal=is_target, date=dates[0] if dates else None))
    return results


def _by_titles(page: DatedText, results: list[Result]) -> dict[Result, Result]:
    """What the headings of their columns say of a row's results: "Today", "Prior", "Goal"."""
    told = {}
    titles = column_titles(page.text, [result.quantity[:2] for result in results])
    for result, title in zip(results, titles, strict=True):
        if not title:
            continue
        if _GOAL_COLUMN.search(page.text, *title):
            told[result] = result._replace(is_goal=True)
        elif dates := page.within(*title):
            told[result] = result._replace(date=dates[0])
        elif _EARLIER_COLUMN.search(page.text, *title):
            told[result] = result._replace(is_earlier=True)
        elif TODAY.search(page.text, *title) and not page.collected(title[0]):
            told[result] = result
    return told


def _with_heading(page: DatedText, name: Name, results: list[Result]) -> list[Result]:
    """The results, with the dates over them for those that have none beside them."""
    bare = [r for r in results if not (r.is_goal or r.date or r.is_earlier)]
    dates = page.heading(name.start, is_vital=name.test in _VITAL_SIGNS) if bare else []
    if len({date.first for date in dates}) == 1 and dates[0].first:  # times of one day
        dates = dates[:1]
    if len(dates) > 1:
        over = column_dates(page.text, dates, [result.quantity[:2] for result in bare])
        dated = {r: r._replace(date=d, is_earlier=not d) for r, d in zip(bare, over, strict=True)}
    else:
        dated = {
            result: result._replace(date=dates[0])
            for result in bare
            if dates and not _OWN_TIME.search(page.text, name.start, result.quantity.after + 16)
        }
    if bare and (len(dates) != len(bare) or len(dates) == 1):
        dated |= _by_titles(page, bare)
    return [dated.get(result, result) for result in results]


def _in_history(page: DatedText, name: Name, stop: int) -> list[Result]:
    """The dated rows under a test's name and a "Date Value" header. Comments may part them."""
    text, results = page.text, []
    if header := _DATE_VALUE.search(text, name.end, min(stop, name.end + 48)):
        stop = min(stop, name.end + _HISTORY_LENGTH)
        following = _NEXT_HISTORY.search(text, header.end(), stop)
        for date in page.within(header.end(), following.start() if following else stop):
            quantity = find_quantity(text, date.end, date.end + 10)
            if quantity and not text[date.end : quantity.start].strip(" \t|(!)<>"):
                result = tied(name.test, quantity)
                results += (
                    [result._replace(date=date, is_goal=quantity.bound == "<")] if result else []
                )
    return results


def _in_row(page: DatedText, name: Name, stop: int) -> list[Result]:
    text = page.text
    may_follow = text[name.start : name.start + 4].lower() in ("wais", "syst", "dias")
    leading = may_follow and _NUMBER_FIRST.search(text, max(0, name.start - 24), name.end + 8)
    if leading and leading.end() == name.start:  # "160 systolic", "a 42-inch waist"
        name, stop = Name(leading.start(), leading.start(), name.test), leading.start() + 1
    date = page.opens_row(name.start)
    results = results_after(page, name, stop, dates_lead=bool(date))
    if date:
        return [r if r.date or r.is_earlier else r._replace(date=date) for r in results]
    return _with_heading(page, name, results)


def _slashed(page: DatedText, names: list[Name]) -> list[Result]:
    """The results of "TC/HDL/LDL 210/45/130" or "FBS 140/152/131". "TC/HDL 4.6" is a ratio."""
    numbers = _SLASHED.match(page.text, names[-1].end, names[-1].end + 80)
    count = numbers[1].count("/") + 1 if numbers else 0
    if len(names) == 1 and count > 2:  # a log
        names = names * count
    if not numbers or count != len(names):
        return []
    lead = page.text[names[-1].end : numbers.start(1)]
    if "," in lead and not only_links(lead):
        return []
    results, at = [], numbers.start(1)
    for name, written in zip(names, numbers[1].split("/"), strict=True):
        quantity = find_quantity(written, 0, 2) if name.test != OTHER else None
        if quantity:
            start, end = at + quantity.start, at + quantity.end
            place = ((start, end, quantity.numbers[0][2]),)
            quantity = quantity._replace(start=start, end=end, after=end, numbers=place)
            result = tied(name.test, quantity)
            results += _with_heading(page, names[0], [result]) if result else []
        at += len(written) + 1
    return results


def _spoken(text: str, names: list[Name]) -> Iterator[Result]:
    """Results in words, as they are dictated."""
    for name in names:
        if name.test == OTHER or name.is_weak or not _WORDS_NEXT.match(text, name.end):
            continue
        quantity = find_spoken(text, name.end, name.end + _TO_SPOKEN)
        if quantity and (result := tied(name.test, quantity)):
            gap = text[name.end : quantity.start]
            if only_links(gap) and re.fullmatch(r"[a-z :]+", gap):
                yield result._replace(is_goal=is_goal(text, name, result, gap, []))


def _named(page: DatedText, names: list[Name]) -> Iterator[Result]:
    text = page.text
    joined: list[Name] = []
    for name, following in pairwise([*names, Name(len(text), len(text), OTHER)]):
        joined.append(name)
        is_slash = (
            following.start - name.end < 4 and text[name.end : following.start].strip() == "/"
        )
        if is_slash and name.test not in PRESSURES:
            continue
        if len({other.test for other in joined}) > 1:
            yield from _slashed(page, joined)
        elif name.test == "glucose" and (log := _slashed(page, [name])):
            yield from log
        elif name.test != OTHER:
            stop = following.start
            yield from (
                _in_history(page, name, stop) or _in_column(page, name) or _in_row(page, name, stop)
            )
        joined = []


def _sharing_dates(text: str, results: list[Result]) -> list[Result]:
    """In "TC 200, LDL 120 on 3/4/21", the date is of both."""
    for index in range(len(results) - 2, -1, -1):
        one, other = results[index : index + 2]
        if one.date or not other.date or other.date.start < other.quantity.end:
            continue
        listed = _LISTED.fullmatch(text, one.quantity.after, other.quantity.start)
        is_panel = {one.test, other.test} <= _LIPIDS
        is_shared = listed and (is_panel or listed["last"]) and not TODAY.search(listed[0])
        if is_shared and one.test != other.test:
            results[index] = one._replace(date=other.date)
    return results


def _of_calculators(text: str, results: list[Result]) -> Iterator[Result]:
    """A risk calculator's fields hold results of unknown date."""
    starts = [calculator.end() for calculator in _CALCULATOR.finditer(text)]
    filled = set()
    for result in results:
        count = bisect_left(starts, result.quantity.start)
        is_near = count and result.quantity.start - starts[count - 1] < _CALCULATOR_LENGTH
        if is_near and result.test in _CALCULATOR_TESTS and (count, result.test) not in filled:
            filled.add((count, result.test))
            yield result._replace(is_earlier=True, date=None)
        else:
            yield result


def read_results(
    text: str, terms: list[Cue], today: datetime.date | None, date_order: str
) -> list[Result]:
    """The results and goals of every test, in the order of the text."""
    names, pairs = find_names(text, terms), pair_starts(text)
    is_near = (_DIGIT.search(text, max(0, n.start - 20), n.end + _TO_A_ROW) for n in names)
    found = {result.quantity.start: result for result in _spoken(text, names)}
    if not (pairs or any(is_near)):
        return list(found.values())
    page = DatedText(text, today, date_order)
    for result in _named(page, names):
        found.setdefault(result.quantity.start, result)
    last = -_SAME_SERIES
    for start in pairs:
        if start in found:
            last = found[start].quantity.end
        elif start > last and is_pressure(
            page.text, start, follows_one=start - last < _SAME_SERIES
        ):
            for result in _in_row(page, Name(start, start, PRESSURE), start + 1):
                if result.test == PRESSURE:
                    found[start], last = result, result.quantity.end
    results = _sharing_dates(page.text, [found[start] for start in sorted(found)])
    has_inputs = any(result.test in _CALCULATOR_TESTS for result in results)
    return list(_of_calculators(text, results)) if has_inputs else results

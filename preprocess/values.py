"""Measured values: each result of a note with its date, as a cue and as a measurement."""

import re
from collections.abc import Iterator
from itertools import pairwise

from noteio.schema import TESTS, Label
from noteio.types import Cue, Measurement
from preprocess.limits import INDICATORS, MEASURED, TASK_LIMITS, Limits
from preprocess.measures import PRESSURE
from preprocess.patterns import lazy
from preprocess.readings import read_results
from preprocess.results import Result
from preprocess.temporality import EARLIER, PLANNED, Calendar, by_period

__all__ = ["MEASURED", "TASK_LIMITS", "Limits", "find_values"]

BELOW_LIMIT, GOAL = "not above the limit", "a goal or a reference value"

_LABELS = {test: Label.parse(indicator) for test, indicator in INDICATORS.items()}
_WOMAN = lazy(
    r"\b(?:she|her|woman|female|lady|mrs|ms|\d\d ?(?:y/?o ?)?f|sex:? f|g\dp\d+|lmp|gestational"
    r"|postpartum|\w*menopaus\w+)\b",
    re.IGNORECASE,
)
_MAN = lazy(r"\b(?:he|his|man|male|gentleman|mr|\d\d ?(?:y/?o ?)?m)\b", re.IGNORECASE)
_OFF_THE_SCALE = {"a1c": 13, "glucose": 400, "triglycerides": 1000}  # ">14" is what was measured
_JUST_OVER = 0.001


def _temporality(result: Result, calendar: Calendar) -> str:
    if not result.date:
        return EARLIER if result.is_earlier else ""
    first, last = result.date.first, result.date.last
    when = by_period(first, last, calendar) if first and last else EARLIER
    return "" if when == PLANNED else when


def _numbers(result: Result) -> Iterator[tuple[int, int, dict[str, float]]]:
    """The offsets of each number, and its value by test. A pressure pair is one, of two tests."""
    quantity = result.quantity
    if result.test == PRESSURE:
        pair = {"systolic": max(result.values), "diastolic": float(quantity.under or 0)}
        yield quantity.start, quantity.end, pair
        return
    for (start, end, _), value in zip(quantity.numbers, result.values, strict=True):
        if value:
            yield start, end, {result.test: value}


def _is_exact(result: Result) -> bool:
    quantity = result.quantity
    if quantity.bound:
        return result.values[0] >= _OFF_THE_SCALE.get(result.test, float("inf"))
    return not (quantity.is_range or quantity.is_rough)


def _restated(results: list[Result]) -> set[int]:
    """The starts of results that only give their neighbour in another unit: "53 (7.0%)"."""
    starts = set()
    for one, other in pairwise(results):
        is_near = one.test == other.test and other.quantity.start - one.quantity.after < 4
        written = one.quantity.numbers[0][2], other.quantity.numbers[0][2]
        is_same = abs(one.values[0] - other.values[0]) < 0.02 * one.values[0]
        if is_near and is_same and one.test != PRESSURE:
            units = one.quantity.unit, other.quantity.unit
            if all(units) and units[0] != units[1] or written[0].isdigit() != written[1].isdigit():
                starts.add((one if units[1] == TESTS[one.test] else other).quantity.start)
    return starts


def find_values(
    text: str, terms: list[Cue], limits: Limits, calendar: Calendar
) -> tuple[list[Cue], list[Measurement]]:
    """A cue for every value of the task's tests, high or not, and a measurement of each result."""
    results = read_results(text, terms, calendar.today, calendar.order)
    has_waist = any(result.test == "waist" for result in results)
    is_woman = has_waist and len(_WOMAN.findall(text)) > len(_MAN.findall(text))
    restated = _restated(results)
    cues, measurements = [], []
    for result in results:
        over = _JUST_OVER if result.quantity.bound == ">" else 0
        date = result.date.first if result.date else None
        is_current = bool(date) or not (result.is_earlier or result.date)
        for start, end, values in _numbers(result):
            above = {t: limits.is_above(t, v + over, is_woman=is_woman) for t, v in values.items()}
            if not result.is_goal and _is_exact(result) and start not in restated:
                measurements += [
                    Measurement(start, end, test, value, date, above[test], is_current)
                    for test, value in values.items()
                ]
            if (test := next(iter(values))) not in INDICATORS:
                continue
            label = _LABELS[test]
            shown = f"{'/'.join(f'{round(v, 1):g}' for v in values.values())} {TESTS[test]}"
            if result.is_goal:
                cues.append(Cue(start, end, "target", label, shown, GOAL))
                continue
            kind, reason = (label.value, "") if any(above.values()) else ("normal", BELOW_LIMIT)
            shown, when = result.quantity.bound + shown, _temporality(result, calendar)
            cues.append(Cue(start, end, kind, label, shown, reason, temporality=when))
    return cues, measurements

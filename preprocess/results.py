"""A quantity as the result of a test."""

from typing import NamedTuple

from preprocess.measures import PRESSURE, PRESSURES
from preprocess.quantities import Quantity, convert
from preprocess.written_dates import Written


class Result(NamedTuple):
    """A quantity tied to a test, with each of its numbers in the standard unit."""

    test: str
    quantity: Quantity
    values: tuple[float, ...]
    is_goal: bool = False
    is_earlier: bool = False  # than the note, at a time that is not given
    date: Written | None = None


def tied(test: str, quantity: Quantity, unit: str = "") -> Result | None:
    """The quantity as a result of a test, if it can be one. `unit` is that of its row or column."""
    is_pair = quantity.under is not None
    if is_pair and test not in PRESSURES:
        return None
    test = PRESSURE if is_pair else "systolic" if test == PRESSURE else test
    values = [
        convert("systolic" if is_pair else test, written, quantity.unit or unit)
        for *_, written in quantity.numbers
    ]
    if None in values and not (quantity.numbers[0][2] in ("0", "0.0") and values[-1]):
        return None
    known = tuple(value or 0.0 for value in values)
    if quantity.under is not None and not (30 <= quantity.under <= min(200, max(known) - 10)):
        return None
    return Result(test, quantity, known)

"""From a table's rows to notes: choosing columns, settling dates, and naming what fails."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice

from noteio.errors import InputError
from noteio.readers.cell_dates import DateOrderError, is_settled
from noteio.readers.column_names import spelled
from noteio.readers.columns import (
    Cells,
    ColumnError,
    Columns,
    candidates,
    check_alike,
    choose_columns,
    note_from_row,
    row_id,
    row_type,
    settle_date_order,
)
from noteio.readers.files import READ_ERRORS, Failure, File, Notice
from noteio.readers.tables import HEADER_SEARCH_ROWS, OnColumns, Row, TableReader
from noteio.types import Note

OTHER_TYPE = Notice("notes passed over for their type")
NO_PATIENT = Notice("notes with an empty patient id, each taken for another patient")


class Chooser:
    """The columns of each row of one table. JSON objects may differ in their keys."""

    def __init__(self, columns: Columns, source: str, first_rows: Sequence[Cells]) -> None:
        self._columns, self._source, self._first_rows = columns, source, first_rows
        self._roles = {role for row in first_rows for role in candidates(row, columns)}
        self._choice = lru_cache(maxsize=256)(self._choose)

    def _choose(self, header: tuple[str, ...]) -> tuple[Columns, dict[str, list[str]]]:
        rows = [row for row in self._first_rows if tuple(row) == header] or [{}]
        chosen = choose_columns(header, self._columns, self._source, rows, self._roles)
        found = candidates(header, self._columns)
        return chosen, {role: names for role, names in found.items() if len(names) > 1}

    def __call__(self, row: Cells) -> Columns:
        chosen, twins = self._choice(tuple(row))
        for role, names in twins.items():
            check_alike(role, names, [row], self._source)
        return chosen

    def check(self) -> None:
        """Stop, before any row is read, unless a row with a text column has usable columns."""
        with_text = [row for row in self._first_rows if "text" in candidates(row, self._columns)]
        for row in with_text[:1] or self._first_rows[:1]:
            self(row)


def wanted_columns(columns: Columns, header: Sequence[str]) -> dict[str, list[str]]:
    carried = list(filter(None, (spelled(name, header) for name in columns.carry)))
    return candidates(header, columns) | ({"carry": carried} if carried else {})


def read_table(
    reader: TableReader, file: File, name: str, columns: Columns, on_columns: OnColumns | None
) -> Iterator[Row | Failure | Notice]:
    """Rows without an id are `NAME-row1` and on. Broken rows count, so mending one moves none."""
    find = partial(wanted_columns, columns)

    def dates(column: str) -> Iterator[object]:
        with suppress(*READ_ERRORS):  # the pass that reads the notes reports these
            for table in reader(file, find, False):
                yield from (row.cells.get(column) for row in table.rows if isinstance(row, Row))

    @lru_cache
    def settled(column: str) -> Columns:
        return settle_date_order(dates(column), replace(columns, date=column), str(file.path))

    @lru_cache
    def with_dates(chosen: Columns, column: str) -> Columns:
        known = settled(column)
        return replace(chosen, date_order=known.date_order, date_epoch=known.date_epoch)

    number, is_scanned = 0, False
    for sheet, rows, trial in reader(file, find, True):
        source = f"{file.path}, sheet {sheet}" if sheet else str(file.path)
        head = list(islice(rows, HEADER_SEARCH_ROWS))
        choose = Chooser(columns, source, [row.cells for row in head if isinstance(row, Row)])
        choose.check()
        deque(trial, maxlen=0)
        told = set()
        for row in chain(head, rows):
            number += 1
            if not isinstance(row, Row):
                where = ", ".join(filter(None, [source, getattr(row, "id", "")]))
                yield Failure(where, row.cause) if isinstance(row, Failure) else row
                continue
            place = f"{source}, {row.place}"
            try:
                unsettled = chosen = choose(row.cells)
            except ColumnError as error:
                yield Failure.of(place, error, source)
                continue
            # At the first date in doubt, the whole column decides.
            if chosen.date and (is_scanned := is_scanned or not is_settled(row.cells[chosen.date])):
                chosen = with_dates(chosen, chosen.date)
            if on_columns and unsettled not in told:
                told.add(unsettled)
                on_columns(source, chosen)
            yield Row(place, row.cells, chosen, f"{name}-row{number}")
    if not number:
        raise InputError(f"{file.path}: has no rows")


def is_wanted(row: Row) -> bool:
    return not row.columns.filters or row.columns.keeps(row_type(row.cells, row.columns))


def row_outcomes(row: Row) -> Iterator[Note | Failure | Notice]:
    if not is_wanted(row):
        yield OTHER_TYPE
        return
    known = row_id(row.cells, row.columns)
    place = row.place
    if re.fullmatch(r"(?=.*\d)[\w/.:-]{1,64}", known):  # not text in the wrong column
        place += f" (note {known})"
    try:
        if row.problem:
            raise InputError(row.problem)
        note = note_from_row(row.cells, row.columns, row.default_id)
    except InputError as error:
        failure = Failure.of(place, error, known, row.default_id)
        if isinstance(error, DateOrderError):
            raise DateOrderError(f"{place}: {failure.cause}") from None
        yield failure
        return
    yield note
    if row.columns.patient and not note.patient_id:
        yield NO_PATIENT

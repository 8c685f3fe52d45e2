"""Notes from what Python callers hold: strings, rows and pandas frames."""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from noteio.errors import InputError
from noteio.readers.column_names import numbered
from noteio.readers.columns import (
    ROLES,
    Columns,
    candidates,
    check_alike,
    choose_columns,
    note_from_row,
    row_id,
    settle_date_order,
)
from noteio.readers.lines import join_lines
from noteio.readers.table_notes import Chooser, is_wanted
from noteio.readers.tables import HEADER_SEARCH_ROWS, Row
from noteio.types import Note

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Record = str | Mapping[str, object] | None


class Read(NamedTuple):
    """A note, or only its ids and the cause if it cannot be read."""

    note: Note
    cause: str | None = None


def read_record(row: Mapping[str, object], columns: Columns, default_id: str) -> Read:
    """`columns` are resolved."""
    try:
        return Read(note_from_row(row, columns, default_id))
    except InputError as error:
        name = row_id(row, columns) or default_id
        patient = row_id(row, Columns(id=columns.patient))
        return Read(Note(name, "", patient), str(error).removeprefix(f"{name}: "))


def _reads(rows: Iterable[Row]) -> Iterator[Read]:
    for row in filter(is_wanted, join_lines(rows)):
        # A bare number could be mistaken for another row's id, if the rows have ids.
        default_id = row.place if row.columns.id is None else f"row {row.place}"
        read = read_record(row.cells, row.columns, default_id)
        yield Read(replace(read.note, text=""), row.problem) if row.problem else read


def _item_rows(items: Iterable[tuple[object, object]], columns: Columns) -> Iterator[Row]:
    roles: dict[str, Any] = dict.fromkeys(ROLES) | {"text": "text"}
    text_alone = replace(columns, **roles, carry=(), keep_types=(), skip_types=())

    choose = None
    for label, item in items:
        if not isinstance(item, Mapping):
            yield Row(str(label), {"text": item}, text_alone)
            continue
        cells = {str(name): cell for name, cell in item.items()}
        choose = choose or Chooser(columns, "notes", [cells])
        try:
            yield Row(str(label), cells, choose(cells))
        except InputError as error:
            fits = candidates(cells, columns)
            known = Columns(**{role: fits[role][0] for role in ("id", "patient") if role in fits})
            yield Row(str(label), cells, known, problem=str(error).removeprefix("notes: "))


def _labels(table: "DataFrame | Series[Any]") -> Iterable[object]:
    return table.index if table.index.is_unique else range(len(table))


def _frame_rows(frame: "DataFrame", columns: Columns) -> Iterator[Row]:
    """A named index counts as a column. Without an id column, a row's label is its id."""
    levels = [name for name in frame.index.names if isinstance(name, str) and name not in frame]
    cells: dict[str, Any] = {name: frame.index.get_level_values(name) for name in levels}
    names = numbered(map(str, frame.columns))
    cells |= {name: column for name, (_, column) in zip(names, frame.items(), strict=True)}

    def rows(names: Collection[str]) -> Iterator[dict[str, object]]:
        # As arrays, since iterating over a column hides that its numbers have only 32 bits.
        values = zip(*(cells[name].array for name in names), strict=True)
        return (dict(zip(names, row, strict=True)) for row in values)

    first_rows = list(islice(rows(cells), HEADER_SEARCH_ROWS)) or [{}]
    chosen = choose_columns(cells, columns, "notes", first_rows)
    for role, twins in candidates(cells, columns).items():
        if len(twins) > 1:
            check_alike(role, twins, rows(twins), "notes")
    if chosen.date is not None:
        chosen = settle_date_order(cells[chosen.date], chosen, "notes")
    labelled = zip(_labels(frame), rows(chosen.names), strict=True)
    return (Row(str(label), row, chosen) for label, row in labelled)


def read_records(notes: "Iterable[Record] | DataFrame", columns: Columns) -> Iterator[Read]:
    """Notes that are split over rows come last, joined. Those of unwanted types are left out."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(notes, pandas.DataFrame):
        return _reads(_frame_rows(notes, columns))
    if pandas and isinstance(notes, pandas.Series):
        if any(isinstance(item, Mapping) for item in notes):
            return _reads(_item_rows(zip(_labels(notes), notes, strict=True), columns))
        return _reads(_frame_rows(notes.to_frame(columns.text or "text"), columns))
    # Iterating over these gives characters or column names, which would be tagged as notes.
    if isinstance(notes, str | bytes | Mapping) or hasattr(notes, "columns"):
        kind = f"{type(notes).__module__}.{type(notes).__name__}".removeprefix("builtins.")
        raise InputError(f"notes: expected strings, rows or a pandas DataFrame, got one {kind}")
    return _reads(_item_rows(enumerate(notes), columns))

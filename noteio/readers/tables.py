"""What the table formats share: rows, and finding the header among a table's first rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from noteio.readers.cells import is_missing
from noteio.readers.column_names import is_name, is_plain_word
from noteio.readers.columns import Cells, Columns
from noteio.readers.files import Failure, File, Notice

HEADER_SEARCH_ROWS = 50
NO_HEADER = (
    "no row of column names was found, so it has no text column; "
    "add such a row, or name the column with --text-column"
)


class Row(NamedTuple):
    place: str  # where the user finds it: "line 7"
    cells: Cells
    columns: Columns = Columns()  # as chosen, once they are
    default_id: str = ""
    problem: str = ""  # why its lines could not be joined


class Table(NamedTuple):
    """A file's rows, or a sheet's. A Failure's id is only its place in the file."""

    sheet: str
    rows: Iterator[Row | Failure | Notice]
    trial: Iterable[Row] = ()  # a first pass, which raises if the table must be refused whole


OnColumns = Callable[[str, Columns], None]
# The columns that are wanted from a header, by their role.
Finder = Callable[[Sequence[str]], dict[str, list[str]]]
# A format's reader. Only the last pass over a pipe reads beyond what is held of it.
TableReader = Callable[[File, Finder, bool], Iterator[Table]]


class Fit(NamedTuple):
    """How like a header a row is. `Notes` alone may be a title, and `Report` a value."""

    sure: int = 0
    likely: int = 0


def _fit(rows: Sequence[Sequence[str]], index: int, find: Finder) -> Fit:
    cells, below = rows[index], rows[index + 1 :]
    found = find(cells)
    telling = not all(is_plain_word(names[0]) for names in found.values())
    are_names = all(map(is_name, cells))
    if len(found) > 1 and (telling or are_names) or telling and are_names:
        return Fit(len(found) + ("text" in found), 2)

    def column(place: int) -> list[str]:
        others = [*(row for row in rows[:index] if all(row) and len(row) == len(cells)), *below]
        return [row[place].strip() for row in others if len(row) > place and row != cells]

    width = sum(bool(cell.strip()) for cell in cells)
    if "text" in found and not any(re.match(r"\s*\d", cell) for cell in cells):
        name = found["text"][0]
        if name.strip() not in column(cells.index(name)):
            return Fit(0, 1 + (width > 1))
    # Unknown names are told from a row of data, which no message may quote, by numbers below them.
    if are_names and width > 1 and all(sum(map(bool, row)) < 2 for row in rows[:index]):
        for place, cell in enumerate(cells):
            values = column(place)
            is_numeric = values and all(re.fullmatch(r"\d[-\d/:. ]*", value) for value in values)
            if is_numeric and not is_missing(cell):
                return Fit(0, 2)
    return Fit()


def find_header(rows: Sequence[Sequence[str]], find: Finder) -> tuple[Fit, int]:
    """How like a header the likeliest of a table's first rows is, and which row that is."""
    fits = [_fit(rows, index, find) for index in range(len(rows))] or [Fit()]
    return max(fits), fits.index(max(fits))

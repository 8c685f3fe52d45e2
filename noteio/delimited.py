"""CSV and TSV. A broken row fails alone, and reading goes on at the next line that starts a row."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from noteio.columns import Columns
from noteio.errors import InputError
from noteio.files import MAX_FILE_BYTES, Failure, File
from noteio.plain import read_lines
from noteio.tables import HEADER_SEARCH_ROWS, Row, find_header, header_fit

_DELIMITERS = ",\t;|"
_LONGEST_HEADER = 20_000
_MOST_REREADS = 50  # of each line, on average
_UNBALANCED = "has an unbalanced quote"
_FOOTER = re.compile(r"\(\d+ rows?( affected)?\)\s*|[-=+\s,;|\x1a]*")  # or a rule, or nothing


class _Record(NamedTuple):
    first: int  # line numbers
    last: int
    cells: list[str]
    problem: str = ""


class _Shape(NamedTuple):
    delimiter: str
    spaced: bool  # a space follows each delimiter
    width: int = 0

    def parse(self, lines: Iterable[str], *, strict: bool = False) -> list[str]:
        rows = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.spaced, strict=strict
        )
        return next(rows, [])

    def starts_row(self, line: str) -> bool:
        """`7,` or `"7",` and no space: prose has one after its commas."""
        mark = re.escape(self.delimiter)
        after = "" if self.spaced else "(?! )"
        return bool(re.match(rf'(?:"[^"]*"|[^\s"{mark}]*|\d[-\d/:. TAPM]*){mark}{after}', line))

    def hides_rows(self, lines: list[str]) -> bool:
        """Whether two stray quotes have made one cell of several rows."""

        def first_cell(line: str) -> str:
            return re.sub(r"\d+", "0", line.partition(self.delimiter)[0])

        return len(lines) > 1 and all(
            self.starts_row(line)
            and line.count(self.delimiter) >= self.width - 1
            and first_cell(line) == first_cell(lines[0])
            for line in lines[1:]
        )


def _header_rows(head: list[str], columns: Columns) -> tuple[_Shape, list[list[str]]]:
    """The first lines, cut at the delimiter that gives the best header."""
    options = []
    for shape in (_Shape(mark, spaced) for mark in _DELIMITERS for spaced in (False, True)):
        rows = [shape.parse([line[:_LONGEST_HEADER]]) for line in head] or [[]]
        fits = [header_fit(row, columns) for row in rows]
        spaces = any(cell[:1] == " " for cell in rows[fits.index(max(fits))][1:])
        options.append(((max(fits), not spaces), shape, rows))
    return max(options, key=lambda option: option[0])[1:]


def has_header(line: str, columns: Columns) -> bool:
    """Whether the first line of a file of no stated type is a table's header."""
    if not any(mark in line for mark in _DELIMITERS):
        return line.strip() == columns.text
    (cells,) = _header_rows([line], columns)[1]
    has_text, found, _ = header_fit(cells, columns)
    return has_text and (found > 1 or not any(" " in cell for cell in cells) and ", " not in line)


def _records(lines: Iterator[str], shape: _Shape, number: int) -> Iterator[tuple[_Record, str]]:
    """Each record with its first line. A broken one takes that line alone."""
    again: deque[str] = deque()
    taken: list[str] = []
    reread = read = 0

    def feed() -> Iterator[str]:
        nonlocal read
        size = 0
        while size <= MAX_FILE_BYTES:
            read += not again
            if not (line := again.popleft() if again else next(lines, "")):
                return
            taken.append(line)
            size += len(line)
            yield line

    while True:
        taken.clear()
        try:
            cells = shape.parse(feed(), strict=True)
            problem = _UNBALANCED if shape.hides_rows(taken) else ""
        except csv.Error:
            cells, problem = [], _UNBALANCED
            if shape.delimiter == "\t" and not re.search(r'(^|\t)"[^"]*$', taken[0]):
                # TSV is often written with no quoting, so a cell may start with a quotation.
                cells, problem = taken[0].rstrip("\r\n").split("\t"), ""
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
        if not taken:
            return
        while len(cells) > shape.width and not cells[-1].strip():
            cells.pop()
        if not problem and len(cells) != shape.width:
            problem = f"has {len(cells)} fields where the header has {shape.width}"
        if problem:
            again.extendleft(reversed(taken[1:]))
            reread += len(taken) - 1
            del taken[1:]
            if reread > _MOST_REREADS * read:
                raise InputError(f"too many unbalanced quotes to read on from line {number}")
        if len(taken) > 1 or not _FOOTER.fullmatch(taken[0]):
            yield _Record(number, number + len(taken) - 1, cells, problem), taken[0]
        number += len(taken)


def _mended(records: Iterator[tuple[_Record, str]], shape: _Shape) -> Iterator[_Record]:
    """Records with the loose lines of a broken note joined to it, so that none passes for a note."""
    held, is_open = None, False
    for record, line in records:
        is_loose = shape.width > 1 and not shape.starts_row(line)
        if held and is_loose and (held.problem or record.problem and is_open):
            problem = held.problem or "has a line break in a cell that is not quoted"
            held = held._replace(last=record.last, problem=problem)
            continue
        if held:
            yield held
        held, is_open = record, record.first == record.last and not line.rstrip().endswith('"')
    if held:
        yield held


def read_rows(file: File, columns: Columns, last_pass: bool) -> Iterator[Row | Failure]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    lines = read_lines(file, last_pass=last_pass)
    head = list(islice(lines, HEADER_SEARCH_ROWS))
    shape, rows = _header_rows(head, columns)
    index, columns = find_header(rows, columns, str(file.path))
    header = rows[index]
    while not header[-1].strip() and not any(len(row) >= len(header) for row in rows[index + 1 :]):
        header.pop()  # a delimiter ends the header but not the rows
    shape = shape._replace(width=len(header))
    for record in _mended(_records(chain(head[index + 1 :], lines), shape, index + 2), shape):
        first, last = record.first, record.last
        place = f"line {first}" if first == last else f"lines {first} to {last}"
        if record.problem:
            yield Failure(place, record.problem)
        elif record.cells != header and any(map(str.strip, record.cells)):  # joined files repeat it
            yield Row(place, dict(zip(header, record.cells, strict=True)), columns)

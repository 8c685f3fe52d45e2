"""CSV and TSV, parsed strictly. One broken row leaves its neighbours in doubt, so none is read."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from noteio.readers.cells import is_missing
from noteio.readers.column_names import numbered
from noteio.readers.columns import ColumnError, TableError
from noteio.readers.files import MAX_FILE_BYTES, File
from noteio.readers.plain import read_lines
from noteio.readers.tables import HEADER_SEARCH_ROWS, NO_HEADER, Finder, Row, Table, find_header

DELIMITERS = ",\t;|^~\x01"
# What SQL clients print below a result, or a rule, or nothing.
FOOTER = re.compile(
    r"(?:\(?\d+ rows?(?:\(s\))?(?: affected| selected)?[.)]?"
    r"|(?:Completion time|Elapsed): [\d:.T+-]+)?[-=+\s,;|`\x1a]*"
)
_NO_DELIMITER = "\x1f"  # for a table of one column
_LONGEST_HEADER = 20_000
_FIX = "mend that row, or export the table again with its text in quotes"
# An id or a date, but not a blood pressure.
_CODE = re.compile(
    r"(?!\d+/\d+$)(?:(?=\S*\d)\S+|\w \d+|[a-f]{6,}|\d[-\d/:. TAPM]*|.{0,12}\d{4} .*\d:\d\d.*)"
)


def split(line: str, mark: str) -> list[str]:
    return next(csv.reader([line[:_LONGEST_HEADER]], delimiter=mark, skipinitialspace=True), [])


def _records(lines: Iterator[str], mark: str, spaced: bool) -> Iterator[tuple[list[str], ...]]:
    """Each record's lines and cells. One with an unbalanced quote has no cells."""
    taken: list[str] = []

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(feed(), delimiter=mark, skipinitialspace=spaced, strict=True)
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # TSV is often written with no quoting, so a cell may start with a quotation.
            is_bare = mark == "\t" and len(taken) == 1 and taken[0].count('"') % 2 == 0
            cells = taken[0].rstrip("\r\n").split(mark) if is_bare else []
        yield taken, cells
        taken = []


def _hides_rows(lines: list[str], mark: str, width: int) -> bool:
    """Whether two stray quotes have made one cell of several numbered rows."""
    if len(lines) < 2 or any(line.count(mark) < width - 1 for line in lines):
        return False
    forms = {re.sub(r"\d+", "0", line.partition(mark)[0]) for line in lines}
    return len(forms) == 1 and bool(_CODE.fullmatch(forms.pop()))


def _is_prose(cells: list[str], above: list[str]) -> bool:
    """Whether a line is the rest of the note above it, though it has the fields of a row."""
    pairs = zip(above[:-1], [cells[0].strip(), *cells[1:]], strict=False)
    if coded := [(a, b) for a, b in pairs if _CODE.fullmatch(a.strip()) and not is_missing(b)]:
        # Prose has a space after its commas, and so has a padded table.
        return not any(_CODE.fullmatch(b if a == a.strip() else b.strip()) for a, b in coded)
    return " " not in above[0] and cells[0].strip().count(" ") > 2


def _rows(lines: Iterator[str], find: Finder, source: str) -> Iterator[Row]:
    head = []
    for line in islice(lines, HEADER_SEARCH_ROWS):
        head.append(line)
        if len(line) > _LONGEST_HEADER:
            break
    marks = [mark for mark in DELIMITERS if mark == "," or any(mark in line for line in head)]
    options = [(*find_header([split(line, mark) for line in head], find), mark) for mark in marks]
    fit, index, mark = max(options, key=lambda option: option[0])
    if not any(fit):
        raise ColumnError(f"{source}: {NO_HEADER}")
    names, body = [name.strip() for name in split(head[index], mark)], head[index + 1 :]
    mark = mark if len(names) > 1 else _NO_DELIMITER
    widest = max((len(split(line, mark)) for line in body), default=1)
    while len(names) > max(widest, 1) and not names[-1]:
        names.pop()  # a delimiter ends the header but not the rows
    header, width = numbered(names), len(names)
    found = find(header)
    ends_in_text = width > 1 and header[-1] in found.get("text", ())
    ids = [header.index(name) for name in found.get("id", ())]
    is_aligned = bool(body and re.fullmatch(r"-+(?:\+-+)+\s*", body[0]))  # by psql
    spaced = width > 1 and head[index].count(f"{mark} ") >= width - 1
    last, above = index + 1, None  # the row above, if its text is last and not quoted
    for taken, cells in _records(chain(body, lines), mark, spaced):
        first, last = last + 1, last + len(taken)
        while len(cells) > width and not cells[-1].strip():
            cells.pop()
        is_header = [cell.strip("\ufeff ") for cell in cells] == names  # joined files repeat it
        if is_header or first == last and FOOTER.fullmatch(taken[0]):
            continue
        is_open = first == last and not taken[0].rstrip(f"{mark} \r\n").endswith('"')
        if not cells or _hides_rows(taken, mark, width):
            problem = "has an unbalanced quote or was cut short"
        elif len(cells) != width:
            problem = f"does not have the header's {width} fields, but {len(cells)}"
        elif is_aligned and re.search(r"\+(?:\||\r?$)", taken[0]):
            problem = "goes on in the next line, as psql shows a line break without --csv"
        elif not spaced and any(re.match(" [a-z]+ [a-z]", cells[place]) for place in ids):
            problem = "seems to have a part of a note for its id"
        elif above and is_open and _is_prose(cells, above):
            problem = "seems to go on with the note above it, after a line break"
        else:
            above = cells if ends_in_text and is_open else None
            if any(map(str.strip, cells)):
                place = f"line {first}" if first == last else f"lines {first} to {last}"
                yield Row(place, dict(zip(header, cells, strict=True)))
            continue
        raise TableError(f"{source}: line {first} {problem}; {_FIX}")


def read_tables(file: File, find: Finder, last_pass: bool) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))

    def rows() -> Iterator[Row]:
        return _rows(read_lines(file, last_pass=last_pass), find, str(file.path))

    yield Table("", rows(), () if file.rest else rows())

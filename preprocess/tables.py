"""Tables that are tabbed, barred, aligned by spaces or flattened to one line."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise, takewhile
from typing import TypeVar

from preprocess.measures import HEADINGS
from preprocess.patterns import lazy
from preprocess.written_dates import DAY, Written

Span = tuple[int, int]
_Title = TypeVar("_Title")

_RULED = lazy(r"[\t|]")
_SPACED = lazy(r"[^\s|]+(?: [^\s|]+)*")
# With single spaces between cells, a unit, a flag or a time stays with what it follows.
_HEADING = lazy(
    r"(?:(?:total|blood|hgb|hemoglobin|fasting|body mass|heart|resp|o2|pulse(?= ox)) )?[^\s|]+"
    r"(?: \([^)\n]*\))?",
    re.IGNORECASE,
)
_VALUE = lazy(r"(?:\([!HL]\) )?[^\s|]+(?: [A-Za-z(%*°\x02][^\s|]*)*")
_DATUM = lazy(r"(?:\([!HL]\) )?[<>(]?[\d\x01\x02]|-+\Z|n/?[ad]\Z", re.IGNORECASE)
_NUMBER = lazy(r"(?<![\w(^])[\d\x01]")
_GAP = lazy(r"[\t|]|\S  +(?<![.:]  )(?<![.:]   )\S")
_LABEL_END = lazy(r"(?<![/\d]\w\w)(?<!/min)[ \t|:=]+\d")
_RESULT_NEXT = lazy(r":? ?\d")
_NOT_A_DATE = lazy(r"(?<![\w(^])\d")
_BLANK = lazy(r"(?<!\S)(?:--+|n/?[ad]|pending|tnp)(?!\S)", re.IGNORECASE)
_LINE, _ROWS, _DRIFT, _FLAT_CELLS = 240, 40, 6, 200


def _line(text: str, place: int) -> Span:
    start = text.rfind("\n", max(0, place - _LINE), place) + 1 or max(0, place - _LINE)
    end = text.find("\n", place, place + _LINE)
    return start, end if end >= 0 else min(len(text), place + _LINE)


def _ruled_cells(text: str, start: int, end: int) -> list[Span]:
    rules = [rule.start() for rule in _RULED.finditer(text, start, end)]
    return list(zip([start, *(rule + 1 for rule in rules)], [*rules, end], strict=True))


def _cells(pattern: re.Pattern[str], text: str, start: int, end: int) -> list[Span]:
    return [cell.span() for cell in pattern.finditer(text, start, end)]


def _column(cells: list[Span], place: int) -> int:
    return sum(end <= place for _, end in cells)


def _drift(one: Span, one_line: int, other: Span, other_line: int) -> int:
    """How far two cells are from standing one above the other."""
    shift = other_line - one_line
    return max(one[0] + shift - other[1], other[0] - one[1] - shift)


def _cell_under(text: str, heading: Span, header: Span, row: Span) -> Span | None:
    """By count if the row is full, and else by position."""
    if _RULED.search(text, *header):
        headings, cells = _ruled_cells(text, *header), _ruled_cells(text, *row)
        column = _column(headings, heading[0])
        if len(cells) == len(headings) + 1 and text[slice(*cells[-1])].strip():
            column += 1  # the corner has no heading
        return cells[column] if column < len(cells) and len(cells) > 1 else None
    for over, under in ((_SPACED, _SPACED), (_HEADING, _VALUE)):
        headings, cells = _cells(over, text, *header), _cells(under, text, *row)
        if len(headings) > 1 and len(cells) == len(headings):
            cell = cells[_column(headings, heading[0])]
            if len(_VALUE.findall(text, *cell)) == 1:
                return cell
    if len(headings) < 2 or not cells:
        return None
    if text[row[0] : row[1]].lstrip()[:1] == DAY and len(cells) == len(headings) + 1:
        return cells[_column(headings, heading[0]) + 1]
    cell = min(cells, key=lambda cell: _drift(heading, header[0], cell, row[0]))
    nearest = min(headings, key=lambda other: _drift(other, header[0], cell, row[0]))
    is_mutual = nearest[0] < heading[1] and heading[0] < nearest[1]
    return cell if is_mutual and _drift(heading, header[0], cell, row[0]) < _DRIFT else None


def _is_data(text: str, row: Span) -> bool:
    cells = _cells(_VALUE, text, *row)
    data = sum(bool(_DATUM.match(text, *cell)) for cell in cells)
    words = len(re.findall(r"[a-z]{4}", text[slice(*row)]))
    return 2 * data >= len(cells) and (words <= 3 * data or bool(_RULED.search(text, *row)))


def _is_labelled(text: str, row: Span) -> bool:
    """Whether a row names its own tests, and so is not under the header above it."""
    return any(_LABEL_END.match(text, name.end()) for name in HEADINGS.finditer(text, *row))


def _in_lines(text: str, heading: Span) -> Iterator[tuple[Span, Span]]:
    header = row = _line(text, heading[0])
    if text[header[1] : header[1] + 1] != "\n" or _NUMBER.search(text, *header):
        return
    line = text[slice(*header)].strip()
    if not _GAP.search(line) and 2 * len(HEADINGS.findall(line)) < len(line.split()):
        return
    for count in range(_ROWS):
        if text[row[1] : row[1] + 1] != "\n":
            return
        row = _line(text, row[1] + 1)
        if not _NUMBER.search(text, *row):  # a rule, or a line of units
            if count > 1 and text[slice(*row)].strip("-=|+ "):
                return
        elif not _is_data(text, row) or _is_labelled(text, row):
            return
        elif cell := _cell_under(text, heading, header, row):
            yield cell, row


def _flattened(text: str, heading: Span) -> Iterator[tuple[Span, Span]]:
    """Rows that follow their header on its line."""
    start, _ = _line(text, heading[0])
    end = text.find("\n", heading[0], heading[0] + 8 * _LINE)
    before = _cells(_SPACED, text, start, heading[0] + 1)
    following = _SPACED.finditer(text, before[-1][0], end if end >= 0 else heading[0] + 8 * _LINE)
    own = next(following).span()
    if _NUMBER.search(text, *own) or own[1] - own[0] > 80:
        return
    cells = [cell.span() for cell in islice(following, _FLAT_CELLS)]
    others = HEADINGS.findall(text, own[0], heading[0]) + HEADINGS.findall(text, heading[1], own[1])
    if len(others) > 1:  # each run of spaces was a line's end
        for row in takewhile(lambda row: _is_data(text, row), cells):
            if len(_VALUE.findall(text, *row)) > 1 and (
                cell := _cell_under(text, heading, own, row)
            ):
                yield cell, row
        return
    right = list(takewhile(lambda cell: not _NUMBER.search(text, *cell), cells))
    left = list(takewhile(lambda cell: not _NUMBER.search(text, *cell), before[-2::-1]))
    data = list(takewhile(lambda cell: _DATUM.match(text, *cell), cells[len(right) :]))
    if not any(HEADINGS.match(text, *cell) for cell in (*left[:1], *right[:1])) or len(data) < 2:
        return
    dated = [index for index, cell in enumerate(data) if text[cell[0]] == DAY]
    named = len(list(takewhile(lambda cell: HEADINGS.match(text, *cell), left))) + 1 + len(right)
    width = dated[1] - dated[0] if len(dated) > 1 else len(data) if dated else named
    if len(right) < width <= len(left) + 1 + len(right) and not len(data) % width:
        for top in range(0, len(data), width):
            yield data[top + width - 1 - len(right)], (data[top][0], data[top + width - 1][1])


def cells_under(text: str, heading: Span) -> list[tuple[Span, Span]]:
    """The cells under a column's heading, each with its row."""
    if _RESULT_NEXT.match(text, heading[1]) or not _NUMBER.search(
        text, heading[1], heading[1] + 2 * _LINE
    ):
        return []
    cells = list(_in_lines(text, heading))
    if not cells and re.search(r"  |[\t|]", text[heading[1] : heading[1] + 60]):
        return list(_flattened(text, heading))
    return cells


def column_titles(text: str, cells: list[Span]) -> list[Span | None]:
    """The header's cell over each result of one row."""
    row = header = _line(text, cells[0][0])
    for _ in range(_ROWS):
        if text[header[0] - 1 : header[0]] != "\n" or not _GAP.search(text, *header):
            break
        header = _line(text, header[0] - 1)
        if _GAP.search(text, *header) and not _NOT_A_DATE.search(text, *header):
            titles = (
                _ruled_cells(text, *header)
                if _RULED.search(text, *header)
                else _cells(_SPACED, text, *header)
            )
            under = {title: _cell_under(text, title, header, row) for title in titles}
            return [_over(under, start) for start, _ in cells]
    return [None] * len(cells)


def _over(under: dict[_Title, Span | None], place: int) -> _Title | None:
    return next((top for top, cell in under.items() if cell and cell[0] <= place < cell[1]), None)


def column_dates(text: str, dates: list[Written], cells: list[Span]) -> list[Written | None]:
    """The date over each result of one row."""
    if len(cells) == len(dates):
        return list(dates)
    header, row = _line(text, dates[0].start), _line(text, cells[0][0])
    if header[1] < row[0] and dates[-1].end <= header[1]:
        under = {date: _cell_under(text, date[:2], header, row) for date in dates}
        return [_over(under, start) for start, _ in cells]
    if all(right.start - left.end == 1 for left, right in pairwise(dates)):
        # One space follows each cell, so a second one is an empty cell.
        starts = [max(0, cells[0][0] - 3), *(end for _, end in cells[:-1])]
        gaps = [text[start : cell[0]] for start, cell in zip(starts, cells, strict=True)]
        places = list(accumulate(max(1, len(gap) - len(gap.rstrip(" "))) for gap in gaps))
        if places[-1] == len(dates):
            return [dates[place - 1] for place in places]
    # The columns are lost, so only a mark in each empty cell tells which ones are filled.
    lead = re.search(r"(?:\s+--+)*\s*\Z", text[max(0, cells[0][0] - 60) : cells[0][0]])
    first = cells[0][0] - len(lead[0] if lead else "")
    places = [n + len(_BLANK.findall(text, first, cell[0])) for n, cell in enumerate(cells)]
    tail = re.match(r"(?:[\s*HL()]+--+)*", text[cells[-1][1] : cells[-1][1] + 60])
    if places[-1] + 1 + len(_BLANK.findall(tail[0] if tail else "")) == len(dates):
        return [dates[place] for place in places]
    return [None] * len(cells)

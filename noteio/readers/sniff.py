"""What a pipe or a text file holds, by how it starts. A table must never pass for one note."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice

from noteio.readers.column_names import is_name, is_plain_word, looks_like
from noteio.readers.columns import NO_COLUMN, Columns, candidates
from noteio.readers.convert import XML_PROLOG
from noteio.readers.delimited import DELIMITERS, FOOTER, split
from noteio.readers.files import File
from noteio.readers.plain import decode
from noteio.readers.tables import HEADER_SEARCH_ROWS

_BYTES = 2**16
_TITLE_LINES = 5
_ROWS = 20
_LONG_ROW = 80  # characters
_ID = re.compile(r'"?[A-Za-z_-]*\d+(?:-\d+)?"?')
_XML = re.compile(rf"{XML_PROLOG}<(?:root>|CardiacRiskTask>|(?:\w+:)?[A-Z]\w+\s[^>]*hl7)")
_RULE = re.compile(r"\s*-+(?: +-+)+\s*")  # below the names of columns of fixed width


def _even_rows(lines: list[str], mark: str, width: int) -> list[list[str]]:
    """The first records, if nearly all of them have `width` fields."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        filled = (line for line in lines if not FOOTER.fullmatch(line))
        rows += islice(csv.reader(filled, delimiter=mark), _ROWS)
    even = [row for row in rows if len(row) == width]
    return even if len(even) >= 0.8 * len(rows) else []


def _starts_table(lines: list[str], index: int, mark: str, columns: Columns) -> bool:
    """A name is not enough: `Patient called, no answer` has one, as has a drug list's `Notes`."""
    line = lines[index].strip("\r\n")
    names = line.split() if mark == " " else split(line, mark)
    is_header = len(names) > 1 and all(map(is_name, names))
    if index and not is_header:
        return False
    found = candidates(names, columns) if is_header else {}
    keys = [
        n for n in names if is_header and (n in found.get("id", ()) or looks_like("patient", n))
    ]
    if mark == " ":
        return bool(keys) and "text" in found
    is_list = is_header and " " not in line and mark != "\t"
    is_telling = len(found) > 1 and not all(is_plain_word(fits[0]) for fits in found.values())
    rows = _even_rows(lines[index:], mark, len(names))[1:]
    if "text" in found and (is_list or is_telling):
        return index < _TITLE_LINES or bool(keys and rows)
    if index >= _TITLE_LINES or not rows:
        return False
    is_enough = bool(keys) or len(rows) > 1
    size = sum(len(cell) for row in rows for cell in row)
    for name, *cells in zip(names, *rows, strict=True):
        ids = sum(bool(re.fullmatch(r"\S*\d\S*|[a-f]{6,}", cell.strip())) for cell in cells)
        if name in keys and (2 * ids >= len(rows) or size > _LONG_ROW * len(rows)):
            return True
        is_main = 2 * sum(map(len, cells)) > size or len(found) == len(names)
        if name in found.get("text", ()) and is_enough and is_main:
            return True
    # Under unknown names or none, rows must hold words: figures alone are no notes.
    is_plain = is_list and is_enough or all(_ID.fullmatch(row[0]) for row in rows)
    return not index and is_plain and any(re.search(r"[^\W\d]", "".join(r[1:])) for r in rows)


def _is_table(text: str, columns: Columns) -> bool:
    lines = list(filter(str.strip, io.StringIO(text, newline="")))
    for index, line in enumerate(lines[:HEADER_SEARCH_ROWS]):
        marks = [mark for mark in DELIMITERS if mark in line]
        if index < _TITLE_LINES:
            if line.strip() == columns.text:
                return True
            marks += " " if _RULE.fullmatch("".join(lines[index + 1 : index + 2])) else ""
        if any(_starts_table(lines, index, mark, columns) for mark in marks):
            return True
    return False


def suffix_by_content(file: File, columns: Columns, *, is_piped: bool) -> str:
    start = file.start(_BYTES)
    if start.startswith(b"PAR1"):
        return ".parquet"
    if start.startswith(b"PK\x03\x04"):  # a zip file lists its parts at its end
        parts = file.read()[-_BYTES:]
        return ".docx" if b"word/document" in parts else ".xlsx" if b"xl/" in parts else ".zip"
    text = decode(start, file.encoding)
    if columns.text == NO_COLUMN or re.match(r"\s*(?:\{\\rtf|<!doctype html|<html)", text, re.I):
        return ".txt"
    if re.match(r"\s*<\?xml", text) or _XML.match(text):
        return ".xml"
    if re.match(r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:', text):
        return ".jsonl"
    return ".csv" if is_piped and columns.names or _is_table(text, columns) else ".txt"

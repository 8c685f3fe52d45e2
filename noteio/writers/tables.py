"""Rows as CSV, TSV, JSON Lines, Parquet or Excel. Characters that UTF-8 lacks become `?`."""

import codecs
import csv
import datetime
import io
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from noteio.writers.findings import Row

if TYPE_CHECKING:
    import pyarrow

CSV, TSV, JSON_LINES, PARQUET, EXCEL = TABLE_SUFFIXES = (
    ".csv", ".tsv", ".jsonl", ".parquet", ".xlsx",
)  # fmt: skip
DIALECTS = {CSV: "excel", TSV: "excel-tab"}

_T = TypeVar("_T")
_FORMULA = re.compile(r"[\t\r\n]|\s*(?!-[0-9]+\Z)[-+=@]")
_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)
_BATCH_ROWS = 1000
_BATCHES_IN_GROUP = 10


def _delimited(lines: Iterable[Iterable[object]], suffix: str) -> str:
    """A cell that a spreadsheet would compute gets a leading apostrophe."""
    buffer = io.StringIO()
    csv.writer(buffer, DIALECTS[suffix]).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in line]
        for line in lines
    )
    return buffer.getvalue()


def header(columns: Iterable[str], suffix: str) -> bytes:
    return _delimited([columns], suffix).encode(errors="replace") if suffix in DIALECTS else b""


def encode_rows(rows: Iterable[Row], suffix: str) -> bytes:
    """Lines of CSV, TSV or JSON Lines. Each row holds every column, in order."""
    if suffix in DIALECTS:
        text = _delimited((row.values() for row in rows), suffix)
    else:
        text = "".join(_JSON.encode(row) + "\n" for row in rows)
    return text.encode(errors="replace")


def copy_for_excel(source: BinaryIO, target: BinaryIO) -> None:
    """Excel needs a byte-order mark to read UTF-8. Plain ASCII goes without, as some tools trip."""
    source.seek(0)
    if not all(block.isascii() for block in iter(lambda: source.read(2**20), b"")):
        target.write(codecs.BOM_UTF8)
    source.seek(0)
    shutil.copyfileobj(source, target)


def batches(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def arrow_table(columns: Mapping[str, type], rows: list[Row]) -> "pyarrow.Table":
    """From rows whose dates are ISO text."""
    import pyarrow

    types = {str: "string", int: "int64", float: "double", bool: "bool"}
    dates = {datetime.date: "date32", datetime.datetime: "timestamp[us]"}
    given = pyarrow.schema({name: types.get(kind, "string") for name, kind in columns.items()})
    stored = pyarrow.schema({name: (types | dates)[kind] for name, kind in columns.items()})
    return pyarrow.Table.from_pylist(rows, given).cast(stored)


def _write_parquet(file: BinaryIO, columns: Mapping[str, type], rows: Iterable[Row]) -> None:
    import pyarrow
    import pyarrow.parquet

    tables = (arrow_table(columns, batch) for batch in batches(rows, _BATCH_ROWS))
    with pyarrow.parquet.ParquetWriter(file, arrow_table(columns, []).schema) as writer:
        for group in batches(tables, _BATCHES_IN_GROUP):
            writer.write_table(pyarrow.concat_tables(group))


def write_table(
    file: BinaryIO,
    columns: Mapping[str, type],
    rows: Iterable[Row],
    suffix: str,
    *,
    for_excel: bool = True,
) -> None:
    """A whole table, a batch at a time, from rows whose dates are ISO text.

    What is written on the way lies beside `file`, and not in the system's temporary folder.
    """
    folder = os.path.dirname(os.path.abspath(file.name))
    if suffix == PARQUET:
        _write_parquet(file, columns, rows)
    elif suffix == EXCEL:
        from noteio.writers.excel import write_workbook

        write_workbook(file, columns, rows, folder)
    elif suffix in DIALECTS and for_excel:
        with tempfile.TemporaryFile(dir=folder) as plain:
            plain.writelines(_lines(columns, rows, suffix))
            copy_for_excel(plain, file)
    else:
        file.writelines(_lines(columns, rows, suffix))


def _lines(columns: Iterable[str], rows: Iterable[Row], suffix: str) -> Iterator[bytes]:
    yield header(columns, suffix)
    yield from (encode_rows(batch, suffix) for batch in batches(rows, _BATCH_ROWS))

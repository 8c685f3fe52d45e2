"""The tables as pandas DataFrames."""

import datetime
from collections.abc import Iterable, Iterator

import pandas

from noteio.writers.findings import Row
from noteio.writers.tables import batches

# Arrow-backed strings cannot hold the lone surrogates that a broken note's id may.
_DTYPES = {
    str: "string[python]", int: "Int64", float: "Float64", bool: "boolean",
    datetime.date: "datetime64[s]",
}  # fmt: skip
_BATCH_ROWS = 20_000


def frame_of(columns: dict[str, type], rows: Iterable[Row]) -> pandas.DataFrame:
    def part(batch: list[Row]) -> pandas.DataFrame:
        return pandas.DataFrame(
            {
                name: pandas.Series([row[name] for row in batch], dtype=_DTYPES[kind])
                for name, kind in columns.items()
            }
        )

    parts = [part(batch) for batch in batches(rows, _BATCH_ROWS)]
    return pandas.concat(parts or [part([])], ignore_index=True)


def rows_of(frame: pandas.DataFrame, names: list[str]) -> Iterator[Row]:
    """With None for whatever pandas holds as missing."""
    for cells in frame[names].astype(object).itertuples(index=False, name=None):
        yield {n: None if pandas.isna(c) else c for n, c in zip(names, cells, strict=True)}

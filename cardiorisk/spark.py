"""Apache Spark: a DataFrame of notes in, a DataFrame of findings, measurements or patients out."""

import atexit
import datetime
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import pyarrow
from pyspark.sql import Column, DataFrame, SparkSession, functions, types
from pyspark.sql.pandas.types import to_arrow_schema

from cardiorisk.api import USUAL_COLUMNS, Extractor, Model, Options, run_files, settings_of
from cardiorisk.cohort.columns import COHORT_COLUMNS
from cardiorisk.cohort.facts import Facts
from cardiorisk.cohort.study import Study, Subject
from cardiorisk.cohort.subjects import StudyOptions, plan_study
from cardiorisk.cohort.table_one import source_columns, table_one_of
from cardiorisk.records import read_record
from cardiorisk.result import FINDINGS, MEASUREMENTS, Table
from cardiorisk.review.consensus import loose_id
from noteio.errors import InputError
from noteio.readers.columns import Columns, resolve_columns, settle_date_order
from noteio.readers.results import from_line
from noteio.types import Note
from noteio.writers.findings import NOTE_KEY_COLUMNS, Row, note_key
from noteio.writers.results import to_line
from noteio.writers.tables import arrow_table, batches

if TYPE_CHECKING:
    import pandas

__all__ = ["cohort_table", "findings", "measurements", "results", "table_one"]

_TYPES = {
    str: types.StringType(), int: types.LongType(), float: types.DoubleType(),
    bool: types.BooleanType(), datetime.date: types.DateType(),
}  # fmt: skip
_BATCH_ROWS = 2000
_POSITION = "position"  # of a note in the input, which orders the notes of one day
_FACT_COLUMNS: dict[str, type] = {"key": str, _POSITION: int, "facts": str}
_SUBJECT_COLUMNS: dict[str, type] = dict.fromkeys(("key", *Subject._fields), str)


def _result_rows(note: Note, model_version: str) -> list[Row]:
    return [note_key(note) | {"result": to_line(note, model_version)}]


_RESULTS = Table({**NOTE_KEY_COLUMNS, "result": str}, _result_rows)


def _schema(columns: dict[str, type]) -> types.StructType:
    return types.StructType([types.StructField(n, _TYPES[kind]) for n, kind in columns.items()])


def _rows(table: Iterable[pyarrow.RecordBatch]) -> Iterator[Row]:
    return (row for batch in table for row in batch.to_pylist())


def _batches(columns: dict[str, type], rows: Iterable[Row]) -> Iterator[pyarrow.RecordBatch]:
    """From rows whose dates are ISO text."""
    for batch in batches(rows, _BATCH_ROWS):
        yield from arrow_table(columns, batch).to_batches()


@cache
def _ship(session: SparkSession, run: Path, _changed: int) -> str:
    """Sends a run to the executors, again only if it has changed, and names its folder there."""
    folder = Path(tempfile.mkdtemp(prefix="cardiorisk-model-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)  # a late executor still needs it
    archive = folder / f"{folder.name}.zip"
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as packed:
        for file in run_files(run):
            packed.write(run / file, file)
    session.addArtifact(str(archive), archive=True)
    return archive.name


@lru_cache(maxsize=2)
def _extractor(shipped: tuple[str, ...], **options: Unpack[Options]) -> Extractor:
    """Spark reuses an executor's Python processes, so each loads the model once."""
    from pyspark import SparkFiles  # executors have it; a Spark Connect client does not

    return Extractor(map(SparkFiles.get, shipped), **options)


def _decoded(cell: object) -> object:
    with suppress(UnicodeDecodeError):  # the reader of rows deals with other encodings
        return cell.decode() if isinstance(cell, bytes) else cell
    return cell


def _tag(
    table: Table,
    shipped: tuple[str, ...],
    options: Options,
    columns: Columns,
    carry: Sequence[str],
    notes: Iterable[pyarrow.RecordBatch],
) -> Iterator[pyarrow.RecordBatch]:
    reads = (
        read_record(dict(zip(columns.names, map(_decoded, row.values()), strict=True)), columns, "")
        for row in _rows(notes)
    )
    tagged = _extractor(shipped, **dict[str, Any](options)).tag_reads(reads, 1, carry)
    schema = to_arrow_schema(_schema(table.columns(carry)))
    rows = (row | {"note_id": each.id or None} for each in tagged for row in table.rows(each))
    for batch in batches(rows, _BATCH_ROWS):
        yield pyarrow.RecordBatch.from_pylist(batch, schema)


def _column(name: str) -> Column:
    return functions.col("`" + name.replace("`", "``") + "`")


def _cells(notes: DataFrame, name: str) -> Column:
    """Strings travel as bytes, since one that is not UTF-8 would fail its whole batch."""
    kind = notes.schema[name].dataType
    if isinstance(kind, types.DateType | types.TimestampType | types.TimestampNTZType):
        return _column(name).cast("string")  # in the session's time zone
    return _column(name).cast("binary") if isinstance(kind, types.StringType) else _column(name)


def _resolved(notes: DataFrame, columns: Columns) -> Columns:
    columns = resolve_columns(notes.columns, columns, "notes")
    if columns.id is None:
        raise InputError("notes: has no id column; name it with columns=Columns(id=...)")
    date = columns.date
    if date is None or columns.date_order or notes.isStreaming:
        return columns
    if not isinstance(notes.schema[date].dataType, types.StringType):
        return columns
    doubtful = notes.select(_column(date)).where(~_column(date).rlike(r"^\d{4}")).distinct()
    return settle_date_order((row[0] for row in doubtful.toLocalIterator()), columns, "notes")


def _tagged(
    table: Table, notes: DataFrame, model: Model, given: Columns, options: Options
) -> DataFrame:
    settings = settings_of(model, options)
    runs, options = settings.models, options | {"boilerplate": settings.boilerplate}  # read here
    columns = _resolved(notes, given)
    shipped = tuple(
        _ship(notes.sparkSession, run, max((run / f).stat().st_ctime_ns for f in run_files(run)))
        for run in runs
    )
    cells = notes.select(*(_cells(notes, n).alias(f"c{at}") for at, n in enumerate(columns.names)))
    tag = partial(_tag, table, shipped, options, columns, given.carry)
    return cells.mapInArrow(tag, _schema(table.columns(given.carry)))


def findings(
    notes: DataFrame,
    model: Model = None,
    *,
    columns: Columns = USUAL_COLUMNS,
    **options: Unpack[Options],
) -> DataFrame:
    """A row for each piece of evidence. A note that cannot be read has a row with `error`.

    `model` and `options` are those of `Extractor`. Run folders are read on the driver.
    """
    return _tagged(FINDINGS, notes, model, columns, options)


def measurements(
    notes: DataFrame,
    model: Model = None,
    *,
    columns: Columns = USUAL_COLUMNS,
    **options: Unpack[Options],
) -> DataFrame:
    """A row for each result, high or not. Otherwise as `findings`."""
    return _tagged(MEASUREMENTS, notes, model, columns, options)


def results(
    notes: DataFrame,
    model: Model = None,
    *,
    columns: Columns = USUAL_COLUMNS,
    **options: Unpack[Options],
) -> DataFrame:
    """A row a note, with its line of `results.jsonl`, for `cohort_table`."""
    tagged = _tagged(_RESULTS, notes, model, replace(columns, carry=()), options)
    return tagged.withColumn(_POSITION, functions.monotonically_increasing_id())


def _facts(
    study: Study, is_listed: bool, lines: Iterable[pyarrow.RecordBatch]
) -> Iterator[pyarrow.RecordBatch]:
    """A note with no patient is a patient of its own."""

    def row(line: str, position: int) -> Row:
        facts = study.reviews.facts(*from_line(line, "found"))
        patient = loose_id(facts.patient_id) if is_listed else facts.patient_id
        key = ascii(patient) if patient else str(position)
        return {"key": key, _POSITION: position, "facts": facts.to_json()}

    return _batches(_FACT_COLUMNS, (row(*cells.values()) for cells in _rows(lines)))


def _patients(study: Study, charts: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    def row(chart: Row) -> Row:
        notes = [Facts.from_json(note["facts"]) for note in chart["notes"] or ()]
        listed = [chart[name] for name in Subject._fields if name in chart]
        return study.row(Subject(*listed or [notes[0].patient_id]), notes)

    return _batches(COHORT_COLUMNS, map(row, _rows(charts)))


def cohort_table(
    found: DataFrame,
    patients: "str | PathLike[str] | DataFrame | pandas.DataFrame | None" = None,
    **options: Unpack[StudyOptions],
) -> DataFrame:
    """A row a patient, from `results` or from `spark.read.text` of a `results.jsonl`.

    `patients` is read and checked on the driver. The options are those of `cardiorisk cohort`.
    """
    study, listing = plan_study(**options)
    name = next((name for name in ("result", "value") if name in found.columns), None)
    if name is None or (name == "value" and len(found.columns) > 1):
        raise InputError("found: expected results(...), or spark.read.text of a results.jsonl")
    subjects: list[Subject] | None
    if isinstance(patients, DataFrame):
        cells = patients.select(*(_cells(patients, column) for column in patients.columns))
        rows = ([*map(_decoded, row)] for row in cells.toLocalIterator())
        subjects = listing.of_rows(patients.columns, rows)
    else:
        subjects = listing.read(patients)
    has_position = _POSITION in found.columns
    position = _column(_POSITION) if has_position else functions.monotonically_increasing_id()
    lines = found.select(name, position.alias(_POSITION)).where(functions.trim(name) != "")
    facts = lines.mapInArrow(partial(_facts, study, subjects is not None), _schema(_FACT_COLUMNS))
    in_order = functions.sort_array(functions.collect_list(functions.struct(_POSITION, "facts")))
    charts = facts.groupBy("key").agg(in_order.alias("notes"))
    if subjects is not None:
        listed = [{"key": ascii(loose_id(each.id)), **each._asdict()} for each in subjects]
        table = found.sparkSession.createDataFrame(arrow_table(_SUBJECT_COLUMNS, listed))
        charts = table.join(charts, "key", "left")
    return charts.mapInArrow(partial(_patients, study), _schema(COHORT_COLUMNS))


def table_one(cohort: DataFrame, by: str | None = None) -> DataFrame:
    """Table 1 of any rows of `cohort_table`: by the column `by`, or else by their groups."""
    has_groups = "group" in cohort.columns and not by
    if has_groups and not cohort.where(_column("group").isNotNull()).isEmpty():
        by = "group"
    cells = cohort.select(*map(_column, source_columns(cohort.columns, by)))
    table = table_one_of((row.asDict() for row in cells.toLocalIterator()), by)
    return cohort.sparkSession.createDataFrame(arrow_table(table.columns, table.rows()))

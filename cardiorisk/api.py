"""The Python API."""

import datetime
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, tee
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from cardiorisk.batch.record import find_results
from cardiorisk.batch.workers import Job, Outcome, as_tagged, process
from cardiorisk.boilerplate import Listed, read_boilerplate
from cardiorisk.cohort.columns import COHORT_COLUMNS
from cardiorisk.cohort.facts import Facts
from cardiorisk.cohort.subjects import StudyOptions, plan_study
from cardiorisk.cohort.table_one import source_columns, table_one_of
from cardiorisk.pipeline import Settings
from cardiorisk.records import Read, Record, read_record, read_records
from cardiorisk.result import FINDINGS, MEASUREMENTS, Result, Span, Table, Tag
from cardiorisk.review.consensus import Consensus
from ner.run import Run
from noteio.errors import InputError
from noteio.readers.columns import Columns
from noteio.readers.results import read_results
from noteio.readers.sources import Failure
from noteio.types import Note
from noteio.writers.findings import carrying
from noteio.writers.tables import batches
from preprocess.values import Limits

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = [
    "Columns", "Extractor", "InputError", "Limits", "Result", "Span", "Tag",
    "cohort_table", "extract", "table_one",
]  # fmt: skip

Model = str | PathLike[str] | Iterable[str | PathLike[str]] | None

USUAL_COLUMNS = Columns()
_CPU_BATCH, _GPU_BATCH = 16, 512  # notes


class Options(TypedDict, total=False):
    limits: Limits
    gate: bool
    rules: bool
    device: str
    boilerplate: Listed


def settings_of(model: Model, options: Options) -> Settings:
    folders = [model] if isinstance(model, str | PathLike) else model or ()
    models = tuple(Path(folder).expanduser().absolute() for folder in folders)
    given: dict[str, Any] = {**options, "boilerplate": read_boilerplate(options.get("boilerplate"))}
    settings = Settings(models=models, **given)
    if not isinstance(settings.limits, Limits):
        raise InputError(f"limits: expected Limits(...), got {type(settings.limits).__name__}")
    return settings


def run_files(folder: Path) -> list[Path]:
    """What prediction needs, without the checkpoints and logs of training, relative to `folder`."""
    return sorted(file.relative_to(folder) for file in Run.load(folder).prediction_files())


def _frame(table: Table, results: Iterable[Result], columns: Columns) -> "DataFrame":
    from cardiorisk.frames import frame_of

    rows = chain.from_iterable(map(table.rows, results))
    frame = frame_of(table.columns(columns.carry), rows)
    if broken := frame["error"].count():
        message = f"{broken} of the notes could not be read: see the error column"
        warnings.warn(message, stacklevel=3)
    return frame


class Extractor:
    """A loaded model. `model` is a run folder, or several for an ensemble; none is the bundled one.

    `limits` are the values above which a result counts. `gate=False` reads every token,
    `rules=False` gives the tagger's spans as they are, and `device` is auto, cpu, cuda or fp32.
    `boilerplate` is a file with a passage to ignore on each line, or a list of such passages.
    """

    def __init__(self, model: Model = None, **options: Unpack[Options]) -> None:
        settings = settings_of(model, options)
        self._job = Job(settings, [as_tagged])
        self.model_version = self._job.pipeline.version

    def __repr__(self) -> str:
        return f"Extractor({self.model_version})"

    def extract(self, text: str, *, date: datetime.date | str | None = None) -> Result:
        """One note. `date` is the day of the visit. A note that cannot be read raises."""
        read = read_record({"text": text, "date": date}, Columns(text="text", date="date"), "note")
        (result,) = self.tag_reads([read], workers=1)
        if result.error is not None:
            raise InputError(f"{result.id}: {result.error}")
        return result

    def stream(
        self,
        notes: "Iterable[Record] | DataFrame",
        *,
        columns: Columns = USUAL_COLUMNS,
        workers: int | None = 1,
    ) -> Iterator[Result]:
        """A result for each string or row, lazily and in order. `workers=None` uses every core."""
        if workers is not None and workers < 1:
            raise InputError(f"workers: expected 1 or more, or None for every core, got {workers}")
        return self.tag_reads(read_records(notes, columns), workers, columns.carry)

    def findings(
        self,
        notes: "Iterable[Record] | DataFrame",
        *,
        columns: Columns = USUAL_COLUMNS,
        workers: int | None = 1,
    ) -> "DataFrame":
        """A row for each piece of evidence. A note that cannot be read has a row with `error`."""
        return _frame(FINDINGS, self.stream(notes, columns=columns, workers=workers), columns)

    def measurements(
        self,
        notes: "Iterable[Record] | DataFrame",
        *,
        columns: Columns = USUAL_COLUMNS,
        workers: int | None = 1,
    ) -> "DataFrame":
        """A row for each result, high or not. A note that cannot be read has a row with `error`."""
        return _frame(MEASUREMENTS, self.stream(notes, columns=columns, workers=workers), columns)

    def tag_reads(
        self, reads: Iterable[Read], workers: int | None, carry: Sequence[str] = ()
    ) -> Iterator[Result]:
        """Internal: the one path behind every method, and behind Spark."""
        job = self._job
        sent, kept = tee(Read(carrying(note, carry), cause) for note, cause in reads)
        items = (note if cause is None else Failure(note.id, cause) for note, cause in sent)
        chunks: Iterator[list[Outcome[tuple[Note, str]]]]
        if workers == 1 or job.settings.uses_gpu:
            chunks = map(job, batches(items, _GPU_BATCH if job.settings.uses_gpu else _CPU_BATCH))
        else:
            chunks = process(items, job.settings, job.renders, workers=workers)
        for outcome, (note, _) in zip(chain.from_iterable(chunks), kept, strict=True):
            if isinstance(outcome, Failure):
                yield Result(note, self.model_version, outcome.cause)
            else:
                yield Result(*outcome.parts[0])


@cache
def _bundled() -> Extractor:
    return Extractor()


def extract(text: str, *, date: datetime.date | str | None = None) -> Result:
    """One note's risk factors, by the bundled model."""
    return _bundled().extract(text, date=date)


def _facts(
    found: "str | PathLike[str] | Iterable[Result]", reviews: Consensus, notices: list[str]
) -> Iterator[Facts]:
    failed = 0
    if isinstance(found, str | PathLike):
        results, output = find_results(Path(found))
        notices += output.notices
        failed = len(output.failures)
        yield from (reviews.facts(*result) for result in read_results(results))
    else:
        for result in found:
            if not isinstance(result, Result):
                raise InputError("found: expected the folder of extract, or Extractor.stream(...)")
            if result.error is None:
                yield reviews.facts(result._note, result.model_version)
            failed += result.error is not None
    if failed:
        notices.append(f"{failed} of the notes could not be read, and count for no patient")


def cohort_table(
    found: "str | PathLike[str] | Iterable[Result]",
    patients: "str | PathLike[str] | DataFrame | None" = None,
    **options: Unpack[StudyOptions],
) -> "DataFrame":
    """A row a patient, from the folder that `extract` wrote or from `Extractor.stream`.

    `patients` lists them with their index dates. The options are those of `cardiorisk cohort`.
    """
    from cardiorisk.frames import frame_of

    study, listing = plan_study(**options)
    notices: list[str] = []
    facts = _facts(found, study.reviews, notices)
    frame = frame_of(COHORT_COLUMNS, study.rows(facts, listing.read(patients)))
    for notice in (*notices, *study.reviews.notices()):
        warnings.warn(notice, stacklevel=2)
    return frame


def table_one(cohort: "DataFrame", by: str | None = None) -> "DataFrame":
    """Table 1 of any rows of `cohort_table`: by the column `by`, or else by their groups."""
    from cardiorisk.frames import frame_of, rows_of

    by = by or ("group" if "group" in cohort and cohort["group"].notna().any() else None)
    table = table_one_of(rows_of(cohort, source_columns(list(cohort), by)), by)
    return frame_of(table.columns, table.rows())

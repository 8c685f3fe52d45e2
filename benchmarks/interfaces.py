"""Each interface as a whole process, on a small input and a large one."""

import csv
import sys
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import pandas

from benchmarks.common import CARDIORISK, Command, seconds, templated_notes
from cardiorisk.batch.workers import usable_cores
from noteio.readers.corpus import read_corpus
from noteio.types import Note

_SMALL, _NOTES_A_PATIENT, _PAGE_LIMIT = 40, 20, 25_000
_READ = "import cardiorisk, pandas; notes = pandas.read_parquet(source)\n"
_PROGRAMS = {
    "Python, a note at a time": f"{_READ}for text in notes.text: cardiorisk.extract(text)",
    "pandas": f"{_READ}cardiorisk.Extractor().findings(notes)",
    "pandas, workers=None": f"{_READ}cardiorisk.Extractor().findings(notes, workers=None)",
    "spaCy": (
        f"{_READ}import spacy; nlp = spacy.blank('en'); nlp.add_pipe('cardiorisk')\n"
        "for doc in nlp.pipe(notes.text): pass"
    ),
    "Spark": (
        "import os; os.environ['PYSPARK_PYTHON'] = sys.executable\n"
        "from pyspark.sql import SparkSession; from cardiorisk.spark import findings\n"
        f"spark = SparkSession.builder.master('local[{usable_cores()}]').getOrCreate()\n"
        "findings(spark.read.parquet(source)).write.mode('overwrite').parquet(source + '.out')"
    ),
}


def _notes(shared: Path) -> list[Note]:
    return [*read_corpus([shared / "open-notes"]).notes, *templated_notes()]


def _export(notes: Sequence[Note], count: int, path: Path) -> Path:
    """Notes recur only if there are too few."""
    spread = notes[:: max(1, len(notes) // count)]
    rows = [
        (number, number // _NOTES_A_PATIENT, f"{2000 + number % _NOTES_A_PATIENT}-06-01", note.text)
        for number, note in enumerate(islice(cycle(spread), count))
    ]
    table = pandas.DataFrame(rows, columns=["note_id", "patient_id", "note_date", "text"])
    table.to_parquet(path, row_group_size=1000)
    return path


def tagging(shared: Path, scratch: Path, _run: Path) -> Iterator[str]:
    notes = _notes(shared)
    for count in (_SMALL, len(notes)):
        source = _export(notes, count, scratch / f"{count}.parquet")
        commands: dict[str, Command] = {
            "command line": [*CARDIORISK, "extract", source, "--out", scratch / str(count)],
            **{
                name: [sys.executable, "-c", f"import sys; source = sys.argv[1]\n{code}", source]
                for name, code in _PROGRAMS.items()
            },
        }
        times = {name: seconds(command) for name, command in commands.items()}
        for name, taken in times.items():
            ratio = taken / times["command line"]
            yield f"{count:,} notes, {name}: {taken:.1f} s, {ratio:.1f} times the command line"


def _answer(sheet: Path) -> None:
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"diabetes": "no", "cad": "yes"} for row in csv.DictReader(file)]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def studying(shared: Path, scratch: Path, _run: Path) -> Iterator[str]:
    """The commands that follow `extract`. They tag nothing, so notes may recur."""
    notes = _notes(shared)
    for count in (10_000, 100_000):
        (folder := scratch / str(count)).mkdir()
        source, found = _export(notes, count, folder / "notes.parquet"), folder / "found"
        share = f"--sample={min(0.99, 0.9 * _PAGE_LIMIT / count):g}"
        sheet = folder / "check-answers.csv"
        steps: dict[str, Command] = {
            "extract": ["extract", source, "--out", found],
            "cohort": ["cohort", found, "--out", folder / "study"],
            f"report {share}": ["report", found, share, "--out", folder / "report.html"],
            "report --sample=200": [
                *("report", found, "--sample=200", "--stratify", "--sheet=csv"),
                *("--out", folder / "check.html"),
            ],
            "validate": ["validate", found, sheet],
        }
        for name, arguments in steps.items():
            if name == "validate":
                _answer(sheet)
            yield f"{count:,} notes, {name}: {seconds([*CARDIORISK, *arguments]):.1f} s"

"""How many cells of the patient table are right, on a folder of charts with known patients.

    python -m benchmarks.patients out [--charts FOLDER] [--verbose] [--model RUN_DIR]

The folder holds an export `notes.csv` or `charts-*.marked` files. The truth has a row a patient.
"""

import argparse
import csv
import datetime
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common import DATA, reliability_table
from cardiorisk import Extractor
from cardiorisk.cohort.charts import patient_rows
from cardiorisk.cohort.columns import DISEASES, DRUGS
from cardiorisk.cohort.facts import facts_of
from noteio.readers.corpus import read_corpus

Row = dict[str, Any]

UNRELATED_NOTES = 18
GROUPS = DISEASE, DRUG, SMOKING, VALUE, PATIENT = (
    "diseases and family history", "drug classes", "smoking", "latest values and pack-years",
    "patients with every disease, drug and smoking cell right",
)  # fmt: skip
_TOLERANCE = 0.01  # of a value, since units are converted and rounded
# A normal result has no label, but would still be the patient's latest.
_NAMES_A_TEST = re.compile(
    r"\b(?:bp|blood pressure|vitals?|bmi|body mass|\w*a1c|ldl|cholesterol)\b", re.IGNORECASE
)


class Cell(NamedTuple):
    group: str
    column: str
    expected: object
    got: object
    is_right: bool


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def read_notes(charts: Path) -> list[Row]:
    if (charts / "notes.csv").exists():
        return read_rows(charts / "notes.csv")
    return [
        {
            "note_id": note.id,
            "patient_id": re.findall(r"MRN: (\d+)", note.text)[0],
            "note_date": str(note.date),
            "note_text": note.text,
        }
        for note in read_corpus(sorted(charts.glob("charts-*.marked"))).notes
    ]


def cells(truth: Row, row: Row) -> Iterator[Cell]:
    """A cell is judged where either side has something. A value needs its date to be right."""
    taken = truth["drug_classes"].split(";")
    expected = {name: (DISEASE, truth[name] == "True") for name in DISEASES}
    expected |= {column: (DRUG, label.value in taken) for label, column in DRUGS.items()}
    for column, (group, is_true) in expected.items():
        if is_true or row[column]:
            yield Cell(group, column, is_true, row[column], is_true == row[column])
    status = truth["smoking"]
    yield Cell(SMOKING, "smoking", status, row["smoking"], status == row["smoking"])
    for column in truth:
        if re.fullmatch("pack_years|latest_[a-z0-9]+", column) and (truth[column] or row[column]):
            wanted = float(truth[column] or 0), truth.get(f"{column}_date") or None
            got = row[column] or 0, row.get(f"{column}_date")
            is_close = abs(wanted[0] - got[0]) <= _TOLERANCE * wanted[0]
            yield Cell(VALUE, column, wanted, got, is_close and wanted[1] == got[1])


def judged(truths: list[Row], rows: Iterable[Row]) -> Iterator[tuple[str, Cell]]:
    by_id = {row["patient_id"]: row for row in rows}
    for truth in truths:
        own = list(cells(truth, by_id[truth["patient_id"]]))
        is_right = all(cell.is_right for cell in own if cell.group != VALUE)
        for cell in (*own, Cell(PATIENT, "", True, is_right, is_right)):
            yield truth["patient_id"], cell


def reliability(truths: list[Row], rows: Iterable[Row]) -> str:
    """How often a disease that some note supports is true, by its probability."""
    by_id = {truth["patient_id"]: truth for truth in truths}
    pairs = [
        (row[f"{name}_probability"], by_id[row["patient_id"]][name] == "True")
        for row in rows
        for name in DISEASES
        if row[f"{name}_probability"]
    ]
    return reliability_table(pairs, (0.0, 0.5, 0.9, 0.99))


def with_unrelated(notes: list[Row], ordinary: Path, seed: int) -> list[Row]:
    """Each patient gains notes with no label and no test, on days within their own chart."""
    texts = [
        note.text
        for note in read_corpus([ordinary]).notes
        if all(tag.label.is_default for tag in note.tags) and not _NAMES_A_TEST.search(note.text)
    ]
    days = defaultdict(list)
    for note in notes:
        days[note["patient_id"]].append(datetime.date.fromisoformat(note["note_date"]).toordinal())
    rng = random.Random(seed)
    return notes + [
        {
            "note_id": f"{patient}-unrelated-{number}",
            "patient_id": patient,
            "note_date": datetime.date.fromordinal(rng.randint(min(own), max(own))),
            "note_text": text,
        }
        for patient, own in days.items()
        for number, text in enumerate(rng.sample(texts, UNRELATED_NOTES))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--charts", type=Path, default=DATA / "charts")
    parser.add_argument("--truth", type=Path, help="default: truth.csv in the charts' folder")
    parser.add_argument("--model", type=Path, action="append")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list the wrong cells")
    arguments = parser.parse_args()
    charts = arguments.charts
    notes, truths = read_notes(charts), read_rows(arguments.truth or charts / "truth.csv")
    longer = with_unrelated(notes, arguments.shared / "open-notes/ordinary/dev", arguments.seed)
    extractor = Extractor(arguments.model)
    facts = [facts_of(result._tagged, result.model_version) for result in extractor.stream(longer)]
    sets = {"As written": facts[: len(notes)], f"With {UNRELATED_NOTES} unrelated notes": facts}
    counts = Counter[tuple[str, str, bool]]()
    tables = {name: list(patient_rows(own)) for name, own in sets.items()}
    for name, rows in tables.items():
        for patient, cell in judged(truths, rows):
            counts[name, cell.group, cell.is_right] += 1
            if arguments.verbose and cell.column and not cell.is_right:
                print(f"{name}: {patient} {cell.column}: expected {cell.expected}, got {cell.got}")
    print(
        f"\nModel {extractor.model_version}\n\n| Cells right | {' | '.join(sets)} |\n|---|---|---|"
    )
    for group in GROUPS:
        pairs = ((counts[name, group, True], counts[name, group, False]) for name in sets)
        shares = (f"{a / (a + b or 1):.0%} ({a} of {a + b})" for a, b in pairs)
        print(f"| {group} | {' | '.join(shares)} |")
    print(f"\n{reliability(truths, chain(*tables.values()))}")


if __name__ == "__main__":
    main()

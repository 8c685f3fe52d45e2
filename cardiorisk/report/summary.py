"""A patient's row of the table, with the statements and results behind it, for the page."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from cardiorisk.cohort.columns import (
    DIAGNOSES,
    DRUGS,
    FAMILY_HISTORY,
    INDICATORS,
    NO,
    NOT_DOCUMENTED,
    SMOKING,
    YES,
)
from cardiorisk.cohort.facts import ALLERGIC, NORMAL, Facts
from noteio.schema import TESTS, Label
from noteio.writers.findings import Row

_FACTORS = {column: label.tag for label, column in DIAGNOSES.items()}
# The page's name for each column that can be true.
_CHOICES = {
    **_FACTORS,
    **{column: str(label) for label, column in (INDICATORS | DRUGS).items()},
}
_PLOTS = {
    "Blood pressure": ("HYPERTENSION", "systolic", "diastolic"),
    "A1c": ("DIABETES", "a1c"),
    "Glucose": ("DIABETES", "glucose"),
    "LDL": ("HYPERLIPIDEMIA", "ldl"),
    "Cholesterol": ("HYPERLIPIDEMIA", "cholesterol"),
    "HDL": ("HYPERLIPIDEMIA", "hdl"),
    "Triglycerides": ("HYPERLIPIDEMIA", "triglycerides"),
    "BMI": ("OBESE", "bmi"),
    "Waist": ("OBESE", "waist"),
}

# A note's number, what it says, and where.
Mark = tuple[int, str, int | None]


def choices_of(row: Row) -> list[str]:
    """The page's factors and values that a note's or a patient's row has."""
    true = [choice for column, choice in _CHOICES.items() if row.get(column)]
    smoking = Label("SMOKER", row[SMOKING])
    family = Label("FAMILY_HIST", "present" if row.get(FAMILY_HISTORY) else "not present")
    true += [str(smoking), str(family)] + ["SMOKER"] * (not smoking.is_default)
    return true + ["MEDICATION"] * any(map(row.get, DRUGS.values()))


def _track(row: Row, column: str, factor: str, marks: list[Mark], **more: object) -> Row:
    cells = ("probability", "dates", "note_id", "last_date")
    return {
        "factor": factor,
        "status": row.get(f"{column}_status", NOT_DOCUMENTED),
        **{name: row.get(f"{column}_{name}") for name in cells},
        "marks": marks,
        **more,
    }


def _drug_tracks(row: Row, marks: Mapping[str, dict[str, list[Mark]]]) -> list[Row]:
    """One for each drug, so that a change within a class shows. A class name joins its drug."""
    tracks = []
    for label, column in DRUGS.items():
        # A questionnaire may deny a dozen drugs.
        own = {
            d: held for d, held in marks.get(column, {}).items() if any(m[1] != NO for m in held)
        }
        if len(own) == 2 and "" in own:
            own = {max(own): sorted((m for each in own.values() for m in each), key=lambda m: m[0])}
        by_last_use = sorted(own.items(), key=lambda item: (item[1][-1][0], item[1][-1][1] == YES))
        tracks += [
            _track(row, column, label.tag, held, group=label.value, drug=drug)
            for drug, held in reversed(by_last_use)
        ]
    return tracks


def summary(row: Row, notes: Mapping[int, Facts]) -> dict[str, Any]:
    """`notes` are the patient's, by their number in the page. `row` may lack its empty cells."""
    marks: dict[str, dict[str, list[Mark]]] = defaultdict(lambda: defaultdict(list))
    points: dict[str, list[tuple[object, ...]]] = defaultdict(list)
    for number, note in notes.items():
        for said in note.statements:
            if said.says not in (NORMAL, ALLERGIC):
                marks[said.column][said.drug].append((number, said.says, said.start))
        for value in note.values:
            points[value.test].append((number, *value[1:]))
    history = ("date", "conflict")
    return {
        "diseases": [
            _track(row, column, factor, marks[column][""]) for column, factor in _FACTORS.items()
        ],
        "smoking": {
            "factor": "SMOKER",
            "status": row[SMOKING],
            **{name: row.get(f"smoking_{name}") for name in history},
            **{name: row.get(name) for name in ("pack_years", "quit_date")},
            "marks": marks[SMOKING][""],
        },
        "drugs": _drug_tracks(row, marks),
        "statinIntensity": row.get("statin_intensity"),
        "plots": [
            {
                "name": name,
                "factor": factor,
                "unit": TESTS[tests[0]],
                "latest": [row.get(f"latest_{test}") for test in tests],
                "date": row.get(f"latest_{tests[0]}_date"),
                "lines": [points[test] for test in tests],
            }
            for name, (factor, *tests) in _PLOTS.items()
            if any(points[test] for test in tests)
        ],
    }

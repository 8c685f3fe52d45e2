"""What one note says about its patient, without its text. Dates are ISO text, so they sort."""

import datetime
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cardiorisk.cohort.columns import (
    DIAGNOSES,
    DISEASES,
    DRUGS,
    INDICATORS,
    NO,
    NOTE_COLUMNS,
    SMOKING,
    YES,
)
from noteio.schema import AFTER, ALLERGY_REASON, BEFORE, DEFAULTS, Label
from noteio.text import sentence_around
from noteio.types import Evidence, Note
from noteio.writers.findings import Finding, Row, findings, intensity_of, note_key, versions

# What a statement can say, besides YES, NO and a smoking status.
PLANNED = "only planned"
STOPPED = "stopped"
GIVEN = "given only at the visit"
ALLERGIC = "allergic"
NORMAL = "not above the limit"

_SHORT_SENTENCE = 30  # characters; a shorter one is known by as many on each side of it
_QUALIFIES = re.compile(r"\b(?:no|of|for|without) \w+(?:ic|ive)\Z", re.IGNORECASE)


class Statement(NamedTuple):
    column: str  # a disease, a drug class or smoking
    says: str
    confidence: float
    passage: int  # the same wherever the same words recur
    start: int | None = None  # of its evidence
    drug: str = ""
    intensity: str | None = None  # of a statin
    result_date: str | None = None  # of the BMI that says it, if that has its own


class Value(NamedTuple):
    test: str
    number: float
    date: str | None
    is_above_limit: bool | None
    start: int


class Facts(NamedTuple):
    note_id: str
    patient_id: str
    date: str | None
    model_version: str
    indicators: list[str]
    statements: list[Statement]  # in the order of the text
    values: list[Value]  # likewise, without those of an unknown earlier time
    pack_years: float | None
    packs_per_day: float | None
    quit_date: str | None
    checked: Sequence[str] = ()  # the columns whose findings a reviewer decided

    def to_json(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def from_json(cls, line: str | bytes) -> "Facts":
        facts = cls(*json.loads(line))
        return facts._replace(
            statements=[Statement(*cells) for cells in facts.statements],
            values=[Value(*cells) for cells in facts.values],
            checked=tuple(facts.checked),
        )


def _iso(day: datetime.date | None) -> str | None:
    return day.isoformat() if day else None


def _hash(words: str) -> int:
    plain = " ".join(words.casefold().split()).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(plain, digest_size=6).digest())


def _passage(text: str, start: int, end: int) -> int:
    left, right = sentence_around(text, start, end)
    if right - left < _SHORT_SENTENCE:  # "HTN" alone is no sign of copying
        left, right = max(0, left - _SHORT_SENTENCE), right + _SHORT_SENTENCE
    return _hash(text[left:right])


def _statement(note: Note, column: str, says: str, span: Evidence | None) -> Statement:
    if span is None:  # a labelled file without evidence
        return Statement(column, says, 1.0, _hash(note.text))
    passage = _passage(note.text, span.start, span.end)
    return Statement(column, says, float(span.confidence), passage, span.start)


def _result_date(note: Note, span: Evidence | None) -> str | None:
    if span is None or span.label.value != "BMI":
        return None
    return next((_iso(m.date) for m in note.measurements if span.start <= m.start < span.end), None)


def _stated(note: Note, found: list[Finding]) -> Iterator[Statement]:
    for label, times, span in found:
        if label in DIAGNOSES:
            said = _statement(note, DIAGNOSES[label], PLANNED if times == {AFTER} else YES, span)
            yield said._replace(result_date=_result_date(note, span))
        elif label in DRUGS:
            says = YES if AFTER in times else STOPPED if BEFORE in times else GIVEN
            yield _statement(note, DRUGS[label], says, span)._replace(
                drug=span.value if span else "", intensity=intensity_of(label, span)
            )
        elif label.tag == "SMOKER" and not label.is_default:
            yield _statement(note, SMOKING, label.value, span)


def _denies_disease(text: str, span: Evidence) -> bool:
    """A denied infarction or "no diabetic retinopathy" leaves the disease open."""
    if span.label.value != "mention":
        return span.label.tag == "FAMILY_HIST"
    return not _QUALIFIES.search(text, max(0, span.start - len("without ")), span.end)


def _denied(note: Note) -> Iterator[Statement]:
    for span in note.rejected:
        for value in filter(None, span.label[1:]) if span.reason == "negated" else ():
            label = Label(span.label.tag, value)
            if label in DRUGS:
                yield _statement(note, DRUGS[label], NO, span)._replace(drug=span.value)
            elif label in DIAGNOSES and _denies_disease(note.text, span):
                yield _statement(note, DIAGNOSES[label], NO, span)


def _allergies(note: Note) -> Iterator[Statement]:
    for span in note.rejected:
        if span.reason == ALLERGY_REASON and span.label in DRUGS:
            yield _statement(note, DRUGS[span.label], ALLERGIC, span)._replace(drug=span.value)


def _normal_bmis(note: Note) -> Iterator[Statement]:
    for result in note.measurements:
        if result.test == "bmi" and not result.is_above_limit:
            yield Statement("obese", NORMAL, 1.0, 0, result.start, result_date=_iso(result.date))


def facts_of(note: Note, model_version: str) -> Facts:
    found = findings(note)
    held = {label for label, times, _ in found if times != {AFTER}}
    statements = [*_stated(note, found), *_denied(note), *_allergies(note), *_normal_bmis(note)]
    return Facts(
        note.id,
        note.patient_id,
        _iso(note.date),
        model_version,
        [column for label, column in INDICATORS.items() if label in held],
        sorted(statements, key=lambda statement: statement.start or 0),
        [
            Value(m.test, m.number, _iso(m.date), m.is_above_limit, m.start)
            for m in sorted(note.measurements, key=lambda m: m.start)
            if m.is_current
        ],
        note.smoking.pack_years,
        note.smoking.packs_per_day,
        _iso(note.smoking.quit_date),
    )


def note_cells(facts: Facts) -> Row:
    """A drug counts if it is taken after the visit."""
    true = {s.column for s in facts.statements if s.says == YES}.union(facts.indicators)
    statuses = (s.says for s in facts.statements if s.column == SMOKING)
    return {
        **{name: name in true for name in (*DISEASES, *INDICATORS.values(), *DRUGS.values())},
        SMOKING: next(statuses, DEFAULTS["SMOKER"]),
        "pack_years": facts.pack_years,
        "packs_per_day": facts.packs_per_day,
        "quit_date": facts.quit_date,
    }


def note_rows(note: Note, model_version: str) -> list[Row]:
    cells = note_cells(facts_of(note, model_version)) | {"note_type": note.note_type or None}
    return [dict.fromkeys(NOTE_COLUMNS) | note_key(note) | cells | versions(model_version)]

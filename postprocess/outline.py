"""Everything that rules can see in a note before the encoder reads it."""

import datetime
import re
from collections import defaultdict

from noteio.dates import record_date
from noteio.schema import Label
from noteio.text import sentence_around
from noteio.types import Cue, Outline, Section
from postprocess import moments
from postprocess.assertion import ALLERGY, DOUBTED, NEGATED, NO_HEART, OTHERS, assertion
from postprocess.family import find_family_history
from postprocess.sections import find_sections, section_at
from postprocess.values import TASK_LIMITS, Limits, find_values
from postprocess.vocabulary import find_terms

_UNTRUE = (NEGATED, DOUBTED, OTHERS, ALLERGY)
_CAD = Label("CAD", "mention")
_ANY_VESSEL = re.compile(r"stent|bypass|angioplast|infarct|revascul|atherect", re.IGNORECASE)
_HEART = re.compile(
    r"coronar|myocard|\bcad\b|\bn?(?:ste)?mi\b|angina|\blad\b|\brca\b|circ|cabg|\bpci\b|cardiac|cardiol|"
    r"heart (?:attack|dis|bypass)|triple|quadruple|vessel|plavix|clopidogrel|(?:in|an)(?:f|t)erior",
    re.IGNORECASE,
)


def _read(text: str, cue: Cue, sections: list[Section], today: datetime.date | None) -> Cue:
    """The cue with what its sentence says of it."""
    start, end = sentence_around(text, cue.start, cue.end, before=160, after=90)
    before, after = text[start : cue.start].lower(), text[cue.end : end].lower()
    section = section_at(sections, cue.start).kind
    verdict = assertion(before, after, kind=cue.kind, section=section)
    if cue.kind == "drug":
        moment = moments.drug_action(before, after)
    elif cue.kind == "mention":
        moment = moments.onset(before, after)
    elif cue.kind == "smoking":
        moment = moments.time_since_quitting(text[start:end].lower(), today)
        word = text[cue.start : cue.end].lower()
        moment = moment or moments.smoking_wording(
            before, word, after, is_negated=verdict == NEGATED
        )
    else:
        moment = moments.dated(before, after, today)
    return cue._replace(assertion=verdict, moment=moment)


def _with_drug_courses(cues: list[Cue], sections: list[Section]) -> list[Cue]:
    """Tell each drug's cues what the whole note does with the drug."""
    done: dict[Label | None, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for cue in cues:
        if cue.kind == "drug" and cue.assertion not in _UNTRUE:
            section = section_at(sections, cue.start).kind
            by_section = {"drugs": moments.CONTINUED, "discharge drugs": moments.DISCHARGED_ON}
            done[cue.label][cue.value].add(cue.moment or by_section.get(section, ""))

    def course(cue: Cue) -> str:
        by_name = done[cue.label]
        related = [by_name[cue.value], by_name[""]] if cue.value else list(by_name.values())
        actions = set().union(*related)
        if moments.STOPPED in actions or moments.STOPPED_EARLIER in actions:
            return "stopped" if moments.STOPPED in actions else "stopped earlier"
        is_new = actions & {moments.STARTED, moments.BEGUN_HERE, moments.DISCHARGED_ON}
        if moments.CONTINUED in actions:
            return "listed and prescribed" if is_new else "listed"
        if moments.GIVEN in actions:
            return "given and prescribed" if is_new else "given"
        return "prescribed" if is_new else ""

    return [cue._replace(course=course(cue)) if cue.kind == "drug" else cue for cue in cues]


def _with_disease_courses(cues: list[Cue], sections: list[Section]) -> list[Cue]:
    """Tell each disease's cues whether the note has it as history, as new, or as just found."""
    signs: dict[Label | None, set[str]] = defaultdict(set)
    for cue in cues:
        if cue.kind == "mention" and cue.assertion not in _UNTRUE:
            signs[cue.label] |= {cue.moment, section_at(sections, cue.start).kind}
    has_test = any(c.kind == "test" and not (c.reason or c.assertion or c.moment) for c in cues)

    def course(cue: Cue) -> str:
        for sign in (moments.RESOLVED, moments.NEW):
            if sign in signs[cue.label]:
                return sign
        if signs[cue.label] & {moments.EARLIER, "past"}:
            return "known"
        return "found" if has_test and cue.label == _CAD else ""

    return [cue._replace(course=course(cue)) if cue.kind == "mention" else cue for cue in cues]


def _without_other_organs(text: str, cues: list[Cue]) -> list[Cue]:
    """A stent or a bypass is of some other organ in a note that never speaks of the heart."""
    vague = {cue for cue in cues if cue.kind == "event" and _ANY_VESSEL.match(text, cue.start)}
    if not vague or _HEART.search(text):
        return cues
    return [
        cue._replace(assertion=cue.assertion or NO_HEART) if cue in vague else cue for cue in cues
    ]


def outline(text: str, limits: Limits = TASK_LIMITS, date: datetime.date | None = None) -> Outline:
    terms = find_terms(text)
    sections = find_sections(text)
    names = [
        term
        for term in terms
        if term.kind == "measure" or (term.kind == "lookalike" and term.value == "HYPERLIPIDEMIA")
    ]
    cues = [term for term in terms if term.kind != "measure"] + find_values(text, names, limits)
    today = date or record_date(text)
    cues = [cue if cue.reason else _read(text, cue, sections, today) for cue in cues]
    cues = _without_other_organs(text, _with_drug_courses(cues, sections))
    cues = _with_disease_courses(cues, sections)
    cues += find_family_history(text, terms, sections)
    return Outline(sorted(cues, key=lambda cue: (cue.start, -cue.end)), sections)

"""Everything that rules can see in a note before the encoder reads it."""

import datetime
from bisect import bisect_left
from dataclasses import dataclass

from noteio.dates import record_date, shown_order
from noteio.text import lower_case, sentence_around
from noteio.types import Cue, Measurement, Preprocessed, Section
from preprocess import forms, temporality
from preprocess.abbreviations import redefined
from preprocess.assertion import FOR_EVERYBODY, GENERAL, NEGATED, OTHERS, assertion
from preprocess.drug_actions import drug_action
from preprocess.family import find_family_history
from preprocess.layout import unflattened
from preprocess.note_facts import setting, with_note_facts
from preprocess.patterns import lazy
from preprocess.row_dates import with_row_dates
from preprocess.sections import find_sections, section_at
from preprocess.smoking import smoking_sign
from preprocess.values import MEASURED, TASK_LIMITS, Limits, find_values
from preprocess.visit import visit_calendar
from preprocess.vocabulary import find_terms

_REACH, _LIST_REACH, _LIST_COMMAS = 160, 600, 6  # a review of systems denies a long list at once
_CHOICE_END = lazy(r"  |[\t\n\[\]☐-☒■□○●]")
_CELL_END = lazy(r" \| |\w\t")
_LIST_MARKS = (", ", "; ")
_ROW_REACH = 220
# When smoking ended, in the next sentence or in a field of the next few lines.
_QUIT_SEQUEL = lazy(
    r"\s{1,3}(?:(?:s?he|the patient|pt) (?:ha[sd] )?)?(?:quit|stopped|gave up) [^.\n]{0,60}"
    r"|(?:(?![^\n]*smokeless)[^\n:]{0,24}:[^\n]{0,40}\n|\n){0,5}?\W*"
    r"(?:quit date|date quit|last attempt)[^\n]{0,40}"
)


@dataclass(frozen=True)
class _Reader:
    """`text` has its lines back, if it was flattened."""

    text: str
    lowered: str
    sections: list[Section]
    calendar: temporality.Calendar
    next_in_list: list[int]  # where a drug follows a comma, and the end of the text

    def _sentence(self, cue: Cue | Measurement, *, of_smoking: bool = False) -> tuple[str, str]:
        text = self.text
        start, end = sentence_around(text, cue.start, cue.end, before=_REACH, after=90)
        if cue.start - start == _REACH and text.count(",", start, cue.start) >= _LIST_COMMAS:
            start, _ = sentence_around(text, cue.start, cue.end, before=_LIST_REACH, after=0)
        if text.find("\n", start, end) >= 0 and _CELL_END.search(
            text, start, end
        ):  # rows never wrap
            start = max(start, text.rfind("\n", start, cue.start) + 1)
            end = cue.end + len(text[cue.end : end].partition("\n")[0])
        if of_smoking and (sequel := _QUIT_SEQUEL.match(self.lowered, end)):
            end = sequel.end()
        return self.lowered[start : cue.start], self.lowered[cue.end : end]

    def _row(self, cue: Cue, before: str) -> str:
        """The rest of a list's row, and a status in brackets before it."""
        following = self.next_in_list[bisect_left(self.next_in_list, cue.end)]
        rest = self.lowered[cue.end : min(following, cue.end + _ROW_REACH)]
        rest = rest.replace("\npatient not taking", "\tpatient not taking").partition("\n")[0]
        lead = before.rpartition("\n")[2]
        if len(lead) >= _REACH // 4:
            return ""
        return f".{rest}" if lead.endswith(_LIST_MARKS) else f"{lead}.{rest}"

    def read(self, cue: Cue) -> Cue:
        """The cue with what its sentence, or its form, says of it."""
        before, after = self._sentence(cue, of_smoking=cue.kind == "smoking")
        word, section = self.lowered[cue.start : cue.end], section_at(self.sections, cue.start).kind
        answer = "" if cue.kind in MEASURED else forms.answer(self.lowered, cue.start, cue.end)
        verdict = assertion(before, word, after, kind=cue.kind, section=section, answer=answer)
        if cue.kind == "drug":
            when = drug_action(before, after, row=self._row(cue, before), section=section)
        elif cue.kind == "mention":
            when = temporality.onset(before, after)
        elif cue.kind == "smoking":
            if answer:  # the other choices of a form say nothing
                before, after = _CHOICE_END.split(before)[-1], _CHOICE_END.split(after)[0]
            is_negated = verdict == NEGATED
            when = smoking_sign(before, word, after, is_negated=is_negated, calendar=self.calendar)
        else:
            when = cue.temporality or temporality.dated(before, after, self.calendar)
        return cue._replace(assertion=verdict, temporality=when)

    def is_patients(self, result: Measurement) -> bool:
        """Not a relative's, nor a figure in advice for everybody."""
        before, after = self._sentence(result)
        section = section_at(self.sections, result.start).kind
        verdict = assertion(before, "", after, kind=MEASURED[0], section=section, answer="")
        return verdict not in (OTHERS, GENERAL, FOR_EVERYBODY) and section != "warnings"


def preprocess(
    text: str, limits: Limits = TASK_LIMITS, date: datetime.date | None = None, date_order: str = ""
) -> Preprocessed:
    date_order = date_order or shown_order(text, date)
    lines = unflattened(text)
    lowered, terms = lower_case(lines), redefined(text, find_terms(lines))
    sections = find_sections(lines, terms)
    calendar = visit_calendar(lowered, date or record_date(text, date_order), date_order)
    listed = [
        t.start for t in terms if t.kind == "drug" and lines.endswith(_LIST_MARKS, 0, t.start)
    ]
    reader = _Reader(lines, lowered, sections, calendar, [*listed, len(text)])
    values, measurements = find_values(text, terms, limits, calendar)
    cues = [term for term in terms if term.kind != "measure"] + values
    cues = [cue if cue.reason else reader.read(cue) for cue in cues]
    cues = with_row_dates(lowered, cues, sections, calendar)
    cues = with_note_facts(lowered, cues, sections)
    cues += find_family_history(lines, lowered, terms, sections)
    cues.sort(key=lambda cue: (cue.start, -cue.end))
    measurements = list(filter(reader.is_patients, measurements))
    return Preprocessed(cues, sections, measurements, setting(lowered, cues))

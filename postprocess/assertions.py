"""Negation, doubt, allergies and other people: wording against the tagger."""

import re

from noteio.schema import ALLERGY_REASON
from noteio.text import sentence_around
from noteio.types import Cue, Evidence
from postprocess.context import NoteContext
from preprocess import assertion
from preprocess.sections import section_at
from preprocess.smoking import SAYS_NEVER

_HISTORY_OF = re.compile(r"(?:s/p|status post|history of|h/o|hx of) (?:an? )?$", re.IGNORECASE)
_HISTORY_LIST = re.compile(  # a past history's heading, written as prose
    r"(?<!family )medical history (?:includes|of|(?:is )?\w+ for)\b(?:[^.;:]*(?:,| and))? $",
    re.IGNORECASE,
)
_DOSE = re.compile(r" \d+(?:\.\d+)? ?(?:mg|mcg|units)\b", re.IGNORECASE)
_LEAST_BELIEF, _SOME_BELIEF, _BEYOND_DOUBT = 0.02, 0.2, 0.98
_SHORTHAND, _LONGEST_LIST = 5, 200  # characters
_REASONS = {
    assertion.NEGATED: "negated",
    assertion.DOUBTED: "only suspected, conditional or declined",
    assertion.OTHERS: "about somebody else",
    assertion.ALLERGY: ALLERGY_REASON,
    assertion.ELSEWHERE: "about another organ",
    assertion.UNTICKED: "an unticked box",
    assertion.FOR_EVERYBODY: "written for every patient",
}
# A denial of smoking is itself evidence.
_AGAINST_SMOKING = (assertion.OTHERS, assertion.UNTICKED, assertion.FOR_EVERYBODY)
_LIKELY_REASONS = {
    assertion.NEAR_NEGATION: "probably negated",
    assertion.NEAR_DOUBT: "probably suspected or conditional",
    assertion.NEAR_RELATIVE: "probably about somebody else",
    assertion.GENERAL: "probably written for every patient",
    assertion.NO_HEART: "probably about another organ",
}


def _is_jotted(context: NoteContext, cue: Cue) -> bool:
    """In a sentence of nothing but diagnoses. A handout's are spelt out, each on its own line."""
    if cue.kind != "mention" or cue.assertion or context.text.startswith("?", cue.end):
        return False
    start, end = sentence_around(context.text, cue.start, cue.end)
    names = [c for c in context.cues(cue._replace(start=start, end=end)) if c.kind == "mention"]
    letters = sum(map(str.isalpha, context.text[start:end].replace(" and ", "")))
    is_shorthand = any(name.end - name.start <= _SHORTHAND for name in names)
    is_item = (
        "\n" in context.text[max(0, start - 1) : end + 2] and len(context.text) > end - start + 2
    )
    return letters <= sum(name.end - name.start for name in names) and (is_shorthand or not is_item)


def _is_plainly_stated(context: NoteContext, cue: Cue) -> bool:
    """A history or a dose with nothing said against it, or a denial of smoking."""
    if cue.kind == "smoking":
        return cue.temporality == SAYS_NEVER
    if cue.kind == "drug":
        return not cue.assertion and bool(_DOSE.match(context.text, cue.end))
    is_listed = cue.kind == "mention" and (
        section_at(context.preprocessed.sections, cue.start).kind == "past"
        or _HISTORY_LIST.search(context.text, max(0, cue.start - _LONGEST_LIST), cue.start)
    )
    is_history = is_listed or _HISTORY_OF.search(context.text, max(0, cue.start - 20), cue.start)
    return bool(is_history) and not cue.assertion and cue.kind in ("mention", "event")


def _in_context(context: NoteContext, span: Evidence) -> Evidence:
    cues = context.own_cues(span)
    if span.reason or not cues:
        return span
    against = _AGAINST_SMOKING if span.label.tag == "SMOKER" else _REASONS
    is_overruled = span.confidence < _BEYOND_DOUBT or cues[0].assertion == assertion.UNTICKED
    if is_overruled and all(cue.assertion in against for cue in cues):
        return span._replace(reason=_REASONS[cues[0].assertion])
    is_confirmed = span.confidence >= _LEAST_BELIEF and any(
        (cue.assertion == assertion.CONFIRMED and cue.kind != "smoking") or _is_jotted(context, cue)
        for cue in cues
    )
    is_plain = span.confidence >= _SOME_BELIEF and any(_is_plainly_stated(context, c) for c in cues)
    return context.corroborated(span) if is_confirmed or is_plain else span


def apply(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    return [_in_context(context, span) for span in spans]


def why_doubted(context: NoteContext, span: Evidence) -> str:
    """The likely cause of the tagger's low confidence. It explains, and decides nothing."""
    reasons = _REASONS | _LIKELY_REASONS
    verdicts = (cue.assertion for cue in context.own_cues(span))
    return next((reasons[verdict] for verdict in verdicts if verdict in reasons), "low confidence")

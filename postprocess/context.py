"""Negation, doubt, allergies and other people: plain wording overrules the tagger."""

from noteio.types import Evidence
from postprocess import assertion
from postprocess.case import Case, vouched

_REASONS = {
    assertion.NEGATED: "negated",
    assertion.DOUBTED: "only suspected, conditional or declined",
    assertion.OTHERS: "about somebody else",
    assertion.ALLERGY: "an allergy or intolerance",
    assertion.ELSEWHERE: "about another organ",
}
_LIKELY_REASONS = {
    assertion.NEAR_NEGATION: "probably negated",
    assertion.NEAR_DOUBT: "probably suspected or conditional",
    assertion.NEAR_RELATIVE: "probably about somebody else",
    assertion.NO_HEART: "probably about another organ",
}


def _verdicts(case: Case, span: Evidence) -> list[str]:
    return [cue.assertion for cue in case.own_cues(span)]


def _in_context(case: Case, span: Evidence) -> Evidence:
    verdicts = _verdicts(case, span)
    if span.reason or not verdicts:
        return span
    if span.label.tag == "SMOKER":  # a denial of smoking is itself evidence
        return (
            span._replace(reason=_REASONS[assertion.OTHERS])
            if set(verdicts) == {assertion.OTHERS}
            else span
        )
    if all(verdict in _REASONS for verdict in verdicts):
        return span._replace(reason=_REASONS[verdicts[0]])
    return vouched(span) if assertion.CONFIRMED in verdicts else span


def apply(case: Case, spans: list[Evidence]) -> list[Evidence]:
    return [_in_context(case, span) for span in spans]


def why_doubted(case: Case, span: Evidence) -> str:
    """The likely cause of the tagger's low confidence. It explains, and decides nothing."""
    reasons = _REASONS | _LIKELY_REASONS
    return next((reasons[v] for v in _verdicts(case, span) if v in reasons), "low confidence")

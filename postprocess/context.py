"""Negation, doubt, allergies and other people's diseases."""

import re

from noteio.types import Evidence
from postprocess.case import Case
from postprocess.family import RELATIVE

_NEGATED = re.compile(r"\b(?:no|not|non|denie[sd]|negative|without|nil|none|never|neg)\b")
_UNCERTAIN = re.compile(
    r"\b(?:if|consider\w*|possibl\w+|probabl\w+|may|might|would|could|rule[ds]? out|r/o|risks?|suspect\w*|screen\w*)\b|\?"
)
_ALLERGY = re.compile(r"allerg|intoleran|\bavoid")


def reject_out_of_context(case: Case, spans: list[Evidence]) -> list[Evidence]:
    return spans


def why_doubted(case: Case, span: Evidence) -> str:
    """The likely cause of the tagger's low confidence. It explains and decides nothing."""
    before, after = case.sides(span)
    section = case.section(span)
    if span.label.tag == "MEDICATION" and (
        section == "allergies" or _ALLERGY.search(before + after)
    ):
        return "an allergy, or to be avoided"
    if span.label.has_time and (section == "family" or RELATIVE.search(before)):
        return "about somebody else"
    if _NEGATED.search(before + after[:12]):
        return "negated"
    if _UNCERTAIN.search(before):
        return "suspected or conditional"
    return "low confidence"

"""Everything that rules can see in a note before the encoder reads it."""

from noteio.types import Outline
from postprocess.family import find_family_history
from postprocess.sections import find_sections
from postprocess.values import TASK_LIMITS, Limits, find_values
from postprocess.vocabulary import find_terms


def outline(text: str, limits: Limits = TASK_LIMITS) -> Outline:
    terms = find_terms(text)
    sections = find_sections(text)
    names = [
        term
        for term in terms
        if term.kind == "measure" or (term.kind == "lookalike" and term.value == "HYPERLIPIDEMIA")
    ]
    cues = [term for term in terms if term.kind != "measure"]
    cues += find_values(text, names, limits)
    cues += find_family_history(text, terms, sections)
    return Outline(sorted(cues, key=lambda cue: (cue.start, -cue.end)), sections)

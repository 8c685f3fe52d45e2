"""Whether a sentence states a thing of the patient, or denies it, doubts it or means another."""

import re

from preprocess import anatomy, forms, negation
from preprocess.memory import remembered
from preprocess.patterns import WORD_START, lazy
from preprocess.phrases import last_match, phrases, whole_words
from preprocess.relatives import LOWER_RELATIVE, RELATIVE
from preprocess.values import MEASURED

NEGATED, DOUBTED, OTHERS, ALLERGY = "negated", "doubted", "somebody else's", "allergy"
ELSEWHERE, UNTICKED, FOR_EVERYBODY = "not of the heart", "unticked", "for everybody"
CONFIRMED = "confirmed"
# Weaker signs, for the encoder to weigh.
NEAR_NEGATION, NEAR_DOUBT, NEAR_RELATIVE = "near negation", "near doubt", "near a relative"
GENERAL, NO_HEART = "general", "no heart in the note"
UNTRUE = (NEGATED, DOUBTED, OTHERS, ALLERGY, ELSEWHERE, UNTICKED, FOR_EVERYBODY)
ASSERTIONS = (*UNTRUE, CONFIRMED, NEAR_NEGATION, NEAR_DOUBT, NEAR_RELATIVE, GENERAL, NO_HEART)

_BY_SECTION = {"negatives": NEGATED, "differential": DOUBTED, "warnings": DOUBTED}
_BOILERPLATE = ("instructions", "reminders")
_PHRASES = phrases("assertion")
_DOUBTED = lazy(
    rf"{WORD_START}{_PHRASES['doubt']}[:,]? "
    r"(?:(?:adding|starting|developing|low.dose|initiating) )?"
    rf"{negation.FILLERS}$|(?<![\w)])\? ?{negation.FILLERS}$"
)
_HEDGE = whole_words(f"(?:{_PHRASES['doubt']}|{_PHRASES['hedge']})")
_LATER_HEDGE = whole_words(_PHRASES["later_hedge"])
_GENERAL = lazy(rf"(?<!\w)(?:{_PHRASES['general']}|{_PHRASES['people']})(?!\w)")
_OF_PEOPLE = whole_words(_PHRASES["people"])
_PATIENT, _FAMILY = whole_words(_PHRASES["patient"]), whole_words(_PHRASES["family"])
_PATIENTS_OWN = lazy(
    r"(?:\b(?:patient|pt|(?:him|her)self)|^(?:un)?like [^,]+, s?he) (?:also )?(?:has|is|was|had) "
    rf"{negation.FILLERS}$|\b(?:says|reports|states|notes) (?:that )?(?:his|her) $"
)
COMPANION = rf"\b{_PHRASES['companion']} (?:his |her |an? |the )?$"
_COMPANION = lazy(COMPANION)
_HAS = lazy(rf"(?:'s)?(?: who| also)? (?:{_PHRASES['has']}|(?:premature |early )?$)")
_IN = lazy(r" (?:runs )?in (?:his |her |the |both |a )?(family)?")
# A family's table, whose row gives the disease and then the relative.
_NEXT_CELL = lazy(r"(?: ?[\t|(:]|  )[\s|]*(?:[mp]aternal )?")
_ENDS_CELL = lazy(r"\W*$| ?[\t|),]|  | \(?(?:dx |at |age )*\d")
_ALLERGIC = lazy(rf"\b{_PHRASES['allergy']}\b(?: to| of|:| -)? ?(?:[\w-]+(?:, | and | or ))*$")
_ALLERGY_AFTER = lazy(f"[ -]{_PHRASES['later_allergy']}")
_EYE = whole_words(_PHRASES["eye_drops"])


def _whose(before: str, after: str) -> str:
    if (lead := _IN.match(after)) and (lead[1] or RELATIVE.match(after, lead.end())):
        return OTHERS
    cell = _NEXT_CELL.match(after)
    relative = cell and RELATIVE.match(after, cell.end())
    if relative and _ENDS_CELL.match(after, relative.end()):
        return OTHERS
    people = [m for m in (last_match(LOWER_RELATIVE, before), last_match(_FAMILY, before)) if m]
    if not people:
        return ""
    person = max(people, key=re.Match.start)
    rest = before[person.end() :]
    if _COMPANION.search(before, 0, person.start()):
        return "" if rest.startswith(" for ") else NEAR_RELATIVE
    if _PATIENT.search(rest):
        return NEAR_RELATIVE
    return OTHERS if _HAS.match(rest) and not re.search(r"[;,]", rest) else NEAR_RELATIVE


@remembered
def assertion(before: str, word: str, after: str, *, kind: str, section: str, answer: str) -> str:
    """The verdict on a term, from its sentence's two sides in lower case and a form's answer."""
    if kind == "drug":
        if section == "allergies" or _ALLERGIC.search(before) or _ALLERGY_AFTER.match(after):
            return ALLERGY
        if _EYE.search(after[:24].partition(",")[0]):
            return NEAR_DOUBT
    if anatomy.is_elsewhere(before, word, after, kind):
        return ELSEWHERE
    whose = _whose(before, after)
    in_family = section == "family" and kind not in (*MEASURED, "smoking", "drug")
    if whose == OTHERS or (in_family and not _PATIENT.search(before)):
        return OTHERS
    if answer == forms.BLANK:
        return UNTICKED
    if answer:
        return CONFIRMED if answer == forms.YES and not negation.is_denied(before) else NEGATED
    if negation.is_excepted(before):
        return CONFIRMED
    is_general = _GENERAL.search(before + word + after)
    if negation.is_denied(before, after) and not (is_general and kind == "smoking"):
        return NEGATED
    if section in _BY_SECTION:
        return _BY_SECTION[section]
    if _DOUBTED.search(before[-80:]) and not before.endswith("known "):
        return DOUBTED
    if whose and kind == "mention" and _PATIENTS_OWN.search(before):
        return CONFIRMED
    clause = negation.scope(before)
    if kind != "drug" and negation.is_in_denied_list(clause):
        return NEGATED
    is_boilerplate = section in _BOILERPLATE and kind != "drug"
    if kind == "mention" and _OF_PEOPLE.search(before) and not _PATIENT.search(before + after):
        return FOR_EVERYBODY
    if is_general or is_boilerplate:
        return FOR_EVERYBODY if is_general and is_boilerplate else GENERAL
    if _HEDGE.search(clause) or _LATER_HEDGE.search(after.partition(";")[0][:50]):
        return NEAR_DOUBT
    return whose or (NEAR_NEGATION if negation.has_denial(clause) else "")

"""Family history: which relative had coronary disease, and how young."""

import re
from collections.abc import Iterator

from noteio.schema import Label
from noteio.text import sentence_around
from noteio.types import Cue, Section
from preprocess import anatomy, forms, negation
from preprocess.assertion import COMPANION
from preprocess.patterns import lazy
from preprocess.relatives import RELATIVE
from preprocess.sections import section_at

PRESENT = Label("FAMILY_HIST", "present")
_CAD = Label("CAD", "mention")
NO_AGE, DISTANT = "no age given", "not a parent, sibling or child"
_TENS = ("twent", "thirt", "fort", "fift", "sixt", "sevent", "eight", "ninet")
_ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_AGE = lazy(
    r"(?P<under>(?:before|under|younger than|<) ?(?:the )?(?:age )?(?:of )?)?"
    r"(?P<part>(?:early|mid|late)[ -])?"
    r"(?:(?<![\d./'-])(?P<years>[1-9]\d)(?P<decade>'?s\b)?(?![\d/%]|\.\d| ?(?:years?|yrs?) ago"
    r"| ?pack)"
    rf"|\b(?P<tens>{'|'.join(_TENS)})(?:(?P<spelt_decade>ies)"
    rf"|y(?:[ -](?P<ones>{'|'.join(_ONES)}))?)\b)",
    re.IGNORECASE,
)
_EARLY = lazy(r"\b(?:premature(?:ly)?|early(?![ -]\d| \w+ties)|young age)\b", re.IGNORECASE)
_FAMILY = lazy(r"\b(?:family|familial|fam|fm?hx?)\b", re.IGNORECASE)
_OTHER_CAUSE = lazy(
    r"cancer|\bca\b|stroke|cva|accident|mva|leuka?emia|lymphoma|suicide|diabet|\bdm|htn"
    r"|hypertension"
    r"|dementia|copd|aneurysm|cirrhosis|alive|living|a&w|\bnow\b",
    re.IGNORECASE,
)
_CLAUSE_BREAK = lazy(r"[,;]| and | but | then ")
_REST_OF_HEADING = lazy(r"[ :]*\n")
_ANSWERED_YES = lazy(r"\?\s{1,8}(?:a: ?)?y(?:es)?\b[^.?\n]{0,60}")
_LEADS_TO_RELATIVE = lazy(r"(?:\bin (?:\w+ ){0,2}|\(|\?.*)$", re.DOTALL)
_ASIDE = lazy(f",|{COMPANION}")  # "an MI, found by his wife"
_LIST_REACH = 120
_LIMIT_MEN, _LIMIT_WOMEN = 55, 65


def _oldest(age: re.Match[str]) -> int:
    """The oldest that a written age can mean: `in his 50s` may be 59."""
    years = int(age["years"] or 20 + 10 * _TENS.index(age["tens"].lower()))
    if age["ones"]:
        years += 1 + _ONES.index(age["ones"].lower())
    if age["under"]:
        return years - 1
    if age["decade"] or age["spelt_decade"]:
        return years + {"ear": 4, "mid": 6}.get((age["part"] or "")[:3].lower(), 9)
    return years


def _age_at(text: str, term: Cue, start: int, end: int) -> re.Match[str] | None:
    """The age that belongs to a term: the next one, or else the last one before it."""
    ages = list(_AGE.finditer(text, start, end))
    later = [age for age in ages if age.start() >= term.end][:1]
    earlier = [age for age in ages if age.end() <= term.start][-1:]
    fitting = []
    for age in later + earlier:
        between = text[min(age.end(), term.end) : max(age.start(), term.start)]
        trailing = _CLAUSE_BREAK.split(text[age.end() : end])[0] if age in later else ""
        breaks = len(_CLAUSE_BREAK.findall(between))
        if not _OTHER_CAUSE.search(between) and not (breaks and _OTHER_CAUSE.search(trailing)):
            fitting.append((breaks, age))
    return min(fitting, key=lambda pair: pair[0])[1] if fitting else None


def _heading_relative(text: str, start: int) -> int:
    """Where a relative stands whose name, alone on a line, heads a list; else `start`."""
    relatives = list(RELATIVE.finditer(text, max(0, start - _LIST_REACH), start))
    is_heading = relatives and _REST_OF_HEADING.match(text, relatives[-1].end())
    return relatives[-1].start() if is_heading else start


def _judge(text: str, lowered: str, term: Cue, in_family_section: bool) -> Cue | None:
    start, end = sentence_around(text, term.start, term.end, before=140, after=100)
    if answer := _ANSWERED_YES.match(lowered, end - 1):
        end = answer.end()
    if in_family_section and not RELATIVE.search(text, start, end):
        start = _heading_relative(text, start)
    relatives = [
        match
        for match in RELATIVE.finditer(text, start, end)
        if in_family_section or not match["initial"]
    ]
    before = [match for match in relatives if match.end() <= term.start]
    after = [match for match in relatives if match.start() >= term.end]
    # "MI in her father at 50", and tables that give the disease first.
    link = text[term.end : after[0].start()] if after else ","
    forward = _LEADS_TO_RELATIVE.search(link) or not (before or _ASIDE.search(link))
    relative = after[0] if after and forward and ";" not in link else before[-1] if before else None
    if not (relative or in_family_section or _FAMILY.search(text, start, end)):
        return None
    if relative:
        # The next relative ends the clause, except in "father and brother in their 40s".
        others = (match.start() for match in after if match.start() > relative.end() + len(" and "))
        end = next(others, end)
        if relative.start() < term.start:
            start = relative.start()
    clause = max(start, text.rfind(";", start, term.start))
    age = _age_at(text, term, start, end)
    places = [term[:2], *(match.span() for match in (relative, age) if match)]
    span = min(place[0] for place in places), max(place[1] for place in places)

    def verdict(reason: str, value: str = "") -> Cue:
        return Cue(*span, "relative" if reason else "premature", PRESENT, value, reason)

    if relative and relative["distant"]:
        return verdict(DISTANT)
    is_refused = forms.answer(lowered, term.start, term.end) in (forms.NO, forms.BLANK)
    if relative and age and not age["under"] and text[term.end : age.start()].isspace():
        is_refused = False  # a filled row, whose "N" is of another column
    if is_refused or negation.has_denial(lowered[clause : term.start]):
        return verdict("negated")
    if relative and age:
        is_woman = relative["woman"] or relative["initial"] == "M"
        is_young = _oldest(age) < (_LIMIT_WOMEN if is_woman else _LIMIT_MEN)
        return verdict("" if is_young else "not young enough", f"{relative[0].lower()}, {age[0]}")
    return verdict("" if _EARLY.search(text, clause, min(end, term.end + 30)) else NO_AGE)


def _is_coronary(term: Cue, word: str) -> bool:
    is_event = term.kind == "event" and word != "arrest"
    return is_event or term.label == _CAD or bool(anatomy.CORONARY.match(word))


def find_family_history(
    text: str, lowered: str, terms: list[Cue], sections: list[Section]
) -> Iterator[Cue]:
    """A verdict on each coronary term that is said of a relative."""
    for term in terms:
        if _is_coronary(term, lowered[term.start : term.end]):
            in_family_section = section_at(sections, term.start).kind == "family"
            if verdict := _judge(text, lowered, term, in_family_section):
                yield verdict

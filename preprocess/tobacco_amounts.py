"""How much a patient has smoked, and when they quit."""

import datetime
import re
from collections.abc import Iterable, Iterator

from noteio.dates import find_dates
from noteio.text import sentence_around
from noteio.types import SmokingHistory
from preprocess.negation import is_denied
from preprocess.patterns import lazy
from preprocess.spelt_numbers import NUMBER, number_of

_AMOUNT = rf"(?P<low>{NUMBER})(?:(?: ?- ?| to | or )(?P<high>{NUMBER}))?\+?"
_PACK_YEARS = r"(?:(?:packs?|pks?)[ /-]{0,2}(?:years?|yrs?|y)|ppy|pyh?x?|p/y)\b"
_A_DAY = r"[ -]?(?:(?:a|per|each|every|/)[ -]?(?:day|d)|daily|qd)\b"
_A_WEEK = r"(?P<week> ?(?:a|per|each|every|/) ?(?:week|wk)| weekly)\b"
_FIELD = r"(?: (?:history|hx|total|smoked))?(?:[ \t|]*[:=\t|][ \t|]*| (?:is |of )?)"
_STATED = [
    lazy(rf"{_PACK_YEARS}(?: history| hx)?\??[ \t]*[:=\t|][ \t|]*{_AMOUNT}(?![\d/])"),
    lazy(rf"{_AMOUNT}(?:[ -]plus)?[ -]?(?:ttl |total )?{_PACK_YEARS}(?! ?:)"),
    lazy(rf"{_PACK_YEARS}{_FIELD}{_AMOUNT}(?![\d/]| ?(?:y|mo|pack))"),
]
_PACKS = [
    lazy(
        rf"(?:packs/day(?= +\d\.\d)|(?:packs?(?:/| per | a )day|ppd)(?= ?[:=\t|]))[ \t|:=]+"
        rf"{_AMOUNT}(?![\d/]| ?y)"
    ),
    lazy(
        rf"(?!(?:six|6|twelve|12)[ -]pack\b)"  # of beer
        rf"(?:{_AMOUNT}(?:[ -](?:of )?a)?|\ba)[ -]?(?:ppd\b|(?:packs?|pks?|packets?)"
        rf"(?P<half> and a half)?(?: of \w+)?(?:{_A_DAY}|{_A_WEEK}))"
    ),
]
_CIGARETTES = [
    lazy(rf"(?:cigarettes|cigs)(?:/| per | a )day[ \t]*[:=\t|][ \t|]*{_AMOUNT}(?![\d/])"),
    lazy(rf"{_AMOUNT} ?(?:cpd\b|(?:cig(?:arette)?s?|roll.?ups|sticks)(?:{_A_DAY}|{_A_WEEK}))"),
    lazy(rf"(?:\b(?:smok|cig|tob|roll)[^\d.;\n]{{0,30}}?|(?:[,:]|\bon|^) ?){_AMOUNT}{_A_DAY}"),
]
_YEARS = lazy(
    rf"(?:\b(?:for|over|since|x)(?: (?:the|past|last|about|approx\w*|nearly|almost|over"
    rf"|more than))* ?~?|\bx(?=\d)|× ?|(?<=per day)[.,] (?=\d+ year\(s\)))"
    rf"{_AMOUNT} ?(?P<unit>years?|yrs?|y|decades?)\b(?! ago| old)"
)
_YEARS_FIELD = lazy(
    rf"\b(?:years|yrs)(?: smoked| of use| used)?(?:[ \t]*:[ \t|]*|(?<=  years) ){_AMOUNT}"
)
_QUIT = lazy(
    r"\b(?:quit(?:ting)?|stopped|ceased|gave (?:it |them )?up|given up|discontinued|last cigarette"
    r"|(?:smoked|smoker|ppd|a day|daily) until|(?:not|n't) smoked since|(?:none|free|abstinent)"
    r" since|ex-smoker since)\b"
)
_TO_TIME = lazy(
    r"(?:[\s:|(~,-]|(?:smok\w+|tob(?:acco)?|cigarettes|cigs|using|use|date|year|on|in|since|about|around"
    r"|approx\w*|roughly|nearly|almost|over|more than|just|only|some|completely|entirely|for good"
    r"|cold turkey|back|early|late|altogether|it|them|successfully|as of)\b)*+"
)
_AGO = lazy(
    rf"(?:{_AMOUNT}|an?)[ -]?(?P<unit>decade|y|mo|mth|w|d)[a-z]*\.?"
    r" (?:ago|back|earlier|prior(?! to))"
)
_DAYS = {"decade": 3652.5, "y": 365.25, "mo": 30.44, "mth": 30.44, "w": 7, "d": 1}
_NOT_DONE = lazy(
    r"\b(?:to|yet|will|would|should|must|target|planned|goal|sets?|tried|if|attempt\w*)"
    r"(?: (?:a|has|his|her))? \Z"
)
_RELAPSE = lazy(
    r"\b(?:relaps|resum|restart|started (?:\w+ )?again|back (?:on|to|up)|but (?:\w+ )?still)"
)
_CRITERION = lazy(
    r"\b(?:uspstf|criteri\w+|recommend\w+ (?:for|in)|adults|people|those|anyone|patients|requires?"
    r"|(?:aged?s?) \d\d ?(?:-|to) ?\d\d|if you|who (?:have|currently))\b[^.;:]*\Z"
    r"|(?:[≥<≤]=?|>=|at least|minimum of|less than|fewer than|under)(?: a)? ?\Z"
)
_OR_MORE = lazy(r" or (?:more|greater)|\??[ \t:|-]*no\b(?! \w)|\?")
_FORMER_AMOUNT = lazy(r"\b(?:down from|from|previously|was|used to \w+)(?: \w+)? \Z")
_OTHER_SUBJECT = lazy(
    r"\b(?:alcohol|etoh|drink\w*|drank|beers?|wine|marijuana|cannabis|cocaine|heroin|drugs?|vap\w+"
    r"|smokeless|chew\w*|snuff|cigars?|e-cig\w*|wife|husband|spouse|partner|mother|father|brother"
    r"|sister|son|daughter|parents?|family|passive|second.?hand|job|work\w*)\b"
)
_OWN_SUBJECT = lazy(r"(?<!e-)\b(?:smok(?!eless)|tobacco|cigarette|cigs)")
_FORM_FIELD = lazy(
    r"[\s•|,;.-]*(?:(?:current |average |total )?(?:pack|ppd|years|yrs|types?\b|cigarettes)"
    r"|\d+ year\(s|(?:start|quit|stop)\w* ?(?:date|year)?\b|last attempt"
    r"|[^.\n]{0,30}?(?:pack|pk).?y|(?:s?he|the patient|pt) (?:\w+ )?"
    r"(?:quit|stopped|smoke|gave up|has a \d|been averaging))[^\n]{0,100}?"
    r"(?:\n|\.\s|(?<![: ])  |\Z)"
)
_PER_PACK, _MOST_PACKS, _MOST_PACK_YEARS, _MOST_FIELDS = 20, 8, 300, 12


def _passages(text: str, places: Iterable[tuple[int, int]]) -> Iterator[tuple[str, int]]:
    """Each statement's sentence and the fields that follow it, and where the statement starts."""
    covered = 0
    for place in sorted(places):
        if place[1] <= covered:
            continue
        start, end = sentence_around(text, *place, before=160, after=240)
        following = text[end : end + 600].lower()
        at = 0
        for _ in range(_MOST_FIELDS):
            if not (field := _FORM_FIELD.match(following, at)):
                break
            at = field.end()
        covered = end + at
        yield text[start:covered].lower(), place[0] - start


def _is_own(passage: str, statement: int, match: re.Match[str]) -> bool:
    """Whether a match is about the patient's smoking, and not another habit, person or rule."""
    start = match.start()
    if _CRITERION.search(passage, 0, start) or _OR_MORE.match(passage, match.end()):
        return False
    others = list(_OTHER_SUBJECT.finditer(passage, min(statement, start), max(statement, start)))
    if not others:
        return True
    if others[-1][0].startswith(("smokeless", "wife", "husb", "spou", "partn", "pass", "second")):
        return False
    is_person = re.search(r"(?:ther|ster|son|ghter|parents?|family)\Z", others[-1][0])
    is_cigarettes = re.search(r"pack|pk|ppd|py|cig", match[0])
    return not is_person and bool(
        is_cigarettes or _OWN_SUBJECT.search(passage, others[-1].end(), match.end())
    )


def _amount(match: re.Match[str]) -> float:
    """The middle of a range; 1 for "a"."""
    ends = [number_of(match[end]) for end in ("low", "high") if match[end]] or [1]
    if ends[0] > ends[-1]:  # "from 20 to 6 a day"
        del ends[0]
    extras = match.groupdict()
    return (sum(ends) / len(ends) + 0.5 * bool(extras.get("half"))) / (
        7 if extras.get("week") else 1
    )


def _own(patterns: list[re.Pattern[str]], passage: str, statement: int) -> list[re.Match[str]]:
    """The matches of the first pattern that has any."""
    for pattern in patterns:
        if found := [m for m in pattern.finditer(passage) if _is_own(passage, statement, m)]:
            return found
    return []


def _rates(passage: str, statement: int) -> list[tuple[re.Match[str], float]]:
    """Each rate in packs a day, in the order of the text."""
    rates = [(match, _amount(match)) for match in _own(_PACKS, passage, statement)]
    if not any(packs for _, packs in rates):  # Epic gives 0 now, and then the average
        rates = [(match, _amount(match)) for match in _own(_PACKS[1:], passage, statement)]
    rates += [(m, _amount(m) / _PER_PACK) for m in _own(_CIGARETTES, passage, statement)]
    return sorted((r for r in rates if 0 < r[1] <= _MOST_PACKS), key=lambda r: r[0].start())


def _product(passage: str, rates: list[tuple[re.Match[str], float]]) -> float | None:
    """Packs a day times years, summed over the periods that give both."""
    total = 0.0
    ends = [match.start() for match, _ in rates[1:]] + [len(passage)]
    for (match, packs), end in zip(rates, ends, strict=False):
        if years := _YEARS.search(passage, match.end(), min(end, match.end() + 50)):
            between = passage[match.end() : years.start()]
            if not (_QUIT.search(between) or _OTHER_SUBJECT.search(between) or "none" in between):
                total += packs * _amount(years) * (10 if years["unit"][0] == "d" else 1)
    if not total and len(rates) == 1:
        match, packs = rates[0]
        earlier = re.search(r"smok\w+ (?=for|x)", passage[: match.start()])
        years = _YEARS.match(passage, earlier.end()) if earlier else _YEARS_FIELD.search(passage)
        total = packs * _amount(years) if years else 0
    return total if 0 < total <= _MOST_PACK_YEARS else None


def _quit_date(
    passage: str, statement: int, today: datetime.date | None, order: str
) -> datetime.date | None:
    found = None
    for verb in _QUIT.finditer(passage):
        lead = _TO_TIME.match(passage, verb.end())
        before = passage[: verb.start()]
        if not lead or is_denied(before) or _NOT_DONE.search(before):
            continue
        is_named = _OWN_SUBJECT.search(lead[0]) and not _OTHER_SUBJECT.search(
            passage, statement, verb.start()
        )
        if not (is_named or _is_own(passage, statement, verb)):
            continue
        at, date = lead.end(), None
        if ago := _AGO.match(passage, at):
            days = round(_amount(ago) * _DAYS[ago["unit"]])
            if today and days < min(36525, today.toordinal()):
                date = today - datetime.timedelta(days=days)
        elif written := next(find_dates(passage[at : at + 32], near=today, order=order), None):
            date = written.first if written.start == 0 else None
        if date and not (today and date > today):
            found = None if _RELAPSE.search(passage, at) else date
    return found


def smoking_history(
    text: str, places: Iterable[tuple[int, int]], today: datetime.date | None, date_order: str
) -> SmokingHistory:
    """What is written around the patient's smoking statements. The last figure of a kind wins."""
    stated = product = packs_per_day = quit_date = None
    for passage, statement in _passages(text, places):
        figures = [_amount(match) for match in _own(_STATED, passage, statement)]
        stated = next((f for f in reversed(figures) if 0 < f <= _MOST_PACK_YEARS), stated)
        rates = _rates(passage, statement)
        product = _product(passage, rates) or product
        present = [r for m, r in rates if not _FORMER_AMOUNT.search(passage, 0, m.start())]
        packs_per_day = present[-1] if present else rates[-1][1] if rates else packs_per_day
        quit_date = _quit_date(passage, statement, today, date_order) or quit_date
    pack_years = stated or product
    return SmokingHistory(
        pack_years and round(pack_years, 2), packs_per_day and round(packs_per_day, 2), quit_date
    )

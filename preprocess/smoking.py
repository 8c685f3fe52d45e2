"""What a sentence, in lower case, says of smoking: the time since quitting, or a status."""

import datetime
import re

from noteio.dates import Period
from preprocess import negation
from preprocess.patterns import lazy
from preprocess.phrases import phrases, whole_words
from preprocess.temporality import Calendar, first_clause, last_clause, past_time

# From the most telling to the least.
SIGNS = (
    "smokes again", "quit lately", "quit long ago", "says past", "says current", "says ever",
    "says never", "unassessed",
)  # fmt: skip
RELAPSED, QUIT_LATELY, QUIT_LONG_AGO, SAYS_PAST, SAYS_CURRENT, SAYS_EVER, SAYS_NEVER, UNASSESSED = (
    SIGNS
)

_UNASSESSED, _QUIT, _NO_LONGER, _RELAPSE, _SMOKES_NOW, _OTHER_HABIT = (
    whole_words(phrases("smoking")[title])
    for title in ("unassessed", "quit", "no_longer", "relapse", "smokes_now", "other_habit")
)
_HAS_SMOKED = lazy(rf"(?<![a-z]){phrases('smoking')['has_smoked']}\b")
_FAILED = lazy(r"\b(?:yet|able|managed|ready|willing|want\w*|tr(?:y|ied|ying)) (?:to )?$")
_NOT_SINCE = lazy(r";|\b(?:after|following|smoked|pack|pk|ppd|start)")
_FIELD_SAYS_NEVER = lazy(r"[a-z ]{0,12}:\s+never\b(?! (?:been )?[a-z]+ed(?<!smoked)(?<!used)\b)")
_NON = lazy(r"\bnon\W?(?:\w{3})?$")
_ZERO = lazy(r"\W{1,3}0+(?:\.0+)?(?![.\d])")

_SPELT = {
    word: number
    for number, words in enumerate(
        ("a an one", "two couple", "three few several many", "four", "five", "six", "seven",
         "eight", "nine", "ten", "eleven", "twelve"),
        start=1,
    )
    for word in words.split()
}  # fmt: skip
_UNITS_A_YEAR = {"de": 0.1, "y": 1, "m": 12, "/1": 12, "w": 52, "/5": 52, "da": 365, "/7": 365}
_SINCE = lazy(
    r"(?:(?P<under>less than|under|<|(?:with)?in the (?:past|last)) ?"
    r"|(?P<over>more than|over|>) ?)?"
    rf"\b(?P<count>\d+(?:\.\d)?|{'|'.join(_SPELT)}|\w+teen|\w+ty(?:[ -]\w+)?)(?:\+| of)?[ -]?"
    r"(?P<unit>decades?|years?|yrs?|y|months?|mos?|mths?|weeks?|wks?|days?|/12|/52|/7)\b"
    r"(?<!a day)(?! old| of)"
    r"|\b(?:last (?:week|month)|yesterday|recently|this (?:week|month|year)|admission)"
    r"|\b(?P<long>years|decades) ago"
)
_MONTH_AND_YEAR = lazy(r"(?<![\d/])(\d\d?)/(?!52)(3[2-9]|[4-9]\d)\b(?!/)")
_QUIT_VERBS = ("quit", "stop", "giv")
_TEENS_OR_MORE = 18
_YEAR = datetime.timedelta(days=365)


def _is_over_a_year(since: re.Match[str]) -> bool:
    if not (count := since["count"]):
        return bool(since["long"])
    number = float(count) if count[0].isdigit() else _SPELT.get(count, _TEENS_OR_MORE)
    years = number / next(n for unit, n in _UNITS_A_YEAR.items() if since["unit"].startswith(unit))
    return years > 1 or (years == 1 and not since["under"])


def _is_denied(quit_word: re.Match[str]) -> bool:
    lead = quit_word.string[: quit_word.start()]
    return quit_word[0].startswith(_QUIT_VERBS) and negation.is_denied(lead)


def denies_quitting(sentence: str) -> bool:
    return any(map(_is_denied, _QUIT.finditer(sentence)))


def since_quitting(quit_date: Period, today: datetime.date) -> str:
    if today - quit_date.first <= _YEAR:
        return QUIT_LATELY
    return QUIT_LONG_AGO if today - quit_date.last > _YEAR else ""


def _time_since_quitting(sentence: str, calendar: Calendar) -> str:
    for quit_word in reversed(list(_QUIT.finditer(sentence))):
        lead, rest = sentence[: quit_word.start()], sentence[quit_word.end() :]
        near, rest = lead[-16:] + quit_word[0] + rest[:14], _NOT_SINCE.split(rest)[0][:60]
        if _OTHER_HABIT.search(near) and not re.search("smoking|cig", rest[:30]):
            continue
        if _is_denied(quit_word) or (quit_word[0].startswith(_QUIT_VERBS) and _FAILED.search(lead)):
            return SAYS_CURRENT
        rest = _MONTH_AND_YEAR.sub(r"\1/\1/\2", rest)  # a day of that month, in either order
        period, since, today = next(calendar.dates(rest), None), _SINCE.search(rest), calendar.today
        if since and not (period and period.start < since.start()):
            lately = SAYS_PAST if since["over"] else QUIT_LATELY  # "more than 30 days ago"
            return QUIT_LONG_AGO if _is_over_a_year(since) else lately
        if period and today and period.first <= today:
            return since_quitting(period, today)
    return ""


def smoking_sign(
    before: str, word: str, after: str, *, is_negated: bool, calendar: Calendar
) -> str:
    """Nothing for a word that only names the subject, as a form's `Tobacco use`."""
    sentence = before + word + after
    if before.endswith("never ") or _FIELD_SAYS_NEVER.match(after):
        return SAYS_NEVER
    if (relapse := _RELAPSE.search(sentence)) and not negation.has_denial(
        last_clause(sentence[: relapse.start()])
    ):
        return RELAPSED
    if since := _time_since_quitting(sentence, calendar):
        return since
    clause = last_clause(before)[-40:] + word + first_clause(after)[:30]
    past = past_time(clause)
    is_past = _NO_LONGER.search(clause) or (past and not past[0].startswith(("ago", "since")))
    if is_past or re.match(r"[^,;]{0,12}, (?:remote|former)", after):
        return SAYS_PAST
    is_answered_no = ":" in after[:16] and negation.has_denial(after.partition(":")[2][:12])
    if _UNASSESSED.search(clause):
        return UNASSESSED
    if is_negated or is_answered_no or _NON.search(before + word[:3]) or _ZERO.match(after):
        return SAYS_NEVER
    if _SMOKES_NOW.search(clause):
        return SAYS_CURRENT
    return SAYS_EVER if _HAS_SMOKED.search(clause) else ""

"""What a sentence says of when: a drug's start or stop, a result's date, the time since quitting."""

import datetime
import re

from noteio.dates import find_dates

STOPPED, STOPPED_EARLIER, STARTED, GIVEN = "stopped", "stopped earlier", "started", "given"
BEGUN_HERE, CONTINUED, DISCHARGED_ON = "begun here", "continued", "discharged on"
DATED_EARLIER, DATED_TODAY, EARLIER, TODAY = "dated earlier", "dated today", "earlier", "today"
PLANNED, NEW, RESOLVED = "planned", "new", "resolved"
QUIT_LATELY, QUIT_LONG_AGO = "quit lately", "quit long ago"

_STOP = (
    r"stop(?:s|ped|ping)?|discontinu\w+|d/?c(?:'?d|ed)?(?! (?:home|on|to|med|with|w/))|hold(?:ing)?|held|"
    r"withh[eo]ld\w*|omit\w*|ceas\w+|suspend\w*|withdraw\w*|dropped|paus\w+|(?:come|came|taken?|took \w+|wean\w*) off|"
    r"(?:switch|chang|transition|convert|swap)\w* (?:\w+ )?from|instead of|in place of|replac(?:e|es|ing)(?! (?:[\w-]+ ){0,4}(?:with|w/|by))"
)
_FORMER = r"no longer (?:on|tak\w+|us\w+)|(?:previously|formerly) (?:on|took|taking)|used to (?:take|be on)|tried|failed|off"
_START = (
    r"(?<!re-)start(?:ing|s)?|begin|initiat(?:e|ing)|add(?:ing)?|commenc(?:e|ing)|go on|writ\w+ up|prescri(?:be[sd]?|ption|bing)|"
    r"rx(?! ?[:-])|issue|new rx|trial of|(?:switch|chang|transition|convert|swap)\w* (?:[\w-]+ ){0,4}to(?! (?:his|her)\b)|"
    r"replac\w+ (?:[\w-]+ ){0,4}?(?:with|w/|by)|(?:put|place) \w+ on"
)
_BEGUN = r"started|begun|began|initiated|added|commenced|introduced|(?:placed|put) on"
_GIVE = r"given|gave|got|received|administered|loaded|bolus\w*|treated with|premed\w*|injected"
_CONTINUE = (
    r"cont(?:inu\w+|'d)?|increas\w+|decreas\w+|reduc\w+|raise|lower|halve|doubl\w+|titrat\w+|uptitrat\w+|"
    r"refill\w*|renew\w*|resum\w+|re-?start\w*|remains? on|stay on|keep|maintain\w*|takes|taking|is on|home|unchanged"
)
_DISCHARGE = r"(?:discharged?|sent home|d/c'?d?(?= home| on))(?: \w+){0,6}? (?:on|with)"
_VERBS = {
    DISCHARGED_ON: _DISCHARGE,
    STOPPED: _STOP,
    STOPPED_EARLIER: _FORMER,
    CONTINUED: _CONTINUE,
    BEGUN_HERE: _BEGUN,
    STARTED: _START,
    GIVEN: _GIVE,
}
_VERB = re.compile(r"\b(?:" + "|".join(f"({pattern})" for pattern in _VERBS.values()) + r")(?!\w)")
_NOT = re.compile(r"\b(?:not|never|no need to|no reason to|n't|without)(?: be| to)? $|n't $")
_BREAK = re.compile(
    r"[;]|\b(?:but|because|due to|since|while|so|given|as|for|until|after|to (?:his|her)|addition)\b"
)
_HOLD_LIMIT = re.compile(
    r"\b(?:if|consider\w*|reluctant)\b|hold\b.{0,30}\b(?:s?bp|hr|pulse|systolic|heart rate)\b"
)
_PASSIVE = re.compile(
    r"(?:[\w./%-]+,? ){0,5}?(?:(?:was|were|is|are|be|been|being|has|had|have|to|will|should|all|both|also|"
    r"now|then|on|therefore|subsequently|temporarily|permanently) )+$|(?:[\d./]+ ?(?:mg|units)? ?\w{0,5} ?)?[-(:,]? ?(?:on )?$"
)
_INFUSED = re.compile(
    r"\b(?:iv|i\.v|ic|ia|intravenous\w*|intra-?(?:coronary|arterial)\w*|drips?|gtt|infusion|bolus|x ?[123])\b"
)
_COUNT = r"(?:\d+(?:\.\d)?\+?|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty(?:[ -]\w+)?|few|several|many|couple(?: of)?)"
_UNIT = r"(?:decades?|years?|yrs?|y|months?|mos?|mths?|weeks?|wks?|days?|/12|/52|/7)"
_EARLIER = re.compile(
    r"\b(?:ago|earlier|previous\w*|prior(?! to)|in the past|former\w*|remote|old|history of|hx of|h/o|s/p|status post|"
    r"last (?:visit|time|year|yr|month|week|wk|spring|summer|fall|autumn|winter)|(?:up|down) from|baseline|"
    r"(?:in|since|last) (?:jan|feb|march|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*|outside|osh|home|last|most recent|pre-?(?:op|treatment))\b"
)
_LONG_AGO = re.compile(
    r"\b(?:ago|previous\w*|in the past|former\w*|last (?:visit|time|year|yr|month|week|wk|spring|summer|fall|autumn|winter)|"
    r"(?:in|since|last) (?:jan|feb|march|apr|may|jun|jul|aug|sep|oct|nov|dec|(?:19|20)\d\d)\w*|(?:years?|months?|weeks?) (?:earlier|before|prior|back)|had been)\b"
)
_TODAY = re.compile(
    r"\b(?:today|now|current\w*|this (?:morning|am|visit|admission|stay)|on (?:admission|admit|arrival|presentation)|here|poc)\b"
)
_PLANNED = re.compile(
    r"\b(?:scheduled|booked|planned|is to undergo|will undergo|listed for|tomorrow)\b"
)
_NEW = re.compile(
    r"\b(?:newly|new(?:.onset)?(?! \w{3,}| ?-)|new (?:dx|diagnosis)|not previously known|first diagnos\w+)\b"
)
_KNOWN = re.compile(r"\b(?:history|hx|h/o|known|pmhx?|background|long.?standing|chronic)\b")
_RESOLVED = re.compile(r"\b(?:resolved|remission|no longer)\b")
_CLAUSE = re.compile(r"[;>]|,(?! ?\d{4})")
_QUIT = re.compile(
    r"\b(?:quit\w*|stop\w*|gave (?:it )?up|ceas\w+|until|till|none (?:since|in|for)|last (?:cig|smok)\w*|(?:smoke|tobacco).free|ex|not smoked|\w+n't smoked|discontinued)\b"
)
_SINCE = re.compile(
    rf"(?P<over>(?:over|more than|>) ?)?(?P<under>(?:less than|under|<) ?)?\b(?P<count>{_COUNT})[ -]?(?P<unit>{_UNIT})\b(?! old| of)"
    r"|\b(?P<lately>last (?:week|month)|yesterday|recently|this (?:week|month|year))|\b(?P<long>years|decades) ago"
)
_NO_LONGER = re.compile(
    r"\b(?:ex|former\w*|remote\w*|distant|past(?! med)|previous\w*|prior|used to|reformed|no longer)\b"
)
_NEVER = re.compile(r"\b(?:non|never|nil\b|neither|nor\b)")
_SMOKES_NOW = re.compile(
    r"\b(?:current\w*|active\w*|still|smokes|abuse|dependence|cessation|to (?:quit|stop)|continue\w*)\b"
)
_HAS_SMOKED = re.compile(r"\b(?:history|hx|h/o|smoked|quit|stopped|pack.?y\w+|pk.?yrs?)\b")
_NUMBERS = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_OTHER_HABIT = re.compile(r"\b(?:etoh|alcohol|drink\w*|cocaine|marijuana|work\w*|job)\b")


def _action_of(verb: re.Match[str]) -> str:
    return list(_VERBS)[(verb.lastindex or 1) - 1]


def drug_action(before: str, after: str) -> str:
    """What is done with a drug, from the verb that governs it."""
    action = ""
    if verbs := list(_VERB.finditer(before, max(0, len(before) - 110))):
        verb, gap = verbs[-1], before[verbs[-1].end() :]
        if verb[0] in ("home", "taking") and len(verbs) > 1 and verb.start() - verbs[-2].end() < 8:
            verb = verbs[-2]  # "stop taking", "hold her home ..."
        is_passive = re.search(r"(?:ed|held|'d)$", verb[0]) and re.match(r" ?[,)]| and\b", gap)
        if not (_BREAK.search(gap) or is_passive) and (len(gap) < 30 or "," in gap or "and" in gap):
            action = _action_of(verb)
            if _NOT.search(before, 0, verb.start()):
                action = CONTINUED if action == STOPPED else ""
    if (verb := _VERB.search(after, 0, 70)) and _PASSIVE.fullmatch(after[: verb.start()].lstrip()):
        if re.search(r"ed$|'d$|held|hold|given|begun|unchanged", verb[0]) and not _BREAK.search(
            after, 0, verb.start()
        ):
            action = _action_of(verb)
        elif not action and re.match(r"\w+ed to\b", verb[0]):
            action = STOPPED
    if not action and re.match(
        r" (?:was |is |will be )?(?:switch|chang|replac|convert)\w+ (?:to|with|by) [a-z]", after
    ):
        action = STOPPED
    if action == STOPPED and _HOLD_LIMIT.search(before + after):
        return CONTINUED
    if action in (STOPPED, BEGUN_HERE, STARTED, GIVEN) and _LONG_AGO.search(
        before[-60:] + after.partition(";")[0][:60]
    ):
        return {STOPPED: STOPPED_EARLIER, GIVEN: EARLIER}.get(action, CONTINUED)
    if action in ("", STARTED, BEGUN_HERE) and _INFUSED.search(before[-16:] + " " + after[:16]):
        return GIVEN
    return action


def _nearest_side(before: str, after: str) -> list[str]:
    """Where a time word may belong to a term, nearest first."""
    return [_CLAUSE.split(after)[0][:30].partition("(was")[0], _CLAUSE.split(before)[-1], before]


def dated(before: str, after: str, today: datetime.date | None) -> str:
    """When a result or an event was."""
    for side in _nearest_side(before, after):
        for period in list(find_dates(side, 0, len(side), near_year=today.year if today else 2068))[
            -1:
        ]:
            if today and period.first == period.last == today:
                return DATED_TODAY
            if today and period.first > today:
                return PLANNED
            is_long_before = today and (today - period.last).days > 14
            return DATED_EARLIER if is_long_before else EARLIER
        if _PLANNED.search(side):
            return PLANNED
        if words := [
            (m.start(), name)
            for name, pattern in ((TODAY, _TODAY), (EARLIER, _EARLIER))
            for m in pattern.finditer(side)
        ]:
            return max(words)[1]
    return ""


def onset(before: str, after: str) -> str:
    """Whether a disease is new or gone."""
    near = _CLAUSE.split(before)[-1][-28:] + "x " + after[:32].partition(";")[0]
    if _RESOLVED.search(near):
        return RESOLVED
    return NEW if _NEW.search(near) else EARLIER if _KNOWN.search(before) else ""


def smoking_wording(before: str, word: str, after: str, *, is_negated: bool) -> str:
    """The status that a smoking word suggests within its own clause."""
    clause = f"{_CLAUSE.split(before)[-1][-40:]}{word}{re.split('[;,]', after)[0][:30]}"
    if _NO_LONGER.search(clause):
        return "says past"
    if is_negated or _NEVER.search(clause):
        return "says never"
    if _SMOKES_NOW.search(clause):
        return "says current"
    return "says ever" if _HAS_SMOKED.search(clause) else "says current"


def _is_over_a_year(since: re.Match[str]) -> bool:
    if not since["count"]:
        return bool(since["long"])
    count, unit = since["count"].rstrip("+"), since["unit"]
    if count[0].isdigit():
        number = float(count)
    else:
        number = (
            _NUMBERS.index(count) + 1 if count in _NUMBERS else 1 if count in ("a", "an") else 3
        )
        number = 18 if count.endswith("teen") or "ty" in count else number
    per_year = {"de": 0.1, "y": 1, "m": 12, "/1": 12, "w": 52, "/5": 52, "da": 365, "/7": 365}
    years = number / next(n for start, n in per_year.items() if unit.startswith(start))
    return years > 1 or (years == 1 and not since["under"])


def time_since_quitting(sentence: str, today: datetime.date | None) -> str:
    """Whether a sentence on smoking says that the patient quit under or over a year ago."""
    for quit_word in reversed(list(_QUIT.finditer(sentence))):
        rest = sentence[quit_word.end() :].partition(";")[0][:60]
        if (
            _OTHER_HABIT.search(sentence[max(0, quit_word.start() - 16) : quit_word.end() + 14])
            and "smok" not in rest[:30]
            and "tob" not in rest[:30]
        ):
            continue
        rest = re.split(r"\b(?:after|smoked|pack|pk|ppd|start)", rest)[0]
        period = next(find_dates(rest, 0, len(rest), near_year=today.year if today else 2068), None)
        since = _SINCE.search(rest)
        if since and not (period and period.start < since.start()):
            return QUIT_LONG_AGO if _is_over_a_year(since) else QUIT_LATELY
        if period and today and period.first <= today:
            if (today - period.first).days <= 365:
                return QUIT_LATELY
            return QUIT_LONG_AGO if (today - period.last).days > 365 else ""
    return ""

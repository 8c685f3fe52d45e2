"""Tying numbers and dates to a test's name, in prose and along a row."""

import re

from preprocess.goals import SPREAD, is_goal
from preprocess.measures import OTHER_TEST, PRESSURE, PRESSURES, Name, is_other_pressure
from preprocess.patterns import lazy
from preprocess.quantities import UNIT, find_quantity, unit_of
from preprocess.result_dates import DatedText
from preprocess.results import Result, tied
from preprocess.temporality import time_words
from preprocess.written_dates import DAY

_WORD = lazy(r"[a-z]+")
_PHASE = lazy(r"\b(?:pre|post)-[a-z]+")  # "pre-statin"
# The words that may stand between a test's results, or between a weak name and its result.
_LINK_WORDS = """
    a an the of at in on to from and or but then now was were is are be been being has have had it
    its his her their this that which as with for by s so still again also only all both mostly
    usually typically generally consistently often occasionally sometimes about around approx
    approximately roughly between near nearly over above under below than greater less more higher
    lower high low mid upper elevated raised normal abnormal up down improved improving increased
    decreased dropped fell rose risen fallen reduced worsened came come back went compared vs
    versus stable unchanged run runs running ran range ranges ranged ranging average averages
    averaged averaging avg remain remains remained stay stays stayed staying showed shows show
    measured measures checked recorded reported noted found reached peak peaked max min today
    yesterday currently current previous previously prior last latest recent recently most earlier
    later initially initial baseline repeat recheck rechecked before after pre post ago year years
    month months week weeks day days time visit admission arrival discharge home office clinic
    here poc am pm morning mornings evening evenings afternoon night noon bedtime hs fasting
    random breakfast lunch dinner supper meal meals prandial postprandial mon tue tues wed thu
    thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday level levels
    value values result results reading readings blood pressure pressures bp circumference h l hh
    ll hi final calc calculated direct ref reference interval goal target date status units flag
    sitting standing supine lying right left arm manual n one mg dl mmol mol mmhg ifcc dcct ngsp
    total prev yest wk wks mo mos yr yrs first second third mean numbers log history screening
    entry start nadir highest lowest past met not did got he she i we they testing reads read
    treatment file jan feb mar apr may jun jul aug sep sept oct nov dec january february march
    april june july august september october november december spring summer fall autumn winter
    two three four five six few several occasion include including ones checks per pt fr rpt
    against says get getting starting st nd d pod better worse go goes going gone started climbed
    spiked
"""
_LINKS = frozenset(_LINK_WORDS.split())
_CHANGE = lazy(
    r"\b(?:by|down|up|dropped|fell|rose|(?:drop|fall|rise|increase|decrease|reduction|change"
    r"|difference) of|x|every|q|#|stage|class|grade|type|times"
    r"|(?<!this |last |past )(?:day|week))"
    r"(?: (?:about|another|over|nearly|almost|at least))? ?\Z",
    re.IGNORECASE,
)
_FROM = lazy(r"\b(?:from|compared (?:to|with)|vs\.?|versus)\b[^\d,]{0,24}\Z", re.IGNORECASE)
_WAS = lazy(rf"{time_words('ago', 'past', 'compared')}|[(,;] ?was\b", re.IGNORECASE)
_AGO = lazy(time_words("ago"), re.IGNORECASE)
_SUMMARY = lazy(r"\b(?:min|max|avg?|averag\w+|mean)\W*\Z", re.IGNORECASE)
_ARROW = lazy(r"[^\w\n]{0,8}(?:->|=>|→| > )")
_SENTENCE_END = lazy(r"(?<!\bvs)(?<!\b[ap]\.m)(?<!approx)(?<!\bref)[.?!]\s", re.IGNORECASE)
_SAME_TEST = lazy(r"\b(?:it (?:is|was)|previous|prior|repeat)\b", re.IGNORECASE)
_ASIDE = lazy(r" ?\([^()]*\)")
_CLAUSE = lazy(r"[,;(]|\bbut\b")
_CELL = lazy(r"[\t|\n]|  ")
_QUALIFIER = lazy(r", [A-Za-z ]+[\t|][\s|]*")  # "LDL, by calculation | 120"
_NUMBERED = lazy(r"(?:\n[ \t]*|    (?=#?\d\d?[.)] [A-Z]))#?\d\d?[.)]\s")
_BEFORE_OWN_DATE = lazy(r"(?:[^\n,;.]|\.\d|,(?= ?\x01| (?:on|in|drawn|done|collected)\b)){0,60}")
_INTRODUCED = lazy(r"(?:\b(?:on|in|of|from) |\()\Z", re.IGNORECASE)
TODAY = lazy(rf"{time_words('today')}|\bthis year\b", re.IGNORECASE)
# What may stand between a result and its unit: a flag, a reference range.
_FLAGS = lazy(r"(?:[ \t|()*!]|[HL]\b|High|Low|[<>]=? ?[\d.]+|[\d.]+ ?- ?[\d.]+|- ){1,30}+")
_REACH, _MOST = 130, 60


def only_links(words: str) -> bool:
    return _LINKS.issuperset(_WORD.findall(_PHASE.sub("", words.lower())))


def _leads_on(gap: str, name: Name, found: list[Result]) -> bool:
    """Whether the number after a gap is still of the named test."""
    if not gap.strip(" :=\t|"):
        return True
    gap, is_first = UNIT.sub(" ", gap), not found
    if OTHER_TEST.search(gap.lower()):
        return False
    is_log = name.test == "glucose" or name.test in PRESSURES
    head, line_break, tail = gap.rpartition("\n")
    if sentence := _SENTENCE_END.search(gap):
        sequel = gap[sentence.end() :]
        is_same = (is_log or is_first) and _WORD.search(sequel.lower()) or _SAME_TEST.search(sequel)
        is_now = TODAY.match(sequel.lstrip()) and len(sequel.split()) < 3  # "Goal <70. Now 64"
        is_first_result = is_now and all(result.is_goal for result in found)
        if not ((is_same or is_first_result) and only_links(sequel)):
            return False
    if line_break:
        is_wrapped = head.rstrip().rpartition(" ")[2] in _LINKS or head.endswith(",")
        if DAY in tail:
            return only_links(tail) and (only_links(head) or (is_first and len(head) < 90))
        if not (is_wrapped or is_first or is_log) or not only_links(tail) or "\n\n\n" in gap:
            return False
    if only_links(gap):
        return True
    gap = _ASIDE.sub("", gap)
    clause = _CLAUSE.split(gap)[-1]
    if is_first and not name.is_weak:
        if len(cells := [cell for cell in _CELL.split(gap) if cell.strip()]) > 1:
            return only_links(" ".join(cells[1:])) or not _WORD.search(cells[-1].lower())
        words = _WORD.findall(gap.lower())
        is_short = len(words) <= 5 and (clause == gap or _QUALIFIER.fullmatch(gap) is not None)
        return is_short or not _WORD.search(clause.lower()) or words[-1] in _LINKS
    is_linked = _SAME_TEST.search(clause) or _WORD.search(clause.lower()) and only_links(clause)
    is_linked = bool(is_linked and only_links(" ".join(clause.split()[-3:])))
    return not name.is_weak and not _CELL.search(gap) and (is_linked or bool(_FROM.search(gap)))


def _dated(page: DatedText, results: list[Result], start: int, stop: int) -> list[Result]:
    """The results, each with the date that is written just before or after it."""
    text, dated = page.text, []
    places = [result.quantity for result in results]
    for index, result in enumerate(results):
        left = places[index - 1].after if index else start
        before = [d for d in page.within(left, places[index].start) if d.start not in page.claimed]
        date = before[-1] if before and page.is_of_result(left, before[-1]) else None
        if date and TODAY.search(text, date.end, places[index].start):
            date = None
        right = places[index + 1].start if index + 1 < len(places) else stop
        at = places[index].after
        for after in page.within(at, min(right, at + 60))[:1]:
            between = text[at : after.start]
            is_near = _BEFORE_OWN_DATE.fullmatch(between) and not TODAY.search(between)
            is_near = is_near and not OTHER_TEST.search(UNIT.sub(" ", between).lower())
            is_near = is_near and not text.startswith(": ", after.end)  # "(2019: 150)"
            is_free = not date or (_INTRODUCED.search(between) and len(between) < 6)
            is_ours = (
                only_links(between) or len(between.split()) < 5 and _INTRODUCED.search(between)
            )
            if is_near and is_free and is_ours and page.is_of_result(at, after):
                date = after
                page.claimed.add(after.start)
        dated.append(result._replace(date=date))
    return dated


def results_after(page: DatedText, name: Name, stop: int, *, dates_lead: bool) -> list[Result]:
    """The results and goals that follow a name, up to `stop` at most."""
    text, at = page.text, name.end
    found: list[Result] = []
    unit = ""
    for _ in range(_MOST):
        if not (quantity := find_quantity(text, at, min(stop, at + _REACH))):
            break
        gap = text[at : quantity.start]
        if _NUMBERED.search(text, at, quantity.end + 3) or not _leads_on(gap, name, found):
            break
        at = quantity.after
        if not found:
            unit = unit_of(UNIT.search(gap.replace('"', ""))) or unit
        flags = _FLAGS.match(text, at)
        own = unit_of(UNIT.match(text, flags.end())) if flags else ""
        result = tied(name.test, quantity, own or unit)
        if not result and flags and "(" in flags[0]:  # the unit is the aside's: "36 (>99%)"
            result = tied(name.test, quantity, unit)
        if not result and quantity.unit != "other" and len(quantity.numbers[0][2]) < 4 and found:
            break
        if not result or (_CHANGE.search(gap) and quantity.under is None):
            continue
        if result.test in PRESSURES and is_other_pressure(text, quantity.start):
            break
        if result.test == "systolic" and name.test == PRESSURE:  # "BP in the 160s"
            is_after_pair = found and found[-1].test == PRESSURE
            if (
                is_after_pair
                or result.values[-1] < 70
                or "mean" in gap.lower()
                or not only_links(gap)
            ):
                break
        is_target = is_goal(text, name, result, gap, found)
        if is_target and _CELL.search(gap):
            unit = quantity.unit or unit
        is_today = TODAY.search(text, quantity.start - min(len(gap), 12), at + 7)
        if _SUMMARY.search(gap):
            result = result._replace(quantity=quantity._replace(is_rough=True))
        is_earlier = bool(
            (_FROM.search(gap) and not SPREAD.search(gap) and DAY not in gap)
            or (found and not found[-1].is_goal and _WAS.search(gap) and not is_today)
            or (not found and _AGO.search(gap) and not is_today and "," not in gap)
            or _ARROW.match(text, at)
        )
        found.append(result._replace(is_goal=is_target, is_earlier=is_earlier))
    if any(not (r.quantity.bound or r.quantity.is_range or r.is_goal) for r in found[1:2]):
        first, second = found[0].quantity, found[1].quantity
        if first.bound and not _WORD.search(text, first.after, second.start):  # a range column
            found[0] = found[0]._replace(is_goal=True)
    results = [result for result in found if not result.is_goal]
    if dates_lead and results:
        stop = results[-1].quantity.after
    elif name.start == name.end:
        stop = at + 30
    return [r for r in found if r.is_goal] + _dated(page, results, name.end, stop)

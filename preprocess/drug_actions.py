"""What a sentence or a list's row, in lower case, does with a drug."""

import re

from preprocess import negation, temporality
from preprocess.memory import remembered
from preprocess.patterns import WORD_START, lazy
from preprocess.phrases import Choice, phrases, whole_words

ACTIONS = (
    "discharged on", "started", "stopped", "stopped earlier", "continued", "resumed", "begun here",
    "given",
)  # fmt: skip
DISCHARGED_ON, STARTED, STOPPED, STOPPED_EARLIER, CONTINUED, RESUMED, BEGUN_HERE, GIVEN = ACTIONS

_BY_SECTION = {
    "stopped drugs": STOPPED, "old drugs": STOPPED_EARLIER, "new drugs": STARTED,
    "given drugs": GIVEN,
}  # fmt: skip
_IF_DENIED = {STOPPED: CONTINUED, RESUMED: STOPPED}
_PHRASES = phrases("drug_actions")
_VERB = Choice(_PHRASES, ACTIONS, WORD_START + r"(?:{})(?!\w| date\b)")
_STATUS = Choice(
    _PHRASES,
    (title for title in _PHRASES if title.startswith("status ")),
    r"(?:^(?=[a-z ]+(?:[\t|]|  ))|[\t|(\[*]|  |status: ?|,(?= not taking)) ?(?:{})"
    r"(?=$|[\t|)\]*:;]| (?:[ |;(\d-]|$|today|on |since|from))",
)
_BREAK = lazy(rf";|\b{_PHRASES['break']}\b")
_PARTICIPLE = lazy(r"ed$|'d$|held|hold|given|begun")
# What may stand between a drug and a verb after it: a list and auxiliaries, or a dose and a dash.
_LEAD_TO_PASSIVE = lazy(
    r"(?:[\w./%-]+,? ){0,5}?(?:(?:was|were|is|are|be|been|being|has|had|have|to|will|should|all"
    r"|both|also|now|then|on|therefore|subsequently|temporarily|permanently) )+"
    r"|(?:[\d./]+ ?(?:mg|units)? ?\w{0,5} ?)?[-(:,]? ?(?:on )?"
)
# A remark in brackets, as in "aspirin 81 mg (to stop), ...", is of the drug before it alone.
_OPENS_REMARK = lazy(r"(?: [\d./]+ ?\w{0,5}(?: \w{1,7})?)? ?[(\[](?:to |will |please |now )?")
_REST_OF_REMARK = lazy(r"(?: today| now)?[)\],]")
_ENDS_REMARK = lazy(r"[^(\[\n]*(?<![ ,]\d)[)\]]")
_REPLACED = lazy(r" (?:was |is |will be )?(?:switch|chang|replac|convert)\w+ (?:to|with|by) [a-z]")
_NOT_REALLY_STOPPED = whole_words(_PHRASES["not_really_stopped"])
_REORDERED = whole_words(_PHRASES["reordered"])
_INFUSED = whole_words(_PHRASES["infused"])
_TAKING = lazy(r"(?:\bon|\btak(?:e|ing)|\btook|\bus(?:ed|ing)) (?:\w+ )?$")
_VERB_REACH, _LONGEST_GAP = 110, 30


def _by_verb_before(before: str) -> str:
    if not (verbs := list(_VERB.pattern.finditer(before, max(0, len(before) - _VERB_REACH)))):
        return ""
    verb, gap = verbs[-1], before[verbs[-1].end() :]
    if verb[0] in ("home", "taking") and len(verbs) > 1 and verb.start() - verbs[-2].end() < 8:
        verb = verbs[-2]  # "stop taking", "hold her home ..."
    is_of_another = _PARTICIPLE.search(verb[0]) and re.match(r" ?,| and\b", gap)
    is_of_another = is_of_another or _ENDS_REMARK.match(gap)
    is_in_reach = len(gap) < _LONGEST_GAP or "," in gap or "and" in gap
    if is_of_another or _BREAK.search(gap) or not is_in_reach:
        return ""
    if negation.is_denied(before[: verb.start()]):
        return _IF_DENIED.get(_VERB.title(verb), "")
    return _VERB.title(verb)


def _by_verb_after(after: str) -> str:
    if _REPLACED.match(after):
        return STOPPED
    verb = _VERB.pattern.search(after, 0, 70)
    opens = verb and _OPENS_REMARK.fullmatch(after, 0, verb.start())
    if verb and opens and _REST_OF_REMARK.match(after, verb.end()):
        return _VERB.title(verb)
    if not verb or not _PARTICIPLE.search(verb[0]) or _BREAK.search(after, 0, verb.start()):
        return ""
    return _VERB.title(verb) if _LEAD_TO_PASSIVE.fullmatch(after[: verb.start()].lstrip()) else ""


def _by_sentence(before: str, after: str) -> str:
    leading, trailing = _by_verb_before(before), _by_verb_after(after)
    # In "stop it given the creatinine", nothing is given.
    action = leading if leading and trailing in ("", GIVEN) else trailing
    if action == STOPPED and _NOT_REALLY_STOPPED.search(before + after):
        return CONTINUED
    if action in (STOPPED, BEGUN_HERE, STARTED, GIVEN):
        if temporality.past_time(before[-60:] + after.partition(";")[0][:60]):
            return {STOPPED: STOPPED_EARLIER, GIVEN: temporality.EARLIER}.get(action, CONTINUED)
    elif _TAKING.search(before) and temporality.past_time(before[-24:]):
        return STOPPED_EARLIER
    if action in ("", STARTED, BEGUN_HERE) and _INFUSED.search(f"{before[-16:]} {after[:16]}"):
        return GIVEN
    return action


@remembered
def drug_action(before: str, after: str, *, row: str, section: str) -> str:
    """By a status in the drug's own row, else its list's heading, else its sentence."""
    cell = _STATUS.pattern.search(row)
    if cell and cell[0].endswith("started"):  # "Started 2011 | Inactive"
        cell = _STATUS.pattern.search(row, cell.end()) or cell
    status = _STATUS.title(cell).removeprefix("status ")
    if status == STOPPED and section == "old drugs":
        return STOPPED_EARLIER
    if section == "stopped drugs" and _REORDERED.search(row):
        return CONTINUED
    if section == "given drugs":
        return GIVEN if status in ("", CONTINUED, STARTED, STOPPED_EARLIER) else status
    return status or _BY_SECTION.get(section) or _by_sentence(before, after)

"""Telling a result from a goal, a threshold, a reference range or a guideline's band."""

import re

from preprocess.measures import PRESSURES, Name
from preprocess.patterns import lazy, search_before
from preprocess.quantities import OR_MORE
from preprocess.results import Result

_GOAL = (
    r"(?<!\bat )(?<!above )(?<!below )(?<!within )(?<!over )(?<!near )(?<!off )(?:goals?|targets?)"
    r"|(?:goal|target) of|aim\w*|should|ideal\w*|thresholds?|cut-?offs?|keep|maintain|recommend\w*"
    r"|defined|criteri\w+|want|like|parameters?|permi[st]\w*|accept\w*|allow\w*|requires?"
    r"|diagnosed at"
)
_GOAL_IN_GAP = lazy(
    rf"\b(?:{_GOAL}|ref|reference|desir\w+|optimal|normal(?= range| value| is| ?:)|nl|[nr]r)\b"
    r"(?:(?!\b(?:but|now|current\w*|today|actual|last|result|value:|met)\b)[^,;)\]\t|\x01])*\Z"
    r"|^ (?:goal|target)[ \t|]+\Z",
    re.IGNORECASE,
)
_GOAL_BEFORE = lazy(
    rf"\b(?:{_GOAL}|if|unless|call for|example)\b:?(?: (?:an?|the|up|about|around|bp|htn"
    r"|hypertension|systolic|pressures?|range|your|his|her|for|of|is|to|get|see|home|fasting"
    r"|blood|h\w*globin|hgb|total|mean|morning|resting|serum))* \Z"
)
_RULE_BEFORE = lazy(
    rf"\b(?:{_GOAL}|if|unless|when(?:ever)?|until|hold|call|notify|prn|give|treat|seek|return|avoid"
    r"|p\.r\.n\.? ?|as needed|use|report (?:to|any)|phone|stop|go to|[ie][nx]clu[sd]\w+|checklist"
    r"|anything|alert"
    r"|adults?|patients|people|those|anyone|someone|parents?|eligib\w+|indicat\w+|guidelines?"
    r"|risk factors?|diagnos\w+ (?:of \w+ )?(?:is|requires)|normal|optimal|desirable)\b"
    r"(?:(?!(?<!\.n)\. )[^;\n])*\Z|[\[(] [\])][^\n]*\Z|☐[^\n☒]*\Z"
)
_BANDS = (
    r"(?:pre-?)?diabet\w+|optimal|desirable|borderline|(?:very )?high|normal|overweight|stage \w+"
    r"|(?:increased|high|low|moderate) risk|impaired|therapeutic|(?:good|poor|fair) control"
)
_BAND_BEFORE = lazy(rf"\b(?:{_BANDS}|obes\w+)(?: ?: *| +(?=[<>≤≥]))[<>≤≥= or/]*\Z", re.I)
_BAND_AFTER = lazy(
    r"(?: (?:or|and) \w+\b)?[ \t|:=)-]*"
    r"(?:(?:is|are) (?:considered|diagnostic|consistent|assoc|high|the)"
    r"|[?☐]|(?:no|n|n/a|not met|met|[01])(?![\w.]| [a-z])|may |give|\d+ ?u(?:nits?)?\b"
    rf"|indicat|suggest|means|consistent with (?:pre)?diab|(?:{_BANDS})\b(?! [a-z]))",
    re.IGNORECASE,
)
_GOAL_AFTER = lazy(r" (?:is (?:the|his|her|our|your) )?(?:goal|target)\b(?![ :]*[\w<>])", re.I)
SPREAD = lazy(
    r"\b(?:rang(?:ed|es|ing)|var\w+|r[au]n(?:s|ning)?|anywhere|been|between|stay\w+|in the)\b", re.I
)
_NORMAL_BMI = ("18.5 to 2", "18.5 and 2")
_SAME_GOAL = lazy(r" ?(?:to|and|or|-|\(|/) ?[<>]?", re.IGNORECASE)


def is_goal(text: str, name: Name, result: Result, gap: str, earlier: list[Result]) -> bool:
    """`gap` is the text since the name, or since the last of the `earlier` numbers after it."""
    quantity = result.quantity
    if quantity.bound == "<" or _GOAL_IN_GAP.search(gap) or _GOAL_AFTER.match(text, quantity.after):
        return True
    if earlier and earlier[-1].is_goal and _SAME_GOAL.fullmatch(gap):
        return True
    if not earlier and search_before(_GOAL_BEFORE, text, name.start, 40):
        return True
    if text.startswith(_NORMAL_BMI, quantity.start):
        return True
    if not (quantity.bound or quantity.is_range or gap.endswith("between ")):
        return False
    if _BAND_BEFORE.search(gap) or _BAND_AFTER.match(text, quantity.after):
        return True
    if search_before(_RULE_BEFORE, text, quantity.start, quantity.start - name.start + 70):
        return True
    if SPREAD.search(gap):
        return False
    if quantity.bound:
        is_cut_off = OR_MORE.match(text, quantity.after) or gap.rstrip().endswith(("≥", ">="))
        return bool(is_cut_off or earlier and not re.search("[a-z]", gap))
    if result.test in PRESSURES:  # beside an exact pressure in a table
        return bool(earlier and re.search(r"[\t|\n]|  ", gap) and not earlier[-1].quantity.is_range)
    low, high = result.values[0], result.values[-1]
    if result.test == "bmi":  # the title of a diagnosis: "BMI of 40.0-44.9, adult"
        return not (gap.endswith("of ") or text.startswith(", adult", quantity.end))
    if result.test == "glucose":
        return 54 <= low <= 82 and 95 <= high <= 141
    return result.test != "a1c" or bool(earlier) or not 6.1 < low < high

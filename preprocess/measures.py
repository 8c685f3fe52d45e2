"""Which test a name or a bare pressure pair speaks of."""

import re
from typing import NamedTuple

from noteio.types import Cue
from preprocess.patterns import lazy, search_before, stretches

PRESSURE, OTHER = "pressure", "other"
PRESSURES = (PRESSURE, "systolic", "diastolic")

_OTHER_TESTS = (
    r"v?hdl|vldl|trig\w*|tgs?|creat\w*|cre?|e?gfr|bun|urea|na|k|cl|co2|hco3|ca|sodium|potassium"
    r"|chloride|calcium|bicarb\w*|hgb|hb|ha?emoglobin|hct|ha?ematocrit|wbc|plt|platelets?|tsh|alt"
    r"|ast|alk|ck|cpk|inr|psa|albumin|protein|acr|microalbumin|ratio|apo ?b|lp|trop\w*|bnp|uric"
    r"|wt|weigh\w*|ht|height|hips?|neck|bsa|pulse|hr|p|rate|rr|resp\w*|temp\w*|t|spo2|o2"
    r"|sat(?:s|uration|(?=:? (?:\d\d|100)\b))"
    r"|ef|aged?|map|gap|ketones?|lactate|percentile|centile|%ile|score|particles?|velocit\w+"
    r"|gradient|risk|insulin|peptide|fructosamine|cuff size|code|loinc|cpt|icd|qty|room|pain"
    r"|cbc|chem|[bc]mp"
)
OTHER_TEST = lazy(rf"(?<![\w'/.])(?:{_OTHER_TESTS})\b(?!\.m)")
HEADINGS = lazy(
    rf"\b(?:{_OTHER_TESTS}|date|time|\w*a1c|ldl|(?:total )?chol\w*|tc|glu\w*|fb[sg]|bmi|[sd]?bp"
    r"|waist|blood pressure|systolic|diastolic)\b",
    re.IGNORECASE,
)
_HDL = lazy(r"hdl|good", re.IGNORECASE)
_HYPERTENSIVE_TO = lazy(r"hypertensive (?:(?:up |in)?to (?:the )?|in the )[12]\d\d", re.I)
_JOINED = lazy(
    r"(?:[ ,()\[\]:\"-]{1,3}(?:in|or|total|serum|calc\w*|direct|mean|bad|c)\b)*[ ,()\[\]:\"-]{1,3}",
    re.IGNORECASE,
)
_NOT_OF_BLOOD = lazy(
    r"\b(?:urin(?:e|ary|alysis)(?! output| cult| preg| drug| tox| micro| alb| acr)|u/?a|dipstick"
    r"|csf|cerebrospinal|lumbar puncture|(?:pleural|synovial|peritoneal|ascitic|pericardial) fluid)"
    r"\b(?:(?!blood|serum|plasma|finger|poc|[bc]mp|chem|sodium|\bna\b|creat|\bbun\b|\. |\n).)*\Z"
    r"|\b(?:est\w*\.? (?:av\w+|mean)|mean(?: plasma| blood| bld)?)\.? \Z"
)
_OTHER_ANALYTE = lazy(
    r"(?: \[[^\]]{1,24}\])?(?: in(?= ur| csf| body))?"
    r"[ ,(-]{0,3}(?:body|ur\b|urine|ua\b|csf|fluid|estimated|tabs?\b|tablets?|gel\b|chew|test strip"
    r"|6.phos|toler|challenge|infusion|management ind|particle|p\b|size|pattern|emboli|ratio"
    r"|to.h(?:ip|dl|eight)|hip\b|for.age)",
    re.IGNORECASE,
)
_OTHER_PRESSURE = lazy(
    r"\b(?:aort\w+|ao|lv|rv|la|ra|pa|pap|pasp|rvsp|lvedp|pcwp?|wedge|\w*ventric\w+|pulmonary"
    r"|atri(?:al|um)|\w*ocular|iop|ankle|toe|thigh|calf|tibial|pedis|abi|portal|intracranial|ven"
    r"|catheter|iliac|femoral|peak(?= syst)|end|psv|edv|[ice]ca|doppler"
    r"|umbilical|airway|bipap|tourniquet|sphincter)\b"
    r"(?!, )(?:[ :=,(-]+(?:arter\w+|systolic|diastolic|blood|pressures?|bp|was|were|is|of|at"
    r"|opening|root|measured|estimated|right|left|r|l|approximately|about|central|by))*[\s:=,(-]*\Z"
)
_OF_PRESSURE = lazy(r"\b(?:[sd]?bps?|pressures?|systolic|cuff)\b|\d/\d\d", re.IGNORECASE)
_OF_SUGAR = lazy(
    r"sugar|gluc|diabet|insulin|\b(?:t[12])?dm|a1c|metformin|glip|glyb|glim|lantus|glargine|\bbgs?\b"
    r"|\bfbs|finger|hypogly|hypergly|iddm|\blog\b|basal|cgm|dexcom|libre|mmol|mg/dl",
    re.IGNORECASE,
)
_OF_A_MEAL = lazy(r"fast|meter|wak|pre|prandial|^(?:am|morning) |\b(?:fs|bs|bms?)\b")
_OF_LIPIDS = lazy(r"chol|\b[lh]dl|lipid", re.IGNORECASE)
_AT_A_SITE = lazy(
    r"[^\s,;]*(?: mm ?hg)? (?:in|across|at) the (?:\w+ )?(?:aort|ventric|iliac|pulmonary|ankle)",
    re.IGNORECASE,
)
_READ_AS = lazy(
    r"(?:\b(?:was|is|now|at|gets?|got|reads?|reached|r[au]n\w*|from|to|then|mean|peak|rest|pre\S*"
    r"|post\S*|post \w+|rpt|am|pm|recorded|base\w*|av|avg|of|min|o|\d+)"
    r"|[\n.,;\x01\x02-]|^)[\s:|(!)]*\Z"
)
_PAIR = lazy(
    r"\d(?<![\w./]\d)\d\d?(?<!\D[0-4]\d)(?:'?s)?(?:(?: ?- ?| to )\d{2,3}(?:'?s)?(?: range)?)?"
    r"\)? ?(?:/|over)\s?\(?\d\d"
)
_SLASH, _OVER = lazy(r"/\s?\(?\d\d"), lazy(r"over\s?\(?\d\d")
_PAIR_COMPANY = lazy(
    r"\b(?:\w{0,2}bps?|b/p|b\.p|pressures?|vitals?|vs|vss|v/s|readings?|re-?check\w*|repeat\w*"
    r"|sitting|seated|standing|supine|lying|orthostat\w+|arms?|[rl]ue|[rl]a|cuff|manual\w*|home"
    r"|h(?:yper|ypo)tensi\w+|normotensive|htn|hr|pulse|p|heart rate|temp\w*|afeb(?:rile)?|rr|o/e|pe"
    r"|exam\w*|today|office|clinic|triage|arrival|mm ?\[?hg|systolic|wt|weight|bmi|average\w*)\b",
    re.IGNORECASE,
)
_OTHER_PAIR = lazy(
    r"(?:\b(?:advair|wixela|seretide|diskus|salmeterol|insulin|\w+[lu]in|\w+log|mix|nph|vision"
    r"|acuity|va|od|os|ou|score|rom|flexion|i/o|i&o|fhr|fht|dose|ratio|velocit\w+|size|lot|hctz?"
    r"|intake|output|ml|mg|bench)"
    r"|(?<![\w/])(?!b/p|v/s|o/e|f/u|s\w*/d|\w*/bp|bp/)[a-z]+/[a-z]+)"
    r"[ \t|:=()]*(?:(?:of|is|was) |\d+/\d+[\s|]+)*\Z"
)
_NEAR, _TOPIC, _PAIR_LENGTH = 70, 300, 24


class Name(NamedTuple):
    """Where a test is named. A pressure pair that stands alone has an empty name before it."""

    start: int
    end: int
    test: str  # one of the schema's TESTS, PRESSURE or OTHER
    is_weak: bool = False


def is_other_pressure(text: str, start: int) -> bool:
    """Whether the words around a place name a pressure that is not the arm's."""
    before = search_before(_OTHER_PRESSURE, text, start, 50)
    return bool(before or _AT_A_SITE.match(text, start, start + 50))


def _test(text: str, term: Cue) -> str:
    if term.kind == "measure":
        return term.value
    written = text[term.start : term.end].lower()
    if term.value == "HYPERLIPIDEMIA":
        return "hdl" if _HDL.match(written) else OTHER
    if _HYPERTENSIVE_TO.match(text, term.start):
        return PRESSURE
    endings = {"cholesterol": "cholesterol", "ldl": "ldl", "pressure": PRESSURE}
    test = endings.get(written.rpartition(" ")[2]) if term.kind == "mention" else None
    return f"weak {test}" if test else ""


def _checked(text: str, name: Name) -> Name:
    """The name, as another test's if the words around it say so."""
    if name.test in PRESSURES:
        is_other = is_other_pressure(text, name.start)
    else:
        is_other = bool(_OTHER_ANALYTE.match(text, name.end))
    written = text[name.start : name.end].lower()
    is_unit = written == "meter" and text[name.start - 1 : name.start] == "/"
    if is_unit or text[name.start : name.end] == "Tc":  # technetium
        return name._replace(test="")
    if written == "total":
        is_lipid = _OF_LIPIDS.search(text, max(0, name.start - _NEAR), name.end + _NEAR)
        return name if is_lipid else name._replace(test="")
    if not is_other and name.test in ("glucose", "cholesterol", "triglycerides"):
        reach = 120 if name.test == "glucose" else 20
        is_other = bool(search_before(_NOT_OF_BLOOD, text, name.start, reach))
    if name.test == "glucose" and name.is_weak and len(written) > 3 and not is_other:
        topic = text[max(0, name.start - _TOPIC) : name.end + 40]
        if not _OF_A_MEAL.search(written):  # "readings" are of what was last named
            before = _OF_PRESSURE.split(text[max(0, name.start - _TOPIC) : name.start])[-1]
            topic = before + text[name.start : name.end + 40]
        if _OF_SUGAR.search(topic):
            return name._replace(is_weak=False)
        return name if _OF_A_MEAL.search(written) else name._replace(test="")
    return name._replace(test=OTHER) if is_other else name


def _is_method(text: str, name: Name) -> bool:
    """As in "HbA1c, fingerstick"."""
    return text[name.start : name.start + 6].lower() == "finger"


def find_names(text: str, terms: list[Cue]) -> list[Name]:
    """The names of tests, with "Cholesterol, LDL" and "BP systolic" as one."""
    names: list[Name] = []
    for term in terms:
        if not (key := _test(text, term)):
            continue
        name = Name(term.start, term.end, key.removeprefix("weak "), key.startswith("weak "))
        last = names[-1] if names else None
        if last and name.start - last.end < 24 and _JOINED.fullmatch(text, last.end, name.start):
            is_one_cell = "  " not in text[last.end : name.start]
            for vague, exact in ((last, name), (name, last)) if is_one_cell else ():
                narrower = {
                    "cholesterol": ("cholesterol", "ldl", "hdl", OTHER),
                    PRESSURE: PRESSURES,
                }
                is_filler = vague.test == "glucose" and (vague.is_weak or _is_method(text, vague))
                if exact.test in narrower.get(vague.test, (vague.test,)) or is_filler:
                    is_weak = exact.is_weak and (vague.is_weak or is_filler)
                    name = Name(names.pop().start, name.end, exact.test, is_weak)
                    break
        names.append(name)
    return [checked for name in names if (checked := _checked(text, name)).test]


def pair_starts(text: str) -> list[int]:
    has_over = _OVER.search(text)
    places = [[0, len(text)]] if has_over else stretches(_SLASH, text, _PAIR_LENGTH)
    return [pair.start() for place in places for pair in _PAIR.finditer(text, *place)]


def is_pressure(text: str, start: int, *, follows_one: bool) -> bool:
    """Whether a pair that follows no name of a test stands among words of blood pressure."""
    if is_other_pressure(text, start) or search_before(_OTHER_PAIR, text, start, 30):
        return False
    return bool(
        follows_one
        or search_before(_READ_AS, text, start, 20)
        or _PAIR_COMPANY.search(text, max(0, start - _NEAR), start + 30)
    )

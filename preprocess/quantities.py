"""Numbers as notes write them, with their bounds, ranges and units, and their conversion."""

import re
from typing import NamedTuple

from preprocess.patterns import lazy, search_before
from preprocess.spelt_numbers import SPOKEN, figures_of

_UNITS = {
    "mg/dL": r"mgs? ?(?:/|per) ?d(?:l|ecilit\w+)|mg ?%|mg/100 ?ml|milligrams per decilit\w+",
    "mmol/mol": r"mmol ?/ ?mol",
    "mmol/L": r"mmol(?: ?/ ?l| per lit\w+)?(?! ?/)|(?-i:mM)",
    "g/L": r"g ?/ ?l",
    "%": r"%(?! ?ile)|per ?cent",
    "mmHg": r"mm ?(?:of |/)?\[?hg\]?|torr",
    "kg/m²": r"kg ?(?:/|per) ?\(?(?:sq\.? ?)?m(?:eter)?(?:\^?2|²|\(2\))?\)?|kg\.?m-2",
    "cm": r"(?:cms?|centimet\w+)(?!/| / ?s(?:ec)?\b|2|²| ?h2o)",
    "in": r"inch(?:es)?|\[in_i\]|\"|in(?! [a-z\x01])",
}
_UNIT = "|".join(f"(?P<u{index}>{unit})" for index, unit in enumerate(_UNITS.values()))
UNIT = lazy(rf"(?=[a-z%\"\[])(?<![a-z])(?:{_UNIT})(?![a-z])", re.IGNORECASE)
_OTHER_UNIT = lazy(
    r"[ -]{0,2}(?:(?:to|or) \d+ ?)?(?:(?:mg(?! ?/|%| per)|mcg|g|gm|grams?|units?|u"
    r"|[muµ]?iu|french|meq|[npuµ]mol|[npuµ]g|lbs?"
    r"|pounds?|kgs?|oz|y|yo|y/o|yrs?|years?|mos?|months?|wks?|weeks?|days?|hours?|(?-i:h|d|m)"
    r"|hrs?(?![ :=]*\d)|db|hz"
    r"|min|mins|minutes?|sec\w*|times|x(?! ?\d)|[ap]\.?m|o'clock|points?|pts|bpm|beats|ms|msec|ml"
    r"|cc|mm|cm|ft|feet|degrees?|tab\w*|caps?|doses?|puffs?|strips?|lancets?|refills?|readings"
    r"|occasions|encounters|visits|values|results|tests|checks|k?cal\w*|fold|percentile|centile|weekly)\b"
    r"|°|% ?ile)|['/]| ?m(?:g|mol) ?/",
    re.IGNORECASE,
)
_N = r"\d{1,4}(?:\.\d{1,3}|,\d{3}(?![\d,])|,\d\d?(?![\d,/]))?"
_QUANTITY = lazy(
    r"(?=\d)(?:(?<![\w./])|(?<=BP)|(?<=BMI|LDL|HDL|A1c))(?<![A-Za-z]\d-)"
    rf"(?P<low>{_N})(?P<decade>(?: ?')?s\b)?"
    r"(?:(?: ?%)?(?: ?- ?| to (?=\d+'?s?(?: range)? ?(?:/|over)))"
    rf"(?P<high>{_N})(?:'?s\b)?)?"
    r"(?:(?: ?mm ?hg| range)?\)? ?(?:/|over|\\)\s?\(?(?P<under>\d{2,3})(?:'?s\b)?"
    r"(?:(?:-| to )(?P<under_high>\d{2,3})(?:'?s\b)?(?![\d/%]))?)?"
    r"(?![\d/]|[.:]\d|-(?!\d+%)\d|st\b|nd\b|rd\b|th\b|\+\w)",
    re.IGNORECASE,
)
_SPOKEN = lazy(rf"(?P<low>{SPOKEN})(?: over (?P<under>{SPOKEN}))?(?![\w-])")
_BOUND = lazy(
    r"(?=[<≤>≥a-z])(?:(?P<below>[<≤]|\b(?:under|below|lte?|(?:less|lower) than(?: or equal to)?))"
    r"|(?<![-=>])(?!(?<=[\d)] )> )[>≥]"
    r"|\b(?:over|above|gte?|(?:greater|more|higher) than(?: or equal to)?"
    r"|exceed\w*"
    r"|at least|in excess of))(?: ?(?:/|or)? ?=)?\s?\Z"
)
OR_MORE = lazy(r" (?:or|and) (?:more|higher|greater|above|over)\b", re.IGNORECASE)
_OR_LESS = lazy(r" (?:or|and) (?:less|lower|below|under)\b", re.IGNORECASE)

# What a patient can have, in the standard unit.
_POSSIBLE = {
    "a1c": (3, 22), "glucose": (10, 2500), "cholesterol": (40, 1500), "ldl": (1, 1200),
    "hdl": (3, 200), "triglycerides": (10, 9999), "bmi": (10, 100), "waist": (18, 90),
    "systolic": (50, 300), "diastolic": (20, 200),
}  # fmt: skip
# mg/dL in one mmol/L, and the number below which a bare one is in mmol/L.
_MOLAR = {
    "glucose": (18.0, 35), "cholesterol": (38.67, 20), "ldl": (38.67, 15), "hdl": (38.67, 5),
    "triglycerides": (88.57, 25),
}  # fmt: skip


class Quantity(NamedTuple):
    """A number, a range or a pressure pair. `after` is the offset past its unit."""

    start: int
    end: int
    after: int
    numbers: tuple[tuple[int, int, str], ...]  # one, or the ends of a range, with their offsets
    under: int | None  # the second of a pair; of a range, its top
    unit: str  # one of _UNITS, "other" or ""
    bound: str  # "<", ">" or ""
    is_range: bool
    is_rough: bool  # "the 150s", or the mean or the extreme of several


def unit_of(match: re.Match[str] | None) -> str:
    return list(_UNITS)[int(match.lastgroup[1:])] if match and match.lastgroup else ""


def find_quantity(text: str, start: int, end: int) -> Quantity | None:
    """The first quantity that starts in a stretch of text."""
    match = _QUANTITY.search(text, start, end + 24)
    if not match or match.start() >= end:
        return None
    after = match.end()
    written = UNIT.match(text, after + (text[after : after + 1] in (" ", "-")))
    if unit := unit_of(written):
        after = written.end() if written else after
    elif other := _OTHER_UNIT.match(text, after):
        unit, after = "other", other.end()
    if sign := search_before(_BOUND, text, match.start(), 28):
        bound = "<" if sign["below"] else ">"
    else:
        is_more = text.startswith("+", after) or OR_MORE.match(text, after)
        bound = ">" if is_more else "<" if _OR_LESS.match(text, after) else ""
    numbers = tuple((*match.span(part), match[part]) for part in ("low", "high") if match[part])
    under = max(int(match["under"]), int(match["under_high"] or 0)) if match["under"] else None
    is_range = bool(match["high"] or match["under_high"])
    return Quantity(
        *match.span(), after, numbers, under, unit, bound, is_range, bool(match["decade"])
    )


def find_spoken(text: str, start: int, end: int) -> Quantity | None:
    """The first result in words. A single word is more often a count."""
    match = _SPOKEN.search(text, start, end)
    if not match or match[0].isalpha() or match.end() == end:
        return None
    if search_before(_BOUND, text, match.start(), match.start() - start) or _OTHER_UNIT.match(
        text, match.end()
    ):
        return None
    number = (*match.span("low"), figures_of(match["low"]))
    under = int(float(figures_of(match["under"]))) if match["under"] else None
    return Quantity(*match.span(), match.end(), (number,), under, "", "", False, False)


def _likely_unit(test: str, number: float, *, is_whole: bool) -> str:
    if test == "a1c":
        return "mmol/mol" if number >= 25 and is_whole else "%"
    if test == "waist":
        return "cm" if number > 65 else "in"
    if test in _MOLAR:
        most = _MOLAR[test][1] * (2 / 3 if is_whole else 1)
        return "mmol/L" if number < most else "mg/dL"
    return ""


def convert(test: str, written: str, unit: str) -> float | None:
    """A number in its test's standard unit; None if the unit or the value cannot be the test's."""
    number = float(re.sub(r",(?=\d{3})", "", written).replace(",", "."))
    if written[0] == "0" and written[1:2].isdigit():  # a time or a code
        return None
    if unit == "in" and test != "waist":  # a preposition, or a closing quotation mark
        unit = ""
    if test == "a1c" and number < 0.2 and not unit:
        number, unit = number * 100, "%"
    match test, unit or _likely_unit(test, number, is_whole=written.isdigit()):
        case "a1c", "mmol/mol" | "mmol/L" if number >= 15:  # mmol/L is a common slip for mmol/mol
            number = round(number * 0.09148 + 2.152, 1)
        case "waist", "cm":
            number /= 2.54
        case _, "mmol/L" if test in _MOLAR:
            number *= _MOLAR[test][0]
        case _, "g/L" if test in _MOLAR:
            number *= 100
        case _, "mg/dL" if test in _MOLAR:
            pass
        case ("a1c", "%") | ("waist", "in") | ("bmi", "kg/m²" | ""):
            pass
        case "systolic" | "diastolic", "mmHg" | "" if number.is_integer():
            pass
        case _:
            return None
    least, most = _POSSIBLE[test]
    return round(number, 2) if least <= number <= most else None

"""Negation, for terms, verbs, smoking and relatives alike. Text is in lower case."""

from preprocess.patterns import WORD_START, lazy
from preprocess.phrases import last_match, phrases, whole_words

_PHRASES = phrases("negation")
FILLERS = rf"(?:{_PHRASES['filler']}\W{{1,3}})*"
_DENIAL = whole_words(_PHRASES["denial"])
_DENIED = lazy(rf"{WORD_START}{_PHRASES['denial']}(?:[ -]|(?<=denies): ?){FILLERS}$")
_DENIED_AFTER = lazy(f" {_PHRASES['later_denial']}")
_DENIED_LIST = lazy(
    rf"\b{_PHRASES['list_denial']}\b(?!.*\b{_PHRASES['list_end']}\b"
    r"|.{12,}(?<!or )\b(?:h/o|hx|history)\b)[\w ,/'()-]*$"
)
_SCOPE_END = lazy(
    rf";|: (?:denies|none?|no),|(?<!denies)(?<!for)(?<!of):|\b{_PHRASES['scope_end']}\b"
)
_EXCEPTED = lazy(rf"\b{_PHRASES['exception']} (?:\w+ )?$")
_REACH = 80


def scope(before: str) -> str:
    """The end of a text, as far back as a denial or a doubt can stand."""
    end = last_match(_SCOPE_END, before)
    return (before[end.end() :] if end else before).replace(":", "")


def has_denial(text: str) -> bool:
    return bool(_DENIAL.search(text))


def is_denied(before: str, after: str = "") -> bool:
    """Whether what stands between the two sides is itself denied."""
    if after.startswith(" until"):  # "not diabetic until this stay"
        return False
    return bool(_DENIED.search(before[-_REACH:]) or _DENIED_AFTER.match(after))


def is_in_denied_list(clause: str) -> bool:
    return bool(_DENIED_LIST.search(clause))


def is_excepted(before: str) -> bool:
    return bool(_EXCEPTED.search(before[-_REACH:]))

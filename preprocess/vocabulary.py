"""Finding the vocabulary's names in a text, also misspelt, run together or known by their stem."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from noteio.errors import InputError
from noteio.schema import DRUGS, Label
from noteio.text import WORD_BYTES, find_words, lower_case, sentence_around
from noteio.types import Cue
from preprocess.patterns import lazy
from preprocess.phrases import read_data

KINDS = ("drug", "mention", "lookalike", *read_data("vocabulary")["triggers"])
MOST_TERMS = 50_000  # in one note; a thousand pages of templates hold fewer
LOOKALIKE = "a lookalike, not the thing itself"

_PART = re.compile(r"[a-zβ]+(?:1c)?|\d+")
_JOINT = r"(?:[ /()-]|\n(?!(?-i:[A-Z][a-z]))){0,3}"  # a capital starts a new line of a list
_COMBINING = re.compile(
    r"(?: [a-z]+(?:ate|ium|ide)| hcl| phos| besy| mal| succ| pot| [ecx][rl])?"
    r"(?: ?[-/] ?|\+| [\d.]+ ?(?:mg)?[-/]| [\d.]+ mg / )",
    re.IGNORECASE,
)
_THIAZIDE_SUFFIX = re.compile(r" hct\b| hctz(?= \d+[/-]\d)", re.IGNORECASE)
# "Diovan 160/12.5" is the combination tablet: no other partner comes in that strength.
_THIAZIDE_DOSE = re.compile(r" \d{2,3}/12\.5\b")
_WITH_THIAZIDE = (Label.parse("ARB"), Label.parse("ACE inhibitor"))
_SHORTEST_FUZZY, _SHORTEST_TWO_SLIPS, _SHORTEST_GLUED, _LONGEST_WORD = 7, 10, 8, 48
_LONGEST_PHRASE = 72


class Term(NamedTuple):
    """A name. `value` is a drug's generic name or a lookalike's tag; a class name has none."""

    name: str
    kind: str
    label: Label | None = None
    value: str = ""
    third: Label | None = None  # of a tablet with three classes
    company: re.Pattern[str] | None = None  # what a weak trigger needs in its sentence


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",")]


@cache
def terms() -> list[Term]:
    data = read_data("vocabulary")
    found = []
    for classes, drugs in DRUGS["drugs"].items():
        for drug in drugs:
            names = _names(drug.lstrip("*="))
            generic = "" if drug.startswith("*") else names[0].lower()
            parts = classes.split("+")
            label, third = Label.parse("+".join(parts[:2])), next(map(Label.parse, parts[2:]), None)
            found += [Term(n, "drug", label, generic, third) for n in names[drug.startswith("=") :]]
    for tag, listed in data["mentions"].items():
        found += [Term(name, "mention", Label.parse(tag)) for name in _names(listed)]
    for kind, listed in data["triggers"].items():
        found += [Term(name, kind) for name in _names(listed)]
    for kind, weak in data["weak"].items():
        company = re.compile(weak["with"], re.DOTALL)
        found += [Term(name, kind, company=company) for name in _names(weak["names"])]
    for test, listed in read_data("values")["names"].items():
        found += [Term(name, "measure", value=test) for name in _names(listed)]
    for tag, listed in data["lookalikes"].items():
        found += [Term(name, "lookalike", value=tag) for name in _names(listed)]
    return found


def holds_name_of(tag: str, words: str) -> bool:
    """Whether a disease's name is part of some words."""
    listed = read_data("vocabulary")["mentions"].get(tag)
    return bool(listed) and any(name.lower() in words.lower() for name in _names(listed))


class _Index:
    """Terms by their first word, so that a text costs one dictionary look-up a word."""

    def __init__(self) -> None:
        self.phrases: dict[str, list[tuple[list[str], Term]]] = defaultdict(list)
        self.words: dict[str, Term] = {}
        for term in terms():
            parts = _PART.findall(term.name.lower())
            if len(parts) == 1:
                self.words[parts[0]] = term
            else:
                first = next(part for part in parts if not part.isdigit())
                self.phrases[first].append((parts, term))
                if (joined := "".join(parts)).isalpha():
                    self.words.setdefault(joined, term)
        self.by_initial: dict[str, list[str]] = defaultdict(list)
        for word, term in self.words.items():
            if len(word) >= _SHORTEST_FUZZY and term.name.isalpha():
                self.by_initial[word[0]].append(word)
        self.not_slips = set(Path(__file__).with_name("not_slips.txt").read_text("utf-8").split())
        self.stems = DRUGS["stems"]
        self.pairs = {term.label for term in terms() if term.label and term.label.second}


_index = cache(_Index)


def _guess(word: str) -> tuple[int, int, Term] | None:
    """The term that an unlisted word most likely is or holds, and where in the word."""
    index = _index()
    if not _SHORTEST_FUZZY - 1 <= len(word) <= _LONGEST_WORD or word in index.not_slips:
        return None
    slips = 2 if len(word) >= _SHORTEST_TWO_SLIPS else 1
    choices = index.by_initial[word[0]]
    if near := process.extractOne(word, choices, scorer=OSA.distance, score_cutoff=slips):
        term = index.words[near[0]]
        # Brands lie close to ordinary words and to each other, so a slip must be small and late.
        is_brand = term.kind == "drug" and term.name[0].isupper()
        if is_brand and (len(word) < _SHORTEST_FUZZY or near[1] > 1 or word[:3] != near[0][:3]):
            return None
        return 0, len(word), term
    for length in range(len(word) - 2, _SHORTEST_GLUED - 1, -1):
        for start in (0, len(word) - length):
            if glued := index.words.get(word[start : start + length]):
                return start, start + length, glued
    for stem, drug_class in index.stems.items():
        if word.endswith(stem) and len(word) > len(stem) + 2:
            return 0, len(word), Term(word, "drug", Label.parse(drug_class), word)
    return None


class _Phrase(NamedTuple):
    lead: int  # characters before its first word, which are digits
    last: str  # its last part. Few patterns get as far as being compiled
    pattern: re.Pattern[str]
    term: Term


class _Entry(NamedTuple):
    phrases: list[_Phrase]  # longest first
    alone: tuple[int, int, Term] | None


@lru_cache(maxsize=2**14)
def _look_up(word: str) -> _Entry | None:
    index, phrases = _index(), []
    for parts, term in sorted(index.phrases.get(word, []), key=lambda p: -len(p[1].name)):
        pattern = lazy(_JOINT.join(parts) + r"(?![a-z\d])", re.IGNORECASE)
        phrases.append(_Phrase(term.name.lower().index(word), parts[-1], pattern, term))
    alone = (0, len(word), index.words[word]) if word in index.words else _guess(word)
    return _Entry(phrases, alone) if phrases or alone else None


@lru_cache(maxsize=2**16)
def _may_be_known(letters: bytes) -> bool:
    word = letters.decode(WORD_BYTES)
    return bool(_look_up(word) or (word[-1] == "a" and _look_up(f"{word}1c")))


def _cue(text: str, start: int, end: int, term: Term) -> Cue:
    reason = LOOKALIKE if term.kind == "lookalike" else ""
    if term.company:
        first, last = sentence_around(text, start, end, before=80, after=80)
        reason = "" if term.company.search(text[first:last].lower()) else "nothing said of it"
    return Cue(start, end, term.kind, term.label, term.value, reason)


def _matches(text: str) -> Iterator[Cue]:
    covered, lowered = 0, lower_case(text)
    for at, end in find_words(lowered, _may_be_known):
        end += 2 * lowered.startswith("1c", end)
        if at < covered or not (entry := _look_up(lowered[at:end])):
            continue
        near = lowered[at : at + _LONGEST_PHRASE]
        for lead, last, pattern, term in entry.phrases:
            if last in near and at - lead >= covered and (phrase := pattern.match(text, at - lead)):
                cue = _cue(text, *phrase.span(), term)
                break
        else:
            if not entry.alone:
                continue
            start, end, term = entry.alone
            cue = _cue(text, at + start, at + end, term)
        covered = cue.end
        yield cue
        if term.third:
            yield cue._replace(label=term.third)


def _combined(text: str, first: Cue, second: Cue) -> Cue | None:
    """`lisinopril/HCTZ` as one cue. Pairs that no tablet holds, such as `ASA/statin`, stay two."""
    if not (first.label and second.label and first.value and second.value) or first.label.second:
        return None
    label = Label.of("MEDICATION", first.label.value, second.label.value)
    joined = _COMBINING.fullmatch(text, first.end, second.start) or (
        second.start == first.end + 1 and _THIAZIDE_SUFFIX.match(text, first.end)
    )
    if joined and label in _index().pairs and label.value != "aspirin":
        return Cue(first.start, second.end, "drug", label, f"{first.value}-{second.value}")
    return None


def find_terms(text: str) -> list[Cue]:
    """The longest term at each place, in the order of the text."""
    cues: list[Cue] = []
    for cue in _matches(text):
        if len(cues) == MOST_TERMS:
            raise InputError(f"over the limit of {MOST_TERMS:,} names of diseases, drugs and tests")
        both_drugs = cues and cue.kind == cues[-1].kind == "drug"
        if both_drugs and (combination := _combined(text, cues[-1], cue)):
            cues[-1] = combination
        elif cue.label and cue.label in _WITH_THIAZIDE and _THIAZIDE_DOSE.match(text, cue.end):
            cues.append(cue._replace(label=Label.of("MEDICATION", cue.label.value, "diuretic")))
        elif text[cue.start : cue.end].lower() != "hct":  # alone, it is the hematocrit
            cues.append(cue)
    return cues

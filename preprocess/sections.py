"""Section headings, what kind of section each one opens, and where a list under one ends."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from operator import itemgetter

from noteio.types import Cue, Section
from preprocess.phrases import Choice, phrases
from preprocess.relatives import RELATIVE

KINDS = tuple(phrases("sections"))
_DRUG_LISTS = ("stopped drugs", "old drugs", "new drugs", "given drugs")
_LEAD_INS = ("negatives", "differential", "warnings", *_DRUG_LISTS)  # these may be long
# These change the meaning of what they hold, so they end early rather than late.
_CLOSED = ("family", "allergies", "reminders", *_LEAD_INS)

_KIND = Choice(phrases("sections"), KINDS)
_LINE_HEADING = re.compile(
    r"\n[ \t•*#=>\[-]{0,8}([A-Za-z](?:[A-Za-z/&',]|911| (?! )|-(?=\w)){0,100}+)"
    r"(?:\([^)\n]{0,40}\) ?)?(:|(?=[ \t*=\]-]*\n)|- |(?=\t|  ))"
)
_WORDS_BEFORE_COLON = re.compile(r"(?:[A-Za-z/&]+ ){0,3}[A-Za-z/&]+$")
_PARAGRAPH_END = re.compile(r"[^\s=*\]-][ \t]*\n[ \t]*\n")
_FIRST_LINE = re.compile(r"[ \t]*[^\s][^\n]{0,400}\n")
_BULLETS = re.compile(r"\s*\n(?:[ \t]*[•*-][^\n]*\n?(?:(?:[ \t]+\S|[a-z])[^\n]*\n?)*+)++")
_OF_A_RELATIVE = re.compile(r"(?:first )?name|age|living|deceased|cause|health issues", re.I)
_START = itemgetter(0)
_LONGEST_HEADING, _MOST_WORDS, _WRAPPED_LENGTH = 41, 4, 58


@lru_cache(maxsize=4096)
def _kind(heading: str) -> str:
    return _KIND.title(_KIND.pattern.fullmatch(heading.lower().strip()))


def _line_heading(match: re.Match[str]) -> Section | None:
    """Any short words before a colon. Without one, only a known heading that stands apart."""
    name, has_colon = match[1].strip(), match[2] == ":"
    is_short = len(name) <= _LONGEST_HEADING and (has_colon or name.count(" ") < _MOST_WORDS)
    is_cell = not match[2] and match.string[match.end() : match.end() + 80].partition("\n")[
        0
    ].strip(" \t*=]-")
    kind = _kind(name) if name[0].isupper() or is_short else ""
    if kind in _LEAD_INS or kind == "drugs" and name.split()[0].isupper():
        is_heading = has_colon or not is_cell or "medic" in name.lower()
    else:
        is_heading = is_short and (has_colon or bool(kind and not is_cell))
    return Section(match.start(1) - 1, match.end() - 1, kind) if is_heading else None


def _headings(text: str) -> list[Section]:
    """Headings that start a line, of any kind, and those of a known kind within a line."""
    lines = map(_line_heading, _LINE_HEADING.finditer("\n" + text))
    found = {heading.body: heading for heading in lines if heading}
    for colon in re.finditer(":", text):
        if colon.end() in found:
            continue
        words = _WORDS_BEFORE_COLON.search(text, max(0, colon.start() - 32), colon.start())
        heading = words[0] if words else ""
        while heading and not (heading[0].isupper() and len(heading) > 1 and _kind(heading)):
            heading = heading.partition(" ")[2]
        if heading:
            found[colon.end()] = Section(colon.start() - len(heading), colon.end(), _kind(heading))
    return sorted(found.values())


def _end_of_closed(text: str, section: Section, limit: int) -> int | None:
    """A blank line or its last bullet ends it; so does its own line, unless that is continued."""
    line = _FIRST_LINE.match(text, section.body, limit)
    if line and text[section.body - 1] in ": ":
        is_long = line.end() - section.start > _WRAPPED_LENGTH and not line[0].endswith(".\n")
        goes_on = line[0].endswith(",\n") or text[line.end() : line.end() + 1].islower()
        is_wrapped = goes_on if section.kind in _LEAD_INS else is_long
        if not (is_wrapped or RELATIVE.search(text, line.end(), line.end() + 24)):
            return line.end()
    if section.kind in _LEAD_INS and (bullets := _BULLETS.match(text, section.body, limit)):
        return bullets.end()
    for paragraph in _PARAGRAPH_END.finditer(text, section.body, limit):
        following = text[paragraph.end() : paragraph.end() + 60].lstrip().partition("\n")[0]
        if not (section.kind == "family" and RELATIVE.search(following)):
            return paragraph.end()
    return None


def _is_item(text: str, label: Section, section: Section, terms: list[Cue]) -> bool:
    """Whether words before a colon are only an item of the closed section that they stand in."""
    line = text[label.start : label.body + 60].partition("\n")[0]
    if section.kind == "family" and (RELATIVE.search(line) or _OF_A_RELATIVE.match(line)):
        return True
    is_block = not re.search(r"\w", text[section.body : section.body + 80].partition("\n")[0])
    term = bisect_left(terms, (label.start,))
    names_term = term < len(terms) and terms[term].start < label.body
    has_value = bool(line[label.body - label.start :].strip())
    return is_block and (names_term or (section.kind in _DRUG_LISTS and has_value))


def find_sections(text: str, terms: list[Cue]) -> list[Section]:
    sections = [Section(0, 0, "")]
    for heading in [*_headings(text), None]:
        last = sections[-1]
        if last.kind in _CLOSED:
            end = _end_of_closed(text, last, heading.start if heading else len(text))
            if end is not None:
                sections.append(last := Section(end, end, ""))
        if not heading:
            break
        # An unknown heading is a label within the section, as `Lungs:` or `Father:`.
        if heading.kind or (last.kind in _CLOSED and not _is_item(text, heading, last, terms)):
            sections.append(heading)
    return sections


def section_at(sections: list[Section], offset: int) -> Section:
    return sections[bisect_right(sections, offset, key=_START) - 1]

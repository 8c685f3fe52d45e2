"""Section headings and what kind of section each one opens."""

import re
from bisect import bisect_right
from functools import lru_cache

from noteio.types import Section

_KINDS = {
    "family": r"(?:family|fam)(?: medical| cardiac)? ?(?:history|hx|h/o)?|fm?hx?",
    "social": r"(?:\w+ ?(?:/|and|&) ?)?(?:social|soc|personal|shx?\b).*|habits|lifestyle",
    "allergies": r"(?:drug |medication |known )?(?:allerg(?:y|ies)|all|adrs?|intolerances?)(?:\W.*)?",
    "old drugs": r"(?:prior|previous|past|discontinued|stopped|inactive) (?:medications?|meds|trials)",
    "discharge drugs": r"(?:discharge|d/?c) (?:medications?|meds)|(?:medications?|meds) \w+ discharge",
    "drugs": r"(?:\w+ ){0,3}(?:medications?|meds|medicines)(?: .*)?|dhx?|drug history|rx",
    "plan": r".*\b(?:plans?|recommendations?|recs|instructions|disposition|treatment)\b.*|a ?[/&] ?p|p",
    "assessment": r".*\b(?:assessment|impressions?|diagnos[ie]s|conclusions?)\b.*|imp|dx|a",
    "past": r"(?:past|medical|surgical) .*|p[ms]hx?|(?:active )?problems?(?: list)?|background",
    "story": r".*\b(?:present(?:ing)? illness|complaint|course|indications?|reason)\b.*|hpi|hpc|cc|s"
    r"|history|subjective",
    "systems": r"review of s\w+|ros",
    "exam": r".*\b(?:exam|examination|vitals?)\b.*|pe|o/e|o|vs|objective",
    "results": r".*\b(?:labs?|laboratory|results|data|studies|investigations|imaging)\b.*",
    "procedure": r".*\b(?:procedures?|operations?|findings|technique)\b.*",
}
_KIND = re.compile("|".join(f"({pattern})" for pattern in _KINDS.values()))
_HEADING = re.compile(
    r"[\n. ](?:(?<=\n)[ \t•*#-]{0,8}([A-Za-z][A-Za-z/&' ]{0,40}+)(?::|(?=\n)|- )"
    r"|(?<=[. ] )([A-Z][A-Za-z/&' ]{0,40}+):)"
)
_RELATIVE = re.compile(
    r"\b(?:(?:grand)?(?:fa|mo)ther|brother|sister|sibling|son|daughter|[mp]aternal)"
)
_PARAGRAPH_END = re.compile(r"\S[ \t]*\n[ \t]*\n")
# These say nothing about the patient, so they end early rather than late.
FOREIGN_KINDS = ("family", "allergies")


@lru_cache(maxsize=4096)
def _kind(heading: str) -> str:
    match = _KIND.fullmatch(heading)
    return list(_KINDS)[match.lastindex - 1] if match and match.lastindex else ""


def find_sections(text: str) -> list[Section]:
    sections = [Section(0, 0, "")]

    def close_foreign_section(before: int) -> None:
        last = sections[-1]
        if last.kind in FOREIGN_KINDS and (end := _PARAGRAPH_END.search(text, last.body, before)):
            sections.append(Section(end.end(), end.end(), ""))

    for match in _HEADING.finditer("\n" + text):
        heading = (match[1] or match[2]).strip()
        start, body = match.start(1 if match[1] else 2) - 1, match.end() - 1
        kind, has_colon = _kind(heading.lower()), match[0].endswith(":")
        if not has_colon and (not kind or heading.count(" ") > 3):
            continue
        if not kind:
            current = sections[-1].kind
            if current == "family" and _RELATIVE.search(heading.lower()):
                continue
            if current and current not in FOREIGN_KINDS:
                continue  # a label inside a section, as `Lungs:`
        close_foreign_section(start)
        sections.append(Section(start, body, kind))
    close_foreign_section(len(text))
    return sections


def section_at(sections: list[Section], offset: int) -> Section:
    return sections[bisect_right(sections, offset, key=lambda section: section.start) - 1]

"""The i2b2 XML formats: gold (document tags), complete (nested evidence) and flat (MAE)."""

import html
import re
from collections import Counter, defaultdict
from typing import Any, cast

from lxml import etree

from noteio.dates import record_date
from noteio.errors import InputError
from noteio.schema import CONTINUING, TIMES, VALUES, Label, canonical, ordered_times
from noteio.types import Evidence, Note, Tag

_EDGES = " \t\r\n\xa0.,;:-*•"


def patient_of(name: str) -> str:
    """The patient in a name of the form `PATIENT-RECORD`, else nothing."""
    match = re.fullmatch(r"(\d+)-\d+", name)
    return match[1] if match else ""


def parse_xml(data: bytes, source: str) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        # lxml's own message can quote the note.
        raise InputError(f"{source}: not well-formed XML at line {error.lineno}") from None
    tree = root.getroottree()
    if cast(Any, tree.docinfo).doctype and b"<!ENTITY" in etree.tostring(tree):
        raise InputError(f"{source}: declares XML entities, which are never expanded")
    return root


def _tag_elements(root: etree._Element) -> list[etree._Element]:
    return [element for element in root.iterfind("TAGS/*") if element.tag in VALUES]


def _label_and_time(element: etree._Element) -> tuple[Label, str]:
    attributes = cast(dict[str, str], element.attrib)
    label = Label.from_attributes(element.tag, attributes)
    return label, canonical(attributes.get("time", "")) if label.has_time else ""


def read_document_tags(data: bytes, source: str) -> tuple[str, set[Tag]]:
    """The text, and the tags as the official scorer sees them: `continuing` is not expanded."""
    root = parse_xml(data, source)
    if root.find("TAGS") is None:
        raise InputError(f"{source}: has no TAGS element")
    elements = _tag_elements(root)
    document_level = [element for element in elements if element.get("start") is None]
    tags = {Tag(*_label_and_time(element)) for element in document_level or elements}
    return root.findtext("TEXT", ""), tags


def unescaped(text: str) -> str:
    return re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)


def _place(element: etree._Element, text: str) -> tuple[int, int] | None:
    """Where evidence stands: at its offsets if its text agrees, else where its text is found."""
    try:
        start, end = int(element.get("start", "")), int(element.get("end", ""))
    except ValueError:
        start = end = -1
    words = unescaped(element.get("text", "")).split()
    agrees = not words or "".join(words) == "".join(unescaped(text[start:end]).split())
    if not (0 <= start < end <= len(text) and agrees):
        if not words:
            return None
        pattern = r"(?<!\w)" + r"\s*".join(map(re.escape, words)) + r"(?!\w)"
        found = [match.span() for match in re.finditer(pattern, text)]
        if not found or (start < 0 and len(found) > 1):
            return None
        start, end = min(found, key=lambda span: abs(span[0] - start))
    span = text[start:end]
    start, end = end - len(span.lstrip(_EDGES)), start + len(span.rstrip(_EDGES))
    return (start, end) if start < end else None


def _expand(time: str) -> tuple[str, ...]:
    return TIMES if time == CONTINUING else (time,)


def read_note(data: bytes, source: str, name: str, skipped: Counter[str] | None = None) -> Note:
    """Read any of the three formats. Evidence that cannot be used is counted in `skipped`."""
    return note_of(parse_xml(data, source), source, name, Counter() if skipped is None else skipped)


def note_of(root: etree._Element, source: str, name: str, skipped: Counter[str]) -> Note:
    if str(root.tag).startswith("{http://hl7.org/fhir}"):
        raise InputError(f"{source}: is FHIR as XML, which is not read; export it as JSON")
    body = root.find("TEXT")
    if body is None or len(body):
        raise InputError(f"{source}: needs a TEXT element that holds plain text")
    text = body.text or ""

    places: dict[tuple[Label, str], set[tuple[int, int]]] = {}
    times_of: dict[tuple[int, int, Label], set[str]] = defaultdict(set)
    for element in _tag_elements(root):
        # Nested evidence supports its document tag, whatever one annotator called it.
        label, time = _label_and_time(element)
        is_flat = element.get("start") is not None or element.get("text") is not None
        found = set()
        for marked in [] if label.is_default else [element] if is_flat else list(element):
            if not label.is_known:
                skipped["unknown label"] += 1
            elif label.has_time and time not in (*TIMES, CONTINUING):
                skipped["no usable time"] += 1
            elif place := _place(marked, text):
                found.add(place)
                times_of[*place, label].update(_expand(time))
            else:
                skipped["not found in the text"] += 1
        for single in _expand(time):
            places.setdefault((label, single), set()).update(found)

    def evidence(label: Label, place: tuple[int, int]) -> Evidence:
        return Evidence(*place, label, ordered_times(times_of[*place, label]))

    tags = tuple(
        Tag(label, time, tuple(evidence(label, place) for place in sorted(found)))
        for (label, time), found in places.items()
    )
    return Note(name, text, patient_of(name), record_date(text), tags)

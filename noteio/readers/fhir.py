"""FHIR R4 resources that hold a note, alone or in a Bundle, as rows."""

import re
from collections import ChainMap
from collections.abc import Iterator, MutableMapping
from typing import Any

from noteio.errors import InputError
from noteio.readers.documents import attachment_text
from noteio.readers.files import Failure, Notice
from noteio.readers.layout import html_text
from noteio.readers.tables import Row

_MEDIA = ("text/plain", "html", "rtf", "wordprocessingml", "xml", "text/")  # the best first
_DATES = (
    "content.attachment.creation", "date", "context.period.start",
    "effectiveDateTime", "effectivePeriod.start", "issued",
)  # fmt: skip
_TYPES = (
    "type.text", "type.coding.display", "type.coding.code",
    "code.text", "code.coding.display", "code.coding.code",
)  # fmt: skip
_NO_NOTE = Notice("FHIR resources passed over, as they hold no note")

Resources = MutableMapping[str, Any]  # by the references that lead to them


def _all(value: Any, path: str) -> list[Any]:
    found = [value]
    for name in path.split("."):
        values = [item[name] for item in found if isinstance(item, dict) and name in item]
        found = [item for each in values for item in (each if isinstance(each, list) else [each])]
    return found


def _first(value: Any, *paths: str) -> str:
    found = (item for path in paths for item in _all(value, path))
    return next((str(item) for item in found if isinstance(item, str | int) and item != ""), "")


def _patient(resource: Any, others: Resources) -> str:
    reference = _first(resource, "subject.reference")
    if reference.startswith("#"):  # such an id holds only within its resource
        return _first(others.get(reference), "identifier.value")
    if named := re.search(r"(?:^|/)Patient(?:/|\?identifier=(?:[^|]*\|)?)([^/]+)", reference):
        return named[1]
    known = _first(others.get(reference), "id") or reference.removeprefix("urn:uuid:")
    return known or _first(resource, "subject.identifier.value")


def _text(attachments: list[Any], others: Resources, place: str) -> str:
    """Attachments of several types are one document in several forms; of one type, its pages."""
    forms: dict[int, list[tuple[str, str]]] = {}
    for attachment in attachments:
        url = _first(attachment, "url")
        held = others.get(url) or others.get(url.removeprefix("/").partition("/_history/")[0])
        media = _first(attachment, "contentType") or _first(held, "contentType") or _MEDIA[0]
        rank = next((n for n, name in enumerate(_MEDIA) if name in media.lower()), len(_MEDIA))
        data = _first(attachment, "data") or _first(held, "data")
        forms.setdefault(rank, []).append((data, media))
    for rank, pages in sorted(forms.items()):
        if rank < len(_MEDIA) and all(data for data, _ in pages):
            return "\n\n".join(attachment_text(*page, place) for page in dict.fromkeys(pages))
    if any(_first(item, "url") and not _first(item, "data") for item in attachments):
        raise InputError(f"{place}: its attachment is only a URL, which is never fetched")
    raise InputError(
        f"{place}: has no attachment of text, HTML, RTF, C-CDA or Word that holds data"
    )


def _narrative(part: Any, place: str) -> str:
    """A report's or a document's own text. One that a server made of its fields says nothing."""
    div = _first(part, "text.div")
    own = "" if not div or "Generated Narrative" in div[:200] else html_text(div, place)
    conclusion = _first(part, "conclusion")
    texts = [own, "" if conclusion in own else conclusion]
    for section in _all(part, "section"):
        title = _first(section, "title").rstrip(":")
        if text := _narrative(section, place):
            texts.append(f"{title}:\n{text}" if title else text)
    return "\n\n".join(filter(None, texts))


def _row(resource: Any, others: Resources, place: str) -> Row | Failure | Notice:
    kind, name = _first(resource, "resourceType"), _first(resource, "id")
    attachments = _all(resource, "content.attachment") + _all(resource, "presentedForm")
    is_report = kind in ("DiagnosticReport", "Composition")
    if kind != "DocumentReference" and not is_report:
        return _NO_NOTE
    if "entered-in-error" in (_first(resource, "status"), _first(resource, "docStatus")):
        return Notice("FHIR resources passed over, as entered in error")
    contained = {f"#{_first(inner, 'id')}": inner for inner in _all(resource, "contained")}
    others = ChainMap(contained, others)
    try:
        if attachments or not is_report:
            text = _text(attachments, others, place)
        elif not (text := _narrative(resource, place)):
            return _NO_NOTE
    except InputError as error:
        known = f" ({kind}/{name})" if re.fullmatch(r"[A-Za-z\d.-]{1,64}", name) else ""
        return Failure.of(place + known, error, place)
    dates = [_first(resource, path) for path in _DATES]  # some may be only a year or a month
    cells = {
        "note_id": f"{kind}/{name}" if is_report and name else name,  # each type has its own ids
        "patient_id": _patient(resource, others),
        "note_date": max(dates, key=lambda date: len(date[:10])),
        "note_type": _first(resource, *_TYPES),
        "note_text": text,
    }
    return Row(place, cells)


def resource_rows(resource: Any, place: str) -> Iterator[Row | Failure | Notice]:
    if _first(resource, "resourceType") != "Bundle":
        yield _row(resource, {}, place)
        return
    if "next" in _all(resource, "link.relation"):
        yield Notice("FHIR Bundles that link to a next page, which is never fetched")
    entries = [(_first(e, "fullUrl"), e.get("resource")) for e in _entries(resource)]
    others = {f"{_first(r, 'resourceType')}/{_first(r, 'id')}": r for _, r in entries}
    others |= {url: inner for url, inner in entries if url}
    for number, (_, inner) in enumerate(entries, 1):
        if _first(inner, "resourceType") == "Bundle":
            yield from resource_rows(inner, f"{place}, entry {number}")
        else:
            yield _row(inner, others, f"{place}, entry {number}")


def _entries(bundle: Any) -> list[dict[str, Any]]:
    return [entry for entry in _all(bundle, "entry") if isinstance(entry, dict)]

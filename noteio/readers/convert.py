"""The text of a note that was stored as RTF, as HTML, with escaped line breaks or as mojibake."""

import datetime
import re

from noteio.errors import InputError
from noteio.readers.i2b2 import unescaped
from noteio.readers.plain import check_length, make_note
from noteio.readers.unreadable import check_readable
from noteio.types import Note

XML_PROLOG = r"(?s)\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*)*+"
_CDA_START = re.compile(rf"{XML_PROLOG}<(?:\w+:)?ClinicalDocument\b")
_PICTURE = re.compile(r"base64,[\w+/=]+")
_HTML = re.compile(
    r"<(?:!doctype html|html|body|br|p|div|table|tr|li)(?:\s*/?>|\s+[\w:-]+=)"
    r"|</(?:p|div|span|font|td|ul|pre|h[1-6]|b|i|u|em|strong)>",
    re.IGNORECASE,
)
_MOJIBAKE = re.compile("[ÂÃÎâ][^\x00-\x7f]")  # how UTF-8 looks when it is read as Windows-1252
_ESCAPED_BREAK = re.compile(r"\\{1,2}r\\{1,2}n|\\{1,2}[nr]")
_NAMED_BREAK = re.compile(r"_x000D_\n?|\\\.br\\|(?:\\X0D\\)?\\X0A\\|\\X0D(?:0A)?\\")


def _with_breaks(text: str) -> str:
    text = _NAMED_BREAK.sub("\n", text) if "\\" in text or "_x000D_" in text else text
    # Among real line breaks, `\n` before a small letter is likelier a path or a slash.
    if "\\n" in text and "\n" not in text.strip() or re.search(r"\\[nr](?![a-z])", text):
        return _ESCAPED_BREAK.sub("\n", text).replace("\\t", "\t")
    return text


def as_text(text: str, source: str, *, is_html: bool = False) -> str:
    """Plain text comes back as it is."""
    if "{\\rtf" in text:
        from noteio.readers.rtf import rtf_text

        return rtf_text(text, source)
    if "{\\\\rtf" in text:
        raise InputError(f"{source}: is RTF with its backslashes doubled; export it as CSV")
    if _CDA_START.match(text):
        from noteio.readers.documents import cda_text_of

        return cda_text_of(text, source)
    if not text.isascii() and _MOJIBAKE.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
    text = _with_breaks(text)
    if not is_html and not _HTML.search(text):
        text = unescaped(text) if "&" in text else text  # which may uncover tags
        if not _HTML.search(text):
            return unescaped(text) if "&" in text else text  # some exports escape twice
    from noteio.readers.layout import html_text

    check_length(text := _PICTURE.sub("", text), source)
    return html_text(text, source)


def converted_note(
    name: str,
    text: str,
    patient: str,
    date: datetime.date | None,
    order: str,
    language: str | None,
) -> Note:
    """As `make_note`, for a text that no offsets refer to yet."""
    is_binary = text.startswith(("%PDF-", "PK\x03\x04"))
    note = make_note(name, text if is_binary else as_text(text, name), patient, date, order)
    if note.text != text:
        check_readable(text, name, "any")
    check_readable(note.text, name, language)
    return note

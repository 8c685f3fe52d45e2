"""Plain text: turning bytes into it, and making a note of it."""

import datetime
import io
import re
from collections.abc import Iterator
from functools import partial

from noteio.dates import record_date, shown_order
from noteio.errors import InputError
from noteio.readers.files import MAX_FILE_BYTES, File
from noteio.types import Note

MAX_NOTE_CHARACTERS = 5_000_000

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
_TELLING_BYTES = 16 * 2**20
_BOM = "\ufeff"
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_VISIBLE = re.compile("[^\\s\x00-\x1f\u200b-\u200d\ufeff]")
_OTHER_FORMATS = ("%PDF-", "PK\x03\x04", "{\\rtf", "{\\\\rtf", "\x1f\x8b", "\x1f\u2039")


def _encoding(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS,
        prefer_superset=True,
        no_match_encoding="utf-8",
    )
    return found["encoding"] or "utf-8"  # binary data has none, and `check_text` refuses it


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text without its byte-order mark, and with its line ends as they are."""
    return data.decode(encoding or _encoding(data), "replace").removeprefix(_BOM)


def read_lines(file: File, *, last_pass: bool) -> Iterator[str]:
    """`decode` for a file too large to hold. A byte that belies its start is an error."""
    encoding = file.encoding or _encoding(file.start(_TELLING_BYTES))
    errors = "replace" if file.encoding else "strict"
    with io.TextIOWrapper(file.open(last_pass=last_pass), encoding, errors, newline="") as text:
        yield text.readline(MAX_FILE_BYTES).removeprefix(_BOM)
        yield from iter(partial(text.readline, MAX_FILE_BYTES), "")


def check_length(text: str, source: str) -> None:
    if len(text) > MAX_NOTE_CHARACTERS:
        raise InputError(f"{source}: over the limit of {MAX_NOTE_CHARACTERS:,} characters a note")


def check_text(text: str, source: str) -> None:
    """Refuse what would otherwise pass for a note with no risk factors."""
    check_length(text, source)
    head = text[:4096]
    controls = len(_CONTROL.findall(head))
    # Stray control characters are usual in exports. A tenth of random bytes are such.
    is_binary = controls > min(0.3 * len(head), 32 + 0.05 * len(head))
    is_binary |= controls > 1 and len(head.encode("ascii", "ignore")) < 0.7 * len(head)
    if is_binary or text.startswith(_OTHER_FORMATS):
        raise InputError(f"{source}: is binary data, such as PDF or gzip, or needs --encoding")
    if not _VISIBLE.search(text):
        raise InputError(f"{source}: has no text")


def make_note(
    name: str, text: str, patient: str = "", date: datetime.date | None = None, order: str = ""
) -> Note:
    """A checked note. Without `date`, its `Record date:` line gives one."""
    check_text(text, name)
    name, text, patient = (_SURROGATE.sub("\ufffd", part) for part in (name, text, patient))
    date = date or record_date(text, order or shown_order(text, None))
    return Note(name, text, patient, date, date_order=order)

"""RTF as the text that a word processor shows, less what is struck out."""

import re

from striprtf.striprtf import rtf_to_text

from noteio.errors import InputError
from noteio.readers.layout import symbol_box, tick_box
from noteio.readers.plain import check_length

_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TOKEN = re.compile(
    r"\\u(-?\d{1,5}) ?(?:\\'..|\?)?|\\'([\da-fA-F]{2})"  # a character, by its code
    r"|\\([a-z]+)(-?\d+)? ?|\\.|[{}]|[^\\{}]+",
    re.DOTALL,
)
_PICTURE = re.compile(r"(?<![\da-f])(?:[\da-f]{64,}\s*)+")
# Plain text, less the first characters after a control word, which `\u` may skip.
_RUN = re.compile(r"( [^\\{}\r\n]{4})([^\\{}\r\n]{8,})")
_FIRST_STAND_IN = 0x20000
_HIDING = ("v", "strike", "striked", "deleted")
_HIDES = re.compile(rf"\\(?:{'|'.join(_HIDING)})(?![a-z0])")
_SYMBOL_FONT = re.compile(r"\\f(\d+)(?:[^{};]|\{[^{}]{0,60}\}){0,80}?(Wingdings(?: 2)?)[;{]")
_CHECK_BOX = re.compile(r"\{\\\*\\formfield\s*\{?([^{}]{0,200}?\\fftype1(?!\d)[^{}]{0,200})")


def _as_shown(document: str) -> str:
    """The library ignores formatting, so it keeps hidden text and takes a tick box for a letter."""
    fonts = dict(_SYMBOL_FONT.findall(document))
    groups: list[dict[str, str]] = [{}]  # the formatting of each open group

    def shown(token: re.Match[str]) -> str:
        (wide, byte, word, number), now = token.groups(), groups[-1]
        if token[0] == "{":
            groups.append(dict(now))
        elif token[0] == "}":
            groups.pop()
        elif word == "plain":
            now.clear()
        elif word in (*_HIDING, "f"):
            now[word] = number
        elif not word and token[0] != "\\*":
            if any(now.get(name, "0") != "0" for name in _HIDING):
                return ""
            code = int(wide) % 256 if wide else int(byte or "0", 16)
            letter = chr(code) if code else token[0].strip()
            return symbol_box(fonts.get(now.get("f", ""), ""), letter) or token[0]
        return token[0]

    return _TOKEN.sub(shown, document)


def _with_check_boxes(document: str) -> str:
    """A form's box has its state in its field's instruction, which is never shown."""
    first, *fields = re.split(r"(?=\{\\field\b)", document)
    for number, field in enumerate(fields):
        if box := _CHECK_BOX.search(field):
            by_default = "\\ffdefres1" in box[1] and "\\ffres0" not in box[1]
            fields[number] = "{" + tick_box("\\ffres1" in box[1] or by_default) + "}" + field
    return "".join([first, *fields])


def _stripped(document: str) -> str:
    """The library takes a step for each character, so one stands in for each run of text."""
    runs: dict[int, str] = {}

    def stand_in(run: re.Match[str]) -> str:
        runs[code := _FIRST_STAND_IN + len(runs)] = run[2]
        return run[1] + chr(code)

    if document.isascii() and "\\bin" not in document:
        document = _RUN.sub(stand_in, document)
    text: str = rtf_to_text(document, errors="replace")
    return text.translate(runs) if runs else text


def _document_text(document: str, source: str) -> str:
    if "\\formfield" in document:
        document = _with_check_boxes(document)
    if "Wingdings" in document or _HIDES.search(document):
        document = _as_shown(document)
    # The library's searches for links and fonts take minutes on some input, and are not needed.
    document = document.replace("\\fldinst{", "\\fldinst {").replace("\\fonttbl", "\\*\\fonts")
    if "cell" in document:  # cells end in tabs, as in other formats
        document = re.sub(r"(?:\\par\s*)?(?<!\\)\\(?:nest)?cell(?![a-z])", r"\\tab", document)
    try:
        text = _stripped(document)
    except (ValueError, LookupError, TypeError, OverflowError):
        raise InputError(f"{source}: is damaged RTF") from None
    return text.replace("\t\n", "\n")


def rtf_text(text: str, source: str) -> str:
    """An addendum may follow the first document, where the library would stop."""
    if re.search(r"\\(?:pict|objdata|themedata|datastore)", text):
        text = _PICTURE.sub("", text)
    check_length(text, source)
    parts, done = [], 0
    while (start := text.find("{\\rtf", done)) >= 0:
        depth = 0
        for brace in _BRACE.finditer(text, start):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if not depth:
                break
        else:
            raise InputError(f"{source}: is RTF that was cut short")
        parts += [text[done:start].strip(), _document_text(text[start : brace.end()], source)]
        done = brace.end()
    return "\n".join(filter(None, [*parts, text[done:].strip("\0 \r\n")]))

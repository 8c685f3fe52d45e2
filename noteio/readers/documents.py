"""C-CDA and Word documents, and the attachments that C-CDA and FHIR wrap."""

import base64
import io
import re
import zipfile
from typing import NamedTuple

from lxml import etree

from noteio.errors import InputError
from noteio.readers.convert import as_text
from noteio.readers.files import MAX_FILE_BYTES, ZIP_ERRORS
from noteio.readers.i2b2 import parse_xml
from noteio.readers.layout import Kind, symbol_box, tick_box, tree_text
from noteio.readers.plain import check_text, decode

_WORD_BODY = re.compile(r"word/document\d*\.xml")  # Word for the web numbers it
_CDA = "{urn:hl7-org:v3}"
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_HIDING = ("{*}vanish", "{*}strike", "{*}dstrike")
_WORD_TEXTS = {"tab": "\t", "noBreakHyphen": "-"}
_SOCIAL_SECURITY = "2.16.840.1.113883.4.1"
_CDA_KINDS: dict[str, Kind] = {
    "paragraph": "block", "list": "block", "item": "block", "table": "block", "caption": "block",
    "br": "break", "tr": "row", "td": "cell", "th": "cell",
}  # fmt: skip
_WORD_KINDS: dict[str, Kind] = {
    "p": "block", "br": "break", "cr": "break", "tr": "row", "tc": "cell",
    "del": "hidden", "moveFrom": "hidden", "Fallback": "hidden", "pPr": "hidden", "rPr": "hidden",
}  # fmt: skip


class Header(NamedTuple):
    """What a C-CDA document says of itself."""

    patient: str
    date: str
    type: str
    birth: str


def _is_on(setting: etree._Element) -> bool:
    return setting.get(f"{_WORD}val") not in ("0", "false", "off")


def _describe_word(element: etree._Element, tag: str) -> tuple[Kind, str | None]:
    if tag == "t":
        text = element.text or ""
        # A tick box may be one letter, or its private-use twin, in a symbol font.
        if re.fullmatch(r" *[!-\xff\uf021-\uf0ff] *", text):
            for fonts in element.iterfind("../{*}rPr/{*}rFonts"):
                letter = chr(ord(text.strip(" ")) % 256)
                return "", symbol_box(fonts.get(f"{_WORD}ascii", ""), letter) or text
        return "", text
    if tag == "r":
        # A run's formatting comes first.
        is_formatted = len(element) and len(element[0])
        hiding = element[0].iterchildren(*_WORD_HIDING) if is_formatted else ()
        return "hidden" if any(map(_is_on, hiding)) else "", ""
    if tag == "sym" and (code := re.search("[0-9A-Fa-f]{2}$", element.get(f"{_WORD}char", ""))):
        return "", symbol_box(element.get(f"{_WORD}font", ""), chr(int(code[0], 16)))
    if tag == "checkBox":
        states = [*element.iterfind("{*}checked"), *element.iterfind("{*}default")]
        return "", tick_box(any(map(_is_on, states[:1])))
    if tag == "p" and (not len(element) or str(element[-1].tag).endswith("}pPr")):
        return "block", "\n"  # an empty paragraph
    return _WORD_KINDS.get(tag, ""), _WORD_TEXTS.get(tag, "")


def word_text(data: bytes, source: str) -> str:
    """The body, with tracked changes accepted."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            part = package.getinfo(min(filter(_WORD_BODY.fullmatch, package.namelist())))
            is_large = part.file_size > MAX_FILE_BYTES
            body = b"" if is_large else package.read(part)
    except ZIP_ERRORS:  # min raises one of them too
        raise InputError(f"{source}: not a complete, unencrypted .docx document") from None
    if is_large:
        raise InputError(f"{source}: unpacks to over {MAX_FILE_BYTES >> 20} MB")
    root = parse_xml(body, source)
    if root.find(".//{*}altChunk") is not None:
        raise InputError(f"{source}: embeds another document; open it in Word and save it again")
    return tree_text(root, _describe_word)


def attachment_text(encoded: str, media_type: str, source: str) -> str:
    try:
        standard = "".join(encoded.split()).replace("-", "+").replace("_", "/").rstrip("=")
        data = base64.b64decode(standard + "=" * (-len(standard) % 4), validate=True)
        charset = re.search(r"charset=\"?([\w-]+)", media_type, re.IGNORECASE)
        text = decode(data, charset[1] if charset else None)
    except (ValueError, LookupError):
        raise InputError(f"{source}: its attachment is not base64 in a known charset") from None
    if data.startswith(b"PK\x03\x04"):
        return word_text(data, source)
    check_text(text[:4096].replace("{\\rtf", "rtf", 1), source)
    return as_text(text, source, is_html="html" in media_type.lower())


def _describe_cda(element: etree._Element, tag: str) -> tuple[Kind, str | None]:
    kind = "block" if "xdiv" in element.get("styleCode", "") else _CDA_KINDS.get(tag, "")
    return "hidden" if element.get("revised") == "delete" else kind, None


def cda_text(root: etree._Element, source: str) -> str:
    """Each section's title and narrative. Coded entries are not read."""
    if (body := root.find(f"{_CDA}component/{_CDA}nonXMLBody/{_CDA}text")) is not None:
        if not (inline := "".join(map(str, body.itertext()))).strip():
            raise InputError(f"{source}: its body is only a reference, which is never fetched")
        if body.get("representation") == "B64":
            return attachment_text(inline, body.get("mediaType", ""), source)
        return inline
    sections, has_narrative = [], False
    for section in root.iter(f"{_CDA}section"):
        title = " ".join(section.findtext(f"{_CDA}title", "").split()).rstrip(":")
        narrative = section.find(f"{_CDA}text")
        text = ""
        if narrative is not None:
            text = tree_text(narrative, _describe_cda, keeps_breaks=not len(narrative))
        has_narrative |= bool(text)
        sections.append("\n".join(filter(None, [title and f"{title}:", text])))
    return "\n\n".join(sections) if has_narrative else ""


def cda_text_of(document: str, source: str) -> str:
    undeclared = re.sub(r"^\s*<\?xml[^>]*>", "", document)
    return cda_text(parse_xml(undeclared.encode(errors="replace"), source), source)


def cda_header(root: etree._Element, source: str) -> Header:
    def attribute(tag: str, name: str) -> str:
        element = root.find(_CDA + tag)
        return "" if element is None else element.get(name, "")

    if len(root.findall(f"{_CDA}recordTarget")) > 1:
        raise InputError(f"{source}: is about several patients")
    ids = [
        # Alone, an OID names who gives out the ids, and a UUID the patient.
        element.get("extension") or re.sub(r"^[\d.]+$", "", element.get("root", ""))
        for element in root.iterfind(f"{_CDA}recordTarget/{_CDA}patientRole/{_CDA}id")
        if element.get("root") != _SOCIAL_SECURITY and not element.get("nullFlavor")
    ]
    birth = attribute("recordTarget/{*}patientRole/{*}patient/{*}birthTime", "value")
    kind = attribute("code", "displayName") or root.findtext(f"{_CDA}title", "")
    return Header(next(filter(None, ids), ""), attribute("effectiveTime", "value"), kind, birth)

"""Reading the texts out of each source's file."""

import csv
import gzip
import html
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from xml.etree import ElementTree


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def mtsamples(data: bytes) -> str:
    page = decode(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)
    note = re.findall(
        r"(?s)\(Medical Transcription Sample Report\)<br>\s*<hr>(.*?)"
        r"<!-- Ezoic - MTSam Sample Bottom",
        page,
    )[0]
    note = re.sub(r"(?is)<!--.*?-->|<script.*?</script>", "", note)
    note = re.sub(r"(?i)<br\s*/?>", "\n", note)
    return html.unescape(
        re.sub(
            r"(?i)</?(?:b|i|u|p|div|ins|span|font|a|sup|sub|strong|em|center|img)(?:\s[^<>]*)?>",
            "",
            note,
        )
    )


def rows(data: bytes, delimiter: str = ",") -> Iterable[dict[str, str]]:
    lines = io.StringIO(decode(data).lstrip("\ufeff"), newline="")
    return csv.DictReader(lines, delimiter=delimiter)


def multicardioner(data: bytes) -> Iterable[str]:
    texts: dict[str, str] = defaultdict(str)
    for row in rows(data, "\t"):
        texts[row["filename"]] = texts[row["filename"]].ljust(int(row["batch_start"])) + row["text"]
    return texts.values()


def squeeze(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")


def narrative(node: ElementTree.Element) -> str:
    """A C-CDA narrative block as plain text: a line for each row, item or paragraph."""
    tag = node.tag.split("}")[-1]
    inner = squeeze(node.text) + "".join(narrative(child) + squeeze(child.tail) for child in node)
    if tag in ("td", "th"):
        return " ".join(inner.split()) + " | "
    return (
        inner + "\n"
        if tag in ("tr", "item", "paragraph", "br", "caption", "title", "text")
        else inner
    )


def ccda(data: bytes) -> str:
    sections = ElementTree.fromstring(data.lstrip()).iterfind(".//{*}section")
    text = "".join(
        "".join(narrative(e) for e in s if e.tag.endswith(("}title", "}text"))) + "\n"
        for s in sections
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip(" |") for line in text.split("\n")))


READERS: dict[str, Callable[[bytes], Iterable[str]]] = {
    "medqa": lambda data: (json.loads(line)["question"] for line in data.splitlines()),
    "medec": lambda data: (row[name] for row in rows(data) for name in ("Text", "Corrected Text")),
    "multicardioner": multicardioner,
    "ccda_vendors": lambda data: [ccda(data)],
    "ccda_hl7": lambda data: [ccda(data)],
    "mtsamples": lambda data: [mtsamples(data)],
    "aci_bench": lambda data: (row["note"] for row in rows(data)),
    "primock57": lambda data: [json.loads(data)["note"]],
    "maccrobat": lambda data: [decode(data)],
}

"""HTML, C-CDA narrative and Word's XML as text: a line for each block or table row."""

import re
from collections.abc import Callable
from typing import Literal

from lxml import etree

from noteio.errors import InputError

Kind = Literal["", "hidden", "block", "break", "row", "cell", "preformatted"]
# What an element is, and the text that stands for it, if not its own.
Describe = Callable[[etree._Element, str], tuple[Kind, str | None]]

_LONGEST_CELL = 200  # a longer one lays out the page, so it keeps its lines
_LONGEST_REPEATED = 40
_SOFT = "\0"  # a line break, unless there is one already
_KEPT = "\xa0"  # a space that is not merged with its neighbours
_BLOCKS = (
    "p|div|table|caption|ul|ol|li|dl|dt|dd|h1|h2|h3|h4|h5|h6|hr|section|article|header|footer"
    "|blockquote|center|fieldset|legend|form|address"
)
_HIDDEN = "head|title|script|style|template|del|s|strike|xml"
_OTHERS = (
    "br|pre|tr|td|th|thead|tbody|tfoot|col|colgroup|a|b|i|u|em|strong|span|font|sub|sup|small|big"
    r"|img|input|label|meta|link|ins|mark|code|tt|nobr|wbr|main|nav|textarea|select|option|\w+:\w+"
)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(_BLOCKS.split("|"), "block"), **dict.fromkeys(_HIDDEN.split("|"), "hidden"),
    "br": "break", "tr": "row", "td": "cell", "th": "cell",
    "pre": "preformatted", "textarea": "preformatted",
}  # fmt: skip
# For each symbol font, the letters that it draws as an empty box and as a ticked one.
_BOXES = {"Wingdings": ("\xa8opqr", "\xfe\xfdx"), "Wingdings 2": ("\xa3", "RSTQ")}
# `LDL <goal, on statin>` is text, which a browser would drop.
_NO_TAG = re.compile(
    rf"<(?![!?]|/[\w:-]+\s*>|(?:{_BLOCKS}|{_HIDDEN}|{_OTHERS})(?:\s*/?>|\s[^<>=]{{0,40}}=)"
    r"|(?:td|th|hr|input|option)(?: \w+){1,3}\s*/?>|[a-z][\w-]*\s+[\w-]+=[\"'])([\w:-]*)",
    re.IGNORECASE,
)


def _lines(text: str) -> str:
    text = re.sub("\0[ \0]*", _SOFT, re.sub("  +", " ", text)).replace(" \0", _SOFT)
    text = text.replace(" \n", "\n").replace("\n ", "\n").replace("\n\0", "\n")
    return text.replace(_SOFT, "\n").strip(" \n")


def _row(cells: list[str]) -> str:
    cells = [_lines(cell).strip(_KEPT) for cell in cells]
    if any(len(cell) > _LONGEST_CELL and "\n" in cell or "\t" in cell for cell in cells):
        return "\n".join(cells)
    if sum(map(bool, cells)) > 1:
        cells = [re.sub("\n+", "; ", cell) for cell in cells]
    return "\t".join(cells)


def tree_text(root: etree._Element, describe: Describe, *, keeps_breaks: bool = False) -> str:
    """Cells are set apart by tabs."""
    kinds: list[Kind] = []
    parts: list[list[str]] = [[]]  # of the page, and of each open row and cell
    preformatted = int(keeps_breaks)
    spanning, rows_left = "", 0  # a first cell that reaches down into the next rows

    def add(text: str | None) -> None:
        if not text or kinds[-1:] == ["row"] and text.isspace():
            return
        if preformatted:
            parts[-1].append(text.replace(" ", _KEPT))
        else:
            parts[-1].append(text.replace("\t", " ").replace("\r", " ").replace("\n", " "))

    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if event == "start":
            kind, own = describe(element, str(element.tag).rpartition("}")[2])
            kinds.append(kind)
            preformatted += kind == "preformatted"
            if kind == "row" and rows_left > 0 and element.getprevious() is not None:
                parts.append([spanning])
                rows_left -= 1
            elif kind in ("row", "cell"):
                parts.append([])
                rows_left *= kind == "cell"
            elif kind in ("block", "preformatted", "break"):
                parts[-1].append("\n" if kind == "break" else _SOFT)
            if kind == "hidden":
                walker.skip_subtree()
            elif own is None:
                add(element.text)
            elif own:
                parts[-1].append(own.replace(" ", _KEPT))
            continue
        kind = kinds.pop()
        preformatted -= kind == "preformatted"
        if kind in ("row", "cell"):
            inner = parts.pop()
            if not parts[-1] and re.fullmatch(r"\d{1,4}", rows := element.get("rowspan", "")):
                spanning, rows_left = "".join(inner), int(rows) - 1
                spanning = spanning if len(spanning) <= _LONGEST_REPEATED else ""
            parts[-1].append("".join(inner) if kind == "cell" else _SOFT + _row(inner) + _SOFT)
        elif kind in ("block", "preformatted"):
            parts[-1].append(_SOFT)
        if element is not root:
            add(element.tail)
    return _lines("".join(parts[0])).replace(_KEPT, " ").strip()


def tick_box(is_ticked: bool) -> str:
    return "[x] " if is_ticked else "[ ] "


def symbol_box(font: str, letter: str) -> str:
    """The tick box that a font draws for a letter, if it draws one."""
    empty, ticked = map(set, _BOXES.get(font, ("", "")))
    return tick_box(letter in ticked) if letter in empty | ticked else ""


def _describe_html(element: etree._Element, tag: str) -> tuple[Kind, str | None]:
    kind, attributes = _KINDS.get(tag, ""), element.attrib
    style = element.get("style", "").replace(" ", "").lower()
    if "display:none" in style or "line-through" in style:
        return "hidden", None
    if "hidden" in attributes or tag == "option" and "selected" not in attributes:
        return "hidden", None
    if tag == "input":
        if (control := element.get("type", "text").lower()) in ("checkbox", "radio"):
            return "", tick_box("checked" in attributes)
        return "", element.get("value", "") if control == "text" else ""
    return "preformatted" if kind == "block" and "white-space:pre" in style else kind, None


def html_text(html: str, source: str) -> str:
    # Without its outer tags, text that follows them is kept.
    html = re.sub(r"</?(?:html|body)\b[^<>]*>", "", html.replace("\0", " "), flags=re.IGNORECASE)
    # Text with only a few tags in it has lines of its own.
    keeps_breaks = not re.search(r"<(?:p|div|table|li)[\s>]", html, re.IGNORECASE)
    closed = {name.lower() for name in re.findall(r"</([\w:-]+)\s*>", html)}
    html = _NO_TAG.sub(lambda tag: tag[0] if tag[1].lower() in closed else f"&lt;{tag[1]}", html)
    html = re.sub(r"(<br\s*/?>)\r?\n", r"\1", html, flags=re.IGNORECASE)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(f"<html><body>{html}".encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InputError(f"{source}: is HTML that is damaged or nested too deeply")
    return tree_text(root, _describe_html, keeps_breaks=keeps_breaks)

"""Giving a flattened note its lines back. Offsets do not change."""

import re

_LONG_LINE, _LONG_NOTE = 200, 60  # characters; the second is for a note of one line
# Exports write a line break as two spaces. So do typists after a colon or an item's number.
_BREAK = re.compile(
    r"  (?<=[^\s:?|]  )(?<!\b\d[.)]  ) *(?![ |\d(\[☐-☒]|(?:[Nn]o|[Yy]es|[YN])\b(?! [a-z]))"
)
_BULLET = re.compile(r" (?<=\S )(?= ?•| ·)")
_PARAGRAPH = 5  # spaces


def _as_lines(gap: re.Match[str]) -> str:
    return ("\n\n" if len(gap[0]) >= _PARAGRAPH else "\n").rjust(len(gap[0]))


def unflattened(text: str) -> str:
    if "  " in text:
        least = _LONG_LINE if "\n" in text else _LONG_NOTE
        lines = text.split("\n")
        text = "\n".join(_BREAK.sub(_as_lines, s) if len(s) >= least else s for s in lines)
    return _BULLET.sub("\n", text) if "•" in text or "·" in text else text

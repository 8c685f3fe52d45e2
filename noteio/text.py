"""Plain-text helpers that the tagger and the post-processor share."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from string import ascii_letters

_ODD = re.compile(r"[^\n\t -~]")
_HYPHEN_AT_LINE_END = ("-\n", "- \n")
_DROPPED = re.compile(
    r"-(?<=[a-z]{2}-) ?\r?\n(?=[a-z]{2})"  # a word hyphenated over a line
    r"|\r(?=\n)|[\u00ad\u200b-\u200d\u2060\ufeff]"
)
_PLAIN = {
    **dict.fromkeys([*range(9), *range(14, 32), 127, 0xA0, *range(0x2000, 0x200B)], " "),
    **dict.fromkeys([0x202F, 0x205F, 0x3000, *range(0xD800, 0xE000)], " "),
    **dict.fromkeys([11, 12, 13, 0x85, 0x2028, 0x2029], "\n"),
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys([0x2018, 0x2019], "'"),
    **dict.fromkeys([0x201C, 0x201D], '"'),
}

# A sentence ends at its punctuation or at a line break, unless the line was merely wrapped.
# A pattern that opens with a set of characters skips the others several times faster.
_SENTENCE_END = re.compile(
    r"[.!?\n](?:(?<!\n)(?<!\b[A-Za-z]\.)(?<![DM]r\.)(?<!Ms\.)(?<!Mrs\.)(?<!vs\.)\s"
    r"|(?<=\.)  (?=[A-Z])"
    r"|(?<=\n)(?!(?<=[^\n]{45}[a-z,]\n)\n?[a-z(]|(?<=[^\n]{45}[a-z,]\n\n)[a-z(]"
    r"|(?<=[^\n]{58}[A-Za-z,]\n)\w(?![^\n]{0,30}:|\d?[.)])))"
)
WORD_BYTES = "iso8859-7"  # a byte for each character, and one for the β of β-blocker
_LETTERS = f"{ascii_letters}β".encode(WORD_BYTES)
_LETTERS_ONLY = bytes(byte if byte in _LETTERS else ord(" ") for byte in range(256))


class PlainText:
    """A text with plain line ends, spaces, dashes and quotes, and maps between the offsets."""

    def __init__(self, original: str) -> None:
        self._dropped: list[int] = []
        self.text = original
        if _ODD.search(original) or any(end in original for end in _HYPHEN_AT_LINE_END):
            self._dropped = [at for m in _DROPPED.finditer(original) for at in range(*m.span())]
            kept = _DROPPED.sub("", original)
            self.text = _ODD.sub(lambda odd: _PLAIN.get(ord(odd[0]), odd[0]), kept)
        self._gaps = [offset - count for count, offset in enumerate(self._dropped)]

    def from_original(self, start: int, end: int) -> tuple[int, int]:
        return start - bisect_left(self._dropped, start), end - bisect_left(self._dropped, end)

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        return start + bisect_right(self._gaps, start), end + bisect_left(self._gaps, end)


def lower_case(text: str) -> str:
    """With the same offsets: only the dotted capital I grows when it is lowered."""
    return text.replace("İ", "i").lower()


def find_words(text: str, is_wanted: Callable[[bytes], object]) -> Iterator[tuple[int, int]]:
    """The offsets of wanted runs of letters. Splitting bytes is far faster than any pattern."""
    spaced, at = f" {text} ".encode(WORD_BYTES, "replace").translate(_LETTERS_ONLY), 0
    for word in filter(is_wanted, spaced.split()):
        start = spaced.index(b" %b " % word, at)
        at = start + len(word)
        yield start, at


def sentence_around(
    text: str, start: int, end: int, *, before: int = 200, after: int = 200
) -> tuple[int, int]:
    """The sentence that holds a span, cut to at most `before` and `after` characters around it."""
    left, right = max(0, start - before), min(len(text), end + after)
    for boundary in _SENTENCE_END.finditer(text, left, min(len(text), right + 32)):
        if boundary.end() <= start:
            left = boundary.end()
        elif boundary.start() >= end:
            return left, min(right, boundary.start() + (text[boundary.start()] != "\n"))
    return left, right

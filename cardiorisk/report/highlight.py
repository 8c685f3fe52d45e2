"""A note's text cut at the edges of its evidence, and shown as HTML."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape

from noteio.types import Evidence, Note

# Each factor's name for readers, and its hue.
FACTORS = {
    "DIABETES": ("Diabetes", 275),
    "CAD": ("Coronary disease", 355),
    "HYPERTENSION": ("Hypertension", 25),
    "HYPERLIPIDEMIA": ("Hyperlipidemia", 48),
    "OBESE": ("Obesity", 140),
    "SMOKER": ("Smoking", 180),
    "FAMILY_HIST": ("Family history", 318),
    "MEDICATION": ("Medication", 212),
}


def pieces(text: str, spans: Sequence[Evidence]) -> Iterator[tuple[str, list[int]]]:
    """The whole text in order, each piece with the numbers of the spans over it, widest first."""
    edges: dict[int, set[int]] = defaultdict(set, {len(text): set()})
    for number, span in enumerate(spans):
        if 0 <= span.start < span.end <= len(text):
            edges[span.start].add(number)
            edges[span.end].add(number)
    ranks = [(span.start - span.end, number) for number, span in enumerate(spans)]
    covering: set[int] = set()
    start = 0
    for end in sorted(edges):
        if start < end:
            yield text[start:end], sorted(covering, key=ranks.__getitem__)
        covering ^= edges[end]
        start = end


def _description(span: Evidence) -> str:
    parts = (str(span.label), span.value, ", ".join(span.times), f"{span.confidence:.2f}")
    return " · ".join(filter(None, parts))


def highlighted_html(note: Note) -> str:
    """A fragment that needs no style sheet or script. A mark's tooltip gives its findings."""
    spans = note.evidence
    parts = []
    for text, numbers in pieces(note.text, spans):
        if not numbers:
            parts.append(escape(text))
            continue
        _, hue = FACTORS[spans[numbers[-1]].label.tag]
        title = escape("\n".join(_description(spans[number]) for number in numbers))
        style = f"color:inherit;background:hsl({hue} 85% 55%/.3);border-radius:3px"
        parts.append(f'<mark style="{style}" title="{title}">{escape(text)}</mark>')
    return f'<div style="white-space:pre-wrap;font-family:monospace">{"".join(parts)}</div>'

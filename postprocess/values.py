"""The rule for measured values: the parsed number decides."""

import re

from noteio.schema import Label
from noteio.types import Evidence
from postprocess.context import NoteContext
from preprocess.limits import MEASURED

_PLAUSIBLE = 0.15  # what the tagger needs when a parser has found the value too
_SEVERAL_VALUES = re.compile(
    r"\d'?s\b|\d ?(?:-|to|and) ?\d|\b(?:rang|run|ran\b|averag|over|above|all\b)", re.IGNORECASE
)
_GLUCOSE = Label.parse("glucose")


def _checked_value(context: NoteContext, span: Evidence) -> Evidence:
    results = [cue for cue in context.cues(span) if cue.label == span.label]
    high = [cue for cue in results if not cue.reason]
    if not results:
        return span._replace(reason="no value could be read")
    if not high:
        return span._replace(value=results[0].value, reason=results[0].reason)
    span = span._replace(value=", ".join(cue.value for cue in high))
    # The tagger learnt the task's limits, so its doubts say nothing about other ones.
    is_plain = any(not cue.assertion for cue in high) and span.label != _GLUCOSE
    is_moved = context.limits.has_moved(span.label.value) and not any(cue.assertion for cue in high)
    return (
        context.corroborated(span)
        if is_moved or (is_plain and span.confidence >= _PLAUSIBLE)
        else span
    )


def apply(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """A value counts if its parsed number is past the limit, and glucose only if two are."""
    spans = [_checked_value(context, s) if s.label.value in MEASURED else s for s in spans]
    glucose = [span for span in spans if span.label == _GLUCOSE and context.counts(span)]
    is_single = (
        sum(cue.kind == "glucose" for cue in context.preprocessed.cues) < 2
        and len(glucose) == 1
        and "," not in glucose[0].value
    )
    if is_single and not _SEVERAL_VALUES.search(context.sentence(glucose[0])):
        spans[spans.index(glucose[0])] = glucose[0]._replace(reason="only one high value")
    return spans + context.turned_down(spans, ("normal", "target"))

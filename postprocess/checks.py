"""Rules that check the tagger's spans against the vocabulary and the parsers."""

import re

from noteio.schema import DURING, Label
from noteio.types import Cue, Evidence
from postprocess.case import Case, vouched
from postprocess.family import NO_AGE, PRESENT
from postprocess.values import BELOW_LIMIT, MEASURED, TASK_LIMITS, ValueReader
from postprocess.vocabulary import LOOKALIKE

_SURE = 0.95  # what the tagger needs when the vocabulary or a parser has nothing to say
_GLUCOSE = Label.parse("glucose")


def drug_names(case: Case, spans: list[Evidence]) -> list[Evidence]:
    """The vocabulary names a drug's class and its edges. The tagger says if and when it is taken."""
    others, by_name = [], dict[Cue, Evidence]()
    for span in spans:
        if span.label.tag != "MEDICATION":
            others.append(span)
        elif names := [cue for cue in case.cues(span) if cue.kind == "drug"]:
            for name in names:
                if name not in by_name or span.confidence > by_name[name].confidence:
                    by_name[name] = span
        else:
            others.append(
                span._replace(reason="" if span.confidence >= _SURE else "not a known drug")
            )
    return others + [
        span._replace(start=name.start, end=name.end, label=name.label, value=name.value)
        for name, span in by_name.items()
        if name.label
    ]


def lookalikes(case: Case, spans: list[Evidence]) -> list[Evidence]:
    """Pulmonary hypertension is not hypertension, and nystatin is no statin."""

    def is_lookalike(span: Evidence) -> bool:
        cues = list(case.cues(span))
        is_named = any(cue.label == span.label for cue in cues)
        return not is_named and any(
            c.kind == "lookalike" and c.value == span.label.tag for c in cues
        )

    return [span._replace(reason=LOOKALIKE) if is_lookalike(span) else span for span in spans]


def _checked_value(case: Case, reader: ValueReader, span: Evidence) -> Evidence:
    results = [cue for cue in case.cues(span) if cue.label == span.label]
    results = results or list(reader.numbers(span.label, span.start, span.end))
    if not results:
        return span._replace(reason="" if span.confidence >= _SURE else "no value could be read")
    high = [cue for cue in results if not cue.reason]
    if not high:
        return span._replace(value=results[0].value, reason=results[0].reason)
    return span._replace(value=", ".join(cue.value for cue in high))


def values(case: Case, spans: list[Evidence]) -> list[Evidence]:
    """A value counts if its parsed number is past the limit, and glucose only if two are."""
    reader = ValueReader(case.text, case.limits)
    spans = [_checked_value(case, reader, s) if s.label.value in MEASURED else s for s in spans]
    glucose = [span for span in spans if span.label == _GLUCOSE and case.counts(span)]
    if len(glucose) == 1 and "," not in glucose[0].value:
        if not re.search(
            r"\d'?s\b|\b(?:rang|run|ran\b|averag|over|above|all\b)",
            "".join(case.sides(glucose[0])) + case.text[glucose[0].start : glucose[0].end],
        ):
            spans[spans.index(glucose[0])] = glucose[0]._replace(reason="only one high value")
    covered = {cue for span in spans for cue in case.cues(span) if cue.label == span.label}
    return spans + [
        Evidence(cue.start, cue.end, cue.label, (), 0.0, cue.value, cue.reason)
        for cue in case.outline.cues
        if cue.kind in ("normal", "target") and cue.label and cue not in covered
    ]


def family_history(case: Case, spans: list[Evidence]) -> list[Evidence]:
    """The relative, their sex and their age decide, where the parser could read them."""
    checked, seen = [], set()
    for span in spans:
        verdicts = [cue for cue in case.cues(span) if cue.label == PRESENT == span.label]
        seen.update(verdicts)
        if early := [cue for cue in verdicts if not cue.reason]:
            span = vouched(span)._replace(value=early[0].value)
        elif verdicts and not (span.confidence >= _SURE and verdicts[0].reason == NO_AGE):
            span = span._replace(value=verdicts[0].value, reason=verdicts[0].reason)
        checked.append(span)
    return checked + [
        Evidence(cue.start, cue.end, PRESENT, (), 0.0, cue.value, cue.reason)
        for cue in case.outline.cues
        if cue.kind == "relative" and cue not in seen
    ]

"""Rules that check the tagger's spans against the vocabulary and the parsers."""

from noteio.schema import Label
from noteio.types import Cue, Evidence
from postprocess.context import NoteContext
from preprocess.family import DISTANT, NO_AGE, PRESENT
from preprocess.vocabulary import LOOKALIKE, holds_name_of

_SURE = 0.95  # what the tagger needs when the vocabulary or a parser has nothing to say
_FAIRLY_SURE = 0.8
_CONCEIVABLE = 0.05  # what it needs when the parser has found the relative and the age
_NEAR = 25  # characters


def drug_names(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """The vocabulary names a drug's class and edges. The tagger says if and when it is taken."""
    others, by_name = [], dict[Cue, Evidence]()
    for span in spans:
        if span.label.tag != "MEDICATION":
            others.append(span)
        elif names := [cue for cue in context.cues(span) if cue.kind == "drug"]:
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


def _has_own_word(context: NoteContext, span: Evidence) -> bool:
    """Whether a cue in the span stands for a label of its family."""
    labels = (cue.stands_for for cue in context.cues(span))
    return any(label and label.family == span.label.family for label in labels)


def lookalikes(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """Pulmonary hypertension is not hypertension, and nystatin is no statin."""

    def is_lookalike(span: Evidence) -> bool:
        resembles = any(
            c.kind == "lookalike" and c.value == span.label.tag for c in context.cues(span)
        )
        return resembles and not _has_own_word(context, span)

    seen = {cue for span in spans for cue in context.cues(span)}
    # A reviewer looks for those that hold the disease's own name, as "prediabetes" does.
    unseen = [
        Evidence(cue.start, cue.end, Label(cue.value, "mention"), (), 0.0, reason=LOOKALIKE)
        for cue in context.preprocessed.cues
        if cue.kind == "lookalike" and cue not in seen
        if holds_name_of(cue.value, context.text[cue.start : cue.end])
    ]
    return [s._replace(reason=LOOKALIKE) if is_lookalike(s) else s for s in spans] + unseen


def anchors(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """Far from any word of the vocabulary, the tagger has to be sure."""

    def is_adrift(span: Evidence) -> bool:
        wide = span._replace(start=span.start - _NEAR, end=span.end + _NEAR)
        return not _has_own_word(context, span if span.label.value == "mention" else wide)

    return [
        span._replace(reason=span.reason or "no known word for it")
        if span.confidence < _FAIRLY_SURE and is_adrift(span)
        else span
        for span in spans
    ]


def family_history(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """The relative, their sex and their age decide, where the parser could read them."""

    def checked(span: Evidence) -> Evidence:
        verdicts = [cue for cue in context.cues(span) if cue.label == PRESENT]
        if early := [cue for cue in verdicts if not cue.reason]:
            span = span._replace(value=early[0].value)
            return context.corroborated(span) if span.confidence >= _CONCEIVABLE else span
        if verdicts and verdicts[0].reason not in (NO_AGE, DISTANT):
            return span._replace(value=verdicts[0].value, reason=verdicts[0].reason)
        return (
            span
            if span.confidence >= _SURE
            else span._replace(reason=verdicts[0].reason if verdicts else NO_AGE)
        )

    spans = [checked(span) if span.label == PRESENT else span for span in spans]
    return spans + context.turned_down(spans, ("relative",))

"""One smoking status for a note."""

from itertools import islice

from noteio.dates import find_dates
from noteio.schema import Label
from noteio.types import Evidence
from postprocess.context import NoteContext
from preprocess import negation
from preprocess import smoking as words
from preprocess.row_dates import row_at

_CURRENT, _PAST, _EVER, _NEVER = (Label("SMOKER", s) for s in ("current", "past", "ever", "never"))
_TURNS = {words.RELAPSED, words.QUIT_LONG_AGO}
_SURE = 0.9


def _stated(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    return [span for span in spans if span.label.tag == "SMOKER" and context.counts(span)]


def _never_needs_a_denial(context: NoteContext, span: Evidence) -> Evidence:
    """Words for smoking now, in a sentence that denies nothing, cannot mean `never`."""
    if span.label != _NEVER or negation.has_denial(context.sentence(span).lower()):
        return span
    signs = {cue.temporality for cue in context.own_cues(span)}
    return span._replace(label=_CURRENT) if signs == {words.SAYS_CURRENT} else span


def _latest_row(context: NoteContext, stated: list[Evidence]) -> Label | None:
    """The status with the latest date, in a table that gives several."""
    rows = []
    for span in stated:
        row = row_at(context.text, span.start)
        if span.label != _NEVER and ("|" in row or "\t" in row):
            rows += [(date.first, span.label) for date in islice(find_dates(row), 1)]
    return max(rows)[1] if len({label for _, label in rows}) > 1 else None


def _status(context: NoteContext, stated: list[Evidence]) -> tuple[Label, str] | None:
    """The status and what decided it, or None to leave it to the weight of the evidence."""
    signs = {span: {cue.temporality for cue in context.own_cues(span)} for span in stated}
    all_signs = set().union(*signs.values())
    statuses = {span.label for span in stated}
    sure = {s.label for s in stated if s.confidence > _SURE and words.QUIT_LONG_AGO not in signs[s]}
    # Of quitting and starting again, the one that is told last stands.
    turns = [sign for span in sorted(stated) for sign in sorted(signs[span] & _TURNS)]
    if turns[-1:] == [words.RELAPSED]:
        return _CURRENT, words.RELAPSED
    if words.QUIT_LATELY in all_signs:
        return _CURRENT, words.QUIT_LATELY
    if len(statuses) > 1 and (latest := _latest_row(context, stated)):
        return latest, ""
    if words.QUIT_LONG_AGO in all_signs and _CURRENT not in sure:
        return _PAST, words.QUIT_LONG_AGO
    for span in stated:  # who has not quit still smokes
        if words.SAYS_CURRENT in signs[span] and words.denies_quitting(
            context.sentence(span).lower()
        ):
            return _CURRENT, ""
    if {_EVER, _NEVER} <= sure or statuses - {_EVER, _NEVER} == {_PAST}:
        return _PAST, ""  # "does not smoke", with a smoking history
    return (_CURRENT, "") if statuses == {_CURRENT, _EVER} else None


def settle(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """The time since quitting decides; failing that, the statuses are read together."""
    spans = [_never_needs_a_denial(context, span) for span in spans]
    stated = _stated(context, spans)
    if not (decided := _status(context, stated)):
        return spans
    settled = {span: span._replace(label=decided[0], value=decided[1]) for span in stated}
    return [settled.get(span, span) for span in spans]


def keep_one_status(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """Whatever the rules, a note has one status: the one with the most confidence behind it."""
    stated = _stated(context, spans)
    support = dict.fromkeys((span.label for span in stated), 0.0)
    for span in stated:
        support[span.label] += span.confidence
    best = max(support, key=support.__getitem__, default=None)
    outweighed = {span for span in stated if span.label != best}
    reason = "outweighed by other smoking evidence"
    return [span._replace(reason=reason) if span in outweighed else span for span in spans]

"""One smoking status for a note."""

from noteio.schema import Label
from noteio.types import Evidence
from postprocess import moments
from postprocess.case import Case

_CURRENT, _PAST, _EVER, _NEVER = (Label("SMOKER", s) for s in ("current", "past", "ever", "never"))
_BY_QUIT_TIME = {moments.QUIT_LATELY: _CURRENT, moments.QUIT_LONG_AGO: _PAST}


def _stated(case: Case, spans: list[Evidence]) -> list[Evidence]:
    return [span for span in spans if span.label.tag == "SMOKER" and case.counts(span)]


def settle(case: Case, spans: list[Evidence]) -> list[Evidence]:
    """The time since quitting decides; failing that, the statuses are read together."""
    stated = _stated(case, spans)
    quit_times = {
        span: cue.moment
        for span in stated
        for cue in case.own_cues(span)
        if cue.moment in _BY_QUIT_TIME
    }
    statuses = {span.label for span in stated if span not in quit_times}
    sure = {span.label for span in stated if span not in quit_times and span.confidence > 0.9}
    if quit_times and not (_CURRENT in sure and moments.QUIT_LATELY not in quit_times.values()):
        status = _BY_QUIT_TIME[max(quit_times.values(), key=moments.QUIT_LATELY.__eq__)]
    elif {_EVER, _NEVER} <= sure:  # "does not smoke", with a smoking history
        status = _PAST
    else:
        status = next(
            (
                s
                for s in (_CURRENT, _PAST)
                if statuses - {_EVER, _NEVER} == {s} and (s == _PAST or _NEVER not in statuses)
            ),
            None,
        )
    if not status:
        return spans
    settled = {span: span._replace(label=status, value=quit_times.get(span, "")) for span in stated}
    return [settled.get(span, span) for span in spans]


def keep_one_status(case: Case, spans: list[Evidence]) -> list[Evidence]:
    """Whatever the rules, a note has one status: the one with the most confidence behind it."""
    stated = _stated(case, spans)
    support = dict.fromkeys((span.label for span in stated), 0.0)
    for span in stated:
        support[span.label] += span.confidence
    best = max(support, key=support.__getitem__, default=None)
    outweighed = {span for span in stated if span.label != best}
    reason = "outweighed by other smoking evidence"
    return [span._replace(reason=reason) if span in outweighed else span for span in spans]

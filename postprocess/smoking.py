"""One smoking status for a note."""

from noteio.types import Evidence
from postprocess.case import Case


def settle(case: Case, spans: list[Evidence]) -> list[Evidence]:
    return spans


def keep_one_status(case: Case, spans: list[Evidence]) -> list[Evidence]:
    """Whatever the rules, a note has one status: the one with the most confidence behind it."""
    stated = [span for span in spans if span.label.tag == "SMOKER" and case.counts(span)]
    support = dict.fromkeys((span.label for span in stated), 0.0)
    for span in stated:
        support[span.label] += span.confidence
    best = max(support, key=support.__getitem__, default=None)
    return [
        span._replace(reason="outweighed by other smoking evidence")
        if span.label in support and span.label != best and case.counts(span)
        else span
        for span in spans
    ]

"""Time, settled for the whole note."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from noteio.schema import AFTER, BEFORE, DURING, TIMES, Label, likely_times
from noteio.types import Cue, Evidence
from postprocess.context import NoteContext
from preprocess import temporality
from preprocess.drug_actions import STARTED, STOPPED, STOPPED_EARLIER
from preprocess.sections import section_at
from preprocess.values import MEASURED

_FAIRLY_SURE = 0.75
_STOPS = {STOPPED, STOPPED_EARLIER}
_STAYS = ("discharge note", "emergency note", "inpatient note")
_OPENS_ROW = re.compile(r"(?:\n|  )[^A-Za-z]*\Z")
_TELLING = (temporality.NEW, temporality.RESOLVED)
_BY_DATE = {temporality.DATED_EARLIER: (BEFORE,), temporality.DATED_TODAY: (DURING,)}


def _scores(span: Evidence) -> Sequence[float]:
    return span.time_scores or [float(time in span.times) for time in TIMES]


def dates(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """A result, test or event has one time, and a written date beside it decides which."""

    def settled(span: Evidence) -> Evidence:
        if span.label.value not in (*MEASURED, "event", "test") or not span.times:
            return span
        by_date = {_BY_DATE.get(cue.temporality) for cue in context.own_cues(span)}
        if len(by_date) == 1 and (times := by_date.pop()):
            return span._replace(times=times)
        scores = _scores(span)
        if sum(score > _FAIRLY_SURE for score in scores) > 1:  # as a cardiomyopathy that goes on
            return span
        return span._replace(times=(TIMES[scores.index(max(scores))],))

    spans = list(map(settled, spans))
    # One MI named five times is one MI: a second time for a label needs a surer span.
    best: dict[Label, dict[tuple[str, ...], float]] = defaultdict(lambda: defaultdict(float))
    for span in spans:
        if span.label.value in ("event", "test") and context.counts(span):
            sureness = span.confidence * _scores(span)[TIMES.index(span.times[0])]
            is_dated = any(cue.temporality in _BY_DATE for cue in context.own_cues(span))
            best[span.label][span.times] = max(best[span.label][span.times], sureness, is_dated)
    return [
        span._replace(times=max(by_time, key=by_time.__getitem__))
        if (by_time := best.get(span.label)) and by_time.get(span.times, 1) < _FAIRLY_SURE
        else span
        for span in spans
    ]


def _has_own_row(context: NoteContext, span: Evidence) -> bool:
    """In a list of drugs, where a status or the heading leaves no doubt."""
    is_listed = section_at(context.preprocessed.sections, span.start).kind.endswith("drugs")
    return is_listed and bool(_OPENS_ROW.search(context.text[max(0, span.start - 16) : span.start]))


def _by_row_dates(cues: list[Cue], during: float) -> tuple[str, ...]:
    """Each order adds its own times. Only the tagger knows if a new drug was also given."""
    actions = {cue.temporality for cue in cues}
    if actions == {STARTED}:
        return likely_times([0.0, during, 1.0])
    return TIMES if actions - _STOPS else (BEFORE, DURING) if STOPPED in actions else (BEFORE,)


def _drug_times(context: NoteContext, mentions: list[Evidence]) -> tuple[str, ...]:
    before, during, after = map(list, zip(*map(_scores, mentions), strict=True))
    cues = [cue for span in mentions for cue in context.own_cues(span)]
    if cues and all(cue.is_dated for cue in cues):
        is_stay = context.preprocessed.setting in _STAYS
        return _by_row_dates(cues, fmean(during) if is_stay else 0.0)
    stops = [
        span
        for span in mentions
        if any({c.temporality, c.course} <= _STOPS for c in context.own_cues(span))
    ]
    if any(_has_own_row(context, span) for span in stops):
        return likely_times([1.0, fmean(during), 0.0])
    after = [_scores(span)[TIMES.index(AFTER)] for span in stops] or after
    times = likely_times([fmean(before), fmean(during), fmean(after)])
    is_dose_change = any(cue.is_old_strength for cue in cues)
    goes_on = times == (BEFORE, AFTER) or (is_dose_change and BEFORE in times)
    return TIMES if goes_on and not stops else times


def drug_time(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """A drug has the same times wherever it is named, and the place that stops it governs."""
    by_drug: dict[tuple[Label, str], list[Evidence]] = defaultdict(list)
    for span in spans:
        if span.label.tag == "MEDICATION" and context.counts(span):
            by_drug[span.label, span.value].append(span)
    # A class name, as in "stop the statin", means the one drug of that class.
    for label in [label for label, name in by_drug if not name]:
        named = [key for key in by_drug if label.value in key[0][1:] and key[1]]
        if len(named) == 1:
            by_drug[named[0]] += by_drug.pop((label, ""))
    times = {}
    for mentions in by_drug.values():
        times.update(dict.fromkeys(mentions, _drug_times(context, mentions)))
    return [span._replace(times=times.get(span, span.times)) for span in spans]


def disease_time(context: NoteContext, spans: list[Evidence]) -> list[Evidence]:
    """A disease holds throughout, unless the note makes it new or resolved."""
    by_disease: dict[Label, list[Evidence]] = defaultdict(list)
    for span in spans:
        if span.label.value == "mention" and context.counts(span):
            by_disease[span.label].append(span)
    times = {}
    for label, mentions in by_disease.items():
        telling = [
            span
            for span in mentions
            if any(cue.temporality in _TELLING for cue in context.own_cues(span))
        ]
        columns = zip(*map(_scores, telling or mentions), strict=True)
        before, during, after = map(fmean, columns)
        choices = {
            TIMES: before * fmean([during, after]),
            (DURING, AFTER): 1 - before,
            (BEFORE,): 1 - fmean([during, after]),
        }
        times[label] = max(choices, key=choices.__getitem__)
    return [span._replace(times=times.get(span.label, span.times)) for span in spans]

"""What a study wants besides the tags: sections, doses, every measurement, and amounts smoked."""

from bisect import bisect_left
from dataclasses import replace

from noteio.types import Evidence, Measurement, Note, Preprocessed
from preprocess.doses import daily_dose
from preprocess.limits import INDICATORS
from preprocess.sections import section_at
from preprocess.tobacco_amounts import smoking_history


def _measurements(note: Note, preprocessed: Preprocessed) -> tuple[Measurement, ...]:
    """A high number that the tagger turned down is a threshold or the like, and no result."""
    counted = {
        (span.label.value, at)
        for span in note.evidence
        if span.label.value in INDICATORS.values()
        for at in range(span.start, span.end)
    }

    def is_result(result: Measurement) -> bool:
        # One high glucose is a result, though it is too little for a tag.
        is_judged = result.is_above_limit and result.test != "glucose"
        places = range(result.start, result.end)
        return not is_judged or any((INDICATORS[result.test], at) in counted for at in places)

    def dated(result: Measurement) -> Measurement:
        if result.date and note.date and result.date > note.date:
            return result._replace(date=None, is_current=False)
        return result._replace(date=result.date or (note.date if result.is_current else None))

    refused = {result[:2] for result in preprocessed.measurements if not is_result(result)}
    return tuple(dated(result) for result in preprocessed.measurements if result[:2] not in refused)


def with_details(note: Note, preprocessed: Preprocessed) -> Note:
    drugs = [cue for cue in preprocessed.cues if cue.kind == "drug"]

    def dose(span: Evidence) -> float | None:
        at = bisect_left(drugs, (span.start,))
        if span.label.tag != "MEDICATION" or at == len(drugs) or drugs[at].start >= span.end:
            return None
        # In `atorvastatin (LIPITOR) 40 mg`, the dose is of both names.
        others = (cue.start for cue in drugs[at + 1 : at + 4] if cue.value != drugs[at].value)
        return daily_dose(note.text, drugs[at], next(others, len(note.text)))

    evidence = note.evidence
    detailed = {
        span: span._replace(
            section=section_at(preprocessed.sections, span.start).kind, daily_dose=dose(span)
        )
        for span in evidence
    }
    tags = (
        tag._replace(evidence=tuple(map(detailed.__getitem__, tag.evidence))) for tag in note.tags
    )
    smoked = [s[:2] for s in evidence if s.label.tag == "SMOKER" and s.label.value != "never"]
    if smoked:  # the figures may stand apart from the statement
        smoked += [c[:2] for c in preprocessed.cues if c.kind == "smoking" and not c.assertion]
    return replace(
        note,
        tags=tuple(tags),
        measurements=_measurements(note, preprocessed),
        smoking=smoking_history(note.text, smoked, note.date, note.date_order),
    )

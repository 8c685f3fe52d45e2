"""One note as the rules see it."""

import datetime
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from noteio.text import sentence_around
from noteio.types import Cue, Evidence, Outline
from postprocess.sections import section_at
from postprocess.values import Limits

DEFAULT_THRESHOLD = 0.5
_LONGEST_CUE = 260


@dataclass(frozen=True)
class Case:
    text: str
    date: datetime.date | None
    outline: Outline
    limits: Limits
    thresholds: Mapping[str, float]

    @cached_property
    def _cue_starts(self) -> list[int]:
        return [cue.start for cue in self.outline.cues]

    def cues(self, span: Evidence) -> Iterator[Cue]:
        """The cues that overlap a span."""
        first = bisect_left(self._cue_starts, span.start - _LONGEST_CUE)
        last = bisect_left(self._cue_starts, span.end)
        return (cue for cue in self.outline.cues[first:last] if cue.end > span.start)

    def section(self, span: Evidence) -> str:
        return section_at(self.outline.sections, span.start).kind

    def sentence(self, span: Evidence) -> tuple[int, int]:
        return sentence_around(self.text, span.start, span.end)

    def sides(self, span: Evidence) -> tuple[str, str]:
        """The span's sentence before it and after it, in lower case."""
        start, end = self.sentence(span)
        return self.text[start : span.start].lower(), self.text[span.end : end].lower()

    def counts(self, span: Evidence) -> bool:
        least = self.thresholds.get(span.label.family, DEFAULT_THRESHOLD)
        return not span.reason and span.confidence >= least


def vouched(span: Evidence) -> Evidence:
    """A span that a parser confirms: the tagger's confidence now counts from a half upwards."""
    return span._replace(confidence=round((1 + span.confidence) / 2, 4))

"""One note as the rules see it."""

import datetime
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from noteio.text import sentence_around
from noteio.types import Cue, Evidence, Preprocessed
from preprocess.values import Limits

DEFAULT_THRESHOLD = 0.5
_LONGEST_CUE = 260
_CUE_KINDS = {"MEDICATION": "drug", "SMOKER": "smoking"}


@dataclass(frozen=True)
class NoteContext:
    text: str
    date: datetime.date | None
    preprocessed: Preprocessed
    limits: Limits
    thresholds: Mapping[str, float]

    @cached_property
    def _cue_starts(self) -> list[int]:
        return [cue.start for cue in self.preprocessed.cues]

    @cached_property
    def _overlapping(self) -> dict[tuple[int, int], list[Cue]]:
        return {}

    def cues(self, span: Evidence | Cue) -> list[Cue]:
        """The cues that overlap a span. Every rule asks, so the answer is kept."""
        if (found := self._overlapping.get(span[:2])) is None:
            first = bisect_left(self._cue_starts, span.start - _LONGEST_CUE)
            last = bisect_left(self._cue_starts, span.end)
            found = [cue for cue in self.preprocessed.cues[first:last] if cue.end > span.start]
            self._overlapping[span[:2]] = found
        return found

    def own_cues(self, span: Evidence) -> list[Cue]:
        """The overlapping cues that speak of the same thing as the span."""
        kind = _CUE_KINDS.get(span.label.tag, span.label.value)
        return [cue for cue in self.cues(span) if cue.kind == kind and not cue.reason]

    def sentence(self, span: Evidence) -> str:
        return self.text[slice(*sentence_around(self.text, span.start, span.end))]

    def turned_down(self, spans: list[Evidence], kinds: tuple[str, ...]) -> list[Evidence]:
        """Candidates that a parser refused before the tagger saw them, kept for the reviewer."""
        refused = [cue for cue in self.preprocessed.cues if cue.kind in kinds]
        seen = refused and {c for span in spans for c in self.cues(span) if c.label == span.label}
        return [
            Evidence(cue.start, cue.end, cue.label, (), 0.0, cue.value, cue.reason)
            for cue in refused
            if cue.label and cue not in seen
        ]

    def counts(self, span: Evidence) -> bool:
        least = self.thresholds.get(span.label.family, DEFAULT_THRESHOLD)
        return not span.reason and span.confidence >= least

    def corroborated(self, span: Evidence) -> Evidence:
        """A span that a parser confirms: its confidence now counts from the threshold upwards."""
        least = max(DEFAULT_THRESHOLD, self.thresholds.get(span.label.family, 0))
        return span._replace(confidence=round(least + (1 - least) * span.confidence, 4))

"""Notes, their tags and the evidence for them. Offsets count characters of the note's text."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from noteio.schema import DEFAULTS, LABELS, TIMES, Label


class Evidence(NamedTuple):
    """A span that supports a label at a set of times."""

    start: int
    end: int
    label: Label
    times: tuple[str, ...] = ()
    confidence: float = 1.0
    value: str = ""  # what was parsed from the span: "8.1 %", "lisinopril"
    reason: str = ""  # why the span was rejected; empty if it counts
    time_scores: tuple[float, ...] = ()  # the tagger's probability of each of TIMES
    section: str = ""  # the kind of section that it stands in
    daily_dose: float | None = None  # of a drug with one ingredient, in mg


class Tag(NamedTuple):
    """A document tag: one label at one time. `time` is empty for SMOKER and FAMILY_HIST."""

    label: Label
    time: str = ""
    evidence: tuple[Evidence, ...] = ()
    confidence: float = 1.0


class Measurement(NamedTuple):
    """A result of the patient's, high or not. A blood pressure is two, with the same offsets."""

    start: int
    end: int
    test: str  # one of the schema's TESTS
    number: float  # in the test's standard unit
    date: datetime.date | None  # written beside it, else the note's; None if neither applies
    is_above_limit: bool | None  # None for a test that has no limit
    is_current: bool = True  # False if it is from an earlier time that the note does not give


class SmokingHistory(NamedTuple):
    pack_years: float | None = None
    packs_per_day: float | None = None
    quit_date: datetime.date | None = None


@dataclass(frozen=True, slots=True, repr=False)
class Note:
    """A note and, once it is labelled, its tags and the candidates that were rejected."""

    id: str
    text: str
    patient_id: str = ""
    date: datetime.date | None = None
    tags: tuple[Tag, ...] = ()
    rejected: tuple[Evidence, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    smoking: SmokingHistory = SmokingHistory()
    date_order: str = ""  # "mdy" or "dmy", if the user or the table's dates say which
    note_type: str = ""
    carried: tuple[tuple[str, str], ...] = ()  # other columns of its row, by name

    @property
    def evidence(self) -> list[Evidence]:
        """Every span behind the tags, once, in the order of the text."""
        return sorted({span for tag in self.tags for span in tag.evidence})

    @property
    def confidences(self) -> dict[Label, float]:
        """Each label that has evidence, at the confidence of its best span."""
        spans = sorted(self.evidence, key=lambda span: span.confidence)
        return {span.label: span.confidence for span in spans}

    def with_offsets(self, move: Callable[[int, int], tuple[int, int]]) -> "Note":
        """The note with each span's start and end put through `move`."""

        def moved(spans: Iterable[Evidence]) -> tuple[Evidence, ...]:
            return tuple(Evidence._make((*move(span.start, span.end), *span[2:])) for span in spans)

        tags = tuple(tag._replace(evidence=moved(tag.evidence)) for tag in self.tags)
        measurements = tuple(Measurement._make((*move(*m[:2]), *m[2:])) for m in self.measurements)
        return replace(self, tags=tags, rejected=moved(self.rejected), measurements=measurements)

    def __repr__(self) -> str:
        return f"Note(id={self.id!r}, {len(self.text)} characters, {len(self.tags)} tags)"


_TRIGGERED = {
    **{kind: Label("CAD", kind) for kind in ("event", "test", "symptom")},
    "smoking": Label("SMOKER", "ever"),
}


class Cue(NamedTuple):
    """A place where the vocabulary or a parser sees something that may be evidence."""

    start: int
    end: int
    kind: str  # the hint that the encoder gets: "drug", "high bp", "smoking", ...
    label: Label | None = None  # set if the cue is itself a candidate for this label
    value: str = ""
    reason: str = ""  # why it cannot count, if that is plain without the encoder
    assertion: str = ""  # "negated", "somebody else's", ...
    temporality: str = ""  # "stopped", "dated earlier", "quit lately", ...
    course: str = ""  # what all the note's mentions say of this drug, disease or smoking
    note_fact: str = ""  # "missing from the drug list", "heart in the note", ...
    is_old_strength: bool = False  # stopped, while another strength of the drug goes on
    is_dated: bool = False  # a drug whose temporality comes from the dates in its row

    @property
    def stands_for(self) -> Label | None:
        """The label, or one of its family, that this cue is a candidate for."""
        return None if self.reason else self.label or _TRIGGERED.get(self.kind)


class Section(NamedTuple):
    """A heading from `start` to `body`. It governs the text up to the next section."""

    start: int
    body: int
    kind: str


class Preprocessed(NamedTuple):
    """What rules see in a note before the encoder reads it, each list in the order of the text."""

    cues: list[Cue]
    sections: list[Section]
    measurements: Sequence[Measurement] = ()
    setting: str = ""  # "discharge note", "procedure note", ...


_LABEL_ORDER = {label: rank for rank, label in enumerate(LABELS)}


def group_into_tags(evidence: Iterable[Evidence]) -> tuple[Tag, ...]:
    """One tag for each label and time, with the default SMOKER and FAMILY_HIST if none is given."""
    groups: dict[Label, list[Evidence]] = defaultdict(list)
    for span in sorted(set(evidence)):
        groups[span.label].append(span)
    tags = []
    for label, spans in groups.items():
        for time in TIMES if label.has_time else ("",):
            if held := tuple(span for span in spans if not time or time in span.times):
                tags.append(Tag(label, time, held, max(span.confidence for span in held)))
    stated = {label.tag for label in groups}
    tags += [Tag(Label(tag, value)) for tag, value in DEFAULTS.items() if tag not in stated]
    return tuple(sorted(tags, key=lambda tag: _LABEL_ORDER[tag.label._replace(second="")]))

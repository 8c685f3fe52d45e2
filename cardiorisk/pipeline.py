"""A note's one way through the product: preprocess, tag, collapse. Every interface calls this."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from cardiorisk.boilerplate import blanked
from cardiorisk.details import with_details
from ner.engines import choose_device, load_classifier, load_tagger
from ner.rules_digest import rules_digest
from ner.run import Run
from noteio.errors import InputError
from noteio.readers.plain import MAX_NOTE_CHARACTERS
from noteio.text import PlainText
from noteio.types import Note, Preprocessed
from postprocess.collapse import collapse
from preprocess.cues import preprocess
from preprocess.values import TASK_LIMITS, Limits

BUNDLED_MODEL = Path(__file__).parent / "data" / "model"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that decides a note's tags. Hashable and picklable, so workers can be given it."""

    models: tuple[Path, ...] = ()  # run folders; several make an ensemble, none the bundled model
    limits: Limits = TASK_LIMITS
    gate: bool = True  # False reads every token
    rules: bool = True  # False gives the tagger's spans as they are
    device: str = "auto"  # "cpu", "cuda", or "fp32" for the unquantised weights on the CPU
    boilerplate: tuple[str, ...] = field(default=(), repr=False)  # as `read_boilerplate` gives it

    @cached_property
    def runs(self) -> list[Run]:
        """The runs named, with the bundled model if none of them is a tagger."""
        runs = [Run.load(folder) for folder in self.models]
        classified = [run.excerpts.tag for run in runs if run.excerpts]
        if len(set(classified)) < len(classified):
            raise InputError("--model: give at most one classifier for each tag")
        return runs if len(classified) < len(runs) else [Run.load(BUNDLED_MODEL), *runs]

    @cached_property
    def chosen_device(self) -> str:
        return choose_device(self.runs, self.device)

    @property
    def uses_gpu(self) -> bool:
        return self.chosen_device == "cuda"

    @cached_property
    def version(self) -> str:
        """The models' names, and a hash of their files, the rules and these settings."""
        runs, device = self.runs, self.chosen_device
        files = [run.digest(with_torch_weights=device != "cpu") for run in runs]
        limits = {name: float(limit) for name, limit in vars(self.limits).items()}
        switches = (self.gate, self.rules, device)
        decisive = ascii((files, rules_digest(), limits, *switches, self.boilerplate))
        taggers = [run.name for run in runs if not run.excerpts]
        names = taggers if len(taggers) == 1 else ["ensemble"]
        names += [run.name for run in runs if run.excerpts]
        return f"{'+'.join(names)}-{hashlib.sha256(decisive.encode()).hexdigest()[:8]}"


class Pipeline:
    def __init__(self, settings: Settings, *, threads: int = 1) -> None:
        self.settings = settings
        runs, device = settings.runs, settings.chosen_device
        taggers = [run for run in runs if not run.excerpts]
        self.tagger = load_tagger(taggers, device=device, gate=settings.gate, threads=threads)
        self.classifiers = [
            load_classifier(run, device=device, threads=threads) for run in runs if run.excerpts
        ]
        self.run = self.tagger.run
        self.version = settings.version
        self.rules = self.run.rules if settings.rules else ()
        if settings.limits != TASK_LIMITS:  # only this rule compares values with limits
            self.rules = (*self.rules, "values")

    def _preprocess(self, note: Note) -> Preprocessed:
        """Without the cues of any drug class or factor that is newer than the model."""
        found = preprocess(note.text, self.settings.limits, note.date, note.date_order)
        knows = self.run.scheme.knows
        return found._replace(cues=[c for c in found.cues if not c.label or knows(c.label)])

    def __call__(self, notes: Sequence[Note]) -> list[Note]:
        """The notes with their tags. Offsets point into each note's own text."""
        for note in notes:
            if len(note.text) > MAX_NOTE_CHARACTERS:
                raise InputError(f"{note.id}: over the limit of {MAX_NOTE_CHARACTERS:,} characters")
        texts = [PlainText(note.text) for note in notes]
        plain = [
            replace(note, text=blanked(text.text, self.settings.boilerplate))
            for note, text in zip(notes, texts, strict=True)
        ]
        prepared = [(note.text, self._preprocess(note)) for note in plain]
        tagged = [
            collapse(
                note,
                preprocessed,
                spans,
                rules=self.rules,
                thresholds=self.run.thresholds,
                calibration=self.run.calibration,
                limits=self.settings.limits,
            )
            for note, (_, preprocessed), spans in zip(
                plain, prepared, self.tagger.tag(prepared), strict=True
            )
        ]
        for classifier in self.classifiers:
            tagged = classifier.overrule(tagged)
        tagged = [with_details(n, found) for n, (_, found) in zip(tagged, prepared, strict=True)]
        return [
            result
            if result.text == note.text
            else replace(result.with_offsets(text.to_original), text=note.text)
            for note, text, result in zip(notes, texts, tagged, strict=True)
        ]

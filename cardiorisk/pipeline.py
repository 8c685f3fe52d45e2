"""A note's one way through the product: outline, tag, collapse. Every interface calls this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ner.engines import load_tagger
from ner.run import Run
from noteio.errors import InputError
from noteio.text import PlainText
from noteio.types import Note
from postprocess.collapse import collapse
from postprocess.outline import outline
from postprocess.values import TASK_LIMITS, Limits

BUNDLED_MODEL = Path(__file__).parent / "data" / "model"
MAX_NOTE_CHARACTERS = 5_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that decides a note's tags. Hashable and picklable, so workers can be given it."""

    models: tuple[Path, ...] = ()  # run folders; several make an ensemble, none the bundled model
    limits: Limits = TASK_LIMITS
    gate: bool = True  # False reads every token
    rules: bool = True  # False gives the tagger's spans as they are
    device: str = "auto"  # "cpu", "cuda", or "fp32" for the unquantised weights on the CPU


class Pipeline:
    def __init__(self, settings: Settings, *, threads: int = 1) -> None:
        self.settings = settings
        runs = [Run.load(folder) for folder in settings.models or (BUNDLED_MODEL,)]
        self.tagger = load_tagger(runs, device=settings.device, gate=settings.gate, threads=threads)
        self.run = self.tagger.run
        self.version = self.run.version
        self.rules = self.run.rules if settings.rules else ()
        if settings.limits != TASK_LIMITS and "values" not in self.rules:
            raise InputError(
                f"{self.run.name}: runs without the values rule, so limits cannot be set"
            )

    def __call__(self, notes: Sequence[Note]) -> list[Note]:
        """The notes with their tags. Offsets point into each note's own text."""
        for note in notes:
            if len(note.text) > MAX_NOTE_CHARACTERS:
                raise InputError(f"{note.id}: over the limit of {MAX_NOTE_CHARACTERS:,} characters")
        limits = self.settings.limits
        plains = [PlainText(note.text) for note in notes]
        outlined = [
            (plain.text, outline(plain.text, limits, note.date))
            for plain, note in zip(plains, notes, strict=True)
        ]
        results = []
        for note, plain, (text, seen), spans in zip(
            notes, plains, outlined, self.tagger.tag(outlined), strict=True
        ):
            tagged = collapse(
                replace(note, text=text), seen, spans,
                rules=self.rules, thresholds=self.run.thresholds, limits=limits,
            )  # fmt: skip
            if len(text) != len(note.text):
                tagged = tagged.with_offsets(plain.to_original)
            results.append(replace(tagged, text=note.text))
        return results

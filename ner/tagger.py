"""Inference: notes in, evidence spans out. One code path for every engine."""

from collections.abc import Callable, Sequence

import numpy as np
from tokenizers import Tokenizer

from ner.bio import Scores
from ner.run import TOKENIZER, Run
from ner.windows import Window, Windower
from ner.words import Words, split_words
from noteio.types import Evidence, Outline

# Gives each window's scores, a row for each of its `positions`.
Engine = Callable[[Sequence[Window]], list[Scores]]


class Tagger:
    def __init__(self, run: Run, engine: Engine, *, gate: bool = True) -> None:
        self.run = run
        self.engine = engine
        self.gate = gate
        self.windower = Windower(Tokenizer.from_file(str(run.file(TOKENIZER))), run.shape)

    def words(self, text: str, outline: Outline) -> Words:
        ranges = self.run.gate.ranges(text, outline) if self.gate else [(0, len(text))]
        return split_words(text, ranges, outline)

    def scores(self, notes: Sequence[Words]) -> list[Scores]:
        """Each note's scores, a row a word. The engine gets all the windows at once."""
        windows = [self.windower.windows(words) for words in notes]
        results = iter(self.engine([window for note in windows for window in note]))
        nothing = np.zeros((0, self.run.scheme.layers, 1), dtype=np.float32)
        return [np.concatenate([next(results) for _ in note] or [nothing]) for note in windows]

    def tag(self, notes: Sequence[tuple[str, Outline]]) -> list[list[Evidence]]:
        words = [self.words(text, outline) for text, outline in notes]
        return [
            self.run.scheme.decode(note_words, scores, outline.cues)
            for note_words, scores, (_, outline) in zip(
                words, self.scores(words), notes, strict=True
            )
        ]

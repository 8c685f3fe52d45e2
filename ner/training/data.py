"""Labelled notes as windows of BIO tags in a Hugging Face dataset, and as batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from datasets import ClassLabel, Dataset, Features, List, Value

from configs import Config
from ner.bio import Scheme
from ner.network import IGNORED
from ner.tagger import Tagger
from ner.torch_engine import network_inputs, pad
from ner.training.loop import Batch
from ner.words import Words, split_words
from noteio.schema import TIMES
from noteio.text import PlainText
from noteio.types import Note, Outline
from postprocess.outline import outline

_BUCKET = 200  # windows sorted by length together: little padding, and still a shuffle


class Example(NamedTuple):
    note: Note
    outline: Outline

    @classmethod
    def of(cls, note: Note) -> "Example":
        """The note as the tagger sees it: in normalised text, its evidence moved along."""
        plain = PlainText(note.text)
        note = replace(note.with_offsets(plain.from_original), text=plain.text)
        return cls(note, outline(note.text, date=note.date))

    def all_words(self) -> Words:
        return split_words(self.note.text, [(0, len(self.note.text))], self.outline)


def _features(scheme: Scheme) -> Features:
    numbers = List(Value("int32"))
    return Features(
        ids=numbers,
        hints=numbers,  # one a token and column
        positions=numbers,  # the token that stands for each word
        tags=List(ClassLabel(names=scheme.tag_names)),  # one a word and layer
        times=numbers,  # three flags a word and layer
    )


def _rows(
    example: Example, tagger: Tagger, config: Config, random: Random
) -> Iterator[dict[str, Any]]:
    is_whole = not tagger.gate or random.random() < config.whole_notes
    words = example.all_words() if is_whole else tagger.words(example.note.text, example.outline)
    tags, times = tagger.run.scheme.encode(words, example.note.evidence)
    for window in tagger.windower.windows(words):
        is_empty = not tags[window.words].any()
        if not (is_whole and is_empty and random.random() >= config.empty_windows):
            yield {
                "ids": window.ids,
                "hints": window.hints.ravel(),
                "positions": window.positions,
                "tags": tags[window.words].ravel().tolist(),
                "times": times[window.words].ravel(),
            }


def window_dataset(
    examples: Iterable[Example], tagger: Tagger, config: Config, random: Random
) -> Dataset:
    """One epoch's windows. The dataset stays in memory: a cache on disk would hold note text."""
    rows = [row for example in examples for row in _rows(example, tagger, config, random)]
    return Dataset.from_list(rows, features=_features(tagger.run.scheme)).with_format("numpy")


def batch_by_length(lengths: Sequence[int], tokens: int, random: Random) -> list[list[int]]:
    """Shuffled batches of row numbers, each at most `tokens` tokens once padded."""
    order = random.sample(range(len(lengths)), len(lengths))
    batches: list[list[int]] = []
    for first in range(0, len(order), _BUCKET):
        batches.append([])
        for row in sorted(order[first : first + _BUCKET], key=lengths.__getitem__):
            if batches[-1] and (len(batches[-1]) + 1) * lengths[row] > tokens:
                batches.append([])
            batches[-1].append(row)
    random.shuffle(batches)
    return batches


class WindowBatches(Sequence[Batch]):
    def __init__(self, dataset: Dataset, layers: int, tokens: int, random: Random) -> None:
        self.dataset = dataset
        self.layers = layers
        self.rows = batch_by_length([len(ids) for ids in dataset[:]["ids"]], tokens, random)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        rows = self.dataset[self.rows[index]]
        hints = [
            flat.reshape(len(ids), -1) for flat, ids in zip(rows["hints"], rows["ids"], strict=True)
        ]
        return network_inputs(rows["ids"], hints) | {
            "positions": pad(rows["positions"]),
            "tags": pad([flat.reshape(-1, self.layers) for flat in rows["tags"]], IGNORED),
            "times": pad([flat.reshape(-1, self.layers, len(TIMES)) for flat in rows["times"]]),
        }

"""Labelled notes as windows of BIO tags in a Hugging Face dataset, and as batches."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import median
from typing import Any, NamedTuple, cast

import pyarrow
import torch
from datasets import ClassLabel, Dataset, Features, List, Value
from torch.utils.data import DataLoader

from configs import Config
from ner.bio import Scheme
from ner.tagger import Tagger
from ner.torch_engine import network_inputs, pad
from ner.training.loop import Batch
from ner.windows import Window
from ner.words import Words, split_words
from noteio.schema import TIMES
from noteio.text import PlainText
from noteio.types import Note, Preprocessed
from preprocess.cues import preprocess

_BUCKET = 200  # windows sorted by length together: little padding, and still a shuffle
_NOTES_A_CHUNK, _MOST_WORKERS = 128, 12
Row = dict[str, Any]


class Example(NamedTuple):
    note: Note
    preprocessed: Preprocessed

    @classmethod
    def of(cls, note: Note) -> "Example":
        """The note as the tagger sees it: in normalised text, its evidence moved along."""
        plain = PlainText(note.text)
        if plain.text != note.text:
            note = replace(note.with_offsets(plain.from_original), text=plain.text)
        return cls(note, preprocess(note.text, date=note.date, date_order=note.date_order))

    def all_words(self) -> Words:
        return split_words(self.note.text, [(0, len(self.note.text))], self.preprocessed)


Rewrite = Callable[[Example, Random], Example]


def _features(scheme: Scheme) -> Features:
    """Flat columns: hints by token and column, tags by word and layer, times also by time."""
    numbers = {name: List(Value("int32")) for name in (*Window.ARRAYS, "times")}
    return Features(**numbers, tags=List(ClassLabel(names=scheme.tag_names)))


def _rows(example: Example, tagger: Tagger, config: Config, random: Random) -> Iterator[Row]:
    is_whole = random.random() < config.whole_notes
    words = tagger.words(example.note.text, example.preprocessed, whole=is_whole)
    tags, times = tagger.run.scheme.encode(words, example.note.evidence)
    for window in tagger.windower.windows(words):
        is_empty = not tags[window.words].any()
        if not (is_whole and is_empty and random.random() >= config.empty_windows):
            yield {
                **{name: getattr(window, name).ravel() for name in Window.ARRAYS},
                "tags": tags[window.words].ravel().tolist(),
                "times": times[window.words].ravel(),
            }


def _oversampled(rows: list[Row], most: int) -> list[Row]:
    """Repeat a window until its rarest class is as common as the median one, up to `most` times."""
    classes = [{(tag + 1) // 2 for tag in row["tags"] if tag} for row in rows]
    counts = Counter(label for present in classes for label in present)
    usual = median(counts.values()) if counts else 0
    wanted = (max((round(usual / counts[c]) for c in present), default=1) for present in classes)
    return [row for row, n in zip(rows, wanted, strict=True) for _ in range(min(most, max(1, n)))]


def _epoch_rows(
    examples: Sequence[Example], rewrite: Rewrite, tagger: Tagger, config: Config, seed: str
) -> list[Row]:
    """Each note has its own seed, so workers change nothing. A GPU would wait for one process."""

    def prepare(numbers: list[int]) -> list[Row]:
        seeded = ((examples[number], Random(f"{seed} {number}")) for number in numbers)
        return [
            row for e, random in seeded for row in _rows(rewrite(e, random), tagger, config, random)
        ]

    has_workers = torch.cuda.is_available() and sys.platform == "linux"
    chunks = DataLoader(
        cast(Any, range(len(examples))), _NOTES_A_CHUNK, collate_fn=prepare,
        num_workers=min(_MOST_WORKERS, torch.get_num_threads()) if has_workers else 0,
    )  # fmt: skip
    return [row for chunk in chunks for row in chunk]


def window_dataset(
    examples: Sequence[Example], rewrite: Rewrite, tagger: Tagger, config: Config, seed: str
) -> Dataset:
    """One epoch's windows. The dataset stays in memory: a cache on disk would hold note text."""
    rows = _epoch_rows(examples, rewrite, tagger, config, seed)
    rows = _oversampled(rows, config.oversample)
    # Made from a table, it neither checks each tag nor hashes the rows, which takes seconds.
    table = pyarrow.Table.from_pylist(rows, _features(tagger.run.scheme).arrow_schema)
    return Dataset(table, fingerprint="windows").with_format("numpy")


def batch_by_length(lengths: Sequence[int], config: Config, random: Random) -> list[list[int]]:
    """Shuffled batches of row numbers: `batch_size` rows, or else `batch_tokens` once padded."""
    order = random.sample(range(len(lengths)), len(lengths))
    batches: list[list[int]] = []
    for first in range(0, len(order), _BUCKET):
        batches.append([])
        for row in sorted(order[first : first + _BUCKET], key=lengths.__getitem__):
            if len(batches[-1]) >= (
                config.batch_size or max(1, config.batch_tokens // lengths[row])
            ):
                batches.append([])
            batches[-1].append(row)
    random.shuffle(batches)
    return batches


class WindowBatches(Sequence[Batch]):
    """Batches made on demand, so that a large corpus is held once, in Arrow."""

    def __init__(self, dataset: Dataset, config: Config, random: Random) -> None:
        self.dataset = dataset
        self.rows = batch_by_length([len(ids) for ids in dataset[:]["ids"]], config, random)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        columns = (self.dataset.data[name] for name in (*Window.ARRAYS, "tags", "times"))
        batch = ([column[row].values.to_numpy() for row in self.rows[index]] for column in columns)
        windows, tags, times = [], [], []
        for ids, hints, positions, lengths, sizes, flat_tags, flat_times in zip(
            *batch, strict=True
        ):
            windows.append(Window(ids, hints.reshape(len(ids), -1), positions, lengths, sizes))
            tags.append(flat_tags.reshape(len(positions), -1))
            times.append(flat_times.reshape(len(positions), -1, len(TIMES)))
        return network_inputs(windows) | {"tags": pad(tags), "times": pad(times)}

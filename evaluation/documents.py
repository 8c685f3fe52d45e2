"""Document-level counts, as the official scorer makes them."""

from collections.abc import Iterable
from typing import NamedTuple

from noteio.schema import Label
from noteio.types import Tag

Key = tuple[Label, str]


def harmonic_mean(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


class Counts(NamedTuple):
    gold: int = 0
    both: int = 0
    system: int = 0

    @classmethod
    def of(cls, system: Iterable[Tag], gold: Iterable[Tag]) -> "Counts":
        system_keys, gold_keys = keys(system), keys(gold)
        return cls(len(gold_keys), len(gold_keys & system_keys), len(system_keys))

    @classmethod
    def total(cls, counts: Iterable["Counts"]) -> "Counts":
        return cls(*map(sum, zip(*counts, strict=True)))

    @property
    def precision(self) -> float:
        return self.both / self.system if self.system else 0.0

    @property
    def recall(self) -> float:
        return self.both / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return harmonic_mean(self.precision, self.recall)


def keys(tags: Iterable[Tag]) -> set[Key]:
    """What is compared: evidence and confidence play no part."""
    return {(tag.label, tag.time) for tag in tags}


def micro_counts(pairs: Iterable[tuple[Iterable[Tag], Iterable[Tag]]]) -> Counts:
    """The counts over documents, each given as its system tags and its gold tags."""
    return Counts.total(Counts.of(system, gold) for system, gold in pairs)

"""Evidence spans as BIO tags with a set of times, and back.

A word has a class, a begin flag and three time flags in each layer. Spans of different labels that
overlap lie in different layers, and a two-class drug is a class of its own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ner.hints import SKIPPED, SPACING
from ner.words import Words
from noteio.schema import LABELS, TIMES, Label, likely_times, ordered_times
from noteio.types import Cue, Evidence

Scores = NDArray[np.float32]  # [word, layer, each class then FLAGS]
FLAGS = 1 + len(TIMES)  # begin, before, during, after
MOST_LAYERS = 4
_INSIDE = 0.35  # under a half, so that doubtful spans reach the post-processor


def stack(words: Words, evidence: Iterable[Evidence]) -> list[list[Evidence]]:
    """Spans counted in words: those of one label merged where they overlap, then put in layers."""
    by_label: dict[Label, list[Evidence]] = defaultdict(list)
    for span in sorted(evidence):
        place, same = words.overlapping(span.start, span.end), by_label[span.label]
        if place.start >= place.stop:
            continue
        if same and place.start < same[-1].end:
            times = ordered_times(same[-1].times + span.times)
            same[-1] = same[-1]._replace(end=max(place.stop, same[-1].end), times=times)
        else:
            same.append(span._replace(start=place.start, end=place.stop))
    layers: list[tuple[set[int], list[Evidence]]] = []
    merged = (span for spans in by_label.values() for span in spans)
    for span in sorted(merged, key=lambda span: (span.end - span.start, span)):
        covered = range(span.start, span.end)
        layer = next((layer for layer in layers if layer[0].isdisjoint(covered)), None)
        if layer is None:
            layers.append(layer := (set(), []))
        layer[0].update(covered)
        layer[1].append(span)
    return [spans for _, spans in layers]


@dataclass(frozen=True)
class Scheme:
    """Class 0 is outside any span; class `n` is `labels[n - 1]`."""

    labels: tuple[Label, ...]
    layers: int

    @classmethod
    def learn(cls, stacks: Sequence[list[list[Evidence]]]) -> "Scheme":
        seen = {span.label for layers in stacks for layer in layers for span in layer}
        singles = [label for label in LABELS if not label.is_default]
        depth = max(map(len, stacks), default=1)
        return cls((*singles, *sorted(seen - set(singles))), min(MOST_LAYERS, max(1, depth)))

    @property
    def classes(self) -> int:
        return 1 + len(self.labels)

    @cached_property
    def tag_names(self) -> list[str]:
        return ["O", *(f"{prefix}-{label}" for label in self.labels for prefix in "BI")]

    @cached_property
    def families(self) -> list[str]:
        return list(dict.fromkeys(label.family for label in self.labels))

    @cached_property
    def membership(self) -> NDArray[np.float32]:
        """[class, family]: 1 where the class belongs to the family."""
        rows = [[label.family == family for family in self.families] for label in self.labels]
        return np.array([[False] * len(self.families), *rows], dtype=np.float32)

    @cached_property
    def _members(self) -> list[NDArray[np.intp]]:
        """The classes of each family."""
        return list(map(np.flatnonzero, self.membership.T))

    @cached_property
    def _values(self) -> set[tuple[str, str]]:
        return {label[:2] for label in self.labels}

    def knows(self, label: Label) -> bool:
        """Whether it has the label, or both classes of a combination drug."""
        tag, first, second = label
        return (tag, first) in self._values and (not second or (tag, second) in self._values)

    def encode(
        self, words: Words, evidence: Iterable[Evidence]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Indices into `tag_names` as [word, layer], and time flags as [word, layer, time]."""
        tags = np.zeros((len(words.texts), self.layers), dtype=np.int64)
        times = np.zeros((*tags.shape, len(TIMES)), dtype=np.int64)
        known_spans = (span for span in evidence if self.knows(span.label))
        for layer, spans in enumerate(stack(words, known_spans)[: self.layers]):
            for span in spans:
                # A pair of drug classes that training never saw counts as its first class.
                known = span.label if span.label in self.labels else span.label._replace(second="")
                tags[span.start : span.end, layer] = 2 * self.labels.index(known) + 2
                tags[span.start, layer] -= 1
                times[span.start : span.end, layer] = [time in span.times for time in TIMES]
        return tags, times

    def named_tags(self, tags: NDArray[np.int64], times: NDArray[np.int64]) -> list[list[str]]:
        """A sequence a layer, of tags such as `B-CAD:event/bd`; the letters are the times."""
        layers = [["O"] * len(tags) for _ in range(self.layers)]
        for word, layer in np.argwhere(tags).tolist():
            letters = "".join(t[0] for t, on in zip(TIMES, times[word, layer], strict=True) if on)
            layers[layer][word] = f"{self.tag_names[tags[word, layer]]}/{letters}".rstrip("/")
        return layers

    def certain_scores(self, tags: NDArray[np.int64], times: NDArray[np.int64]) -> Scores:
        """What a faultless encoder would give for these tags."""
        classes = np.eye(self.classes)[(tags + 1) // 2]
        return np.concatenate([classes, tags[..., None] % 2, times], axis=-1, dtype=np.float32)

    def _evidence(self, place: tuple[int, int], scores: Scores, family: int) -> Evidence:
        """Read a span of one family from its words' scores in one layer."""
        members = self._members[family]
        classes = scores[:, members]
        strengths = np.add.reduce(classes, axis=1) + 1e-9
        label = self.labels[members[np.add.reduce(classes).argmax()] - 1]
        # Weighing words by their own strength keeps a doubtful edge from dragging a span down.
        weights = strengths / np.add.reduce(strengths)
        confidence = round(float(weights @ strengths), 4)
        if not label.has_time:
            return Evidence(*place, label, (), confidence)
        times = tuple((weights @ scores[:, -len(TIMES) :]).tolist())
        return Evidence(*place, label, likely_times(times), confidence, time_scores=times)

    def _spans(self, words: Words, scores: Scores) -> Iterator[Evidence]:
        inside = np.flatnonzero(scores[:, 0] < 1 - _INSIDE)
        if not len(inside):
            return
        families = (scores[inside, :-FLAGS] @ self.membership).argmax(axis=1)
        begins = (scores[inside, -FLAGS] > 0.5) | (words.hints[inside, SPACING] == SKIPPED)
        begins[0] = True
        begins[1:] |= (inside[1:] != inside[:-1] + 1) | (families[1:] != families[:-1])
        edges, numbers = [*np.flatnonzero(begins).tolist(), len(inside)], inside.tolist()
        for begin, following in pairwise(edges):
            first, last = numbers[begin], numbers[following - 1]
            place = words.starts[first], words.ends[last]
            yield self._evidence(place, scores[first : last + 1], families[begin])

    def decode(self, words: Words, scores: Scores, cues: Iterable[Cue] = ()) -> list[Evidence]:
        """The spans in `scores`, and a reading, however weak, of each candidate that they miss."""
        found = [s for layer in range(self.layers) for s in self._spans(words, scores[:, layer])]
        taken: dict[str, set[int]] = defaultdict(set)
        for span in found:
            taken[span.label.family].update(range(span.start, span.end))
        for cue in cues:
            label = cue.stands_for
            if label and taken[label.family].isdisjoint(range(cue.start, cue.end)):
                place = words.overlapping(cue.start, cue.end)
                if place.start < place.stop and self.knows(label):
                    family = self.families.index(label.family)
                    found.append(self._evidence(cue[:2], scores[place, 0], family))
        return sorted(found)

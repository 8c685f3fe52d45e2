"""Scores by tag, indicator and time, as tables and as JSON."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evaluation.documents import Counts, Key, keys
from evaluation.official import Comparison


def _indicator(key: Key) -> str:
    return str(key[0]).replace(":", " ", 1)


GROUPINGS: dict[str, Callable[[Key], str]] = {
    "tag": lambda key: key[0].tag,
    "indicator": _indicator,
    "time": lambda key: key[1] or "no time",
    "indicator and time": lambda key: f"{_indicator(key)}, {key[1]}".rstrip(", "),
}


def breakdown(comparison: Comparison, grouping: str) -> dict[str, Counts]:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for system_tags, gold_tags in comparison.documents.values():
        system, gold = keys(system_tags), keys(gold_tags)
        for side, found in (("gold", gold), ("both", gold & system), ("system", system)):
            for key in found:
                tallies[GROUPINGS[grouping](key)][side] += 1
    return {name: Counts(**tallies[name]) for name in sorted(tallies)}


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [header, *([f"{c:.4f}" if isinstance(c, float) else str(c) for c in r] for r in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def tables(comparison: Comparison) -> str:
    return "\n\n".join(
        markdown_table(
            (grouping.capitalize(), "Gold", "System", "Precision", "Recall", "F1"),
            (
                (name, counts.gold, counts.system, counts.precision, counts.recall, counts.f1)
                for name, counts in breakdown(comparison, grouping).items()
            ),
        )
        for grouping in GROUPINGS
    )


def _scores(counts: Counts) -> dict[str, float]:
    return counts._asdict() | {
        "precision": counts.precision,
        "recall": counts.recall,
        "f1": counts.f1,
    }


def as_json(comparison: Comparison, *, documents: bool) -> dict[str, Any]:
    groups = {f"by_{name.replace(' ', '_')}": breakdown(comparison, name) for name in GROUPINGS}
    if documents:
        groups["by_document"] = comparison.counts
    return {
        "system": comparison.system_id,
        "documents": len(comparison.documents),
        "micro": _scores(comparison.micro),
        "macro": comparison.macro,
        **{key: {name: _scores(c) for name, c in group.items()} for key, group in groups.items()},
    }

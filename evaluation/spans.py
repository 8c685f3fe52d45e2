"""Metrics on BIO tag sequences."""

from seqeval.metrics import f1_score
from seqeval.scheme import IOB2


def span_f1(predicted: list[list[str]], gold: list[list[str]]) -> float:
    """Strict IOB2: a span counts only with its exact edges, label and times."""
    if not any(tag != "O" for sequence in gold for tag in sequence):
        return 0.0
    return float(f1_score(gold, predicted, mode="strict", scheme=IOB2, zero_division=0))


def token_accuracy(predicted: list[list[str]], gold: list[list[str]]) -> float:
    """The share of words tagged right, `O` included, which makes it high for any tagger."""
    pairs = [pair for both in zip(predicted, gold, strict=True) for pair in zip(*both, strict=True)]
    return sum(guess == truth for guess, truth in pairs) / max(1, len(pairs))

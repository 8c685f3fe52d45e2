"""Calibrating a run's confidence on development notes, and setting its thresholds from that."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ner.run import Run
from ner.training.data import Example
from noteio.confidence import Calibration, log_odds
from noteio.schema import Label
from noteio.types import Evidence
from postprocess.collapse import collapse
from postprocess.context import DEFAULT_THRESHOLD
from preprocess.values import MEASURED

_FAINTEST = 0.05  # findings below this say nothing about where a threshold belongs
_PULL = np.array([8.0, 2.0])  # towards the tagger's own confidence, so few notes move it little
_FLATTEST = 0.2
_THRESHOLD_RANGE = (0.25, 0.97)


def _group(label: Label) -> str:
    """Labels that err alike share a calibration."""
    if label.value in MEASURED:
        return "value"
    return "mention" if label.value == "mention" else label.tag


def _fit(rows: list[tuple[float, bool]]) -> Calibration:
    odds, is_right = np.array(rows).reshape(-1, 2).T

    def loss(line: NDArray[np.float64]) -> float:
        margins = (2 * is_right - 1) * (line[0] * odds + line[1])
        return float(np.logaddexp(0, -margins).sum() + _PULL @ (line - Calibration()) ** 2 / 2)

    best = minimize(loss, Calibration(), bounds=[(_FLATTEST, None), (None, None)])
    return Calibration(*best.x.round(3).tolist())


def calibrate(
    examples: Sequence[Example],
    found: Sequence[list[Evidence]],
    run: Run,
    least_for_diagnosis: float = DEFAULT_THRESHOLD,
) -> Run:
    """Fitted to each label of each note, at the confidence of its best span."""
    rows: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    faint = dict.fromkeys(run.scheme.families, _FAINTEST)
    for (note, preprocessed), spans in zip(examples, found, strict=True):
        tagged = collapse(note, preprocessed, spans, rules=run.rules, thresholds=faint)
        gold = {tag.label for tag in note.tags}
        for label, confidence in tagged.confidences.items():
            rows[_group(label)].append((log_odds(confidence), label in gold))
    fitted = {group: _fit(rows[group]) for group in set(map(_group, run.scheme.labels))}
    lines, thresholds = {}, {}
    for label in run.scheme.labels:
        line = lines[label.family] = fitted[_group(label)]
        threshold = line.threshold(least_for_diagnosis if label.is_diagnosis else DEFAULT_THRESHOLD)
        thresholds[label.family] = float(np.clip(threshold, *_THRESHOLD_RANGE))
    return replace(run, calibration=lines, thresholds=thresholds)

"""Learning curves."""

import json
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ner.run import METRICS

_PANELS = {
    "train_loss": "Training loss",
    "span_f1": "Development span F1",
    "document_f1": "Development official F1",
}


def plot(runs: Mapping[str, Path], path: Path) -> None:
    figure = Figure(figsize=(13, 4), layout="constrained")
    histories = {
        name: json.loads((run / METRICS).read_bytes())["epochs"] for name, run in runs.items()
    }
    for axes, (metric, title) in zip(
        figure.subplots(1, len(_PANELS)), _PANELS.items(), strict=True
    ):
        for name, epochs in histories.items():
            axes.plot([e["epoch"] for e in epochs], [e[metric] for e in epochs], "o-", label=name)
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper")
    figure.savefig(path, dpi=110)

"""Two-fold cross-validation on the open training notes, with whole sources held out.

Each fold leaves out half of MTSamples and all of some other sources, so each note is scored once.
The model has the bundled one's shape, with a short training and no teacher.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import configs
from benchmarks.accuracy import peer
from benchmarks.common import DATA
from cardiorisk.commands.train import FICTIONAL_NOTES
from cardiorisk.pipeline import Pipeline, Settings
from evaluation.breakdown import markdown_table
from evaluation.intervals import f1_interval
from evaluation.official import Comparison
from ner.training.train import train
from noteio.readers.corpus import read_corpus
from noteio.types import Note

_FOLD_OF_SOURCE = {"maccrobat": 0, "primock57": 0, "aci_bench": 1}
_SETTINGS = (
    "epochs=3", "keep_layers=[0, 1, 2, 3]", "feed_forward=768", "augment=0.5", "select_rules=false",
)  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    folder = parser.parse_args().shared / "open-notes"
    with (DATA / "open_notes" / "manifest.csv").open() as manifest:
        source = {row["id"]: row["source"] for row in csv.DictReader(manifest)}
    notes = read_corpus([folder / "train"]).notes
    written = read_corpus([FICTIONAL_NOTES, DATA / "written"]).notes
    tuning = read_corpus([DATA / "heldout" / "tuning"]).notes
    folds = {note.id: _FOLD_OF_SOURCE.get(source[note.id], n % 2) for n, note in enumerate(notes)}

    results: dict[str, list[tuple[Note, Note]]] = defaultdict(list)
    for fold in (0, 1):
        run, held_out = Path(f"runs/fold-{fold}"), [n for n in notes if folds[n.id] == fold]
        kept = [note for note in notes if folds[note.id] != fold]
        train(configs.load("minilm", _SETTINGS), kept + written, tuning, run)
        for pair in zip(held_out, Pipeline(Settings(models=(run,)))(held_out), strict=True):
            for group in (source[pair[0].id], "all"):
                results[group].append(pair)
    rows = []
    for group, pairs in sorted(results.items()):
        gold = [note for note, _ in pairs]
        ours = Comparison.of_notes(gold, [tagged.tags for _, tagged in pairs])
        interval = "{:.3f} to {:.3f}".format(*f1_interval(ours.counts))
        rows.append([group, len(gold), peer(gold).micro.f1, ours.micro.f1, interval])
    print(markdown_table(["Source", "Notes", "Peer", "cardiorisk", "95% interval"], rows))


if __name__ == "__main__":
    main()

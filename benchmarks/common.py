"""Corpora and commands that the benchmarks share."""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from evaluation.breakdown import markdown_table
from noteio.readers.corpus import read_corpus
from noteio.readers.sources import read_notes
from noteio.types import Note
from noteio.writers.i2b2 import write_note

DATA = Path(__file__).parents[1] / "data"

DEMO = DATA.with_name("cardiorisk") / "data" / "demo.csv"
Command = list[str | Path]
CARDIORISK: Command = [sys.executable, "-m", "cardiorisk"]
PEER: Command = [".venv-peer/bin/python", Path(__file__).with_name("medspacy_rules.py")]


def dev_notes(shared: Path) -> list[Note]:
    return read_corpus([shared / "open-notes" / "dev"]).notes


def ordinary_notes(shared: Path, part: str = "dev") -> list[Note]:
    return read_corpus([shared / "open-notes" / "ordinary" / part]).notes


def chart_notes() -> list[Note]:
    """The demo's notes, with their labels."""
    dates = {note.id: note.date for note in read_notes([DEMO]) if isinstance(note, Note)}
    labelled = read_corpus([DATA.with_name("tests") / "charts" / "labelled.tgz"]).notes
    return [replace(note, date=dates[note.id]) for note in labelled]


def templated_notes() -> list[Note]:
    """Every held-out note in a hospital system's template."""
    files = [*DATA.glob("heldout/test/charts-*"), *DATA.glob("heldout/tuning/templated-*")]
    return [*chart_notes(), *read_corpus(sorted(files)).notes]


def test_sets(shared: Path) -> dict[str, list[Note]]:
    kinds = ("charts", "ordinary", "summaries", "prose", "terse")
    files = {kind: sorted(DATA.glob(f"heldout/test/{kind}-*")) for kind in kinds}
    files |= {kind: [shared / "open-notes" / kind / "test"] for kind in ("vignettes", "cardiology")}
    return {kind: read_corpus(paths).notes for kind, paths in files.items()}


def reliability_table(pairs: Iterable[tuple[float, bool]], floors: Sequence[float]) -> str:
    """Of confidences, each with whether it was right."""
    bands: dict[float, list[tuple[float, bool]]] = defaultdict(list)
    for pair in pairs:
        bands[max(floor for floor in floors if floor <= pair[0])].append(pair)
    rows = [
        [f"from {floor}", len(band), *map(fmean, zip(*band, strict=True))]
        for floor, band in sorted(bands.items())
    ]
    return markdown_table(["Confidence", "Findings", "Mean confidence", "Right"], rows)


def write_xml(notes: Iterable[Note], folder: Path) -> Path:
    folder.mkdir()
    for number, note in enumerate(notes):
        (folder / f"{number}-01.xml").write_bytes(write_note(note, complete=False))
    return folder


def seconds(command: Command) -> float:
    """The wall time of a whole process."""
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def extract(notes: Path, out: Path, *options: str | Path) -> Command:
    return [*CARDIORISK, "extract", notes, "--out", out, "--format=gold", "--overwrite", *options]

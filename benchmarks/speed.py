"""Speed and memory, as ratios within one run. Run it on a quiet machine."""

import argparse
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.common import (
    CARDIORISK,
    PEER,
    Command,
    chart_notes,
    dev_notes,
    extract,
    ordinary_notes,
    seconds,
    templated_notes,
    test_sets,
    write_xml,
)
from cardiorisk.pipeline import Pipeline, Settings
from noteio.readers.corpus import read_corpus
from noteio.types import Note
from preprocess.memory import forget


def against_peer(shared: Path, scratch: Path, _run: Path) -> Iterator[str]:
    """No note occurs twice, so that nothing is gained by remembering one."""
    rich = [*dev_notes(shared), *read_corpus([shared / "open-notes/train"]).notes]
    templated = templated_notes()
    corpora = {
        "short note": [Note("1", "PMH: HTN, DM2. Takes lisinopril. BP 152/90. Never smoked.")],
        "test notes": [note for notes in test_sets(shared).values() for note in notes],
        "templated notes": templated,
        "rich notes, half of them templated": [*templated, *rich[: len(templated)]],
        "rich notes": rich,
        "ordinary notes": [*ordinary_notes(shared), *ordinary_notes(shared, "train")],
    }
    for number, (name, notes) in enumerate(corpora.items()):
        folder, repeats = write_xml(notes, scratch / f"in{number}"), 3
        ours = min(seconds(extract(folder, scratch / f"ours{number}-{n}")) for n in range(repeats))
        cores = f"--processes={psutil.cpu_count()}"
        peer = min(seconds([*PEER, folder, scratch / "peer", cores]) for _ in range(repeats))
        speeds = f"{ours:.2f} s, medspaCy {peer:.2f} s: {peer / ours:.1f} times as fast"
        yield f"{len(notes)} {name}: {speeds}"


def reuse(_shared: Path, _scratch: Path, _run: Path) -> Iterator[str]:
    """What remembered sentences save, on charts in which no whole note repeats."""
    pipeline, notes = Pipeline(Settings()), chart_notes()

    def taken(*, remembers: bool) -> float:
        forget()
        start = time.process_time()
        for note in notes:
            pipeline([note])
            if not remembers:
                forget()
        return time.process_time() - start

    pairs = [(taken(remembers=True), taken(remembers=False)) for _ in range(15)]
    kept, lost = map(min, zip(*pairs, strict=True))
    yield f"{len(notes)} notes: {kept:.3f} s, or {lost:.3f} s without: {lost / kept:.2f} times"


def _peak_megabytes(command: Command) -> float:
    """The most resident memory of a process and its workers together."""
    peak = 0
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
    return peak / 2**20


def memory(shared: Path, scratch: Path, _run: Path) -> Iterator[str]:
    """On pieces of 400 characters, to keep the run short."""
    notes = ordinary_notes(shared, "train")
    pieces = [n.text[at : at + 400] for n in notes for at in range(0, len(n.text) - 400, 400)]
    for count in (10_000, 100_000):
        with (scratch / f"{count}.jsonl").open("w") as file:
            for number, text in enumerate(islice(cycle(pieces), count)):
                print(
                    json.dumps({"note_id": number, "patient_id": number // 4, "text": text}),
                    file=file,
                )
        peak = _peak_megabytes([*CARDIORISK, "extract", file.name, "--out", scratch / str(count)])
        yield f"{count:,} notes: peak {peak:.0f} MB"


PARTS = {
    "peer": "speed.against_peer",
    "reuse": "speed.reuse",
    "tagging": "interfaces.tagging",
    "studying": "interfaces.studying",
    "memory": "speed.memory",
    "growth": "growth.growth",
    "encoder": "stock.inference",
    "fidelity": "stock.fidelity",
    "steps": "stock.steps_needed",
    "training": "stock.training",  # last, since Trainer takes over Accelerate's state
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--run", type=Path, default=Path("runs/roberta"), help="a RoBERTa run")
    arguments = parser.parse_args()
    for part in arguments.only:
        module, function = PARTS[part].split(".")
        measure = getattr(import_module(f"benchmarks.{module}"), function)
        with TemporaryDirectory() as scratch:
            for line in measure(arguments.shared, Path(scratch), arguments.run):
                print(f"{part}: {line}", flush=True)


if __name__ == "__main__":
    main()

"""Each reader, writer and interface at a usual size and at ten times that."""

import gc
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import dev_notes
from benchmarks.inputs import write_inputs
from cardiorisk import Extractor
from evaluation import official
from noteio.readers.sources import Failure, read_notes
from noteio.types import Note
from noteio.writers.brat import write_annotations
from noteio.writers.findings import finding_rows
from noteio.writers.i2b2 import write_note
from noteio.writers.results import to_line
from preprocess.memory import forget

Job = Callable[[], object]
_USUAL = 200
# Inputs that make a careless parser quadratic.
_AWKWARD = {
    "one long line of drugs": "aspirin 81, lisinopril, ",
    "numbers": "glucose 150 160/95 A1c 7.2 ",
    "relatives": "father MI at 50 ",
    "blanks": " \n",
    "one word": "a",
    "diagnoses": "DM/HTN/",
    "colons": "FH: ",
}


def _read(path: Path) -> None:
    if failed := [item for item in read_notes([path]) if isinstance(item, Failure)]:
        raise SystemExit(f"{failed[0].id}: {failed[0].cause}")


def _write(write: Callable[[Note], object], notes: Sequence[Note]) -> None:
    for note in notes:
        write(note)


def _score(folder: Path) -> object:
    (comparison,) = official.compare([folder], folder, skip_missing=False)
    return comparison.micro, comparison.macro


def _readers(notes: Sequence[Note], folder: Path) -> dict[str, Job]:
    paths = write_inputs(notes, folder)
    jobs: dict[str, Job] = {f"read {name}": partial(_read, path) for name, path in paths.items()}
    return jobs | {"score": partial(_score, paths["i2b2 XML files"])}


def _jobs(dev: Sequence[Note], scale: int, folder: Path, extractor: Extractor) -> dict[str, Job]:
    notes = [replace(n, id=str(i)) for i, n in enumerate(islice(cycle(dev), _USUAL * scale))]
    long_note = "\n\n".join(note.text for note in notes)[: 100_000 * scale]
    writers: dict[str, Callable[[Note], object]] = {
        "complete XML": partial(write_note, complete=True),
        "brat": write_annotations,
        "findings": lambda note: finding_rows(note, ""),
        "results": lambda note: to_line(note, ""),
    }
    return {
        **_readers(notes, folder),
        **{f"write {name}": partial(_write, write, notes) for name, write in writers.items()},
        "Python, a note at a time": lambda: [
            extractor.extract(n.text) for n in notes[: 50 * scale]
        ],
        "one note of 100 kB": partial(extractor.extract, long_note),
        **{
            f"10 kB of {name}": partial(
                extractor.extract, "HTN " + unit * (10_000 * scale // len(unit))
            )
            for name, unit in _AWKWARD.items()
        },
    }


def _timed(job: Job) -> float:
    """CPU seconds, the least of three runs, so that no import or first use counts."""

    def prepare() -> None:
        gc.enable()  # timeit turns it off
        forget()

    return min(timeit.repeat(job, prepare, time.process_time, repeat=3, number=1))


def growth(shared: Path, scratch: Path, _run: Path) -> Iterator[str]:
    dev, extractor = dev_notes(shared), Extractor()
    usual, large = (_jobs(dev, scale, scratch / str(scale), extractor) for scale in (1, 10))
    for name, job in usual.items():
        small, big = _timed(job), _timed(large[name])
        yield f"{name}: {small:.3f} s, ten times the input {big:.3f} s ({big / small:.1f} times)"

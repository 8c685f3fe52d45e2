"""Taking a folder for a training job, and finishing it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from configs import Config
from ner.run import FAST_MODEL, FORMAT_VERSION, LINEAR_READER, METRICS, SETTINGS, Run
from noteio.errors import InputError
from noteio.types import Note

PLAN = "training.json"


def _plan(config: Config, notes: Sequence[Note]) -> dict[str, Any]:
    content = hashlib.sha256()
    for note in notes:
        content.update(ascii((note.text, sorted(note.tags))).encode())
    return {"format": FORMAT_VERSION, "config": asdict(config), "notes_sha256": content.hexdigest()}


def is_finished(folder: Path, config: Config, notes: Sequence[Note]) -> bool:
    """Whether this very job has finished in `folder`. Anything else there is an error."""
    if not (folder / PLAN).exists():
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder}: is not empty; pass another --out")
        return False
    if json.loads((folder / PLAN).read_bytes()) != _plan(config, notes):
        raise InputError(
            f"{folder}: holds a run with other settings or notes; remove it or pass another --out"
        )
    return (folder / METRICS).exists()


def claim(folder: Path, config: Config, notes: Sequence[Note]) -> None:
    """Only the owner may read it: a model can give away the notes that it was trained on."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (folder / PLAN).exists():
        (folder / PLAN).write_text(json.dumps(_plan(config, notes), indent=1) + "\n")


def finish(run: Run, metrics: dict[str, Any]) -> None:
    """The metrics are written last, and mark the run as finished."""
    replace(run, fingerprint="").save()
    content = hashlib.sha256()
    for name in (SETTINGS, FAST_MODEL, *([LINEAR_READER] if run.linear_share else [])):
        content.update(run.file(name).read_bytes())
    replace(run, fingerprint=content.hexdigest()[:8]).save()
    report = json.dumps({"format": FORMAT_VERSION, **metrics}, indent=1)
    (run.folder / METRICS).write_text(report + "\n")

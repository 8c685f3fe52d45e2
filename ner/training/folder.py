"""Taking a folder for a training job, and finishing it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from configs import Config, defaults
from ner.rules_digest import rules_digest
from ner.run import FORMAT_VERSION, METRICS, Run
from noteio.errors import InputError
from noteio.types import Note

PLAN = "training.json"


def _plan(config: Config, notes: Sequence[Note]) -> dict[str, Any]:
    content = hashlib.sha256()
    for note in notes:
        tags = sorted((*tag.label, tag.time, [s[:2] for s in tag.evidence]) for tag in note.tags)
        content.update(ascii((note.text, tags)).encode())
    return {
        "format": FORMAT_VERSION,
        "config": asdict(config),
        "notes_sha256": content.hexdigest(),
        "rules_sha256": rules_digest(),
    }


def is_finished(folder: Path, config: Config, notes: Sequence[Note]) -> bool:
    """Whether this very job has finished in `folder`. Anything else there is an error."""
    if not (folder / PLAN).exists():
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder}: is not empty; pass another --out")
        return False
    stored, plan = json.loads((folder / PLAN).read_bytes()), _plan(config, notes)
    # A setting that is newer than the run was at its default.
    stored["config"] = defaults() | stored["config"]
    has_finished = (folder / METRICS).exists()
    if stored.get("format") != plan["format"]:
        cause = "another release's rules"
    elif any(stored[part] != plan[part] for part in ("config", "notes_sha256")):
        cause = "other settings or notes"
    elif not has_finished and stored["rules_sha256"] != plan["rules_sha256"]:
        cause = "another release's rules"
    else:
        return has_finished
    raise InputError(f"{folder}: holds a run with {cause}; remove it or pass another --out")


def claim(folder: Path, config: Config, notes: Sequence[Note]) -> None:
    """Only the owner may read it: a model can give away the notes that it was trained on."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (folder / PLAN).exists():
        (folder / PLAN).write_text(json.dumps(_plan(config, notes), indent=1) + "\n")


def finish(run: Run, metrics: dict[str, Any]) -> None:
    """The metrics are written last, and mark the run as finished."""
    run.save()
    report = json.dumps({"format": FORMAT_VERSION, **metrics}, indent=1)
    (run.folder / METRICS).write_text(report + "\n")

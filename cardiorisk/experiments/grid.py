"""A grid file as a list of training jobs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import configs
from configs import Config
from noteio.errors import InputError

_GRIDS = Path(configs.__file__).parent / "grids"


@dataclass(frozen=True)
class Grid:
    taggers: dict[str, Config]
    ensembles: dict[str, list[str]]
    classifiers: dict[str, Config]


def names() -> list[str]:
    return sorted(path.stem for path in _GRIDS.glob("*.toml"))


def _classifiers(sweep: dict[str, Any], overrides: Sequence[str]) -> Iterator[tuple[str, Config]]:
    variants = [(length, "none", False) for length in sweep["characters"]]
    variants += product(sweep.get("adjusted", []), ("weights", "oversample"), [False])
    variants += product(sweep.get("pooled", []), ["none"], [True])
    for tag, model, (length, imbalance, pooled) in product(
        sweep["tags"], sweep["models"], variants
    ):
        own = [f"classify={tag}", f"characters={length}", f"imbalance={imbalance}"]
        config = configs.load(model, [*sweep.get("set", []), *own, *overrides], sweep.get("preset"))
        config = replace(config, every_match=pooled)
        yield f"{tag.lower()}-{config.name}-{length}-{'pooled' if pooled else imbalance}", config


def load(name: str, overrides: Sequence[str]) -> Grid:
    if name not in names() and not name.endswith(".toml"):
        raise InputError(f"unknown grid {name!r}: give one of {', '.join(names())} or a .toml file")
    written = configs.read_toml(_GRIDS / f"{name}.toml" if name in names() else Path(name))
    try:
        taggers = {
            run: configs.load(job["model"], [*job.get("set", []), *overrides], job.get("preset"))
            for run, job in written.get("taggers", {}).items()
        }
        sweep = written.get("classifiers")
        classifiers = dict(_classifiers(sweep, overrides)) if sweep else {}
    except KeyError as error:
        raise InputError(f"{name}: an entry lacks the key {error}") from None
    ensembles = written.get("ensembles", {})
    if unknown := {member for members in ensembles.values() for member in members} - set(taggers):
        raise InputError(f"{name}: the ensemble member {min(unknown)!r} is not among the taggers")
    return Grid(taggers, ensembles, classifiers)

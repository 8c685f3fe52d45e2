"""Training settings: one small TOML file a model, over `defaults.toml`."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noteio.errors import InputError

_FOLDER = Path(__file__).parent
_SHARES = ("dev_share", "warmup", "dropout", "whole_notes", "empty_windows", "augment")
_POSITIVE = ("epochs", "batch_tokens", "learning_rate", "checkpoint_steps", "window_context")
_CHOICES = {"precision": ("auto", "bf16", "fp16", "no")}


@dataclass(frozen=True, kw_only=True)
class Config:
    """`defaults.toml` explains each setting."""

    name: str
    encoder: str
    seed: int
    dev_share: float
    epochs: int
    batch_tokens: int
    learning_rate: float
    head_learning_rate: float
    warmup: float
    weight_decay: float
    dropout: float
    freeze_embeddings: bool
    precision: str
    checkpoint_steps: int
    window: int
    window_context: int
    whole_notes: float
    empty_windows: float
    augment: float
    select_rules: bool
    keep_layers: list[int]
    feed_forward: int
    distil: float


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml") if path.stem != "defaults")


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}") from None


def _model_settings(model: str) -> dict[str, Any]:
    if model in names():
        return _read(_FOLDER / f"{model}.toml")
    if model.endswith(".toml"):
        return _read(Path(model))
    if "/" in model or Path(model).is_dir():
        return {"encoder": model}
    raise InputError(
        f"unknown model {model!r}: give one of {', '.join(names())}, a .toml file, "
        "a hub name such as owner/model, or a folder"
    )


def _override(assignment: str) -> tuple[str, Any]:
    name, _, written = assignment.partition("=")
    try:
        return name, tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        return name, written


def _check(config: Config) -> None:
    for name, value in vars(config).items():
        if name in _SHARES and not 0 <= value <= 1:
            raise InputError(f"setting {name}: expected 0 to 1, got {value}")
        if name in _POSITIVE and value <= 0:
            raise InputError(f"setting {name}: expected more than 0, got {value}")
        if name in _CHOICES and value not in _CHOICES[name]:
            raise InputError(f"setting {name}: expected one of {_CHOICES[name]}, got {value!r}")
    if not config.encoder:
        raise InputError("setting encoder: expected a hub name or a folder, got nothing")
    if config.window < 3 * config.window_context:
        raise InputError("setting window: expected at least three times window_context")


def load(model: str, overrides: Iterable[str] = ()) -> Config:
    settings = _read(_FOLDER / "defaults.toml")
    for name, value in [*_model_settings(model).items(), *map(_override, overrides)]:
        if name not in settings:
            raise InputError(f"unknown setting {name!r}; the settings are {', '.join(settings)}")
        expected = type(settings[name])
        if type(value) is not expected and (expected, type(value)) != (float, int):
            raise InputError(f"setting {name}: expected {expected.__name__}, got {value!r}")
        settings[name] = expected(value)
    config = Config(name=Path(model).name.removesuffix(".toml"), **settings)
    _check(config)
    return config

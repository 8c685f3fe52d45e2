"""Training settings: one small TOML file a model, over `defaults.toml`."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noteio.errors import InputError
from noteio.schema import DEFAULTS

_FOLDER = Path(__file__).parent
_SHARES = (
    "dev_share",
    "warmup",
    "dropout",
    "whole_notes",
    "empty_windows",
    "augment",
    "diagnosis_probability",
)
_POSITIVE = ("epochs", "batch_tokens", "learning_rate", "checkpoint_steps", "oversample")
_CHOICES = {
    "precision": ("auto", "bf16", "fp16", "no"),
    "preprocessing": ("builtin", "scispacy"),
    "pooling": ("first", "mean", "merged"),
    "classify": ("", *DEFAULTS),
    "imbalance": ("none", "weights", "oversample"),
}


@dataclass(frozen=True, kw_only=True)
class Config:
    """`defaults.toml` explains each setting."""

    name: str
    encoder: str
    seed: int
    dev_share: float
    epochs: int
    batch_tokens: int
    batch_size: int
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
    preprocessing: str
    pooling: str
    scalar_mix: bool
    locality: bool
    mlm_epochs: int
    oversample: int
    augment: float
    linear_reader: bool
    select_rules: bool
    diagnosis_probability: float
    keep_layers: list[int]
    feed_forward: int
    width: int
    distil: float
    classify: str
    characters: int
    every_match: bool
    imbalance: str


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml") if path.stem != "defaults")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}") from None


def defaults() -> dict[str, Any]:
    settings = read_toml(_FOLDER / "defaults.toml")
    return {name: value for name, value in settings.items() if name != "presets"}


def _model_settings(model: str) -> dict[str, Any]:
    if model in names():
        return read_toml(_FOLDER / f"{model}.toml")
    if model.endswith(".toml"):
        return read_toml(Path(model))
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
        if isinstance(value, int | float) and (value < 0 or (name in _POSITIVE and not value)):
            raise InputError(f"setting {name}: expected a positive number, got {value}")
        if name in _CHOICES and value not in _CHOICES[name]:
            raise InputError(f"setting {name}: expected one of {_CHOICES[name]}, got {value!r}")
    if not config.encoder:
        raise InputError("setting encoder: expected a hub name or a folder, got nothing")
    if config.window <= 3 * config.window_context:
        raise InputError("setting window: expected more than three times window_context")


def load(model: str, overrides: Iterable[str] = (), preset: str | None = None) -> Config:
    """The defaults, under the model's file, under the preset, under each `name=value`."""
    settings, own = read_toml(_FOLDER / "defaults.toml"), _model_settings(model)
    presets, own_presets = settings.pop("presets"), own.pop("presets", {})
    if preset and preset not in presets | own_presets:
        raise InputError(
            f"unknown preset {preset!r}: give one of {', '.join(presets | own_presets)}"
        )
    own |= presets.get(preset, {}) | own_presets.get(preset, {})
    for name, value in [*own.items(), *map(_override, overrides)]:
        if name not in settings:
            raise InputError(f"unknown setting {name!r}; the settings are {', '.join(settings)}")
        expected = type(settings[name])
        if type(value) is not expected and (expected, type(value)) != (float, int):
            raise InputError(f"setting {name}: expected {expected.__name__}, got {value!r}")
        settings[name] = expected(value)
    config = Config(name=Path(model).name.removesuffix(".toml"), **settings)
    _check(config)
    return config

"""A run folder: everything that prediction needs."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ner.bio import Scheme
from ner.excerpts import Excerpts
from ner.gate import Gate
from ner.hints import CURRENT_HINTS, Hints
from ner.windows import WindowShape
from noteio.confidence import Calibration
from noteio.errors import InputError
from noteio.schema import LABELS, RULES, Label

FORMAT_VERSION = 3
SETTINGS = "run.json"
TOKENIZER = "tokenizer.json"
ENCODER_CONFIG = "config.json"
WEIGHTS = "model.safetensors"
FAST_MODEL = "model.onnx"
LINEAR_READER = "linear.npz"
METRICS = "metrics.json"
_PLAIN_FIELDS = (
    "name",
    "thresholds",
    "preprocessing",
    "pooling",
    "scalar_mix",
    "locality",
    "linear_share",
)


def _first_unknown(settings: dict[str, Any]) -> str | None:
    """What a later release has put in a run's settings."""
    if settings["format"] not in range(1, FORMAT_VERSION + 1):
        return f"run format {settings['format']}"
    labels = set(map(str, LABELS))
    unknown = [f"the rule {rule!r}" for rule in settings["rules"] if rule not in RULES]
    unknown += [f"the label {n!r}" for n in settings["labels"] if n.partition("+")[0] not in labels]
    return next(iter(unknown), None)


def _migrated(settings: dict[str, Any]) -> dict[str, Any]:
    """`format_1.json` holds what a run of that format left unsaid."""
    if settings["format"] == 1:
        unsaid = json.loads(Path(__file__).with_name("format_1.json").read_bytes())
        return {**settings, **unsaid, "excerpts": settings["extraction"]}
    return settings


@dataclass(frozen=True, kw_only=True)
class Run:
    """A tagger; or with `excerpts` a document classifier; or with `members` an ensemble."""

    folder: Path
    name: str
    scheme: Scheme
    shape: WindowShape
    hints: Hints = CURRENT_HINTS
    gate: Gate = Gate()
    rules: tuple[str, ...] = ()  # the post-processor's rules that this model is used with
    thresholds: dict[str, float] = field(default_factory=dict)  # least confidence, by family
    calibration: dict[str, Calibration] = field(default_factory=dict)  # by family
    preprocessing: str = "builtin"
    pooling: str = "first"
    scalar_mix: bool = False
    locality: bool = False
    linear_share: float = 0.0  # the linear reader's say, against the encoder's
    excerpts: Excerpts | None = None
    members: tuple[str, ...] = ()  # subfolders, each a run

    def save(self) -> None:
        settings = {
            "format": FORMAT_VERSION,
            **{
                name: getattr(self, name)
                for name in (*_PLAIN_FIELDS, "calibration", "rules", "members")
            },
            "excerpts": self.excerpts and asdict(self.excerpts),
            "window": asdict(self.shape),
            "hints": self.hints._asdict(),
            "layers": self.scheme.layers,
            "labels": [str(label) for label in self.scheme.labels],
            "gate_words": sorted(self.gate.words),
        }
        partial = self.folder / f"{SETTINGS}.partial"
        partial.write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")
        partial.replace(self.folder / SETTINGS)

    @classmethod
    def _from_settings(cls, folder: Path, settings: dict[str, Any]) -> "Run":
        return cls(
            folder=folder,
            scheme=Scheme(tuple(map(Label.parse, settings["labels"])), settings["layers"]),
            shape=WindowShape(**settings["window"]),
            hints=Hints(**{part: tuple(names) for part, names in settings["hints"].items()}),
            gate=Gate(frozenset(settings["gate_words"])),
            calibration={f: Calibration(*line) for f, line in settings["calibration"].items()},
            rules=tuple(settings["rules"]),
            excerpts=settings["excerpts"] and Excerpts(**settings["excerpts"]),
            members=tuple(settings["members"]),
            **{name: settings[name] for name in _PLAIN_FIELDS},
        )

    @classmethod
    def load(cls, folder: Path) -> "Run":
        if not (folder / SETTINGS).is_file():
            raise InputError(f"{folder}: not a run folder (no {SETTINGS}); train a model first")
        try:
            settings = json.loads((folder / SETTINGS).read_bytes())
            if not (unknown := _first_unknown(settings)):
                return cls._from_settings(folder, _migrated(settings))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{folder / SETTINGS}: is damaged") from None
        raise InputError(f"{folder}: has {unknown}, which this release lacks; upgrade cardiorisk")

    def file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder}: the run folder lacks {name}")
        return self.folder / name

    def prediction_files(self) -> list[Path]:
        names = (SETTINGS, TOKENIZER, ENCODER_CONFIG, FAST_MODEL, WEIGHTS, LINEAR_READER)
        folders = dict.fromkeys(run.folder for run in (self, *self.parts()))
        return [folder / name for folder in folders for name in names if (folder / name).is_file()]

    def digest(self, *, with_torch_weights: bool = False) -> str:
        """Of the files that decide its results."""
        digest = hashlib.sha256()
        for path in self.prediction_files():
            if with_torch_weights or path.name != WEIGHTS:
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def parts(self) -> list["Run"]:
        """The runs that hold weights: this one, or an ensemble's members."""
        return [Run.load(self.folder / member) for member in self.members] or [self]

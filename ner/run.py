"""A run folder: everything that prediction needs."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ner.bio import Scheme
from ner.gate import Gate
from ner.windows import WindowShape
from noteio.errors import InputError
from noteio.schema import Label

FORMAT_VERSION = 1
SETTINGS = "run.json"
TOKENIZER = "tokenizer.json"
ENCODER_CONFIG = "config.json"
WEIGHTS = "model.safetensors"
FAST_MODEL = "model.onnx"
METRICS = "metrics.json"


@dataclass(frozen=True, kw_only=True)
class Run:
    folder: Path
    name: str
    scheme: Scheme
    shape: WindowShape
    gate: Gate
    rules: tuple[str, ...]  # the post-processor's rules that this model is used with
    thresholds: dict[str, float] = field(default_factory=dict)  # least confidence, by family
    fingerprint: str = ""  # of the weights

    @property
    def version(self) -> str:
        return f"{self.name}-{self.fingerprint}"

    def save(self) -> None:
        settings = {
            "format": FORMAT_VERSION,
            "name": self.name,
            "fingerprint": self.fingerprint,
            "rules": self.rules,
            "thresholds": self.thresholds,
            "window": asdict(self.shape),
            "layers": self.scheme.layers,
            "labels": [str(label) for label in self.scheme.labels],
            "gate_words": sorted(self.gate.words),
        }
        partial = self.folder / f"{SETTINGS}.partial"
        partial.write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")
        partial.replace(self.folder / SETTINGS)

    @classmethod
    def load(cls, folder: Path) -> "Run":
        if not (folder / SETTINGS).is_file():
            raise InputError(f"{folder}: not a run folder (no {SETTINGS}); train a model first")
        try:
            settings = json.loads((folder / SETTINGS).read_bytes())
            found = settings["format"]
            if found == FORMAT_VERSION:
                return cls(
                    folder=folder,
                    name=settings["name"],
                    scheme=Scheme(tuple(map(Label.parse, settings["labels"])), settings["layers"]),
                    shape=WindowShape(**settings["window"]),
                    gate=Gate(frozenset(settings["gate_words"])),
                    rules=tuple(settings["rules"]),
                    thresholds=settings["thresholds"],
                    fingerprint=settings["fingerprint"],
                )
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{folder / SETTINGS}: is damaged") from None
        raise InputError(
            f"{folder}: has run format {found}, and this release reads {FORMAT_VERSION}; "
            "upgrade cardiorisk"
        )

    def file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder}: the run folder lacks {name}")
        return self.folder / name

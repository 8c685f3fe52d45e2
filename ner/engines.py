"""Choosing the engine for a run."""

import shutil
from collections.abc import Sequence
from importlib.util import find_spec

from ner.onnx_engine import OnnxEngine
from ner.run import FAST_MODEL, WEIGHTS, Run
from ner.tagger import Engine, Tagger
from noteio.errors import InputError

DEVICES = ("auto", "cpu", "cuda", "fp32")


def _has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()


def uses_gpu(runs: Sequence[Run], device: str) -> bool:
    """`auto` takes a GPU for runs with torch weights, and imports torch only if a driver is there."""
    if device not in DEVICES:
        raise InputError(f"device: expected one of {', '.join(DEVICES)}, got {device!r}")
    if device == "cuda" and not _has_gpu():
        raise InputError("device: cuda was asked for, but torch finds no GPU")
    has_weights = all((run.folder / WEIGHTS).is_file() for run in runs)
    may = device == "auto" and has_weights and shutil.which("nvidia-smi") and find_spec("torch")
    return device == "cuda" or bool(may and _has_gpu())


def load_engine(run: Run, device: str, threads: int) -> Engine:
    on_gpu = uses_gpu([run], device)
    if not on_gpu and device != "fp32":
        return OnnxEngine(run.file(FAST_MODEL), threads=threads)

    import torch

    from ner.export import load_network
    from ner.torch_engine import TorchEngine

    if on_gpu:
        return TorchEngine(load_network(run).cuda(), dtype=torch.float16)
    torch.set_num_threads(threads or torch.get_num_threads())
    return TorchEngine(load_network(run))


def load_tagger(runs: Sequence[Run], *, device: str, gate: bool, threads: int) -> Tagger:
    return Tagger(runs[0], load_engine(runs[0], device, threads), gate=gate)

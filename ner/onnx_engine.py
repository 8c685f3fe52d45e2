"""The CPU engine: the run's int8 model in ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import onnxruntime

from ner.bio import Scores
from ner.windows import Window
from noteio.errors import InputError

_SLOWER_FUSED = ["SkipLayerNormFusion"]


class OnnxEngine:
    """Reads each window alone, so no padding is computed and int8 scales never span two notes."""

    def __init__(self, model: Path, *, threads: int = 1) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        try:
            self.session = onnxruntime.InferenceSession(
                model, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSED
            )
        except Exception:  # ONNX Runtime's errors share no narrower base class
            raise InputError(f"{model}: is damaged, or needs a newer onnxruntime") from None
        # A model has only the inputs that its network uses.
        self.inputs = [needed.name for needed in self.session.get_inputs()]

    def __call__(self, windows: Sequence[Window]) -> list[Scores]:
        return [
            self.session.run(None, {name: getattr(window, name) for name in self.inputs})[0]
            for window in windows
        ]

"""Text to evidence spans: words, the gate, BIO labels, windows, encoders, inference, training."""

import os

# ONNX Runtime reports usage over the network unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

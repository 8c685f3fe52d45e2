"""Text to evidence spans: words, the gate, BIO labels, windows, encoders, inference, training."""

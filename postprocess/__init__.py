"""Rules around the encoder: the cues that it is shown, and its spans turned into document tags."""

"""Tags against gold: the official scorer, span and token metrics."""

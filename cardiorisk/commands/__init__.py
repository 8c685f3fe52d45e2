"""A file a command. Each has `add_arguments` and `run`, and imports what is slow inside `run`."""

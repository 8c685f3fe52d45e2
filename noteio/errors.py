"""The one error that users are meant to see."""


class InputError(ValueError):
    """A file, path or setting is wrong. The message is one line and holds no note text."""

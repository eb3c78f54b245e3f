"""The one error that users are meant to read."""


class InputError(Exception):
    """Input that cannot be used. The message gives the cause and the remedy, and is shown without a traceback."""

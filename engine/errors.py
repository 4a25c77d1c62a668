"""The errors that reach a user as a plain message, never as a traceback."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and a remedy."""


class Cancelled(Exception):
    """The user stopped the work."""

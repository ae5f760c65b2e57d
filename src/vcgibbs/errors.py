"""The one error that users are meant to read."""


class InputError(ValueError):
    """Data, a prior or a setting that cannot be used. The message names the cause in one line."""

"""The one error that users are meant to read."""

NORMAL_ONLY = "only normal models are covered, as by lmer and not glmer"
NO_FAMILY = f"there is no family to give, since {NORMAL_ONLY}"


class InputError(ValueError):
    """Data, a prior or a setting that cannot be used. The message names the cause in one line."""

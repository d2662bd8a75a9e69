"""The errors that chaoslib raises on purpose."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class DataUnavailable(InputError):
    """A record that is not bundled could be neither found on disk nor downloaded."""

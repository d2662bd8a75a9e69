"""The errors that chaoslib raises on purpose."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of the traceback, which says nothing about the input. `%debug` still has it."""
        return [f"{type(self).__name__}: {self}"]


class DataUnavailable(InputError):
    """A record that is not bundled could be neither found on disk nor downloaded."""


class NetworksUnavailable(InputError):
    """A neural network was asked for, and TensorFlow is not installed."""

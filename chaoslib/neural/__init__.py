"""Everything that needs TensorFlow. Import its modules only inside the function that trains or applies a network."""

import importlib.util
import sys

from chaoslib.errors import NetworksUnavailable


def available() -> bool:
    """Whether TensorFlow is installed, without the cost of importing it."""
    return all(sys.modules.get(name) or importlib.util.find_spec(name) for name in ("tensorflow", "keras"))


def unavailable() -> NetworksUnavailable:
    return NetworksUnavailable(
        "Neural networks need TensorFlow 2.20 or later, which is not installed and has no build for Intel Macs. "
        "Everything else runs without it: to forecast, use the model 'auto'."
    )

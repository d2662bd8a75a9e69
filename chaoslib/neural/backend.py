"""TensorFlow and Keras, imported without their start-up log lines."""

import os

from chaoslib import neural

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN announces itself whatever the log level, and XLA, which compiles all our networks, does not use it.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

try:
    import keras
    import tensorflow as tf
except ModuleNotFoundError:
    raise neural.unavailable() from None

__all__ = ["keras", "tf"]

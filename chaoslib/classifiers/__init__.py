"""Networks that label subsequences. TensorFlow is loaded when training starts."""

from chaoslib.classifiers.lstm import Training, train_lstm

__all__ = ["Training", "train_lstm"]

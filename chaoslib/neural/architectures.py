"""The networks, with seeded initial weights."""

from typing import Any

import numpy as np

from chaoslib.neural.backend import keras
from chaoslib.neural.lstm import LastStateLSTM


def lstm_classifier(shape: tuple[int, int], units: int, classes: int, rng: np.random.Generator) -> Any:
    """One LSTM layer and a softmax."""
    return keras.Sequential([keras.Input(shape), _lstm(units, rng), _dense(classes, "softmax", rng)])


def cnn_classifier(shape: tuple[int, int], units: int, classes: int, rng: np.random.Generator) -> Any:
    """Three convolutions of width four and stride two, a mean over time, and a softmax."""
    inputs = signal = keras.Input(shape)
    for _ in range(3):
        # A dense layer on side-by-side patches is the same convolution, and XLA runs it many times faster on a CPU.
        padded = keras.layers.ZeroPadding1D((1, 1 + signal.shape[1] % 2))(signal)
        pairs = keras.layers.Reshape((-1, 2 * signal.shape[2]))(padded)
        signal = _dense(units, "relu", rng)(keras.layers.Concatenate()([pairs[:, :-1], pairs[:, 1:]]))
    return keras.Model(inputs, _dense(classes, "softmax", rng)(keras.layers.GlobalAveragePooling1D()(signal)))


def feed_forward(shape: tuple[int, ...], units: int, rng: np.random.Generator) -> Any:
    """An input layer, one hidden layer and one linear output that starts at zero."""
    output = keras.layers.Dense(1, kernel_initializer="zeros")
    return keras.Sequential([keras.Input(shape), keras.layers.Flatten(), _dense(units, "tanh", rng), output])


def lstm_forecaster(shape: tuple[int, ...], units: int, rng: np.random.Generator) -> Any:
    return keras.Sequential([keras.Input(shape), _lstm(units, rng), keras.layers.Dense(1, kernel_initializer="zeros")])


def _lstm(units: int, rng: np.random.Generator) -> Any:
    return LastStateLSTM(
        units,
        kernel_initializer=keras.initializers.GlorotUniform(seed=_seed(rng)),
        recurrent_initializer=keras.initializers.Orthogonal(seed=_seed(rng)),
        seed=_seed(rng),
    )


def _dense(units: int, activation: str, rng: np.random.Generator) -> Any:
    return keras.layers.Dense(units, activation, kernel_initializer=keras.initializers.GlorotUniform(seed=_seed(rng)))


def _seed(rng: np.random.Generator) -> int:
    """Without a seed of its own, a Keras layer draws one from the global random state."""
    return int(rng.integers(2**31))

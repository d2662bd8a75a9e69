"""The networks, with seeded initial weights."""

from typing import Any

import numpy as np

from chaoslib.neural.backend import keras
from chaoslib.neural.lstm import LastStateLSTM


def lstm_classifier(length: int, units: int, classes: int, rng: np.random.Generator) -> Any:
    """One LSTM layer and a softmax."""
    recurrent = LastStateLSTM(
        units,
        kernel_initializer=keras.initializers.GlorotUniform(seed=_seed(rng)),
        recurrent_initializer=keras.initializers.Orthogonal(seed=_seed(rng)),
        seed=_seed(rng),
    )
    return keras.Sequential([keras.Input((length, 1)), recurrent, _dense(classes, "softmax", rng)])


def feed_forward(inputs: int, units: int, rng: np.random.Generator) -> Any:
    """An input layer, one hidden layer and one linear output that starts at zero."""
    output = keras.layers.Dense(1, kernel_initializer="zeros")
    return keras.Sequential([keras.Input((inputs,)), _dense(units, "tanh", rng), output])


def _dense(units: int, activation: str, rng: np.random.Generator) -> Any:
    return keras.layers.Dense(units, activation, kernel_initializer=keras.initializers.GlorotUniform(seed=_seed(rng)))


def _seed(rng: np.random.Generator) -> int:
    """Without a seed of its own, a Keras layer draws one from the global random state."""
    return int(rng.integers(2**31))

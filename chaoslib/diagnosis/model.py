"""The small networks that turn features into probabilities. They are trained by scikit-learn and applied by NumPy."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from chaoslib import paths, settings
from chaoslib.errors import InputError
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.series.gate import Floats
from chaoslib.store.documents import read_document, write_document

FORMAT = "chaoslib-verdict"
CLASSES = ("chaotic", "regular", "stochastic")
LAYERS = (96, 48)
NETWORKS = 3
EPOCHS = 16
DIGITS = 3
MAX_DEVIATIONS = 5

Layer = tuple[Floats, Floats]


@dataclass(frozen=True)
class VerdictModel:
    """The mean of a few ReLU networks. `temperature` softens their confidence to what they earn on unseen families."""

    features: list[str]
    mean: Floats
    spread: Floats
    networks: list[list[Layer]]
    temperature: float = 1.0

    def probabilities(self, features: pd.DataFrame) -> pd.DataFrame:
        inputs, votes = _scaled(features[self.features].to_numpy(dtype=float), self.mean, self.spread), []
        for layers in self.networks:
            signal = inputs
            for weights, bias in layers[:-1]:
                signal = np.maximum(signal @ weights + bias, 0)
            votes.append(signal @ layers[-1][0] + layers[-1][1])
        return pd.DataFrame(_softmax(np.mean(votes, axis=0) / self.temperature), features.index, CLASSES)

    def write(self, path: str | Path) -> Path:
        networks = [{"layers": layers} for layers in self.networks]
        content = {"classes": CLASSES, **vars(self), "networks": networks}
        return write_document(path, FORMAT, content, overwrite=True)


def read_model(path: str | Path) -> VerdictModel:
    stored = read_document(path, FORMAT)
    try:
        networks = [
            [(np.array(weights), np.array(bias)) for weights, bias in one["layers"]] for one in stored["networks"]
        ]
        return VerdictModel(
            stored["features"], np.array(stored["mean"]), np.array(stored["spread"]), networks, stored["temperature"]
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error!r}). Rebuild it with notebook 07.") from None


@functools.cache
def shipped_model() -> VerdictModel:
    return read_model(paths.DATA / "models" / "verdict.json")


@single_threaded_libraries()
def fit_model(features: pd.DataFrame, labels: pd.Series, *, seed: int = 0) -> VerdictModel:
    """Each network's weights are averaged over the second half of its training, which steadies it on unseen kinds."""
    from sklearn.neural_network import MLPClassifier

    mean, spread = features.mean().to_numpy().round(4), (features.std().to_numpy() + 1e-3).round(4)
    inputs, codes = _scaled(features.to_numpy(dtype=float), mean, spread).astype(np.float32), labels.map(CLASSES.index)
    networks = []
    for rng in settings.generator(seed).spawn(NETWORKS):
        options = {
            "alpha": 0.06,
            "batch_size": 256,
            "learning_rate_init": 0.002,
            "random_state": int(rng.integers(2**31)),
        }
        network, history = MLPClassifier(hidden_layer_sizes=LAYERS, **options), []
        for _ in range(EPOCHS):
            order = rng.permutation(len(inputs))
            network.partial_fit(inputs[order], codes.to_numpy(dtype=int)[order], classes=range(len(CLASSES)))
            history.append([array.astype(float) for array in network.coefs_ + network.intercepts_])
        arrays = [
            np.mean(versions, axis=0).round(DIGITS) + 0.0 for versions in zip(*history[EPOCHS // 2 :], strict=True)
        ]
        networks.append(list(zip(arrays[: len(LAYERS) + 1], arrays[len(LAYERS) + 1 :], strict=True)))
    return VerdictModel(list(features.columns), mean, spread, networks)


def best_temperature(probabilities: pd.DataFrame, labels: pd.Series) -> float:
    """The temperature that gives held-out `probabilities` the least log loss."""
    logs, truth = np.log(probabilities.to_numpy() + 1e-300), labels.map(CLASSES.index).to_numpy(dtype=int)
    options = np.arange(0.5, 4, 0.05).round(2)
    return float(max(options, key=lambda t: np.log(_softmax(logs / t)[np.arange(len(truth)), truth]).mean()))


def _scaled(features: Floats, mean: Floats, spread: Floats) -> Floats:
    return np.nan_to_num(np.clip((features - mean) / spread, -MAX_DEVIATIONS, MAX_DEVIATIONS))


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)

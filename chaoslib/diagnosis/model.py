"""The small networks that turn features into probabilities. They are trained by scikit-learn and applied by NumPy."""

import dataclasses
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import log_softmax, softmax

from chaoslib import paths, settings
from chaoslib.errors import InputError
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.series.gate import Floats
from chaoslib.store.documents import read_document, write_document

FORMAT = "chaoslib-verdict"
CLASSES = ("chaotic", "regular", "stochastic")
LAYERS = (96, 48)
NETWORKS = 3
EPOCHS = 20
PENALTY = 0.15
DIGITS = 3
MAX_DEVIATIONS = 5
AXES, FAMILIAR_SHARE = 20, 0.9995

Layer = tuple[Floats, Floats]
Features: TypeAlias = Mapping[str, float] | pd.DataFrame


@dataclass(frozen=True)
class Ensemble:
    """The mean of a few ReLU networks. `temperature` softens their confidence to what they earn on unseen mechanisms.

    Their training features lie near the span of `axes`, and all but one in 2,000 within the distance `reach`.
    """

    features: list[str]
    mean: Floats
    spread: Floats
    axes: Floats
    reach: float
    networks: list[list[Layer]]
    temperature: float = 1.0

    def scores(self, features: Features) -> Floats:
        """The log odds of each class, before tempering, for one series or for a table with a row each."""
        inputs, votes = np.clip(self._deviations(features), -MAX_DEVIATIONS, MAX_DEVIATIONS), []
        for layers in self.networks:
            signal = inputs
            for weights, bias in layers[:-1]:
                signal = np.maximum(signal @ weights + bias, 0)
            votes.append(signal @ layers[-1][0] + layers[-1][1])
        return np.asarray(np.mean(votes, axis=0))

    def probabilities(self, features: Features) -> Floats:
        return np.asarray(softmax(self.scores(features) / self.temperature, axis=-1))

    def strangeness(self, features: Features) -> Any:
        """The distance from what it was trained on, in units of `reach`."""
        deviations = self._deviations(features)
        return np.linalg.norm(deviations - deviations @ self.axes.T @ self.axes, axis=-1) / self.reach

    def _deviations(self, features: Features) -> Floats:
        return np.nan_to_num((np.array([features[name] for name in self.features], float).T - self.mean) / self.spread)


@dataclass(frozen=True)
class VerdictModel:
    """One ensemble for records of over 250 values, and one for shorter ones."""

    long: Ensemble
    short: Ensemble

    def write(self, path: str | Path) -> Path:
        content = {"classes": CLASSES, "long": vars(self.long), "short": vars(self.short)}
        return write_document(path, FORMAT, content, overwrite=True)


def read_model(path: str | Path) -> VerdictModel:
    def ensemble(stored: dict[str, Any]) -> Ensemble:
        networks = [[(np.array(weights), np.array(bias)) for weights, bias in one] for one in stored["networks"]]
        mean, spread, axes = (np.array(stored[name]) for name in ("mean", "spread", "axes"))
        return Ensemble(stored["features"], mean, spread, axes, stored["reach"], networks, stored["temperature"])

    stored = read_document(path, FORMAT)
    try:
        return VerdictModel(ensemble(stored["long"]), ensemble(stored["short"]))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or outdated ({error!r}). Rebuild it with notebook 07.") from None


@functools.cache
def shipped_model() -> VerdictModel:
    return read_model(paths.DATA / "models" / "verdict.json")


@single_threaded_libraries()
def fit_ensemble(features: pd.DataFrame, labels: pd.Series, *, seed: int = 0) -> Ensemble:
    mean, spread = features.mean().to_numpy().round(4), (features.std().to_numpy() + 1e-3).round(4)
    bare = Ensemble(list(features.columns), mean, spread, np.empty(0), 1.0, [])
    inputs = np.clip(bare._deviations(features), -MAX_DEVIATIONS, MAX_DEVIATIONS)
    bare = dataclasses.replace(bare, axes=np.linalg.eigh(inputs.T @ inputs)[1][:, -AXES:].T.round(DIGITS) + 0.0)
    inputs, codes = np.ascontiguousarray(inputs, np.float32), labels.map(CLASSES.index).to_numpy(dtype=int)
    networks = [_trained(inputs, codes, rng) for rng in settings.generator(seed).spawn(NETWORKS)]
    reach = round(float(np.quantile(bare.strangeness(features), FAMILIAR_SHARE)), 2)
    return dataclasses.replace(bare, reach=reach, networks=networks)


def _trained(inputs: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> list[Layer]:
    """The weights are averaged over the second half of the training, which steadies them on unseen kinds."""
    from sklearn.neural_network import MLPClassifier

    options = {"alpha": PENALTY, "batch_size": 256, "learning_rate_init": 0.002}
    network, history = MLPClassifier(LAYERS, random_state=int(rng.integers(2**31)), **options), []
    for _ in range(EPOCHS):
        order = rng.permutation(len(inputs))
        network.partial_fit(inputs[order], codes[order], classes=range(len(CLASSES)))
        history.append([array.astype(float) for array in network.coefs_ + network.intercepts_])
    arrays = [np.mean(versions, axis=0).round(DIGITS) + 0.0 for versions in zip(*history[EPOCHS // 2 :], strict=True)]
    arrays[-1] = (arrays[-1] - np.log(np.bincount(codes) / len(codes))).round(DIGITS)  # as if the classes were equal
    return list(zip(arrays[: len(LAYERS) + 1], arrays[len(LAYERS) + 1 :], strict=True))


def fit_by_fold(features: pd.DataFrame, labels: pd.Series, folds: pd.Series) -> dict[int | None, Ensemble]:
    """For each fold an ensemble that never saw it, tempered on the other folds; and under None, one that saw all."""
    fitted = {fold: fit_ensemble(features[folds != fold], labels[folds != fold]) for fold in [*folds.unique(), None]}
    scores, truth = np.empty((len(folds), len(CLASSES))), labels.map(CLASSES.index).to_numpy(dtype=int)
    for fold in folds.unique():
        scores[folds == fold] = fitted[fold].scores(features[folds == fold])

    def tempered(fold: int | None) -> Ensemble:
        others, options = np.flatnonzero(folds != fold), np.arange(0.5, 4, 0.05).round(2)
        best = max(options, key=lambda heat: log_softmax(scores / heat, axis=1)[others, truth[others]].mean())
        return dataclasses.replace(fitted[fold], temperature=float(best))

    return {fold: tempered(fold) for fold in fitted}

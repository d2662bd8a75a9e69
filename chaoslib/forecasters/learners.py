"""The regressions that the hybrid blends. Each takes training examples and returns a function of new ones."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from chaoslib.forecasters.predictors import Predictors, Scale
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.series.gate import Floats
from chaoslib.series.regression import ridge

Regression = Callable[[Predictors], Floats]

LIGHT, HEAVY = 0.002, 0.05
MIN_LEVEL = 0.1
BIN_SHARES = (1 - np.cos(np.linspace(0.12, np.pi - 0.12, 40))) / 2  # finer towards the extremes


class Examples(NamedTuple):
    predictors: Predictors
    outcomes: Floats
    scale: Scale
    seed: int


def seasonal_linear(examples: Examples, penalty: float) -> Regression:
    """A linear model whose coefficients follow the calendar. Floods, whose errors are larger anyway, weigh less."""
    known = examples.predictors
    weights = 1 / (np.abs(known.scaled) + 0.5) if examples.scale.skewed else np.ones(len(known.scaled))
    fit = _weighted_ridge(_by_season(known.plain, known), examples.outcomes, weights, penalty)
    return lambda new: fit(_by_season(new.plain, new))


def small_linear(examples: Examples) -> Regression:
    """Few terms, which a handful of floods cannot lead astray."""
    known = examples.predictors
    fit = _weighted_ridge(known.essential, examples.outcomes, 1 / np.sqrt(np.abs(known.scaled) + 0.5), LIGHT)
    return lambda new: fit(new.essential)


def autoregression(examples: Examples) -> Regression:
    fit = _weighted_ridge(examples.predictors.plain[:, :5], examples.outcomes, np.ones(len(examples.outcomes)), 0)
    return lambda new: fit(new.plain[:, :5])


def log_linear(examples: Examples) -> Regression:
    """For a skewed series, a seasonal linear model of the log of the mean, by iteratively reweighted least squares."""
    terms, shift = _by_season(examples.predictors.transformed, examples.predictors), examples.scale.offset
    positive = np.maximum(examples.outcomes, 0) + shift
    limits = np.log(positive.min()), np.log(positive.max())
    fit = _weighted_ridge(terms, np.log(positive), np.ones(len(positive)), HEAVY / 2)
    for _ in range(3):
        log_mean = np.clip(fit(terms), *limits)
        mean = np.exp(log_mean)
        fit = _weighted_ridge(terms, log_mean + np.minimum(positive / mean - 1, 30), mean**0.7, HEAVY / 2)
    return lambda new: np.exp(np.clip(fit(_by_season(new.transformed, new)), *limits)) - shift


def boosted_trees(examples: Examples, base: Regression) -> Regression:
    return _on_residuals(examples, base, _Trees(examples.seed))


def perceptron(examples: Examples, base: Regression) -> Regression:
    """A small network in scikit-learn, since the default forecaster must not need TensorFlow's memory."""
    from sklearn.neural_network import MLPRegressor

    count = len(examples.outcomes)
    options = {"alpha": 0.8, "batch_size": min(256, count), "learning_rate_init": 0.004, "random_state": examples.seed}
    epochs = int(np.clip(240_000 // count, 12, 150))
    return _on_residuals(
        examples, base, MLPRegressor(hidden_layer_sizes=(32,), max_iter=epochs, n_iter_no_change=epochs, **options)
    )


def typical_outcome(examples: Examples) -> Regression:
    """For a skewed series, the median: least absolute deviations of the log change, then trees on what is left."""
    known, scale = examples.predictors, examples.scale
    terms, change = _by_season(known.transformed, known), scale.asinh(examples.outcomes) - known.transformed[:, 0]
    importance, usual = np.sqrt(np.abs(known.scaled) + MIN_LEVEL), np.abs(change).mean() + 1e-9
    weights = importance
    for _ in range(4):
        fit = _weighted_ridge(terms, change, weights, LIGHT / 2)
        left = change - fit(terms)
        weights = importance / (np.abs(left) + 0.1 * usual)
    trees = _Trees(examples.seed).fit(
        _inputs(known), left, sample_weight=importance / (np.abs(left) + 0.3 * usual) * usual
    )
    return lambda new: scale.sinh(
        new.transformed[:, 0] + fit(_by_season(new.transformed, new)) + trees.predict(_inputs(new))
    )


class _Trees:
    """scikit-learn's boosting, on inputs binned here: its own weighted binning takes longer than growing the trees."""

    def __init__(self, seed: int) -> None:
        from sklearn.ensemble import HistGradientBoostingRegressor

        shape = {"max_leaf_nodes": 10, "min_samples_leaf": 50, "max_features": 0.3, "max_bins": len(BIN_SHARES) + 1}
        self._trees = HistGradientBoostingRegressor(max_iter=35, early_stopping=False, random_state=seed, **shape)

    @single_threaded_libraries()  # scikit-learn's OpenMP may have been loaded since the caller set its limit
    def fit(self, inputs: Floats, outcomes: Floats, sample_weight: Floats) -> "_Trees":
        self._edges = np.sort(inputs, axis=0)[(BIN_SHARES * len(inputs)).astype(int)].T.copy()
        self._trees.fit(self._binned(inputs), outcomes, sample_weight=sample_weight)
        return self

    @single_threaded_libraries()
    def predict(self, inputs: Floats) -> Floats:
        return self._trees.predict(self._binned(inputs))

    def _binned(self, inputs: Floats) -> Floats:
        return np.array(
            [edges.searchsorted(column) for edges, column in zip(self._edges, inputs.T, strict=True)], float
        ).T


def _on_residuals(examples: Examples, base: Regression, regressor: Any) -> Regression:
    """Fit what `base` leaves over, relative to its level, so that low flows teach as much as floods."""

    def extract(predictors: Predictors) -> tuple[Floats, Floats, Floats]:
        forecast = base(predictors)
        level = np.maximum(forecast, 0) + MIN_LEVEL if examples.scale.skewed else np.ones(len(forecast))
        return forecast, level, np.column_stack([_inputs(predictors), examples.scale.asinh(np.maximum(forecast, -1e6))])

    forecast, level, inputs = extract(examples.predictors)
    residuals = (examples.outcomes - forecast) / level
    mean, spread, size = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9, residuals.std() + 1e-12

    def standardise(rows: Floats) -> Floats:
        return np.clip((rows - mean) / spread, -12, 12).astype(np.float32)

    with warnings.catch_warnings(action="ignore"):  # the epochs are a budget, not a failure to converge
        regressor.fit(standardise(inputs), (residuals / size).astype(np.float32), sample_weight=level / level.mean())

    def predict(new: Predictors) -> Floats:
        forecast, level, inputs = extract(new)
        return forecast + level * size * regressor.predict(standardise(inputs))

    return predict


def _inputs(predictors: Predictors) -> Floats:
    return np.column_stack([predictors.transformed, predictors.calendar[:, :2]])


def _by_season(terms: Floats, predictors: Predictors) -> Floats:
    calendar = predictors.calendar
    return np.column_stack([terms, *(terms * wave[:, None] for wave in calendar.T[:2]), calendar])


def _weighted_ridge(terms: Floats, outcomes: Floats, weights: Floats, penalty: float) -> Callable[[Floats], Floats]:
    """The first term, the present value, is not penalised, so shrinkage tends towards an AR(1) and not a constant."""
    weights = weights / weights.sum()
    mean, level = weights @ terms, weights @ outcomes
    rooted = (terms - mean) * np.sqrt(weights)[:, None]
    squares = np.einsum("ij,ij->j", rooted, rooted)
    # A short record cannot afford as many free coefficients.
    shrinkage = (penalty + (terms.shape[1] / len(terms)) ** 2) * squares * (np.arange(len(mean)) > 0)
    slopes = ridge(rooted, (outcomes - level) * np.sqrt(weights), shrinkage + 1e-12)
    return lambda new: (new - mean) @ slopes + level

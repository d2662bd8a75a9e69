"""`auto`: a blend of seasonal linear models, boosted trees, a small network and local linear maps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.forecasters import learners, local_linear
from chaoslib.forecasters.learners import Examples, Regression
from chaoslib.forecasters.model import MAX_TRAINING_ORIGINS, Fitted, Forecasts, blocked_folds
from chaoslib.forecasters.predictors import FeatureExtractor, Predictors
from chaoslib.forecasters.record import Record
from chaoslib.phase_space.embedding import spread_rows
from chaoslib.series.gate import Floats, Ints

LocalMap = tuple[int, int, int, bool]  # dim, delay, neighbours, quadratic

MEMBERS = ("linear", "trees", "perceptron", "local")
MIN_ORIGINS = 20
LOCAL_MAPS = 7
MAX_LOCAL_CHECKS = 3000
LINEAR_DIMS = (1, 2, 3, 4, 5, 6, 8, 10, 13)
QUADRATIC_DIMS = (2, 3, 4, 5, 6, 7)
MAX_LOCAL_NEIGHBOURS = 200
# How firmly the weights are held near equal, against a relative loss of squared error. A few floods decide a river's
# validation error, so small differences between members are mostly luck.
WEIGHT_SHRINKAGE = 0.05
MAX_DEVIATION = 0.3
DECISIVE = 0.6  # local maps with this share of the others' squared error are not held back


@dataclass(frozen=True)
class Hybrid:
    """For each lead, the `members` are fitted four times, each time without one block of the training period.

    Their forecasts of those blocks set their weights and, later, the intervals. Local maps join only where they beat
    the rest, as they do for low-dimensional dynamics. Drivers are used up to the origin, and gaps are bridged.
    """

    members: tuple[str, ...] = MEMBERS

    def fit(self, past: Record, leads: tuple[int, ...], seed: int) -> Fitted:
        members = [settings.choice("members", name, MEMBERS) for name in settings.one_or_more("members", self.members)]
        extract = FeatureExtractor.of(past)
        known = extract(past)
        blends = {lead: _Blend(past, extract, known, lead, members, seed) for lead in leads}
        floor = 0.0 if past.never_negative else -np.inf

        def restored(scaled: Forecasts) -> Forecasts:
            mean, centre = (
                None if part is None else np.maximum(extract.scale.restore(part), floor) for part in scaled[1:]
            )
            assert mean is not None
            return Forecasts(scaled.origins, mean, centre)

        def predict(record: Record, origins: Ints, lead: int) -> Forecasts:
            record = record.head(origins.max() + 1)
            return restored(blends[lead].predict(extract.scale.scaled(record.values), extract(record), origins))

        weights = {lead: blend.shown_weights() for lead, blend in blends.items()}
        return Fitted(predict, {"weights": weights}, {lead: restored(blend.held_out) for lead, blend in blends.items()})


class _Blend:
    """One lead's members and weights, in the units of `Scale`."""

    def __init__(
        self, past: Record, extract: FeatureExtractor, known: Predictors, lead: int, members: list[str], seed: int
    ):
        scaled, origins = extract.scale.scaled(past.values), past.scorable(lead)[-MAX_TRAINING_ORIGINS:]
        if len(origins) < MIN_ORIGINS:
            raise InputError(f"Only {len(origins)} values have a measured one {lead} steps later. Shorten the lead.")
        self.lead, outcomes = lead, scaled[origins + lead]
        self.folds: list[dict[str, Regression]] = []
        checks: dict[str, list[Floats]] = {}
        for number, (fitted_on, block) in enumerate(blocked_folds(origins, lead)):
            fold_seed = int(settings.generator(seed, lead, number).integers(2**31))
            examples = Examples(known.rows(origins[fitted_on]), outcomes[fitted_on], extract.scale, fold_seed)
            self.folds.append(_fit_members(examples, members))
            for name, regression in self.folds[-1].items():
                checks.setdefault(name, []).append(regression(known.rows(origins[block])))
        held_out = {name: np.concatenate(parts) for name, parts in checks.items()}
        centre, self.skewed = held_out.pop("centre", None), extract.scale.skewed
        held_out = self._winsorised(held_out)
        # Errors grow with the level, and unweighted the few largest floods would choose alone.
        emphasis = 1 / np.sqrt(np.abs(scaled[origins]) + 1) if extract.scale.skewed else np.ones(len(origins))
        self.weights = _weights(held_out, outcomes, emphasis)
        mean = _weighted(held_out, self.weights)

        self.maps = (
            _promising_maps(scaled, past.validation_start, lead, origins, mean - outcomes) if "local" in members else {}
        )
        self.local_weights = {"rest": 1.0}
        if self.maps:
            # Earlier origins have too few neighbours to be typical.
            later = len(origins) // 2 + spread_rows(len(origins) - len(origins) // 2, MAX_LOCAL_CHECKS)
            options = self._with_local_maps(scaled, origins[later], mean[later])
            self.local_weights = _weights(options, outcomes[later], emphasis[later])
            origins, mean = origins[later], _weighted(options, self.local_weights)
            centre = None if centre is None or self.local_weights["rest"] < 0.4 else centre[later]
        self.held_out = Forecasts(origins, mean, centre)

    def predict(self, scaled: Floats, predictors: Predictors, origins: Ints) -> Forecasts:
        rows = predictors.rows(origins)
        made = {name: np.mean([fold[name](rows) for fold in self.folds], axis=0) for name in self.folds[0]}
        centre = made.pop("centre", None)
        mean = _weighted(self._winsorised(made), self.weights)
        if self.maps:
            mean = _weighted(self._with_local_maps(scaled, origins, mean), self.local_weights)
        return Forecasts(origins, mean, None if self.held_out.centre is None else centre)

    def shown_weights(self) -> dict[str, float]:
        rest = self.local_weights["rest"]
        return {name: round(rest * weight, 2) for name, weight in self.weights.items()} | {"local": round(1 - rest, 2)}

    def _winsorised(self, forecasts: dict[str, Floats]) -> dict[str, Floats]:
        """After a flood unlike any before, one member can forecast anything. The others' median holds it back."""
        if not self.skewed or len(forecasts) < 3:
            return forecasts
        middle = np.median(list(forecasts.values()), axis=0)
        return {name: _near(forecast, middle) for name, forecast in forecasts.items()}

    def _with_local_maps(self, scaled: Floats, origins: Ints, rest: Floats) -> dict[str, Floats]:
        """Each map now and then extrapolates wildly, at a different origin from the others, so they vote by median."""
        made = np.array([local_linear.local_map(scaled, origins, self.lead, *one) for one in self.maps])
        made = np.where(np.isnan(made), rest, made)
        if self.skewed and min(self.maps.values()) > DECISIVE:
            made = _near(made, rest)
        return {"rest": rest, "best three": np.median(made[:3], axis=0), "all": np.median(made, axis=0)}


def _near(forecasts: Floats, anchor: Floats) -> Floats:
    reach = MAX_DEVIATION * (np.abs(anchor) + learners.MIN_LEVEL)
    return np.clip(forecasts, anchor - reach, anchor + reach)


def _fit_members(examples: Examples, members: list[str]) -> dict[str, Regression]:
    linear = learners.seasonal_linear(examples, learners.LIGHT if examples.scale.skewed else 1e-7)
    fitted = {}
    if "linear" in members or members == ["local"]:
        fitted = {"linear": linear, "shrunken linear": learners.seasonal_linear(examples, learners.HEAVY)}
        fitted |= {"small linear": learners.small_linear(examples), "AR(5)": learners.autoregression(examples)}
        if examples.scale.skewed:
            fitted["log-linear"] = learners.log_linear(examples)
    on_residuals: dict[str, Callable] = {"trees": learners.boosted_trees, "perceptron": learners.perceptron}
    fitted |= {name: learn(examples, linear) for name, learn in on_residuals.items() if name in members}
    if examples.scale.skewed and "trees" in members:
        fitted["centre"] = learners.typical_outcome(examples)
    return fitted


def _promising_maps(
    scaled: Floats, start: int, lead: int, origins: Ints, rival_errors: Floats
) -> dict[LocalMap, float]:
    """The best few embeddings at their best neighbour counts, and their errors over the others'; none if worse."""

    def errors_against_rival(dims: tuple[int, ...], most: int, quadratic: bool) -> dict[LocalMap, float]:
        try:
            checked, errors = local_linear.validation_errors(
                scaled, start, lead, dims=dims, most=most, quadratic=quadratic
            )
        except InputError:  # too short or too gappy for local maps, which the other members bear
            return {}
        rival = rival_errors[np.isin(origins, checked)] ** 2
        return {(*one, quadratic): error / (rival.mean() + 1e-30) for one, error in errors.items() if len(rival)}

    # A quick look with few neighbours settles it for most noisy series.
    if min(errors_against_rival((3, 8), 32, False).values(), default=np.inf) > 1.1:
        return {}
    errors = errors_against_rival(LINEAR_DIMS, MAX_LOCAL_NEIGHBOURS, False)
    errors |= errors_against_rival(QUADRATIC_DIMS, MAX_LOCAL_NEIGHBOURS, True)
    best: dict[tuple[int, int, bool], LocalMap] = {}
    for one in sorted(errors, key=errors.__getitem__):
        best.setdefault((one[0], one[1], one[3]), one)
    chosen = {one: errors[one] for one in list(best.values())[:LOCAL_MAPS]}
    return chosen if min(errors.values(), default=np.inf) < 0.95 else {}


def _weights(forecasts: dict[str, Floats], outcomes: Floats, emphasis: Floats) -> dict[str, float]:
    """Non-negative weights that sum to one."""
    errors = (np.column_stack(list(forecasts.values())) - outcomes[:, None]) * emphasis[:, None]
    errors /= max(np.linalg.norm(errors, axis=0).min(), 1e-9)
    count = errors.shape[1]
    system = np.vstack([np.linalg.qr(errors, mode="r"), np.sqrt(WEIGHT_SHRINKAGE) * np.eye(count), np.ones(count)])
    weights = nnls(system, np.append(np.zeros(len(system) - 1), 1))[0]
    return dict(zip(forecasts, map(float, weights / weights.sum()), strict=True))


def _weighted(forecasts: dict[str, Floats], weights: dict[str, float]) -> Floats:
    return np.sum([weight * forecasts[name] for name, weight in weights.items()], axis=0)

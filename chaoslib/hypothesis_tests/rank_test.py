"""The one surrogate test: where the data's statistic ranks among its surrogates'."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.hypothesis_tests.cycle_surrogates import period_in_samples, seasonal_scores
from chaoslib.hypothesis_tests.fourier_surrogates import with_matched_ends
from chaoslib.hypothesis_tests.samplers import Sampler
from chaoslib.hypothesis_tests.statistics import STATISTICS
from chaoslib.hypothesis_tests.surrogates import FOURIER, NULLS, sampler
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.phase_space.choices import is_smooth
from chaoslib.results.figures import figure
from chaoslib.results.result import Result
from chaoslib.series.angles import Angles
from chaoslib.series.gate import Floats, TableLike, as_variables, normal_scores, standardised
from chaoslib.series.regression import without_clear_trend

ALTERNATIVES = ("two-sided", "less", "greater")
SEASONAL_BLUR = 0.55
DISTORTED = 0.2  # standard deviations between values and their normal scores


@dataclass(frozen=True, repr=False, eq=False)
class SurrogateTest(Result):
    """A small `pvalue` rejects `null`, and says nothing about what holds instead."""

    pvalue: float
    reason: str
    statistic: float
    surrogate_statistics: Floats
    method: str
    null: str
    alternative: str
    statistic_name: str

    drawn_by = "surrogate_ranks"

    def answer(self) -> str:
        if math.isnan(self.pvalue):
            return "The surrogate test gives no p-value."
        if (len(self.surrogate_statistics) + 1) * 0.05 < (2 if self.alternative == "two-sided" else 1):
            return f"p = {self.pvalue:.3g}, from too few surrogates to reject {self.null} at the 5% level."
        outcome = "rejected" if self.pvalue <= 0.05 else "not rejected"
        return f"p = {self.pvalue:.3g}: the null of {self.null} is {outcome} at the 5% level."

    def _notes(self) -> list[str]:
        statistic = (
            f"The statistic, {self.statistic_name}, is {figure(self.statistic, np.ptp(self.surrogate_statistics))}."
        )
        return [
            f"{statistic} {self.reason}",
            f"The surrogates are {self.method}, and the alternative is {self.alternative}.",
        ]


@single_threaded_libraries()
def surrogate_test(
    x: TableLike,
    *,
    statistic: str | Callable[[Floats], Any] | None = None,
    method: str = "iaaft",
    count: int = 99,
    alternative: str | None = None,
    period: float | None = None,
    seed: int = 0,
) -> SurrogateTest:
    """Test whether `x` could be one of its own surrogates. Ties count against rejection.

    `statistic` is "prediction_error" (the default), "cycle_error" (the default for the two kinds that keep cycles),
    "time_asymmetry", "lyapunov", "permutation_entropy", or any function from an array with NaN in its gaps to a number
    or a result with a `.value`. Put any filtering inside that function, so that the surrogates get it too. The smallest
    p-value is 1 / (count + 1), or twice that for a two-sided test.

    An angle that wraps round is tested by its steps. A clear trend is taken out, except against shuffled values. For
    the Fourier kinds, each stretch is then trimmed by up to a fifth so that its ends match. For a named statistic, a
    clearly skewed or heavy-tailed series is replaced by its normal scores, and a seasonal one by those within each
    season.
    """
    series = as_variables(x, min_length=50)
    streams = settings.generator(seed).spawn(settings.whole("count", count, least=9, most=100_000))
    if statistic is None:
        statistic = "cycle_error" if method in ("cyclic", "pseudo_periodic") else "prediction_error"
    named = None if callable(statistic) else STATISTICS[settings.choice("statistic", statistic, STATISTICS)]
    values, sample, changes = _under_null(
        series, settings.choice("method", method, NULLS), period, by_ranks=bool(named)
    )
    alternative = settings.choice(
        "alternative", alternative or (named.alternative if named else "two-sided"), ALTERNATIVES
    )
    function: Any = named.prepare(values) if named else statistic

    def measure(one: Floats) -> float:
        outcome = function(one.copy())
        try:
            return float(getattr(outcome, "value", outcome))
        except (TypeError, ValueError):
            raise InputError(f"The statistic must return one number, not {outcome!r}.") from None

    observed = measure(values)
    # A user's function may not be safe to call from several threads.
    others = np.array(
        in_threads(lambda rng: measure(sample(rng)), streams) if named else [measure(sample(rng)) for rng in streams]
    )
    pvalue, reason = _rank(observed, others, alternative)
    name = statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "your function")
    return SurrogateTest(pvalue, reason + changes, observed, others, method, NULLS[method], alternative, name)


def _under_null(
    series: pd.Series | pd.DataFrame, method: str, period: float | None, by_ranks: bool
) -> tuple[Floats, Sampler, str]:
    """The data in the form in which its surrogates are most like it, their sampler, and what was changed."""
    angles = Angles(series.to_numpy())
    steps = angles.as_steps()
    values = steps if method == "shuffled" else without_clear_trend(steps)
    changes = " An angle was replaced by its steps." * bool(angles.turns)
    changes += " A trend was taken out." * (not np.array_equal(values, steps, equal_nan=True))
    if not np.nanstd(values - np.nanmin(values, axis=0), axis=0).all():
        raise InputError("The angle turns at a constant rate, so its steps leave nothing to test.")
    if by_ranks and method == "seasonal":
        # Ranks among a season's few values are off in a way that repeats yearly, which shows in a smooth series.
        noise = SEASONAL_BLUR * is_smooth(values) * settings.generator(0, 0, 3).standard_normal(values.shape)
        values, method, period = seasonal_scores(values, period_in_samples(series.index, period)) + noise, "iaaft", None
    if method in FOURIER:
        # The spectrum to keep is the undistorted one, but scoring what is already normal adds a distortion by chance.
        distorted = np.nanstd(normal_scores(values) - standardised(values), axis=0) > DISTORTED
        scores = np.where(distorted & by_ranks & (method != "phase"), normal_scores(values), values)
        values = with_matched_ends(scores, in_step=True)
    return values, sampler(values, series.index, method, period), changes


def _rank(observed: float, others: Floats, alternative: str) -> tuple[float, str]:
    if math.isnan(observed):
        return math.nan, "The statistic has no value for the data, so there is nothing to rank."
    below, above = np.count_nonzero(others < observed), np.count_nonzero(others > observed)
    undefined = np.count_nonzero(np.isnan(others))
    # A statistic that declines for a surrogate, as an exponent does for noise, is below any value that it gives.
    less, greater = 1 - above / (len(others) + 1), 1 - (below + undefined) / (len(others) + 1)
    pvalue = {"less": less, "greater": greater, "two-sided": min(2 * min(less, greater), 1.0)}[alternative]
    reason = f"Of {len(others)} surrogates, {below} lie below the data and {above} above."
    return round(float(pvalue), 12), reason + (f" {undefined} have no value and count as below." if undefined else "")

"""The one surrogate test: where the data's statistic ranks among its surrogates'."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.hypothesis_tests.fourier_surrogates import with_matched_ends
from chaoslib.hypothesis_tests.statistics import STATISTICS
from chaoslib.hypothesis_tests.surrogates import FOURIER, NULLS, sampler
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.results.figures import figure
from chaoslib.results.result import Result
from chaoslib.series.gate import Floats, SeriesLike, as_series

ALTERNATIVES = ("two-sided", "less", "greater")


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
    x: SeriesLike,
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
    p-value is 1 / (count + 1), or twice that for a two-sided test. For the Fourier kinds, each stretch is first trimmed
    by up to a fifth so that its ends match.
    """
    series = as_series(x, min_length=50)
    if settings.choice("method", method, NULLS) in FOURIER:
        series = pd.Series(with_matched_ends(series.to_numpy()))
    values = series.to_numpy()
    streams = settings.generator(seed).spawn(settings.whole("count", count, least=9, most=100_000))
    sample = sampler(series, method, period)
    if statistic is None:
        statistic = "cycle_error" if method in ("cyclic", "pseudo_periodic") else "prediction_error"
    named = None if callable(statistic) else STATISTICS[settings.choice("statistic", statistic, STATISTICS)]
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
    return SurrogateTest(pvalue, reason, observed, others, method, NULLS[method], alternative, name)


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

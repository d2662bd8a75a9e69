"""The BDS test of independence (Brock, Dechert, Scheinkman and LeBaron, 1996)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import erfc

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.hypothesis_tests.samplers import shuffled
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.phase_space.embedding import MAX_DIM, complete_times, delay_vectors
from chaoslib.phase_space.pairs import count_close_values, count_pairs, refuse_too_many_pairs
from chaoslib.results.result import Result
from chaoslib.results.units import counted
from chaoslib.series.gate import Floats, Ints, SeriesLike, as_values, standardised

# The normal law is trusted from this length, while the variance that it omits, and rare events, weigh this little.
MIN_NORMAL_LENGTH, MAX_OMITTED_VARIANCE, MAX_RARITY = 500, 0.15, 0.2
MIN_PERMUTATIONS, MAX_PERMUTATIONS, PAIRS_FOR_PERMUTATIONS = 39, 499, 2e10
SETTLED = 15


@dataclass(frozen=True, repr=False, eq=False)
class BDS(Result):
    """One statistic and one two-sided p-value for each of `dims`. `order` is the autoregression's, if any.

    Where `permuted` is true, the statistic is not standard normal, and its p-value comes from shuffling the values.
    """

    dims: Ints
    statistic: Floats
    pvalue: Floats
    distance: float
    order: int | None
    permuted: NDArray[np.bool_]

    drawn_by = "bds_statistics"

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"statistic": self.statistic, "pvalue": self.pvalue}, pd.Index(self.dims, name="dim"))

    def answer(self) -> str:
        rejected = np.count_nonzero(self.pvalue <= 0.05)
        tested = "the values" if self.order is None else f"the residuals of an AR({self.order})"
        dims = counted(len(self.dims), "dimension")
        return f"BDS rejects the independence of {tested} in {rejected} of {dims}, at the 5% level."

    def _notes(self) -> list[str]:
        notes = [f"The distance is {self.distance:g} standard deviations."]
        if self.permuted.any():
            notes.append(
                f"In {counted(self.permuted.sum(), 'dimension')} the statistic is not standard normal for such "
                "values, or so few, and the p-value is from permutations."
            )
        return notes

    def _table(self) -> pd.DataFrame:
        return self.table.reset_index()


def bds(x: SeriesLike, *, max_dim: int = 5, distance: float = 1.5, residuals: bool = False, seed: int = 0) -> BDS:
    """Test whether the values are independent and identically distributed.

    If they are, the share C(m) of pairs of m-histories that stay within `distance` standard deviations equals C(1)^m,
    and sqrt(n) (C(m) - C(1)^m) / sigma(m) tends to a standard normal variable. Any dependence rejects this, linear
    dependence included, and a rejection says nothing about determinism. Where that limit is still far off, as for under
    500 values, a few levels or rare outliers, the p-value is from up to 499 permutations. With `residuals`, what is
    tested is the error of the autoregression with the lowest AIC, so that a rejection points to nonlinear dependence or
    to a changing variance.
    """
    max_dim, distance = settings.whole("max_dim", max_dim, least=2, most=MAX_DIM), settings.number("distance", distance)
    values, order, rng = as_values(x), None, settings.generator(seed)
    refuse_too_many_pairs(values)
    if settings.flag("residuals", residuals):
        values, order = autoregression_errors(values)
    histories = Histories(values, max_dim, distance)
    statistic, permuted = histories.statistic(), ~histories.is_normal()
    pvalue = erfc(np.abs(statistic) / math.sqrt(2))
    if permuted.any():
        pvalue[permuted] = _by_permutation(histories, permuted, rng)
    return BDS(histories.dims, statistic, pvalue, distance, order, permuted)


class Histories:
    """What the statistic needs of a series. All but `excess` is the same for any order of the values."""

    def __init__(self, values: Floats, max_dim: int, distance: float) -> None:
        complete_times(values, max_dim, 1, at_least=3)
        self.values, self.dims = values, np.arange(2, max_dim + 1)
        self._radius, self._gaps = distance * np.nanstd(values, ddof=1), np.isnan(values).any()
        self._times = [complete_times(values, dim, 1) for dim in range(2, max_dim + 1)]
        self._close = close = count_close_values(values[~np.isnan(values)], self._radius).astype(float)
        n = len(close)
        self._two_close = close.sum() / (n * (n - 1))
        self._three_close = (close * (close - 1)).sum() / (n * (n - 1) * (n - 2))
        if not 0 < self._two_close < 1:
            raise InputError(
                f"At {distance:g} standard deviations {'all' if self._two_close else 'no'} pairs of values are close, "
                "so the statistic has no variance. Choose another distance."
            )

    def excess(self, values: Floats) -> Floats:
        """C(m) - C(1)^m. With gaps, each place in the history has other values, and so a C(1) of its own."""

        def share_close(times: Ints) -> float:
            return count_close_values(values[times], self._radius).sum() / (len(times) * (len(times) - 1))

        pairs = count_pairs(values, np.array([self._radius]), self.dims[-1], delay=1, theiler=0)[1:, 0]
        return np.array(
            [
                2 * count / (len(times) * (len(times) - 1))
                - (
                    math.prod(share_close(times - lag) for lag in range(dim))
                    if self._gaps
                    else share_close(times) ** dim
                )
                for dim, times, count in zip(self.dims, self._times, pairs, strict=True)
            ]
        )

    def statistic(self) -> Floats:
        deviation = 2 * np.sqrt(self._variances(self._three_close))
        return self.excess(self.values) / np.where(deviation > 0, deviation, np.nan)

    def is_normal(self) -> NDArray[np.bool_]:
        """The limit keeps the part of a pair's closeness that each value has on its own. Is the rest negligible?"""
        counts, centred = np.array([len(times) for times in self._times]), self._close - self._close.mean()
        omitted, kept = 2 * self._variances(self._two_close) / counts, 4 * self._variances(self._three_close)
        # The statistic sums products of two such parts, whose kurtosis is the square of their own.
        common = np.mean(centred**4) ** 2 < MAX_RARITY * counts * np.mean(centred**2) ** 4
        return (len(self._close) >= MIN_NORMAL_LENGTH) & (omitted < MAX_OMITTED_VARIANCE * kept) & common

    def _variances(self, k: float) -> Floats:
        """The paper's sigma(m)^2 / 4n, summed over the ways in which two histories overlap, as gaps allow.

        The factor (k - c^2)^2 is drawn out, so that no digits cancel.
        """
        c, variances = self._two_close, []
        for m, times in zip(self.dims.tolist(), self._times, strict=True):
            total = 0.0
            for shift in range(m - 1):
                both = np.isin(times + shift, times).mean() if self._gaps else 1.0
                shared = sum(
                    (m - shift - 1 - power) * k**power * c ** (2 * (m - 2 - power)) for power in range(m - shift - 1)
                )
                total += (2 if shift else 1) * both * shared
            variances.append((k - c * c) ** 2 * total / len(times))
        return np.array(variances)


def _by_permutation(histories: Histories, wanted: NDArray[np.bool_], rng: np.random.Generator) -> Floats:
    """Stops for a dimension once 15 permutations have been as extreme as the data (Besag and Clifford, 1991)."""
    most = int(np.clip(PAIRS_FOR_PERMUTATIONS / len(histories.values) ** 2, MIN_PERMUTATIONS, MAX_PERMUTATIONS))
    observed, sample = np.abs(histories.excess(histories.values)[wanted]), shuffled(histories.values)
    as_extreme, drawn = np.zeros(len(observed)), np.zeros(len(observed))
    while drawn.max() < most and (unsettled := as_extreme < SETTLED).any():
        as_extreme += unsettled & (np.abs(histories.excess(sample(rng))[wanted]) >= observed - 1e-14)
        drawn += unsettled
    return np.where(as_extreme < SETTLED, (as_extreme + 1) / (drawn + 1), as_extreme / drawn)


@single_threaded_libraries()
def autoregression_errors(values: Floats) -> tuple[Floats, int]:
    scaled = standardised(values)
    longest = max(min(int(10 * math.log10(len(scaled))), len(scaled) // 20), 1)
    while longest > 1 and len(complete_times(scaled, longest + 1, 1)) < np.count_nonzero(~np.isnan(scaled)) / 2:
        longest //= 2
    times = complete_times(scaled, longest + 1, 1, at_least=longest + 20)
    rows = delay_vectors(scaled, times, longest + 1, 1)
    # One QR factorisation holds the fits of all orders: each column takes its square off the residual sum.
    triangle: Any = np.linalg.qr(np.column_stack([np.ones(len(rows)), rows[:, 1:], rows[:, 0]]), mode="r")
    unexplained = np.cumsum(triangle[::-1, -1] ** 2)[::-1][1:]
    if unexplained[-1] < 1e-18 * len(rows):
        raise InputError("A linear recurrence fits the series exactly, so it leaves no residuals to test.")
    order = int(np.argmin(len(rows) * np.log(unexplained) + 2 * np.arange(longest + 1)))
    intercept, *slopes = np.linalg.solve(triangle[: order + 1, : order + 1], triangle[: order + 1, -1])
    errors, times = np.full(len(scaled), np.nan), complete_times(scaled, order + 1, 1)
    errors[times] = delay_vectors(scaled, times, order + 1, 1) @ np.array([1, *np.negative(slopes)]) - intercept
    return errors, order

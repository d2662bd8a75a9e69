"""The BDS test of independence (Brock, Dechert, Scheinkman and LeBaron, 1996)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.phase_space.embedding import MAX_DIM, complete_times, delay_vectors
from chaoslib.phase_space.pairs import count_close_values, count_pairs, refuse_too_many_pairs
from chaoslib.results.result import Result
from chaoslib.results.units import counted
from chaoslib.series.gate import Floats, Ints, SeriesLike, as_values, standardised


@dataclass(frozen=True, repr=False, eq=False)
class BDS(Result):
    """One statistic and one two-sided p-value for each of `dims`. `order` is the autoregression's, if any."""

    dims: Ints
    statistic: Floats
    pvalue: Floats
    distance: float
    order: int | None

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
        return [f"The distance is {self.distance:g} standard deviations."]

    def _table(self) -> pd.DataFrame:
        return self.table.reset_index()


def bds(x: SeriesLike, *, max_dim: int = 5, distance: float = 1.5, residuals: bool = False) -> BDS:
    """Test whether the values are independent and identically distributed.

    If they are, the share C(m) of pairs of m-histories that stay within `distance` standard deviations equals C(1)^m,
    and sqrt(n) (C(m) - C(1)^m) / sigma(m) tends to a standard normal variable. Any dependence rejects this, linear
    dependence included, and a rejection says nothing about determinism. Below about 500 values the p-values are too
    small. With `residuals`, what is tested is the error of the autoregression with the lowest AIC, so that a rejection
    points to nonlinear dependence or to a changing variance.
    """
    max_dim, distance = settings.whole("max_dim", max_dim, least=2, most=MAX_DIM), settings.number("distance", distance)
    values, order = as_values(x), None
    refuse_too_many_pairs(values)
    if settings.flag("residuals", residuals):
        values, order = _autoregression_errors(values)
    complete_times(values, max_dim, 1, at_least=3)
    radius = distance * np.nanstd(values, ddof=1)
    pairs = count_pairs(values, np.array([radius]), max_dim, delay=1, theiler=0)[:, 0]

    close = count_close_values(values[~np.isnan(values)], radius).astype(float)
    n = len(close)
    two_close = close.sum() / (n * (n - 1))
    three_close = (close * (close - 1)).sum() / (n * (n - 1) * (n - 2))
    if abs(three_close - two_close**2) < 1e-12:
        raise InputError(
            f"At {distance:g} standard deviations every value has the same share of close ones, so the statistic has "
            "no variance. Choose another distance."
        )

    dims = np.arange(2, max_dim + 1)
    statistic = np.empty(len(dims))
    for row, dim in enumerate(dims.tolist()):
        newest = values[complete_times(values, dim, 1)]
        ordered_pairs = len(newest) * (len(newest) - 1)
        effect = 2 * pairs[dim - 1] / ordered_pairs - (count_close_values(newest, radius).sum() / ordered_pairs) ** dim
        statistic[row] = math.sqrt(len(newest)) * effect / _deviation(two_close, three_close, dim)
    return BDS(dims, statistic, np.array([math.erfc(abs(z) / math.sqrt(2)) for z in statistic]), distance, order)


def _deviation(c: float, k: float, m: int) -> float:
    """The paper's sigma(m), with its factor (k - c^2)^2 drawn out so that no digits cancel."""
    return 2 * abs(k - c * c) * math.sqrt(sum(j * j * k ** (m - 1 - j) * c ** (2 * j - 2) for j in range(1, m)))


@single_threaded_libraries()
def _autoregression_errors(values: Floats) -> tuple[Floats, int]:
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

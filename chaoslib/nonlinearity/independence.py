"""The BDS test of independence (Brock, Dechert, Scheinkman and LeBaron, 1996)."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chaoslib.errors import InputError
from chaoslib.phase_space.embedding import MAX_DIM, complete_times
from chaoslib.phase_space.pairs import count_close_values, count_pairs
from chaoslib.results import Result
from chaoslib.series import settings
from chaoslib.series.gate import Floats, Ints, SeriesLike, as_values


@dataclass(frozen=True, repr=False, eq=False)
class BDS(Result):
    """One statistic and one two-sided p-value for each of `dims`."""

    dims: Ints
    statistic: Floats
    pvalue: Floats
    distance: float

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"statistic": self.statistic, "pvalue": self.pvalue}, pd.Index(self.dims, name="dim"))


def bds(x: SeriesLike, *, max_dim: int = 5, distance: float = 1.5) -> BDS:
    """Test whether the values are independent and identically distributed.

    If they are, the share C(m) of pairs of m-histories that stay within `distance` standard deviations equals C(1)^m,
    and sqrt(n) (C(m) - C(1)^m) / sigma(m) tends to a standard normal variable. Any dependence rejects this, linear
    dependence included, and a rejection says nothing about determinism. Below about 500 values the p-values are too small.
    """
    max_dim, distance = settings.whole("max_dim", max_dim, least=2, most=MAX_DIM), settings.number("distance", distance)
    values = as_values(x)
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
    for row, dim in enumerate(dims):
        newest = values[complete_times(values, dim, 1)]
        ordered_pairs = len(newest) * (len(newest) - 1)
        effect = 2 * pairs[dim - 1] / ordered_pairs - (count_close_values(newest, radius).sum() / ordered_pairs) ** dim
        statistic[row] = math.sqrt(len(newest)) * effect / _deviation(two_close, three_close, dim)
    return BDS(dims, statistic, np.array([math.erfc(abs(z) / math.sqrt(2)) for z in statistic]), distance)


def _deviation(c: float, k: float, m: int) -> float:
    """The paper's sigma(m), with its factor (k - c^2)^2 drawn out so that no digits cancel."""
    return 2 * abs(k - c * c) * math.sqrt(sum(j * j * k ** (m - 1 - j) * c ** (2 * j - 2) for j in range(1, m)))

"""Permutation entropy and sample entropy."""

import math
from dataclasses import dataclass

import numba
import numpy as np

from chaoslib import settings
from chaoslib.phase_space.embedding import MAX_DIM, complete_times
from chaoslib.phase_space.pairs import count_pairs
from chaoslib.results import Result
from chaoslib.series.gate import Floats, Ints, SeriesLike, as_values


@dataclass(frozen=True, repr=False, eq=False)
class Entropy(Result):
    value: float
    reason: str
    dim: int
    delay: int


def permutation_entropy(x: SeriesLike, *, dim: int | None = None, delay: int = 1) -> Entropy:
    """The entropy of the rank patterns of `dim` values, over its maximum log(dim!) (Bandt and Pompe, 2002).

    It is near 1 for white noise and low for any smooth series, chaotic or not. Of two equal values the earlier ranks
    lower. The default `dim` is the largest, up to 7, that leaves five vectors for each possible pattern.
    """
    values, delay = as_values(x), settings.whole("delay", delay)
    if dim is None:
        measured = np.count_nonzero(~np.isnan(values))
        dim = max([2] + [order for order in range(3, 8) if 5 * math.factorial(order) <= measured])
    dim = settings.whole("dim", dim, least=2, most=20)
    counts = pattern_counts(values, dim, delay)
    reason = f"{len(counts)} of the {math.factorial(dim)} patterns occur."
    return Entropy(shannon(counts) / math.lgamma(dim + 1), reason, dim, delay)


def sample_entropy(x: SeriesLike, *, dim: int = 2, delay: int = 1, distance: float = 0.2, theiler: int = 0) -> Entropy:
    """-log of the chance that two stretches alike for `dim` values are alike for one more (Richman and Moorman, 2000).

    Alike means strictly closer than `distance` standard deviations in every value. The default `theiler` of 0 is the
    published definition, under which an oversampled series gets a low value merely for being smooth.
    """
    values, dim = as_values(x), settings.whole("dim", dim, most=MAX_DIM)
    delay, theiler = settings.whole("delay", delay), settings.whole("theiler", theiler, least=0)
    radius = np.array([settings.number("distance", distance) * np.nanstd(values)])
    complete_times(values, dim + 1, delay, at_least=2)
    continued = np.where(np.isnan(values[delay:]), np.nan, values[:-delay])
    alike = count_pairs(continued, radius, dim, delay, theiler)[-1, 0]
    still_alike = count_pairs(values, radius, dim + 1, delay, theiler)[-1, 0]
    if not still_alike:
        return Entropy(math.nan, f"No two stretches of {dim + 1} values are alike. Raise distance.", dim, delay)
    return Entropy(math.log(alike / still_alike), f"{still_alike:,} of {alike:,} pairs stay alike.", dim, delay)


def pattern_counts(values: Floats, dim: int, delay: int) -> Ints:
    """How often each rank pattern that occurs at all does so."""
    codes = _pattern_codes(values, dim, delay)[complete_times(values, dim, delay, at_least=1) - (dim - 1) * delay]
    return np.unique(codes, return_counts=True)[1]


def shannon(counts: Ints) -> float:
    shares = counts / counts.sum()
    return float(abs(shares @ np.log(shares)))


@numba.njit(cache=True, nogil=True)
def _pattern_codes(values: Floats, dim: int, delay: int) -> Ints:
    """Each pattern's place among all permutations (its Lehmer code)."""
    codes = np.zeros(max(len(values) - (dim - 1) * delay, 0), np.int64)
    for first in range(dim - 1):
        for t in range(len(codes)):
            codes[t] *= dim - first
        for second in range(first + 1, dim):
            earlier, later = values[first * delay :], values[second * delay :]
            for t in range(len(codes)):
                codes[t] += later[t] < earlier[t]
    return codes

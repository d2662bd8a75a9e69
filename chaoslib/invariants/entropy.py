"""Permutation entropy and sample entropy."""

import math
from dataclasses import dataclass

import numpy as np

from chaoslib import settings
from chaoslib.kernels.histograms import pattern_codes
from chaoslib.phase_space.embedding import MAX_DIM, complete_times
from chaoslib.phase_space.pairs import count_pairs, refuse_too_many_pairs
from chaoslib.results.result import SeriesResult
from chaoslib.series.gate import Floats, Ints, SeriesLike, values_and_units


@dataclass(frozen=True, repr=False, eq=False)
class Entropy(SeriesResult):
    """`curve` has the share of each rank pattern that occurs, or the sample entropy in each dimension up to `dim`."""

    value: float
    reason: str
    dim: int
    delay: int
    method: str
    curve: Floats

    drawn_by = "entropy_curve"

    def answer(self) -> str:
        if math.isnan(self.value):
            return f"No {self.method} entropy can be given."
        unit = "of its maximum" if self.method == "permutation" else "nats"
        return f"The {self.method} entropy is {self.value:.4g} {unit}."

    def _notes(self) -> list[str]:
        return [self.reason, f"The dimension is {self.dim}, and the delay {self.units.samples(self.delay)}."]


def permutation_entropy(x: SeriesLike, *, dim: int | None = None, delay: int = 1) -> Entropy:
    """The entropy of the rank patterns of `dim` values, over its maximum log(dim!) (Bandt and Pompe, 2002).

    It is near 1 for white noise and low for any smooth series, chaotic or not. Of two equal values the earlier ranks
    lower. The default `dim` is the largest, up to 7, that leaves five vectors for each possible pattern.
    """
    (values, units), delay = values_and_units(x), settings.whole("delay", delay)
    if dim is None:
        measured = np.count_nonzero(~np.isnan(values))
        dim = max([2] + [order for order in range(3, 8) if 5 * math.factorial(order) <= measured])
    dim = settings.whole("dim", dim, least=2, most=20)
    counts = pattern_counts(values, dim, delay)
    reason = f"{len(counts)} of the {math.factorial(dim)} patterns occur."
    return Entropy(
        shannon(counts) / math.lgamma(dim + 1), reason, dim, delay, "permutation", counts / counts.sum(), units=units
    )


def sample_entropy(x: SeriesLike, *, dim: int = 2, delay: int = 1, distance: float = 0.2, theiler: int = 0) -> Entropy:
    """-log of the chance that two stretches alike for `dim` values are alike for one more (Richman and Moorman, 2000).

    Alike means strictly closer than `distance` standard deviations in every value. The default `theiler` of 0 is the
    published definition, under which an oversampled series gets a low value merely for being smooth.
    """
    (values, units), dim = values_and_units(x), settings.whole("dim", dim, most=MAX_DIM)
    refuse_too_many_pairs(values)
    delay, theiler = settings.whole("delay", delay), settings.whole("theiler", theiler, least=0)
    radius = np.array([settings.number("distance", distance) * np.nanstd(values)])
    complete_times(values, dim + 1, delay, at_least=2)
    continued = np.where(np.isnan(values[delay:]), np.nan, values[:-delay])
    alike = count_pairs(continued, radius, dim, delay, theiler)[:, 0]
    still_alike = count_pairs(values, radius, dim + 1, delay, theiler)[1:, 0]
    curve = np.log(alike / np.where(still_alike > 0, still_alike, np.nan))
    reason = f"{still_alike[-1]:,} of {alike[-1]:,} pairs stay alike."
    if not still_alike[-1]:
        reason = f"No two stretches of {dim + 1} values are alike. Raise distance."
    return Entropy(float(curve[-1]), reason, dim, delay, "sample", curve, units=units)


def pattern_counts(values: Floats, dim: int, delay: int) -> Ints:
    """How often each rank pattern that occurs at all does so."""
    codes = pattern_codes(values, dim, delay)[complete_times(values, dim, delay, at_least=1) - (dim - 1) * delay]
    return np.unique(codes, return_counts=True)[1]


def shannon(counts: Ints) -> float:
    shares = counts / counts.sum()
    return float(abs(shares @ np.log(shares)))

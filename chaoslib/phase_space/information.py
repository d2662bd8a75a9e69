"""The mutual information between a series and its past, and the delay that it suggests (Fraser and Swinney, 1986)."""

import dataclasses
import math

import numpy as np
import pandas as pd

from chaoslib.kernels.histograms import mutual_information
from chaoslib.phase_space.autocorrelation import Delay, lag_limit
from chaoslib.series.gate import Floats, SeriesLike, values_and_units

MAX_PAIRS = 50_000
FIRST_SEARCH = 32


def mutual_information_delay(x: SeriesLike, *, max_lag: int | None = None) -> Delay:
    """The first minimum of the mutual information, in nats, between x[t] and x[t + lag].

    Each value's rank is shared between its two nearest bins, so the curve is smooth and it does not change under a
    monotonic distortion. A minimum counts if the curve clearly rises from it before it falls any lower.
    Where the information dies away instead, or is still falling at `max_lag`, there is no such delay.
    """
    values, units = values_and_units(x, min_length=20)
    return dataclasses.replace(information_delay(values, lag_limit(values, max_lag)), units=units)


def information_delay(values: Floats, max_lag: int) -> Delay:
    ranks = pd.Series(values).rank().to_numpy()
    measured = int(np.count_nonzero(~np.isnan(values)))
    pairs = min(measured, MAX_PAIRS)
    bins = min(max(round(math.sqrt(pairs / 12)), 4), 24)
    places = (ranks - 0.5) / measured * (bins - 1)

    curve = np.empty(0)
    while len(curve) <= max_lag:
        lags = np.arange(len(curve), min(2 * max(len(curve), FIRST_SEARCH // 2), max_lag + 1))
        curve = np.concatenate([curve, mutual_information(places, bins, lags, -(-len(values) // MAX_PAIRS))])
        lowest = np.minimum.accumulate(curve)
        for lag in np.flatnonzero(curve == lowest)[1:]:
            # Unrelated values show about this much by chance, and the longer the memory, the fewer are independent.
            chance = (bins - 1) * max(lag / 3, 1) / pairs
            if curve[lag] < 2 * chance + 0.002 * curve[0]:
                reason = f"The information dies away by lag {lag} without a minimum. For a map, use a delay of 1."
                return Delay(None, reason, curve, "mutual information")
            if curve[lag:][lowest[lag:] == curve[lag]].max() > 1.02 * curve[lag] + chance:
                return Delay(
                    int(lag), "The mutual information has its first minimum here.", curve, "mutual information"
                )
    reason = f"The mutual information has no minimum up to lag {max_lag}, the last one searched."
    return Delay(None, reason, curve, "mutual information")

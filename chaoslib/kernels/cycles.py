"""Peaks, troughs and the crossings between them."""

import numpy as np

from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats, Ints


@kernel()
def turning_points(values: Floats, swing: float) -> Ints:
    """Troughs and peaks in turn, from a trough on, each at least `swing` from the one before."""
    turns, count, best, sign = np.empty(len(values), np.int64), -1, 0, 1.0
    for t in range(len(values)):
        if sign * values[t] > sign * values[best]:
            best = t
        elif sign * (values[best] - values[t]) >= swing:
            turns[max(count, 0)] = best  # the first peak may be the record's edge, and is overwritten
            count, best, sign = count + 1, t, -sign
    return turns[: max(count, 0)]


@kernel()
def midway_crossings(values: Floats, troughs: Ints, peaks: Ints) -> Floats:
    times = np.empty(len(peaks))
    for row, t in enumerate(peaks):
        level = (values[troughs[row]] + values[t]) / 2
        while values[t] > level:
            t -= 1
        times[row] = t + (level - values[t]) / (values[t + 1] - values[t])
    return times

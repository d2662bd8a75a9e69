"""Joint histograms and ordinal patterns, for the measures of information."""

import math

import numpy as np

from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats, Ints


@kernel()
def mutual_information(places: Floats, bins: int, lags: Ints, stride: int) -> Floats:
    curve = np.zeros(len(lags))
    for row, lag in enumerate(lags):
        joint, first, second = np.zeros((bins, bins)), np.zeros(bins), np.zeros(bins)
        for t in range(0, len(places) - lag, stride):
            if not math.isnan(places[t] + places[t + lag]):
                a, b = int(places[t]), int(places[t + lag])
                up, right = places[t] - a, places[t + lag] - b
                joint[a, b] += (1 - up) * (1 - right)
                joint[a, b + 1] += (1 - up) * right
                joint[a + 1, b] += up * (1 - right)
                joint[a + 1, b + 1] += up * right
        total = 0.0
        for a in range(bins):
            for b in range(bins):
                first[a], second[b], total = first[a] + joint[a, b], second[b] + joint[a, b], total + joint[a, b]
        for a in range(bins):
            for b in range(bins):
                if joint[a, b]:
                    curve[row] += joint[a, b] / total * math.log(joint[a, b] * total / (first[a] * second[b]))
    return curve


@kernel()
def pattern_codes(values: Floats, dim: int, delay: int) -> Ints:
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

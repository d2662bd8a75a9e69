"""Follow neighbouring orbits forward in time. `scaled` has a row for each variable."""

import math

import numpy as np

from chaoslib.kernels.compiler import kernel
from chaoslib.kernels.interpolation import AFTER, BEFORE, FRACTIONS
from chaoslib.series.gate import Floats, Ints


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy", forceinline=True)
def _transverse_distance(
    scaled: Floats, dim: int, delay: int, slide: float, table: Floats, t: int, s: float
) -> tuple[float, float]:
    """The distance from the vector at `t` to the orbit near time `s`, and the time on the orbit that is nearest."""
    margin_before, margin_after = (BEFORE, AFTER) if slide else (0, 0)
    variables, length = scaled.shape
    if not (dim - 1) * delay + margin_before <= s < length - margin_after - 0.5 or t >= length:
        return np.nan, s
    ticks = np.uint64(s * FRACTIONS + 0.5)
    whole, fraction = np.int64(ticks // np.uint64(FRACTIONS)), ticks % np.uint64(FRACTIONS)
    squares = along = speed = 0.0
    for variable in range(variables):
        for lag in range(dim):
            value, slope = scaled[variable, np.uint64(whole - lag * delay)], 0.0
            if slide:
                value = 0.0
                for node in range(BEFORE + AFTER + 1):
                    sample = scaled[variable, np.uint64(whole - lag * delay - BEFORE + node)]
                    value += table[fraction, 0, node] * sample
                    slope += table[fraction, 1, node] * sample
            offset = scaled[variable, np.uint64(t - lag * delay)] - value
            squares, along, speed = squares + offset * offset, along + offset * slope, speed + slope * slope
    shift = min(max(along / speed, -slide), slide) if speed > 0 else 0.0
    return math.sqrt(
        abs(squares - 2 * shift * along + shift * shift * speed) / (dim * variables)
    ), whole + fraction / FRACTIONS + shift


@kernel(error_model="numpy")
def slide_to_nearest(
    scaled: Floats, dim: int, delay: int, slide: float, table: Floats, references: Ints, candidates: Floats
) -> Floats:
    """Move each of the `candidates` to its nearest point, and return the distances."""
    distances = np.empty(candidates.shape)
    for row, t in enumerate(references):
        for column in range(candidates.shape[1]):
            for _ in range(3 if slide else 1):
                distance, candidates[row, column] = _transverse_distance(
                    scaled, dim, delay, slide, table, t, candidates[row, column]
                )
            distances[row, column] = distance
    return distances


@kernel(error_model="numpy")
def follow_pairs(
    scaled: Floats, dim: int, delay: int, slide: float, table: Floats, references: Ints, neighbours: Floats, steps: Ints
) -> Floats:
    count = neighbours.shape[1]
    distances, times, now = (
        np.zeros((len(references), len(steps))),
        neighbours.copy().ravel(),
        np.empty(neighbours.size),
    )
    unsettled = np.empty(neighbours.size, np.int64)
    # One pair's steps depend on each other, so the pairs take turns, which keeps the processor's pipeline full.
    for column, step in enumerate(steps):
        waiting = 0
        for pair in range(len(times)):
            now[pair], nearest = _transverse_distance(
                scaled, dim, delay, slide, table, references[pair // count] + step, times[pair] + step
            )
            unsettled[waiting] = pair
            waiting += (
                abs(nearest - times[pair] - step) > 0.02 * slide
            )  # one linear step is exact only for a short slide
            times[pair] = nearest - step
        for pair in unsettled[:waiting]:
            now[pair], nearest = _transverse_distance(
                scaled, dim, delay, slide, table, references[pair // count] + step, times[pair] + step
            )
            times[pair] = nearest - step
        for pair in range(len(times)):
            distances[pair // count, column] += now[pair] / count
    return distances

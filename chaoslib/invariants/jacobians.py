"""The growth of a tangent vector under the Jacobians of local linear maps (Sano and Sawada, 1985)."""

import math

import numba
import numpy as np

from chaoslib.phase_space.embedding import complete_times, delay_vectors, spread_rows
from chaoslib.phase_space.local_fit import affine_fits
from chaoslib.phase_space.neighbours import nearest_apart
from chaoslib.series.gate import Floats, Ints

MAX_JACOBIANS = 6000
# Directions in which the attractor has no thickness would otherwise get arbitrary slopes and spurious exponents.
RIDGE = 0.0005


def log_growth(
    unit: Floats, dim: int, delay: int, theiler: int, count: int, most: int = MAX_JACOBIANS
) -> tuple[Floats, float]:
    """The log growth per sample of a tangent vector at each step along the orbit, and the maps' median error.

    The map from a delay vector to the next, `delay` samples later, is fitted on `count` neighbours. A regression
    averages noise out where a distance only adds it up.
    """
    times = complete_times(unit, dim, delay, ahead=delay, at_least=2)
    points = delay_vectors(unit, times, dim, delay)
    # The samples form `delay` interleaved orbits of the map, of which a few are enough.
    phases = spread_rows(delay, max(most * delay // len(times), 1))
    rows = np.flatnonzero(np.isin(times % delay, phases))[: 2 * most]
    neighbours = nearest_apart(points, times, count, theiler, rows)
    fits = affine_fits(points, unit[times + delay, None], points[rows], neighbours, np.array([count]), RIDGE)
    growth = _carry_tangent(np.ascontiguousarray(fits[:, 0, 0, :dim]), times[rows], delay) / delay
    errors = np.abs(fits[:, 0, 0, dim] - unit[times[rows] + delay])
    return growth[np.isfinite(growth)], float(np.median(np.nan_to_num(errors, nan=1.0)))


@numba.njit(cache=True, nogil=True)
def _carry_tangent(slopes: Floats, times: Ints, delay: int) -> Floats:
    """NaN while the vector is still turning into the most unstable direction, at the start and after each gap."""
    dim = slopes.shape[1]
    growth = np.full(len(times), np.nan)
    tangents, last_time, age = np.empty((delay, dim)), np.full(delay, -delay - 1), np.zeros(delay, np.int64)
    for row, t in enumerate(times):
        orbit, tangent = t % delay, tangents[t % delay]
        if t != last_time[orbit] + delay:
            tangent[:], age[orbit] = 1 / math.sqrt(dim), 0
        newest = 0.0
        for axis in range(dim):
            newest += slopes[row, axis] * tangent[axis]
        length = newest**2
        for axis in range(dim - 1, 0, -1):
            tangent[axis] = tangent[axis - 1]
            length += tangent[axis] ** 2
        tangent[0], length = newest, math.sqrt(length)
        if length > 0:
            for axis in range(dim):
                tangent[axis] /= length
            last_time[orbit], age[orbit] = t, age[orbit] + 1
            if age[orbit] > 2 * dim:
                growth[row] = math.log(length)
    return growth

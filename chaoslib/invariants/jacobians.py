"""The growth of a tangent vector under the Jacobians of local linear maps (Sano and Sawada, 1985)."""

import numpy as np

from chaoslib.kernels.divergence import carry_tangent
from chaoslib.phase_space.embedding import spread_rows
from chaoslib.phase_space.local_maps import LocalMaps
from chaoslib.series.gate import Floats

MAX_JACOBIANS = 6000
# Directions in which the attractor has no thickness would otherwise get arbitrary slopes and spurious exponents.
RIDGE = 0.0005


def log_growth(
    scaled: Floats, dim: int, delay: int, theiler: int, count: int, most: int = MAX_JACOBIANS
) -> tuple[Floats, float]:
    """The log growth per sample of a tangent vector at each step along the orbit, and the maps' median error.

    The map from a delay vector to the next, `delay` samples later, is fitted on `count` neighbours. A regression
    averages noise out where a distance only adds it up.
    """
    maps = LocalMaps(scaled, dim, delay, np.array([delay]), np.array([count]), ridge=RIDGE, at_least=2)
    # The samples form `delay` interleaved orbits of the map, of which a few are enough.
    phases = spread_rows(delay, max(most * delay // len(maps.times), 1))
    times = maps.times[np.isin(maps.times % delay, phases)][: 2 * most]
    fits = maps.apart_in_time(times, theiler)
    growth = carry_tangent(np.ascontiguousarray(fits.slopes[:, 0, 0]), times, delay) / delay
    errors = np.abs(fits.forecasts[:, 0, 0] - scaled[times + delay])
    return growth[np.isfinite(growth)], float(np.median(np.nan_to_num(errors, nan=1.0)))

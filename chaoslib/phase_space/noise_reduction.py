"""Noise reduction that uses the geometry of the attractor, not the spectrum."""

import math

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.kernels.pairs import mean_over_close
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.phase_space.choices import delay_and_theiler, is_smooth, roughness, samples_per_cycle
from chaoslib.phase_space.embedding import MAX_DIM, complete_times
from chaoslib.phase_space.projection import MAP_WINDOW, NEIGHBOURS, PASSES, noise_variance, projected
from chaoslib.series.gate import Floats, SeriesLike, as_series, by_variable, standardised

CYCLES = 1.2
UNEXPLAINED = 0.1  # of the squared roughness; white noise has 0.5


@single_threaded_libraries()
def reduce_noise(
    x: SeriesLike,
    *,
    dim: int | None = None,
    delay: int | None = None,
    directions: int | None = None,
    neighbours: int = NEIGHBOURS,
    passes: int = PASSES,
) -> pd.Series:
    """Project each delay vector on the few directions in which its neighbours spread (Grassberger et al., 1993).

    By default those are the directions in which they spread by more than the noise, whose level is estimated, so a
    clean series is hardly changed. The vectors hold every sample of just over a cycle, or five values of a map.
    Each sample becomes its weighted mean over the vectors that hold it; samples in no complete vector stay as they are.
    The filter makes any noise look more deterministic, so a surrogate test must put the surrogates through it too.
    """
    series = as_series(x, min_length=20)
    values = series.to_numpy()
    scaled = standardised(values)
    window = window_for(scaled, CYCLES * flow_cycle(scaled))
    dim = None if dim is None else settings.whole("dim", dim, least=3, most=MAX_DIM)
    delay = max(window // (dim or window), 1) if delay is None else settings.whole("delay", delay)
    dim = dim or max(window // delay, MAP_WINDOW)
    if directions is not None:
        directions = settings.whole("directions", directions, most=dim - 1)
    neighbours = settings.whole("neighbours", neighbours, least=(directions or 2) + 2, most=2000)
    complete_times(scaled, dim, delay, at_least=neighbours)
    cleaned = projected(scaled, dim, delay, directions, neighbours, settings.whole("passes", passes, most=50))
    return series + (cleaned - scaled) * np.nanstd(values)


def flow_cycle(scaled: Floats) -> float:
    """The samples to a cycle of a flow. NaN for a map, and for a flow that is sampled too coarsely to be smooth.

    A rough series may also be a flow under noise. Then its roughness is not explained by the few values before.
    """
    if not is_smooth(scaled) and (
        delay_and_theiler(scaled, None, 0)[0] == 1
        or noise_variance(scaled, MAP_WINDOW)
        < UNEXPLAINED * np.mean([roughness(one) ** 2 for one in by_variable(scaled)])
    ):
        return math.nan
    return samples_per_cycle(scaled)


def window_for(scaled: Floats, wanted: float) -> int:
    """The samples in a vector: a few if `wanted` is NaN, and halved while gaps would leave most of the record out."""
    window = MAP_WINDOW if math.isnan(wanted) else max(min(round(wanted), len(scaled) // 20), MAP_WINDOW)
    while window >= 2 * MAP_WINDOW and len(complete_times(scaled, window, 1)) < len(complete_times(scaled, 1, 1)) / 3:
        window //= 2
    return window


def average_neighbours(values: Floats, radius: float) -> Floats:
    """One pass of Schreiber's (1993) filter: the middle of each three samples becomes its mean over close vectors."""
    return mean_over_close(values, np.nan_to_num(values), radius)

"""Rebuild states from one variable. Row `t` is the state at sample `t`, or all NaN if a value it needs is missing."""

import math

import numpy as np

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.series.gaps import in_gap
from chaoslib.series.gate import Floats, Ints, SeriesLike, as_values

MAX_DIM = 100


def delay_states(x: SeriesLike, *, dim: int = 3, delay: int = 1) -> Floats:
    """The delay vectors (x[t], x[t - delay], ..., x[t - (dim - 1) delay]) of Takens' theorem."""
    values = as_values(x, allow_constant=True)
    dim, delay = settings.whole("dim", dim, most=MAX_DIM), settings.whole("delay", delay)
    times = complete_times(values, dim, delay, at_least=1)
    settings.within_memory(len(values), dim)
    states = np.full((len(values), dim), np.nan)
    states[times] = delay_vectors(values, times, dim, delay)
    return states


def derivative_states(x: SeriesLike, *, dim: int = 3, dt: float = 1.0) -> Floats:
    """The value and its first `dim - 1` derivatives, by repeated central differences.

    Each derivative amplifies noise, and costs one more sample at both ends and on both sides of a gap.
    """
    dim, dt = settings.whole("dim", dim, most=MAX_DIM), settings.number("dt", dt)
    values = as_values(x, min_length=2 * dim - 1, allow_constant=True)
    settings.within_memory(len(values), dim)
    states = np.full((len(values), dim), np.nan)
    states[:, 0] = values
    for order in range(1, dim):
        states[1:-1, order] = (states[2:, order - 1] - states[:-2, order - 1]) / (2 * dt)
    states[np.isnan(states).any(axis=1)] = np.nan
    return states


def smoothed_states(x: SeriesLike, *, window: int, dim: int = 3) -> Floats:
    """The value and its derivatives, per sample, of the polynomial fitted to the odd `window` of samples round each
    one.

    These are Gibson's (1992) Legendre coordinates. The fit averages noise out, where differences amplify it.
    """
    dim = settings.whole("dim", dim, most=10)
    if settings.whole("window", window, least=dim) % 2 == 0:
        raise InputError(f"window must be odd, so that it has a middle, not {window}.")
    values, half = as_values(x, min_length=window, allow_constant=True), window // 2
    fit = np.linalg.pinv(np.vander(np.linspace(-1, 1, window), dim, increasing=True))
    states = np.full((len(values), dim), np.nan)
    for order, weights in enumerate(fit):
        states[half : len(values) - half, order] = (
            np.correlate(values, weights) * math.factorial(order) / max(half, 1) ** order
        )
    return states


def complete_times(values: Floats, dim: int, delay: int, *, ahead: int = 0, at_least: int = 0) -> Ints:
    """The samples whose delay vector, and whose value `ahead` samples later, touch no gap."""
    span = (dim - 1) * delay
    count = max(len(values) - span - ahead, 0)
    measured = ~in_gap(values)
    complete = measured[span + ahead :][:count].copy()
    for lag in range(dim):
        complete &= measured[lag * delay :][:count]
    times = np.flatnonzero(complete) + span
    if len(times) < at_least:
        raise InputError(
            f"Dimension {dim} at delay {delay} needs at least {span + ahead + at_least} samples without gaps, "
            "and these "
            f"{len(values)} give {len(times)} of the {at_least} complete vectors. Give a longer series, or lower "
            "dim or delay."
        )
    return times


def delay_vectors(values: Floats, times: Ints, dim: int, delay: int) -> Floats:
    """One row for each of `times`, newest first. A table gives all its variables at each of the `dim` lags."""
    vectors = np.empty((len(times), dim, *values.shape[1:]))
    for lag in range(dim):
        vectors[:, lag] = values[times - lag * delay]
    return vectors.reshape(len(times), math.prod(vectors.shape[1:]))


def spread_rows(count: int, most: int) -> Ints:
    """At most `most` rows out of `count`, spread evenly but out of step with any cycle."""
    if count <= most:
        return np.arange(count)
    jitter = np.arange(most) * (np.sqrt(5) - 1) / 2 % 1
    return np.unique(((np.arange(most) + jitter) * count / most).astype(np.int64))

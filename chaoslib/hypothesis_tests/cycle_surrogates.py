"""Surrogates that keep a cycle and randomise what links one cycle to the next."""

import numpy as np
import pandas as pd
from scipy import fft

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.hypothesis_tests.fourier_surrogates import iterated
from chaoslib.hypothesis_tests.samplers import Sampler, stretch_by_stretch
from chaoslib.kernels.surrogates import walk_among_neighbours
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import complete_times, delay_vectors
from chaoslib.phase_space.neighbours import nearest_apart
from chaoslib.series.gaps import in_gap
from chaoslib.series.gate import Floats, Ints, by_variable, normal_scores, standardised

PSEUDO_PERIODIC_DIM = 5
PSEUDO_PERIODIC_NEIGHBOURS = 30
RISING_THROUGH_MEAN, PEAK = -0.25, 0.0
VALUES_PER_SEASON = 30
YEAR = pd.Timedelta(days=365.2425)


def cycle_starts(values: Floats, cut: float = RISING_THROUGH_MEAN) -> Ints:
    """Where the Hilbert phase of a gap-free stretch first passes `cut`, in turns from a peak.

    The cycles of a table are those of its first variable.
    """
    values = by_variable(values)[0]
    spectrum = fft.fft(values - values.mean())
    spectrum[(len(values) + 1) // 2 :] = 0
    # Counting only new highs of the phase keeps a wobble at the cut from passing for a cycle.
    turns = np.maximum.accumulate(np.floor(np.unwrap(np.angle(fft.ifft(spectrum))) / (2 * np.pi) - cut))
    return np.flatnonzero(np.diff(turns)) + 1


def cycles_permuted(values: Floats, cut: float = RISING_THROUGH_MEAN) -> Sampler:
    """Shuffle the whole cycles of a gap-free stretch (Lancaster et al., 2018). Cut at the mean, they join smoothly."""
    cuts = cycle_starts(values, cut)
    if len(cuts) < 2:
        return lambda rng: values.copy()

    def sample(rng: np.random.Generator) -> Floats:
        order = rng.permutation(len(cuts) - 1)
        lengths = np.diff(cuts)[order]
        shifts = cuts[order] - (cuts[0] + lengths.cumsum() - lengths)
        positions = np.arange(len(values))
        positions[cuts[0] : cuts[-1]] += np.repeat(shifts, lengths)
        return values[positions]

    return sample


def pseudo_periodic(values: Floats) -> Sampler:
    """Walk along the embedded orbit, at each step jumping to a random neighbour (Small, Yu and Harrison, 2001).

    Neighbours are weighted by exp(-distance / radius), with the radius at which most runs last exactly two steps:
    large enough to scramble fine structure, and small enough to keep the cycle.
    """
    scaled = standardised(values)
    delay = delay_and_theiler(scaled, None, 0)[0]
    dim = PSEUDO_PERIODIC_DIM
    times = complete_times(scaled, dim, delay, at_least=PSEUDO_PERIODIC_NEIGHBOURS + 2)
    times = times[np.isin(times + 1, times)]
    if len(times) <= PSEUDO_PERIODIC_NEIGHBOURS:
        raise InputError("The stretches between gaps are too short for pseudo-periodic surrogates. Use another kind.")
    points = delay_vectors(scaled, times, dim, delay)
    others = nearest_apart(points, times, PSEUDO_PERIODIC_NEIGHBOURS, theiler=0)
    choices = np.column_stack([np.arange(len(times)), others])
    distances = np.column_stack([np.linalg.norm(points[column] - points, axis=1) for column in choices.T])

    def two_step_runs(radius: float) -> float:
        stay = 1 / np.exp(-distances / radius).sum(axis=1)
        return float(np.mean((1 - stay[:-2]) * stay[1:-1] * (1 - stay[2:])))

    radius = max((np.median(distances[:, 1]) + 1e-9) * np.geomspace(0.1, 10, 21), key=two_step_runs)
    thresholds = np.exp(-distances / radius).cumsum(axis=1)
    # A state with no successor among the vectors goes on from the one nearest to that successor.
    successors = np.minimum(np.arange(1, len(times) + 1), len(times) - 1)
    for row in np.flatnonzero(times[successors] != times + 1):
        offsets = points - delay_vectors(scaled, times[row : row + 1] + 1, dim, delay)
        successors[row] = np.argmin(
            np.linalg.norm(offsets, axis=1) + np.where(np.abs(times - times[row]) <= delay, 1e9, 0)
        )

    def sample(rng: np.random.Generator) -> Floats:
        rows = walk_among_neighbours(
            choices, thresholds, successors, int(rng.integers(len(times))), rng.random(len(values))
        )
        return np.where(np.isnan(values), np.nan, values[times[rows]])

    return sample


def seasonal(values: Floats, period: float) -> Sampler:
    """Rank the values within each season, make an IAAFT surrogate of those anomalies, and map it back by rank.

    Each season thus keeps its own values, so its mean, spread and skew, and no flow turns negative.
    """
    measured, seasons = _seasons(values, period)
    anomalies = stretch_by_stretch(iterated, seasonal_scores(values, period))
    by_season = [one[np.lexsort((one, seasons))] for one in by_variable(values[measured])]

    def sample(rng: np.random.Generator) -> Floats:
        surrogate = np.full((len(by_season), len(values)), np.nan)
        for variable, anomaly in enumerate(by_variable(anomalies(rng)[measured])):
            surrogate[variable, measured[np.lexsort((anomaly, seasons))]] = by_season[variable]
        return surrogate.T.reshape(values.shape)

    return sample


def seasonal_scores(values: Floats, period: float) -> Floats:
    """Each value's normal score within its season."""
    (measured, seasons), scores = _seasons(values, period), np.full(values.shape, np.nan)
    for season in np.unique(seasons):
        scores[measured[seasons == season]] = normal_scores(values[measured[seasons == season]])
    return scores


def _seasons(values: Floats, period: float) -> tuple[Ints, Ints]:
    """The measured times, and the season of each."""
    measured = np.flatnonzero(~in_gap(values))
    count = min(round(period), max(len(measured) // VALUES_PER_SEASON, 4))
    return measured, np.floor((measured + 0.5) / period * count).astype(np.int64) % count


def period_in_samples(index: pd.Index, period: float | None) -> float:
    index = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if period is None:
        if not isinstance(index, pd.DatetimeIndex):
            raise InputError("Seasonal surrogates of an undated series need its period, in samples.")
        period = YEAR / ((index[-1] - index[0]) / (len(index) - 1))
        period = round(period) if period < 20 else period  # months are unequal, but twelve make a year
    if not 2 <= settings.number("period", period) <= len(index) / 3:
        raise InputError(f"Seasonal surrogates need three periods of two or more samples; the period is {period:g}.")
    return period

"""Statistics for the surrogate test. Each takes its settings from the data once, and applies them to all alike."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chaoslib.hypothesis_tests.cycle_surrogates import cycle_starts
from chaoslib.invariants import divergence, entropy
from chaoslib.phase_space.choices import delay_and_theiler, is_smooth
from chaoslib.phase_space.predictability import local_errors
from chaoslib.series.gaps import stretches
from chaoslib.series.gate import Floats, standardised

Statistic = Callable[[Floats], float]
DIM = 4
MIN_CYCLES = 20


class Named(NamedTuple):
    prepare: Callable[[Floats], Statistic]
    alternative: str


def prediction_error(data: Floats) -> Statistic:
    """The root mean square error, in standard deviations, of local linear forecasts one delay ahead."""
    delay, theiler = delay_and_theiler(data, None, None)
    return lambda values: _local_error(standardised(values), DIM, delay, theiler, count=30)


def time_asymmetry(data: Floats) -> Statistic:
    """The skewness of the steps, which is zero for a series that looks the same backwards."""

    def statistic(values: Floats) -> float:
        steps = np.diff(standardised(values))
        return float(np.nanmean(steps * steps * steps) / np.nanmean(steps * steps) ** 1.5)

    return statistic


def divergence_rate(data: Floats) -> Statistic:
    """The raw Lyapunov slope: how fast neighbours diverge in the embedding window after the one they were chosen in.

    `largest_lyapunov` rightly gives no number for a surrogate, so a rank test needs this unguarded version.
    """
    delay, theiler = delay_and_theiler(data, None, None)
    smooth, steps = is_smooth(data), delay * np.arange(3 * DIM + 1)

    def statistic(values: Floats) -> float:
        pairs = divergence.neighbourhoods(standardised(values), DIM, delay, theiler, 1, smooth)
        curve = divergence.typical(pairs.log_distances(steps, np.arange(len(pairs.references))))
        return float((curve[-1] - curve[DIM]) / (steps[-1] - steps[DIM]))

    return statistic


def cycle_error(data: Floats) -> Statistic:
    """The error, in standard deviations, of forecasting each cycle's height from the one before."""

    def statistic(values: Floats) -> float:
        heights: list[float] = []
        for part in stretches(values):
            heights.extend([*np.maximum.reduceat(values[part], np.append(0, cycle_starts(values[part])))[1:-1], np.nan])
        if np.count_nonzero(~np.isnan(heights)) < MIN_CYCLES or np.nanstd(heights) == 0:
            return np.nan
        return _local_error(standardised(np.array(heights)), dim=1, delay=1, theiler=1, count=10)

    return statistic


def _local_error(scaled: Floats, dim: int, delay: int, theiler: int, count: int) -> float:
    made = local_errors(scaled, dim, delay, theiler, np.array([delay]), count=count, references=1500)
    return float(made.root_mean_square()[0])


def permutation_entropy(data: Floats) -> Statistic:
    return lambda values: entropy.permutation_entropy(values).value


STATISTICS = {
    "prediction_error": Named(prediction_error, "less"),
    "cycle_error": Named(cycle_error, "less"),
    "time_asymmetry": Named(time_asymmetry, "two-sided"),
    "lyapunov": Named(divergence_rate, "two-sided"),
    "permutation_entropy": Named(permutation_entropy, "less"),
}

"""Statistics for the surrogate test. Each takes its settings from the data once, and applies them to all alike."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chaoslib import settings
from chaoslib.hypothesis_tests.cycle_surrogates import cycle_starts
from chaoslib.hypothesis_tests.fourier_surrogates import phase_randomised
from chaoslib.hypothesis_tests.samplers import stretch_by_stretch
from chaoslib.invariants import divergence, entropy
from chaoslib.phase_space.choices import delay_and_theiler, is_smooth
from chaoslib.phase_space.embedding import spread_rows
from chaoslib.phase_space.local_maps import LocalMaps
from chaoslib.phase_space.predictability import RIDGE, local_errors
from chaoslib.series.gaps import stretches
from chaoslib.series.gate import Floats, by_variable, standardised
from chaoslib.series.regression import ridge

Statistic = Callable[[Floats], float]
DIM, NEIGHBOURS, REFERENCES = 4, 30, 1500
BLUR, FORECAST_BLUR = 0.3, 0.15  # in standard deviations
MIN_CYCLES = 20


class Named(NamedTuple):
    prepare: Callable[[Floats], Statistic]
    alternative: str


def prediction_error(data: Floats) -> Statistic:
    """The error of local linear forecasts one delay ahead, over that of one linear model on the same inputs.

    Surrogates never have quite the data's spectrum, and the ratio, unlike either error, hardly depends on that.
    """
    delay, theiler = delay_and_theiler(data, None, None)
    blurred, dim = _blurring(data, FORECAST_BLUR), _dim_for(data)

    def statistic(values: Floats) -> float:
        maps = LocalMaps(blurred(values), dim, delay, np.array([delay]), np.array([NEIGHBOURS]), ridge=RIDGE)
        if len(maps.times) < 2 * NEIGHBOURS // 3:
            return np.nan
        rows = spread_rows(len(maps.times), REFERENCES)
        inputs, outcomes = np.column_stack([maps.points, np.ones(len(maps.times))]), maps.outcomes[rows]
        local = maps.apart_in_time(maps.times[rows], max(theiler, delay)).forecasts[:, 0]
        linear = inputs[rows] @ ridge(inputs, maps.outcomes, 1e-9)
        return float(np.sqrt(np.nanmean((local - outcomes) ** 2) / np.mean((linear - outcomes) ** 2)))

    return statistic


def time_asymmetry(data: Floats) -> Statistic:
    """The skewness of the steps, which is zero for a series that looks the same backwards."""

    def statistic(values: Floats) -> float:
        steps = np.diff(standardised(values), axis=0)
        return float(np.nanmean(steps * steps * steps) / np.nanmean(steps * steps) ** 1.5)

    return statistic


def divergence_rate(data: Floats) -> Statistic:
    """The raw Lyapunov slope: how fast neighbours diverge in the embedding window after the one they were chosen in.

    `largest_lyapunov` rightly gives no number for a surrogate, so a rank test needs this unguarded version.
    """
    delay, theiler = delay_and_theiler(data, None, None)
    smooth, dim, blurred = is_smooth(data), _dim_for(data), _blurring(data)
    steps = delay * np.arange(3 * dim + 1)

    def statistic(values: Floats) -> float:
        pairs = divergence.neighbourhoods(blurred(values), dim, delay, theiler, 1, smooth)
        curve = divergence.typical(pairs.log_distances(steps, np.arange(len(pairs.references))))
        return float((curve[-1] - curve[dim]) / (steps[-1] - steps[dim]))

    return statistic


def cycle_error(data: Floats) -> Statistic:
    """The error, in standard deviations, of forecasting each cycle's height from the one before."""

    def statistic(values: Floats) -> float:
        heights: list[float] = []
        values = by_variable(values)[0]
        for part in stretches(values):
            heights.extend([*np.maximum.reduceat(values[part], np.append(0, cycle_starts(values[part])))[1:-1], np.nan])
        if np.count_nonzero(~np.isnan(heights)) < MIN_CYCLES or np.nanstd(heights) == 0:
            return np.nan
        made = local_errors(standardised(np.array(heights)), 1, 1, 1, np.array([1]), count=10, references=REFERENCES)
        return float(made.root_mean_square()[0])

    return statistic


def permutation_entropy(data: Floats) -> Statistic:
    """The entropy less that of linear noise with the same spectrum, on which most of it depends; a table's mean."""
    blurred = _blurring(data)

    def mean_entropy(values: Floats) -> float:
        return float(np.mean([entropy.permutation_entropy(one).value for one in by_variable(values)]))

    def statistic(values: Floats) -> float:
        linear = stretch_by_stretch(phase_randomised, values := blurred(values))
        return mean_entropy(values) - mean_entropy(linear(settings.generator(0, 0, 1)))

    return statistic


def _blurring(data: Floats, level: float = BLUR) -> Callable[[Floats], Floats]:
    """Put a series in standard deviations, under some noise that is the same for all.

    Making a surrogate leaves a faint roughness, by which any very smooth series would otherwise stand out.
    """
    noise = level * settings.generator(0, 0, 2).standard_normal(data.shape)
    return lambda values: standardised(values) + noise


def _dim_for(data: Floats) -> int:
    return -(-DIM // data[0].size)


STATISTICS = {
    "prediction_error": Named(prediction_error, "less"),
    "cycle_error": Named(cycle_error, "less"),
    "time_asymmetry": Named(time_asymmetry, "two-sided"),
    "lyapunov": Named(divergence_rate, "two-sided"),
    "permutation_entropy": Named(permutation_entropy, "less"),
}

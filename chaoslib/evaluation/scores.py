"""Scores of point forecasts."""

import math

import numpy as np

from chaoslib.series.gate import Floats


def point_scores(observed: Floats, forecast: Floats, persistence: Floats) -> dict[str, float]:
    """The river paper's scores, and the share of persistence's squared error that the forecast removes.

    AMB is |mean error|, RRMSE is RMSE / |mean observed|, and MRE is mean(|error| / |observed|), which has to leave out
    the observations of zero: `MRE_left_out` counts them. A score whose denominator is zero is NaN.
    """
    error = forecast - observed
    mse = float(np.mean(error**2))
    non_zero = observed != 0
    return {
        "n": len(observed),
        "AMB": abs(error.mean()),
        "RMSE": math.sqrt(mse),
        "RRMSE": ratio(math.sqrt(mse), abs(observed.mean())),
        "MRE": ratio(np.abs(error[non_zero] / observed[non_zero]).sum(), non_zero.sum()),
        "MRE_left_out": int(np.count_nonzero(~non_zero)),
        "R": correlation(observed, forecast),
        "skill": 1 - ratio(mse, np.mean((persistence - observed) ** 2)),
    }


def correlation(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else math.nan


def ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan

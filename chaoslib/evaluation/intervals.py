"""Forecast intervals from a model's past errors at similar levels of the series."""

import numpy as np

from chaoslib.series.gate import Floats

ERRORS_PER_BIN = 200


def error_quantiles(past_levels: Floats, past_errors: Floats, levels: Floats, shares: Floats) -> Floats:
    """For each of `levels`, the quantiles `shares` of observed minus forecast, interpolated between bins of level."""
    bins = np.array_split(np.argsort(past_levels, kind="stable"), max(len(past_levels) // ERRORS_PER_BIN, 1))
    centres = [np.median(past_levels[rows]) for rows in bins]
    quantiles = np.array([np.quantile(past_errors[rows], shares) for rows in bins])
    return np.column_stack([np.interp(levels, centres, column) for column in quantiles.T])

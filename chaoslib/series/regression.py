"""The one ridge regression, the polynomial trend that it fits, and principal components."""

from typing import Any

import numpy as np

from chaoslib.series.gaps import in_gap
from chaoslib.series.gate import Floats, by_variable

TREND_DEGREE, SWINGS = 2, 10
CLEAR_TREND = 15  # an F ratio that one white noise in a thousand passes


def ridge(inputs: Floats, outcomes: Floats, penalty: float | Floats) -> Floats:
    """The coefficients b that minimise |outcomes - inputs b|^2 + sum(penalty b^2), with one penalty or one a column."""
    products = inputs.T @ inputs
    products[np.diag_indices_from(products)] += penalty
    return np.asarray(np.linalg.solve(products, inputs.T @ outcomes), float)


def detrended(values: Floats, degree: int) -> Floats:
    """What is left by the polynomial in time that fits the measured values best."""
    measured = ~in_gap(values)
    powers: Any = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(values)), degree)
    # The penalty matters only where gaps leave too few places to fix the curve.
    return values - powers @ ridge(powers[measured], values[measured], 1e-12)


def without_clear_trend(values: Floats) -> Floats:
    """Each variable less its parabola in time, if that stands out from the slow swings that chance gives it."""
    variables = by_variable(values).copy()
    for variable in variables:
        rest = detrended(variable, TREND_DEGREE)
        left, beyond_swings = np.nanvar(rest), np.nanvar(detrended(variable, TREND_DEGREE + SWINGS))
        trend, swing = (np.nanvar(variable) - left) / TREND_DEGREE, (left - beyond_swings) / SWINGS
        if trend > CLEAR_TREND * swing and left > 1e-18 * trend:
            variable[:] = rest + np.nanmean(variable)
    return variables.T.reshape(values.shape)


def principal_components(scaled: Floats, least_share: float) -> Floats:
    """A centred table along those of its principal axes that hold that share of the variance, the widest first."""
    table = scaled.reshape(len(scaled), -1)
    whole = table[~in_gap(table)]
    variances, axes = np.linalg.eigh(whole.T @ whole)
    return table @ axes[:, variances > least_share * variances.sum()][:, ::-1]

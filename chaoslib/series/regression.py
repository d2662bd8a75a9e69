"""The one ridge regression, and the polynomial trend that it fits."""

from typing import Any

import numpy as np

from chaoslib.series.gate import Floats


def ridge(inputs: Floats, outcomes: Floats, penalty: float | Floats) -> Floats:
    """The coefficients b that minimise |outcomes - inputs b|^2 + sum(penalty b^2), with one penalty or one a column."""
    products = inputs.T @ inputs
    products[np.diag_indices_from(products)] += penalty
    return np.asarray(np.linalg.solve(products, inputs.T @ outcomes), float)


def detrended(values: Floats, degree: int) -> Floats:
    """What is left by the polynomial in time that fits the measured values best."""
    measured = ~np.isnan(values)
    powers: Any = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(values)), degree)
    # The penalty matters only where gaps leave too few places to fix the curve.
    return values - powers @ ridge(powers[measured], values[measured], 1e-12)

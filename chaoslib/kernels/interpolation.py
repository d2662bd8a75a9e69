"""Values between the samples of a smooth series, from the polynomial through the eight nearest."""

import functools

import numpy as np

from chaoslib.series.gate import Floats

BEFORE, AFTER = 3, 4
FRACTIONS = 1024


@functools.cache
def weights() -> Floats:
    """`weights()[f, 0]` applied to x[t - 3 : t + 5] gives x at t + f / FRACTIONS, and `weights()[f, 1]` its slope."""
    nodes = np.arange(-BEFORE, AFTER + 1.0)
    basis = np.linalg.inv(np.vander(nodes, increasing=True))
    fractions = np.arange(FRACTIONS) / FRACTIONS
    values = np.polynomial.polynomial.polyval(fractions, basis)
    slopes = np.polynomial.polynomial.polyval(fractions, np.polynomial.polynomial.polyder(basis))
    return np.ascontiguousarray(np.stack([values.T, slopes.T], axis=1))


def interpolated(values: Floats, times: Floats) -> Floats:
    """NaN near a gap or an end. Times are rounded to 1/1024 of a sample."""
    whole, fraction = np.divmod(np.rint(times * FRACTIONS).astype(np.int64), FRACTIONS)
    padded = np.pad(values, (BEFORE, AFTER + 1), constant_values=np.nan)
    return np.einsum("ij,ij->i", padded[whole[:, None] + np.arange(BEFORE + AFTER + 1)], weights()[fraction, 0])

"""Where a series is unbroken."""

import numpy as np

from chaoslib.series.gate import Floats, Ints


def window_starts(values: Floats, length: int) -> Ints:
    """The samples from which `length` values in a row touch no gap."""
    gaps_before = np.concatenate([[0], np.cumsum(np.isnan(values))])
    return np.flatnonzero(gaps_before[length:] == gaps_before[:-length])


def stretches(values: Floats) -> list[slice]:
    """The runs of measured values between gaps."""
    return [slice(start, stop) for start, stop in run_edges(~np.isnan(values))]


def run_edges(marks: np.ndarray) -> Ints:
    """The start and stop of each run of true marks."""
    return np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2)

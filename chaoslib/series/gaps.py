"""Where a series is unbroken."""

import numpy as np

from chaoslib.series.gate import Floats, Ints


def in_gap(values: Floats) -> np.ndarray:
    """For each time, whether any variable is missing."""
    return np.isnan(values) if values.ndim == 1 else np.asarray(np.isnan(values).any(axis=1))


def window_starts(values: Floats, length: int) -> Ints:
    """The samples from which `length` values in a row touch no gap."""
    gaps_before = np.concatenate([[0], np.cumsum(in_gap(values))])
    return np.flatnonzero(gaps_before[length:] == gaps_before[:-length])


def fullest_part(values: Floats, length: int) -> slice:
    """The `length` samples in a row with the fewest gaps, and of such the latest."""
    gaps_before, length = np.append(0, np.cumsum(in_gap(values))), min(length, len(values))
    start = len(values) - length - int(np.argmin((gaps_before[length:] - gaps_before[:-length])[::-1]))
    return slice(start, start + length)


def measured_span(values: Floats) -> slice:
    """From the first measured value to the last."""
    measured = np.flatnonzero(~in_gap(values))
    return slice(int(measured[0]), int(measured[-1]) + 1)


def stretches(values: Floats) -> list[slice]:
    """The runs of measured values between gaps."""
    return [slice(start, stop) for start, stop in run_edges(~in_gap(values))]


def run_edges(marks: np.ndarray) -> Ints:
    """The start and stop of each run of true marks."""
    return np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2)


def block_means(values: Floats, step: int, least: float = 0.5) -> Floats:
    """The mean of each `step` samples, or NaN unless more than the share `least` of them is measured."""
    blocks = values[: len(values) // step * step].reshape(-1, step)
    counts = np.count_nonzero(~np.isnan(blocks), axis=1)
    return np.nansum(blocks, axis=1) / np.where(counts > least * step, counts, np.nan)

"""The inner steps of IAAFT and of pseudo-periodic surrogates."""

import numpy as np
from numpy.typing import NDArray

from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats, Ints


@kernel(fastmath=True, error_model="numpy")
def impose_amplitudes(
    spectrum: NDArray[np.complex64], previous: NDArray[np.complex64], amplitudes: NDArray[np.float32], momentum: float
) -> float:
    """Give `spectrum` the `amplitudes` and its extrapolated phases, and return how far off its own amplitudes were."""
    error = 0.0
    for k in range(len(spectrum)):
        now = spectrum[k]
        error += (np.sqrt(now.real**2 + now.imag**2) - amplitudes[k]) ** 2
        ahead = now + np.float32(momentum) * (now - previous[k])
        previous[k] = now
        spectrum[k] = ahead * (amplitudes[k] / (np.sqrt(ahead.real**2 + ahead.imag**2) + np.float32(1e-20)))
    return float(np.sqrt(error))


@kernel()
def sort_keys(bits: NDArray[np.int32]) -> NDArray[np.int64]:
    """Integers that sort like the floats and carry their positions, since sorting is much faster than `argsort`."""
    keys = np.empty(len(bits), np.int64)
    for position, word in enumerate(bits):
        keys[position] = (np.int64(word ^ ((word >> 31) & 0x7FFFFFFF)) << 32) | position
    return keys


@kernel()
def walk_among_neighbours(choices: Ints, thresholds: Floats, successors: Ints, row: int, draws: Floats) -> Ints:
    rows = np.empty(len(draws), np.int64)
    for step, draw in enumerate(draws):
        rows[step], pick = row, 0
        while thresholds[row, pick] < draw * thresholds[row, -1]:
            pick += 1
        row = successors[choices[row, pick]]
    return rows

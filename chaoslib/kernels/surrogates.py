"""The inner steps of IAAFT and of pseudo-periodic surrogates."""

import numpy as np
from numpy.typing import NDArray

from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats, Ints

Spectra = NDArray[np.complex64]  # a row for each variable


@kernel(fastmath=True, error_model="numpy")
def impose_spectrum(spectrum: Spectra, previous: Spectra, target: Spectra, momentum: float) -> float:
    """Make `spectrum` the `target`, with each frequency turned as near as can be to its extrapolated phases.

    Returns how far it was from the nearest such spectrum.
    """
    agreement, turns = np.zeros(spectrum.shape[1], np.complex64), np.zeros(spectrum.shape[1], np.complex64)
    for variable in range(len(spectrum)):
        for k in range(len(turns)):
            now, wanted = spectrum[variable, k], target[variable, k].conjugate()
            agreement[k] += now * wanted
            turns[k] += (now + np.float32(momentum) * (now - previous[variable, k])) * wanted
            previous[variable, k] = now
    for k in range(len(turns)):
        turns[k] *= np.float32(1) / (np.sqrt(turns[k].real ** 2 + turns[k].imag ** 2) + np.float32(1e-20))
        agreement[k] *= np.float32(1) / (np.sqrt(agreement[k].real ** 2 + agreement[k].imag ** 2) + np.float32(1e-20))
    error = 0.0
    for variable in range(len(spectrum)):
        for k in range(len(turns)):
            miss = spectrum[variable, k] - target[variable, k] * agreement[k]
            error += miss.real**2 + miss.imag**2
            spectrum[variable, k] = target[variable, k] * turns[k]
    return float(np.sqrt(error))


@kernel()
def sort_keys(bits: NDArray[np.int32]) -> NDArray[np.int64]:
    """Integers that sort like the floats and carry their positions, since sorting is much faster than `argsort`."""
    keys = np.empty(bits.shape, np.int64)
    for variable in range(len(bits)):
        for position, word in enumerate(bits[variable]):
            keys[variable, position] = (np.int64(word ^ ((word >> 31) & 0x7FFFFFFF)) << 32) | position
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

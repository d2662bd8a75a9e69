"""Surrogates with the spectrum of a gap-free stretch (Theiler et al., 1992; Schreiber and Schmitz, 1996)."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from chaoslib.nulls.makers import Maker
from chaoslib.phase_space.embedding import stretches
from chaoslib.series.gate import Floats, standardised

MAX_ITERATIONS = 500
MOMENTUM = 0.9
PATIENCE = 30
MIN_IMPROVEMENT = 0.02
CLOSE_ENOUGH = 2e-4


def phase_randomised(values: Floats) -> Maker:
    mean = values.mean()
    spectrum = fft.rfft(values - mean)

    def make(rng: np.random.Generator) -> Floats:
        turns = np.exp(2j * np.pi * rng.random(len(spectrum)))
        if len(values) % 2 == 0:
            turns[-1] = rng.choice([-1, 1])  # the highest frequency has no phase, only a sign
        return mean + fft.irfft(spectrum * turns, len(values))

    return make


def amplitude_adjusted(values: Floats) -> Maker:
    ordered = np.sort(values)

    def make(rng: np.random.Generator) -> Floats:
        gaussian = np.empty(len(values))
        gaussian[np.lexsort((rng.random(len(values)), values))] = np.sort(rng.standard_normal(len(values)))
        surrogate = np.empty(len(values))
        surrogate[np.argsort(phase_randomised(gaussian)(rng))] = ordered
        return surrogate

    return make


def iterated(values: Floats) -> Maker:
    """Impose the spectrum and the values in turn, until the spectrum is within 0.02% or 30 rounds gain under 2%.

    Each round overshoots in the direction of the last one, which reaches a given error in a fraction of the rounds.
    Single precision is ample, since only the order of the values is kept.
    """
    ordered = np.sort(values)
    unit = standardised(values).astype(np.float32)
    ordered_unit, amplitudes = np.sort(unit), np.abs(fft.rfft(unit))
    goal = CLOSE_ENOUGH * np.linalg.norm(amplitudes)

    def make(rng: np.random.Generator) -> Floats:
        series, keys = rng.permutation(unit), np.arange(len(unit))
        previous, best, least = np.zeros(len(amplitudes), np.complex64), keys, [np.inf] * PATIENCE
        for round_number in range(MAX_ITERATIONS):
            spectrum = fft.rfft(series)
            error = _impose_amplitudes(spectrum, previous, amplitudes, MOMENTUM if round_number > 1 else 0.0)
            if round_number:
                best = keys if error < least[-1] else best
                least.append(min(error, least[-1]))
                if least[-1] <= goal or least[-1] >= (1 - MIN_IMPROVEMENT) * least[-1 - PATIENCE]:
                    break
            keys = _sort_keys(fft.irfft(spectrum, len(unit)).view(np.int32))
            keys.sort()
            series[keys & 0xFFFFFFFF] = ordered_unit
        surrogate = np.empty(len(values))
        surrogate[best & 0xFFFFFFFF] = ordered
        return surrogate

    return make


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _impose_amplitudes(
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


@numba.njit(cache=True, nogil=True)
def _sort_keys(bits: NDArray[np.int32]) -> NDArray[np.int64]:
    """Integers that sort like the floats and carry their positions, since sorting is much faster than `argsort`."""
    keys = np.empty(len(bits), np.int64)
    for position, word in enumerate(bits):
        keys[position] = (np.int64(word ^ ((word >> 31) & 0x7FFFFFFF)) << 32) | position
    return keys


def with_matched_ends(values: Floats) -> Floats:
    """Trim each stretch, by a fifth at most, so that its end runs on as smoothly as possible into its start.

    Fourier surrogates wrap the series round, and would spread a jump there over their whole length as roughness.
    """
    kept = np.zeros(len(values), bool)
    for part in stretches(values):
        kept[part][_matched_part(values[part])] = True
    return np.where(kept, values, np.nan)[kept.argmax() : len(kept) - kept[::-1].argmax()]


def _matched_part(values: Floats) -> slice:
    reach, overlap = len(values) // 10, 4
    if reach < overlap:
        return slice(None)
    starts = np.arange(min(reach, 500))
    stops = len(values) - overlap - np.arange(0, reach, -(-reach // 2000))
    mismatch = sum((values[starts + step, None] - values[stops + step]) ** 2 for step in range(overlap))
    first, last = np.unravel_index(np.argmin(mismatch), (len(starts), len(stops)))
    return slice(starts[first], stops[last])

"""Surrogates with the spectrum of a gap-free stretch (Theiler et al., 1992; Schreiber and Schmitz, 1996)."""

import numpy as np
from scipy import fft

from chaoslib.hypothesis_tests.samplers import Sampler
from chaoslib.kernels.surrogates import impose_amplitudes, sort_keys
from chaoslib.series.gaps import stretches
from chaoslib.series.gate import Floats, standardised

MAX_ITERATIONS = 500
MOMENTUM = 0.9
PATIENCE = 30
MIN_IMPROVEMENT = 0.02
CLOSE_ENOUGH = 2e-4


def phase_randomised(values: Floats) -> Sampler:
    mean = values.mean()
    spectrum = fft.rfft(values - mean)

    def sample(rng: np.random.Generator) -> Floats:
        turns = np.exp(2j * np.pi * rng.random(len(spectrum)))
        if len(values) % 2 == 0:
            turns[-1] = rng.choice([-1, 1])  # the highest frequency has no phase, only a sign
        return mean + fft.irfft(spectrum * turns, len(values))

    return sample


def amplitude_adjusted(values: Floats) -> Sampler:
    ordered = np.sort(values)

    def sample(rng: np.random.Generator) -> Floats:
        gaussian = np.empty(len(values))
        gaussian[np.lexsort((rng.random(len(values)), values))] = np.sort(rng.standard_normal(len(values)))
        surrogate = np.empty(len(values))
        surrogate[np.argsort(phase_randomised(gaussian)(rng))] = ordered
        return surrogate

    return sample


def iterated(values: Floats) -> Sampler:
    """Impose the spectrum and the values in turn, until the spectrum is within 0.02% or 30 rounds gain under 2%.

    Each round overshoots in the direction of the last one, which reaches a given error in a fraction of the rounds.
    Single precision is ample, since only the order of the values is kept.
    """
    ordered = np.sort(values)
    scaled = standardised(values).astype(np.float32)
    ordered_scaled, amplitudes = np.sort(scaled), np.abs(fft.rfft(scaled))
    goal = CLOSE_ENOUGH * np.linalg.norm(amplitudes)

    def sample(rng: np.random.Generator) -> Floats:
        series, keys = rng.permutation(scaled), np.arange(len(scaled))
        previous, best, least = np.zeros(len(amplitudes), np.complex64), keys, [np.inf] * PATIENCE
        for round_number in range(MAX_ITERATIONS):
            spectrum = fft.rfft(series)
            error = impose_amplitudes(spectrum, previous, amplitudes, MOMENTUM if round_number > 1 else 0.0)
            if round_number:
                best = keys if error < least[-1] else best
                least.append(min(error, least[-1]))
                if least[-1] <= goal or least[-1] >= (1 - MIN_IMPROVEMENT) * least[-1 - PATIENCE]:
                    break
            keys = sort_keys(fft.irfft(spectrum, len(scaled)).view(np.int32))
            keys.sort()
            series[keys & 0xFFFFFFFF] = ordered_scaled
        surrogate = np.empty(len(values))
        surrogate[best & 0xFFFFFFFF] = ordered
        return surrogate

    return sample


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

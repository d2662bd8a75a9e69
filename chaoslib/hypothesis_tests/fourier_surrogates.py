"""Surrogates with the spectrum of a gap-free stretch (Theiler et al., 1992; Schreiber and Schmitz, 1996)."""

import numpy as np
from scipy import fft

from chaoslib.hypothesis_tests.samplers import Sampler
from chaoslib.kernels.surrogates import impose_spectrum, sort_keys
from chaoslib.series.gaps import stretches
from chaoslib.series.gate import Floats, Ints, by_variable, standardised

MAX_ITERATIONS = 500
MOMENTUM = 0.9
PATIENCE = 30
MIN_IMPROVEMENT = 0.02
CLOSE_ENOUGH = 2e-4
SEAM = 4
STRONG_LINE = 0.25  # of the variance


def phase_randomised(values: Floats) -> Sampler:
    """A table keeps its cross-spectra, since all its variables turn alike (Prichard and Theiler, 1994)."""
    mean = values.mean(axis=0)
    spectrum = fft.rfft(values - mean, axis=0)

    def sample(rng: np.random.Generator) -> Floats:
        turns = np.exp(2j * np.pi * rng.random(len(spectrum)))
        if len(values) % 2 == 0:
            turns[-1] = rng.choice([-1, 1])  # the highest frequency has no phase, only a sign
        return mean + fft.irfft(spectrum.T * turns, len(values)).T

    return sample


def amplitude_adjusted(values: Floats) -> Sampler:
    ordered = np.sort(values, axis=0)

    def sample(rng: np.random.Generator) -> Floats:
        order = np.lexsort((rng.random(values.shape), values), axis=0)
        gaussian = _placed(np.sort(rng.standard_normal(values.shape), axis=0), order)
        return _placed(ordered, np.argsort(phase_randomised(gaussian)(rng), axis=0))

    return sample


def iterated(values: Floats) -> Sampler:
    """Impose the spectrum and the values in turn, until the spectrum is within 0.02% or 30 rounds gain under 2%.

    Each round overshoots in the direction of the last one, which reaches a given error in a fraction of the rounds.
    Single precision is ample, since only the order of the values is kept.
    """
    ordered = np.sort(values, axis=0)
    scaled = by_variable(standardised(values)).astype(np.float32)
    ordered_scaled, target = np.sort(scaled), fft.rfft(scaled)
    goal = CLOSE_ENOUGH * np.linalg.norm(target)

    def sample(rng: np.random.Generator) -> Floats:
        series, keys = scaled[:, rng.permutation(len(values))].copy(), np.empty(scaled.shape, np.int64)
        previous, best, least = np.zeros_like(target), keys, [np.inf] * PATIENCE
        for round_number in range(MAX_ITERATIONS):
            spectrum = fft.rfft(series)
            error = impose_spectrum(spectrum, previous, target, MOMENTUM if round_number > 1 else 0.0)
            if round_number:
                best = keys if error < least[-1] else best
                least.append(min(error, least[-1]))
                if least[-1] <= goal or least[-1] >= (1 - MIN_IMPROVEMENT) * least[-1 - PATIENCE]:
                    break
            keys = sort_keys(fft.irfft(spectrum, len(values)).view(np.int32))
            keys.sort()
            for variable, positions in enumerate(keys & 0xFFFFFFFF):
                series[variable][positions] = ordered_scaled[variable]
        return _placed(ordered, (best & 0xFFFFFFFF).T.reshape(values.shape))

    return sample


def _placed(ordered: Floats, positions: Ints) -> Floats:
    placed = np.empty(ordered.shape)
    np.put_along_axis(placed, positions, ordered, axis=0)
    return placed


def with_matched_ends(values: Floats, *, in_step: bool = False) -> Floats:
    """Trim each stretch, by a fifth at most, so that its end runs on as smoothly as possible into its start.

    Fourier surrogates wrap the series round, and would spread a jump there over their whole length as roughness.
    With `in_step`, a strong spectral line also gets a whole number of cycles, or its surrogates would swell and fade.
    """
    kept, variables = np.zeros(len(values), bool), by_variable(standardised(values))
    for part in stretches(values):
        kept[part][_matched_part(variables[:, part], in_step)] = True
    return np.where(kept, values.T, np.nan).T[kept.argmax() : len(kept) - kept[::-1].argmax()]


def _matched_part(variables: Floats, in_step: bool) -> slice:
    length = variables.shape[1]
    if (reach := length // 10) < SEAM:
        return slice(None)
    starts, stops = np.arange(min(reach, 500)), length - SEAM - np.arange(0, reach, -(-reach // 2000))
    mismatch = sum((one[starts + step, None] - one[stops + step]) ** 2 for one in variables for step in range(SEAM))
    for one in variables if in_step else ():
        size = fft.next_fast_len(16 * length, real=True)
        power = 2 * np.abs(fft.rfft(one - one.mean(), size) / length) ** 2
        if power.max() > STRONG_LINE * one.var():
            slip = 1 - np.cos(2 * np.pi * power.argmax() / size * (stops - starts[:, None]))
            mismatch = mismatch + 8 * SEAM * power.max() * slip
    first, last = np.unravel_index(np.argmin(mismatch), (len(starts), len(stops)))
    return slice(starts[first], stops[last])

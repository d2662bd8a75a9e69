"""Series that randomness drives, many of them easily taken for chaos. Each call draws its own parameters."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.signal import butter, lfilter, sosfilt

from chaoslib.kernels.recursions import garch_recursion
from chaoslib.series.gate import Floats, standardised

WARM_UP = 500


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def waveform(turns: Floats, rng: Generator) -> Floats:
    """A random periodic shape, of up to six harmonics, at phases given in turns."""
    harmonics = np.arange(1, rng.integers(1, 7) + 1)
    sizes = np.append(1, rng.uniform(0, 1, len(harmonics) - 1)) / harmonics ** rng.uniform(0.5, 2)
    return np.sin(2 * np.pi * (turns[:, None] * harmonics + rng.random(len(harmonics)))) @ sizes


def garch(n: int, rng: Generator) -> Floats:
    """Uncorrelated values whose variance follows their own recent size."""
    reaction = rng.uniform(0.1, 0.3)
    return garch_recursion(rng.standard_normal(n + WARM_UP), reaction, rng.uniform(0.85, 0.99) - reaction)[WARM_UP:]


def storms(n: int, rng: Generator) -> Floats:
    """Random storms through one to three linear reservoirs."""
    flow = rng.gamma(rng.uniform(0.5, 2), size=n + WARM_UP) * (rng.random(n + WARM_UP) < log_uniform(rng, 0.02, 0.4))
    for _ in range(rng.integers(1, 4)):
        flow = lfilter([1], [1, log_uniform(rng, 0.03, 0.6) - 1], flow)
    return flow[WARM_UP:]


def drifting_cycle(n: int, rng: Generator) -> Floats:
    """A limit cycle whose phase does a random walk."""
    period = log_uniform(rng, 8, 60)
    return waveform(
        np.cumsum(1 / period + log_uniform(rng, 0.03, 0.15) / np.sqrt(period) * rng.standard_normal(n)), rng
    )


def independent_cycles(n: int, rng: Generator) -> Floats:
    """Cycles of one shape, each with its own random length and height."""
    lengths = log_uniform(rng, 10, 35) * rng.lognormal(0, rng.uniform(0.03, 0.2), n // 4)
    turns = np.interp(np.arange(n), np.append(0, lengths.cumsum()), np.arange(len(lengths) + 1))
    return rng.lognormal(0, rng.uniform(0.05, 0.4), len(lengths) + 1)[turns.astype(int)] * np.sin(2 * np.pi * turns)


def jittered_sine(n: int, rng: Generator) -> Floats:
    """A sine whose cycles' lengths vary independently, by 3 to 20%."""
    return np.sin(2 * np.pi * _jittered_turns(n, rng))


def jittered_pulses(n: int, rng: Generator) -> Floats:
    """The same with a pulse and its echo in each cycle."""
    turns, sharpness = _jittered_turns(n, rng), log_uniform(rng, 2, 12)
    first, echo = (
        np.exp(sharpness * (np.cos(2 * np.pi * (turns - peak)) - 1)) for peak in rng.random() + np.array([0, 0.3])
    )
    return first + rng.uniform(0, 0.5) * echo


def refilled_tank(n: int, rng: Generator) -> Floats:
    """A level that falls steadily and, when it reaches zero, is raised by a random amount."""
    scatter = rng.uniform(0.1, 0.7)
    empty_at = np.cumsum(log_uniform(rng, 8, 60) * rng.uniform(1 - scatter, 1 + scatter, n))
    return empty_at[empty_at.searchsorted(np.arange(n))] - np.arange(n)


def white(n: int, rng: Generator) -> Floats:
    """Independent values, from one of five distributions."""
    options = [
        rng.standard_normal(n),
        rng.random(n),
        rng.exponential(size=n),
        rng.standard_t(3, n),
        rng.beta(0.4, 0.4, n),
    ]
    return options[rng.integers(len(options))]


def red_noise(n: int, rng: Generator) -> Floats:
    """AR(1) with a coefficient from 0.3 to 0.999, of unit variance."""
    return _coloured(n, rng, [1], [1, log_uniform(rng, 0.001, 0.7) - 1])


def arma(n: int, rng: Generator) -> Floats:
    poles = rng.uniform(0.2, 0.97, 2) * np.exp(1j * rng.uniform(0, np.pi, 2))
    poles = poles[: rng.integers(1, 3)]
    denominator = np.poly([*poles, *poles.conj(), rng.uniform(-0.95, 0.95)]).real
    return _coloured(n, rng, [1, *rng.uniform(-0.8, 0.8, rng.integers(3))], denominator)


def narrow_band(n: int, rng: Generator) -> Floats:
    """A resonance driven by noise."""
    frequency = 2 * np.pi / log_uniform(rng, 3, 80)
    radius = 1 - max(frequency * log_uniform(rng, 0.01, 0.2), 4 / n)
    return _coloured(n, rng, [1], [1, -2 * radius * np.cos(frequency), radius**2])


def random_walk(n: int, rng: Generator) -> Floats:
    return (rng.standard_normal(n) if rng.random() < 0.7 else rng.standard_t(2, n)).cumsum()


def power_law(n: int, rng: Generator) -> Floats:
    amplitudes = np.append(0, np.arange(1, n + 1) ** (-rng.uniform(0.5, 2.8) / 2))
    return np.fft.irfft(amplitudes * (rng.standard_normal(n + 1) + 1j * rng.standard_normal(n + 1)))[:n]


def filtered_noise(n: int, rng: Generator) -> Floats:
    edge = log_uniform(rng, max(0.01, 30 / n), 0.5)
    if rng.random() < 0.25:
        return _coloured(n, rng, np.hanning(int(2 / edge) + 2), [1])
    band, kind = (edge, "lowpass") if rng.random() < 0.5 else ([edge * rng.uniform(0.4, 0.85), edge], "bandpass")
    return sosfilt(butter(rng.integers(2, 7), band, kind, output="sos"), rng.standard_normal(n + 4 * WARM_UP))[-n:]


def distorted_noise(n: int, rng: Generator) -> Floats:
    """Linear noise that is skewed, clipped, rectified or rounded to a few levels."""
    linear = standardised([red_noise, arma, narrow_band, filtered_noise, power_law][rng.integers(5)](n, rng))
    options = [np.exp(linear), linear**3, linear**2, np.clip(linear, -0.8, 1), np.maximum(linear, 0), np.round(linear)]
    return options[rng.integers(len(options))]


def rainfall(n: int, rng: Generator) -> Floats:
    """Mostly zeros, with wet spells."""
    wetness = _coloured(n, rng, [1], [1, -rng.uniform(0, 0.8)])
    return rng.gamma(0.7, size=n) * (wetness > rng.uniform(0, 1.2))


def seasonal_river(n: int, rng: Generator) -> Floats:
    """Seasonal rain and melt through a fast and a slow reservoir."""
    turns = np.arange(n + WARM_UP) / rng.choice([365.25, 365.25, 52.18, 12]) + rng.random()
    season = np.exp(rng.uniform(0.3, 3) * (np.cos(2 * np.pi * turns) - 1))
    inflow = season * (rainfall(n + WARM_UP, rng) + rng.uniform(0, 1) * np.exp(0.4 * red_noise(n + WARM_UP, rng)))
    fast, slow = (
        lfilter([rate], [1, rate - 1], inflow) for rate in (rng.uniform(0.1, 0.7), log_uniform(rng, 0.01, 0.1))
    )
    rate = log_uniform(rng, 0.05, 0.9)
    return lfilter([rate], [1, rate - 1], rng.random() * fast + slow)[WARM_UP:] ** rng.uniform(0.6, 2)


def cycle_times_noise(n: int, rng: Generator) -> Floats:
    cycle = waveform(np.arange(n) / min(log_uniform(rng, 10, 400), n / 4), rng)
    return np.exp(rng.uniform(0.3, 1) * standardised(cycle) + rng.uniform(0.35, 1) * red_noise(n, rng))


def cycle_plus_red_noise(n: int, rng: Generator) -> Floats:
    cycle = waveform(np.arange(n) / log_uniform(rng, 8, 100), rng)
    return standardised(cycle) + log_uniform(rng, 0.7, 3) * _coloured(n, rng, [1], [1, -rng.uniform(0.7, 0.98)])


def changing_variance(n: int, rng: Generator) -> Floats:
    return arma(n, rng) * np.exp(rng.uniform(0.4, 1) * red_noise(n, rng))


def random_pulses(n: int, rng: Generator) -> Floats:
    """Like pulses at independent random times, which may overlap."""
    width = log_uniform(rng, 4, min(60, n / 25))
    return _pulse_train(n, rng, rng.exponential(width * log_uniform(rng, 1, 5), n), width, rng.choice([0, 0, 0.3]))


def spaced_pulses(n: int, rng: Generator) -> Floats:
    """Like pulses, each a random wait after the last has ended."""
    width = log_uniform(rng, 4, min(80, n / 20))
    waits = [rng.exponential(size=n), 2 * rng.random(n), rng.gamma(4, 0.25, n)][rng.integers(3)]
    return _pulse_train(n, rng, width * (1 + log_uniform(rng, 0.1, 3) * waits), width, rng.choice([0, 0, 0.05, 0.2]))


def heartbeat(n: int, rng: Generator) -> Floats:
    """A pulse wave whose rate and height follow correlated noise and breathing."""
    period = log_uniform(rng, 8, min(150, n / 12))
    beats = int(2 * n / period) + 8
    breathing = np.sin(2 * np.pi * np.cumsum(rng.uniform(0.15, 0.35) + 0.03 * rng.standard_normal(beats)))
    rate, height = (
        _coloured(beats, rng, [1], [1, -rng.uniform(0, 0.95)]) + rng.uniform(0, 2) * breathing for _ in range(2)
    )
    onsets = period * np.exp(log_uniform(rng, 0.02, 0.1) * rate).cumsum()
    turns = np.interp(np.arange(n), onsets - onsets[0], np.arange(beats))
    wave = standardised(waveform(turns, rng)) * np.interp(turns, np.arange(beats), 1 + rng.uniform(0, 0.15) * height)
    return wave + rng.uniform(0, 0.3) * np.interp(turns, np.arange(beats), breathing)


def wandering_tone(n: int, rng: Generator) -> Floats:
    """A cycle whose frequency and amplitude wander smoothly."""
    period = log_uniform(rng, 5, min(60, n / 12))
    slow = butter(2, min(log_uniform(rng, 0.1, 0.8) / period, 0.9), output="sos")
    rate, size = (standardised(sosfilt(slow, rng.standard_normal(n + 4 * WARM_UP))[-n:]) for _ in range(2))
    turns = np.cumsum(np.exp(log_uniform(rng, 0.04, 0.3) * rate)) / period
    return waveform(turns, rng) * np.exp(rng.uniform(0, 0.4) * size)


def switching_levels(n: int, rng: Generator) -> Floats:
    """Jumps among a few levels, at random times."""
    levels = rng.standard_normal(rng.integers(2, 6))
    states = np.cumsum((rng.random(n) < log_uniform(rng, max(0.01, 15 / n), 0.4)) * rng.integers(1, len(levels), n))
    return lfilter([1], [1, -rng.choice([0, rng.uniform(0.3, 0.9)])], levels[states % len(levels)])


def counts(n: int, rng: Generator) -> Floats:
    return rng.poisson(log_uniform(rng, 0.5, 20) * np.exp(rng.uniform(0, 0.8) * red_noise(n, rng))).astype(float)


def _jittered_turns(n: int, rng: Generator) -> Floats:
    lengths = log_uniform(rng, 10, 60) * rng.lognormal(0, rng.uniform(0.03, 0.2), n // 4)
    return np.interp(np.arange(n), np.append(0, lengths.cumsum()), np.arange(len(lengths) + 1))


def _coloured(n: int, rng: Generator, numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    return standardised(lfilter(numerator, denominator, rng.standard_normal(n + 4 * WARM_UP))[-n:])


def _pulse_train(n: int, rng: Generator, intervals: Floats, width: float, size_scatter: float) -> Floats:
    onsets = intervals.cumsum() - width
    onsets = onsets[onsets < n]
    if rng.random() < 0.4:
        onsets = onsets.round()
    times = np.ceil(onsets)[:, None] + np.arange(int(width) + 1)
    phase = np.minimum((times - onsets[:, None]) / width, 1)
    shapes = [
        np.sin(np.pi * phase) ** rng.choice([2, 6]),
        np.exp(-5 * phase) * (1 - phase) * np.tanh(rng.uniform(5, 50) * phase),
        np.exp(-3 * phase) * (1 - phase) * np.sin(rng.uniform(5, min(30, 2 * width)) * phase),
        np.sin(np.pi * phase) ** 2 * waveform(phase.ravel(), rng).reshape(phase.shape),
    ]
    pulses = shapes[rng.integers(len(shapes))] * rng.lognormal(0, size_scatter, (len(onsets), 1))
    inside = (times >= 0) & (times < n)
    return np.bincount(times[inside].astype(int), pulses[inside], n).astype(float)

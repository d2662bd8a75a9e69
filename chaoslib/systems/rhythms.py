"""Rhythms as instruments, seas, cities and bodies make them. Each call draws its own parameters.

The first group is steady enough to be regular. The second takes the share of the variance that chance is to have.
The last is driven by chance.
"""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from chaoslib.series.gate import Floats, standardised
from chaoslib.systems import processes
from chaoslib.systems.processes import log_uniform, red_noise, waveform

# Cycles an hour, of M2, S2, N2, K2, K1, O1, P1 and Q1, and their sizes in the equilibrium tide.
TIDES = 1 / np.array([12.4206, 12.0, 12.6583, 11.9672, 23.9345, 25.8193, 24.0659, 26.8684])
TIDE_SIZES = np.array([1, 0.47, 0.19, 0.13, 0.58, 0.42, 0.19, 0.08])


def wander(n: int, span: float, rng: Generator) -> Floats:
    """Smooth noise of about unit size that changes over `span` samples."""
    knots = rng.standard_normal(int(n / span) + 2)
    whole, part = np.divmod(np.arange(n) / span, 1)
    return knots[whole.astype(int)] + np.diff(knots)[whole.astype(int)] * np.sin(np.pi / 2 * part) ** 2


def held_note(turns: Floats, rng: Generator) -> Floats:
    """Many harmonics, whose pitch wanders by under half a percent while their loudness drifts."""
    n, step = len(turns), turns[1] - turns[0]
    span = max(log_uniform(rng, 4, 60) / step, 2)
    vibrato = rng.choice([0, 0, log_uniform(rng, 0.002, 0.02)]) * np.sin(turns / rng.uniform(5, 20))
    phase = 2 * np.pi * step * np.cumsum(1 + log_uniform(rng, 0.0002, 0.005) * wander(n, span, rng) + vibrato)
    count, unsteady = np.clip(int(rng.uniform(0.1, 0.5) / step), 1, 20), log_uniform(rng, 0.005, 0.3)
    resonance = np.exp(-np.abs(np.arange(count) - rng.choice([0, rng.uniform(0, count / 2)])) / rng.uniform(0.7, 4))
    sizes = rng.lognormal(0, 0.7, count) * resonance
    note = np.zeros(n)
    for harmonic, size in enumerate(sizes, 1):
        note += size * np.exp(unsteady * wander(n, span, rng)) * np.sin(harmonic * phase + rng.uniform(0, 7))
    return note


def ringing_modes(turns: Floats, rng: Generator) -> Floats:
    """A struck string or bar: overtones that are a little out of tune, each dying at its own rate."""
    modes = np.arange(1, rng.integers(2, 9))
    ratios = modes * np.sqrt(1 + log_uniform(rng, 1e-4, 0.3) * (modes**2 - 1))
    decay = np.linspace(0, log_uniform(rng, 0.1, 4), len(turns))[:, None] * rng.lognormal(0, 0.5, len(modes))
    waves = np.exp(-decay) * np.sin(2 * np.pi * (turns[:, None] * ratios + rng.random(len(modes))))
    return waves @ (rng.lognormal(0, 0.7, len(modes)) / modes)


def tide(n: int, chance: float, rng: Generator) -> Floats:
    """Eight constituents, bent by shallow water, and a surge."""
    hours = np.arange(n) * rng.choice([0.25, 0.5, 1, 1, 1, 2] if n > 1000 else [1, 2])
    sizes = TIDE_SIZES * rng.lognormal(0, 0.4, 8) * np.repeat([1, log_uniform(rng, 0.1, 5)], 4)
    level = standardised(np.sin(2 * np.pi * (hours[:, None] * TIDES + rng.random(8))) @ sizes)
    memory = 1 - hours[1] / log_uniform(rng, 8, 150)
    surge = lfilter([1], np.poly([memory, rng.uniform(0, 0.8)]), rng.standard_normal(n + 2000))[-n:]
    return _mixed(level + rng.uniform(-0.1, 0.1) * level**2, surge, chance)


def demand(n: int, chance: float, rng: Generator) -> Floats:
    """A daily round that is another at weekends, times a level that drifts, with holidays."""
    days = np.arange(n) / rng.choice([each for each in (2, 6, 12, 24, 48, 96, 144) if 14 * each <= max(n, 28)])
    weekend = np.tanh(4 * (np.sin(2 * np.pi * (days / 7 + rng.random())) - 0.6)) / 2 + 0.5
    workday, other = (standardised(waveform(days, rng)) for _ in range(2))
    usual = workday + weekend * (rng.uniform(0, 0.7) * (other - workday) - rng.random())
    level = lfilter([1], [1, -rng.uniform(0.6, 0.98)], rng.standard_normal(n))
    holidays = (rng.random(n) < 0.03)[days.astype(int)] * rng.uniform(0, 4) * level.std()
    return _mixed(usual, (usual - usual.min() + 0.5) * (level - holidays), chance)


def season_and_weather(n: int, chance: float, rng: Generator) -> Floats:
    period = rng.choice([each for each in (4, 7, 12, 12, 24, 52.18, 365.25, log_uniform(rng, 5, 200)) if 4 * each <= n])
    season = standardised(waveform(np.arange(n) / period, rng))
    weather = [red_noise, processes.arma, processes.power_law, processes.storms][rng.integers(4)](n, rng)
    weather = (weather - weather.mean() + 1e-9 * rng.standard_normal(n)) * np.exp(rng.uniform(0, 0.5) * season)
    return _mixed(season, weather, chance)


def electrocardiogram(n: int, rng: Generator) -> Floats:
    """A few bumps of fixed width at each beat, on a baseline that moves with breathing."""
    period = log_uniform(rng, 20, max(min(400, n / 10), 21))
    beats = int(2 * n / period) + 8
    breathing = np.sin(2 * np.pi * np.cumsum(rng.uniform(0.15, 0.35) + 0.03 * rng.standard_normal(beats)))
    onsets = (
        period * np.exp(log_uniform(rng, 0.015, 0.08) * (red_noise(beats, rng) + rng.random() * breathing)).cumsum()
    )
    beat = onsets.searchsorted(np.arange(n))
    until = (onsets[beat] - np.arange(n))[:, None] / period
    places, widths = np.array([0.78, 0.63, 0.6, 0.57, 0.3]), np.array([0.03, 0.01, 0.012, 0.012, 0.05])
    bumps = np.exp(-0.5 * ((until - places) / (widths * rng.lognormal(0.2, 0.3))) ** 2)
    wave = bumps @ (np.array([0.12, -0.1, 1, -0.2, 0.25]) * rng.lognormal(0, 0.5, 5))
    baseline = log_uniform(rng, 0.005, 0.15) * wander(n, period * rng.uniform(1, 4), rng)
    return wave * (1 + rng.uniform(0, 0.1) * breathing[beat]) + baseline


def pulse_wave(n: int, rng: Generator) -> Floats:
    """Beats that are fuller after a longer wait, through a sensor that filters, saturates and is knocked."""
    period = log_uniform(rng, 10, max(min(100, n / 15), 11))
    beats = int(2 * n / period) + 8
    rate = log_uniform(rng, 0.02, 0.12) * (red_noise(beats, rng) + wander(beats, log_uniform(rng, 2, 60), rng))
    times, heights = period * np.exp(rate).cumsum(), np.exp(rng.uniform(0, 2) * rate + 0.1 * red_noise(beats, rng))
    beat = np.maximum(times.searchsorted(np.arange(n) + times[0], "right") - 1, 0)
    since = (np.arange(n) + times[0] - times[beat]) / period / rng.uniform(0.05, 0.14)
    echo = rng.uniform(0, 0.3) * np.exp(-0.5 * (since - rng.uniform(4.5, 7)) ** 2)
    wave = heights[beat] * (since**2 * np.exp(-since) + echo)
    wave = standardised(lfilter([1, -1], [1, -np.exp(-log_uniform(rng, 0.3, 8) / period)], wave))
    knocks = np.maximum(wander(n, period * rng.uniform(2, 10), rng) - rng.uniform(0.8, 3), 0)
    wave = wave * np.exp(rng.uniform(0, 0.5) * wander(n, n / rng.uniform(1, 10), rng))
    return np.tanh((wave + 4 * knocks * wander(n, period / 2, rng)) / rng.uniform(2, 8))


def strides(n: int, rng: Generator) -> Floats:
    """A cycle of many harmonics, whose pace and shape vary a little from each turn to the next."""
    period = log_uniform(rng, 12, max(min(120, n / 15), 13))
    turns = np.cumsum(np.exp(log_uniform(rng, 0.03, 0.12) * wander(n, period * log_uniform(rng, 0.5, 6), rng))) / period
    shape = standardised(waveform(turns, rng)) + rng.random() * waveform(2 * turns, rng)
    return shape + log_uniform(rng, 0.02, 0.3) * wander(n, period * rng.uniform(0.3, 2), rng) * waveform(turns, rng)


def stick_slip(n: int, rng: Generator) -> Floats:
    """A load that builds up and is shed. Chance sets the level that it reaches, that to which it falls, or both."""
    scatters = rng.uniform(0.05, 0.4) * np.array([(1, 0), (0, 1), (1, 1)][rng.integers(3)])
    tops, bottoms = (level + scatter * rng.uniform(-1, 1, n) for level, scatter in zip((1, 0), scatters, strict=True))
    period = log_uniform(rng, 6, max(min(80, n / 20), 7))
    slips = np.cumsum(period * (tops - bottoms))
    turn = slips.searchsorted(np.arange(n))
    load = tops[turn] - (slips[turn] - np.arange(n)) / period
    return np.exp(-rng.choice([0.01, rng.uniform(0.3, 2)]) * load)


def clock_error(n: int, rng: Generator) -> Floats:
    """A random walk whose rate has a memory, or walks too."""
    return np.cumsum(red_noise(n, rng) + rng.uniform(0, 1) * rng.standard_normal(n) + rng.uniform(-0.3, 0.3))


def _mixed(rhythm: Floats, rest: Floats, chance: float) -> Floats:
    return np.sqrt(1 - chance) * standardised(rhythm) + np.sqrt(chance) * standardised(rest)

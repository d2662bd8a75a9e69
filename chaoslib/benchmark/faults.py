"""Measure a clean series as badly as instruments do."""

import math

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from chaoslib.series.gate import Floats, standardised
from chaoslib.systems.processes import log_uniform, waveform
from chaoslib.systems.rhythms import wander

FAULTS = ("coloured noise", "distortion", "drift", "outliers", "gaps", "rounding")
SURROUNDINGS = {"changing gain": 0.2, "hum": 0.08, "slow sensor": 0.15, "baseline": 0.12}  # with their chances


def seen_indirectly(x: Floats, rng: Generator) -> Floats:
    """An intensity, a rate of change, a sluggish sensor and the like."""
    shifted, before = x + rng.uniform(-0.7, 0.7), np.append(x[0], x[:-1])
    options = [
        shifted**2,
        np.abs(shifted),
        np.exp(np.clip(x, -3, 3)),
        np.maximum(shifted, 0),
        x - before,
        shifted * before,
    ]
    seen = [*options, lfilter([1], [1, -rng.uniform(0.3, 0.8)], x)][rng.integers(7)]
    return seen if seen[1:].std() > 1e-3 else x


def measured(x: Floats, noise: float, faults: list[str], levels: int, rng: Generator) -> Floats:
    n = len(x)
    if "distortion" in faults:
        bend = rng.uniform(0.2, 0.8)
        options = [
            np.tanh(bend * x),
            np.logaddexp(0, 2 * bend * x),
            x + 0.3 * bend * x * np.abs(x),
            np.clip(x, -1.5, 1.5),
        ]
        x = standardised(options[rng.integers(len(options))])
    colour = rng.uniform(0.2, 0.8) if "coloured noise" in faults else 0.0
    x = x + noise * standardised(lfilter([1], [1, -colour], rng.standard_normal(n)))
    if "drift" in faults:
        x += rng.uniform(0.2, 1.5) * np.sin(2 * np.pi * (np.linspace(0, rng.uniform(0.1, 0.7), n) + rng.random()))
    if "outliers" in faults:
        hit = rng.integers(n, size=math.ceil(n * log_uniform(rng, 0.0005, 0.01)))
        x[hit] += rng.choice([-1, 1], len(hit)) * rng.uniform(3, 10, len(hit))
    if levels:
        x = np.round((x - x.min()) / np.ptp(x) * (levels - 1))
    if "gaps" in faults:
        width = round(log_uniform(rng, 1, n / 25))
        starts = rng.integers(n - width, size=math.ceil(rng.uniform(0.005, 0.08) * n / (width + 3)))
        x[starts[:, None] + np.arange(width)] = np.nan
    return x


def in_surroundings(x: Floats, faults: list[str], rng: Generator) -> Floats:
    """What a bench and its room do to a standardised series."""
    n = len(x)
    if "changing gain" in faults:
        x = x * np.exp(log_uniform(rng, 0.02, 0.25) * wander(n, n / rng.uniform(1, 5), rng))
    if "hum" in faults:
        x = x + log_uniform(rng, 0.01, 0.1) * np.sin(rng.uniform(0.3, 3) * np.arange(n))
    if "baseline" in faults:
        x = x + log_uniform(rng, 0.01, 0.15) * wander(n, n / rng.uniform(2, 20), rng)
    if "slow sensor" in faults:
        x = lfilter([1], np.poly(rng.uniform(0.1, 0.6, rng.integers(1, 4))), x)
    return standardised(x)


def trend(n: int, rng: Generator) -> Floats:
    """A line, a parabola, an exponential, an S or a long swing, of unit variance."""
    t = np.linspace(0, 1, n)
    bent = [(t - rng.random()) ** 2, np.exp(rng.uniform(-5, 5) * t), np.tanh(rng.uniform(2, 6) * (t - rng.random()))]
    return standardised([t, t, t, *bent, np.sin(rng.uniform(2, 10) * t + rng.uniform(0, 7))][rng.integers(7)])


def season(n: int, rng: Generator) -> Floats:
    """A sine or another wave, of unit variance."""
    turns = np.arange(n) / log_uniform(rng, 6, min(500, n / 4)) + rng.random()
    return standardised(np.sin(2 * np.pi * turns) if rng.random() < 0.6 else waveform(turns, rng))

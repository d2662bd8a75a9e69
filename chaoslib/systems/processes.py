"""Series that randomness drives, many of them easily taken for chaos. Each call draws its own parameters."""

import numba
import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from chaoslib.series.gate import Floats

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
    return _garch(rng.standard_normal(n + WARM_UP), reaction, rng.uniform(0.85, 0.99) - reaction)[WARM_UP:]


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


@numba.njit(cache=True)
def _garch(shocks: Floats, reaction: float, memory: float) -> Floats:
    values, variance = np.empty(len(shocks)), 1.0
    for t, shock in enumerate(shocks):
        values[t] = np.sqrt(variance) * shock
        variance = 1 - reaction - memory + reaction * values[t] ** 2 + memory * variance
    return values

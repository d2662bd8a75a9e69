"""Nonlinear dynamics that would settle down or cycle, were they not driven by noise."""

import math
from typing import Any

import numba
import numpy as np
from numpy.random import Generator

from chaoslib.series.gate import Floats
from chaoslib.systems.processes import WARM_UP, log_uniform, red_noise, waveform

THRESHOLD, BILINEAR, EXPONENTIAL, LOGISTIC, RICKER, HENON = range(6)
VAN_DER_POL, HOPF, DOUBLE_WELL, EXCITABLE, ROSSLER = range(5)


def threshold_autoregression(n: int, rng: Generator) -> Floats:
    return _map(n, rng, THRESHOLD, rng.uniform(-0.9, 0.9), rng.uniform(-0.9, 0.9), noise=log_uniform(rng, 0.3, 2))


def bilinear(n: int, rng: Generator) -> Floats:
    return _map(n, rng, BILINEAR, rng.uniform(-0.5, 0.6), rng.uniform(0.2, 0.6), noise=1.0)


def exponential_autoregression(n: int, rng: Generator) -> Floats:
    return _map(n, rng, EXPONENTIAL, rng.uniform(-1.2, 1.5), rng.uniform(0.1, 0.9), noise=log_uniform(rng, 0.2, 1))


def noisy_stable_map(n: int, rng: Generator) -> Floats:
    """A population map at a fixed point or a two-cycle, under noise that is not small beside that cycle."""
    kind, a = [(LOGISTIC, rng.uniform(2.3, 3.1)), (RICKER, rng.uniform(0.3, 2.1)), (HENON, rng.uniform(0.1, 0.45))][
        rng.integers(3)
    ]
    return _map(n, rng, kind, a, 0.0, noise=rng.uniform(0.04, 0.1) * (4 if kind == RICKER else 1))


def random_autoregression(n: int, rng: Generator) -> Floats:
    """A random nonlinear function of three lags, plus noise at least half its size."""
    weights = rng.standard_normal((3, 5)) * [rng.choice([1, 5]), 0.7, 0.3, 1, 0.6]
    draws: list[Any] = [rng.standard_normal, rng.random, rng.exponential]
    noise = np.abs(weights[:, 4]).sum() * log_uniform(rng, 0.35, 1.5) * draws[rng.integers(3)](size=n + WARM_UP)
    return _saturating_map(weights, rng.uniform(-0.5, 0.9), noise)[WARM_UP:]


def bursts(n: int, rng: Generator) -> Floats:
    """Random growth factors, which give rare large excursions (a Kesten process)."""
    factors = rng.uniform(0.6, 0.95) * np.exp(rng.uniform(0.1, 0.35) * red_noise(n + WARM_UP, rng).clip(-2, 1))
    return (
        _compound(np.minimum(factors, 1.02 + 0.3 * rng.random(n + WARM_UP) ** 4), rng.exponential(size=n + WARM_UP))[
            WARM_UP:
        ]
        ** 0.5
    )


def spike_bursts(n: int, rng: Generator) -> Floats:
    """A fast oscillation that is switched on and off at random."""
    period = log_uniform(rng, 3, 15)
    gate = np.convolve(rng.standard_normal(n + 400), np.hanning(int(period * rng.uniform(4, 20))), "same")[
        200 : 200 + n
    ]
    gate = np.tanh(3 * np.maximum(gate / gate.std() - rng.uniform(-0.5, 0.8), 0))
    return gate * (waveform(np.cumsum(1 + 0.3 * gate) / period, rng) + rng.uniform(0, 2))


def noisy_van_der_pol(n: int, rng: Generator) -> Floats:
    return _flow(n, rng, VAN_DER_POL, log_uniform(rng, 0.2, 4), noise=log_uniform(rng, 0.2, 1.2), period=7)


def noisy_hopf(n: int, rng: Generator) -> Floats:
    return _flow(n, rng, HOPF, rng.uniform(-0.1, 0.6), noise=log_uniform(rng, 0.06, 0.3), period=6)


def double_well(n: int, rng: Generator) -> Floats:
    damping = log_uniform(rng, 0.1, 2)
    return _flow(n, rng, DOUBLE_WELL, damping, noise=math.sqrt(damping) * rng.uniform(0.35, 0.7), period=6)


def excitable(n: int, rng: Generator) -> Floats:
    """A FitzHugh-Nagumo neuron, fired by noise."""
    return _flow(n, rng, EXCITABLE, rng.uniform(1.02, 1.15), noise=log_uniform(rng, 0.05, 0.3), period=4)


def noisy_rossler_cycle(n: int, rng: Generator) -> Floats:
    return _flow(n, rng, ROSSLER, rng.uniform(1.8, 2.7), noise=log_uniform(rng, 0.15, 0.5), period=6)


def _map(n: int, rng: Generator, kind: int, a: float, b: float, noise: float) -> Floats:
    return _iterate(kind, a, b, noise * rng.standard_normal(n + WARM_UP))[WARM_UP:]


def _flow(n: int, rng: Generator, kind: int, a: float, noise: float, period: float) -> Floats:
    dt = period / log_uniform(rng, 4, max(min(80, n / 15), 5))
    substeps = math.ceil(dt / 0.02)
    kicks = noise * math.sqrt(dt / substeps) * rng.standard_normal((n + WARM_UP) * substeps)
    return _euler(kind, a, dt / substeps, kicks)[WARM_UP * substeps :: substeps].copy()


@numba.njit(cache=True)
def _iterate(kind: int, a: float, b: float, shocks: Floats) -> Floats:
    x = np.full(len(shocks), 0.4)
    for t in range(2, len(x)):
        last, before = x[t - 1], x[t - 2]
        if kind == THRESHOLD:
            x[t] = (a * last + 1 if last < 0 else b * last - 1) + shocks[t]
        elif kind == BILINEAR:
            x[t] = a * last + b * last * shocks[t - 1] + shocks[t]
        elif kind == EXPONENTIAL:
            x[t] = (a + b * math.exp(-last * last)) * last - 0.7 * before + shocks[t]
        elif kind == LOGISTIC:
            x[t] = min(max(a * last * (1 - last) + shocks[t], 0.01), 0.99)
        elif kind == RICKER:
            x[t] = last * math.exp(a * (1 - last) + shocks[t])
        else:
            x[t] = min(max(1 - a * last * last + 0.3 * before + shocks[t], -2), 2)
    return x


@numba.njit(cache=True)
def _saturating_map(weights: Floats, memory: float, shocks: Floats) -> Floats:
    x = np.zeros(len(shocks))
    for t in range(3, len(x)):
        x[t] = memory * x[t - 1] + shocks[t]
        for unit in weights:
            x[t] += unit[4] * math.tanh(unit[0] * x[t - 1] + unit[1] * x[t - 2] + unit[2] * x[t - 3] + unit[3])
    return x


@numba.njit(cache=True)
def _compound(factors: Floats, additions: Floats) -> Floats:
    x = additions.copy()
    for t in range(1, len(x)):
        x[t] += factors[t] * x[t - 1]
    return x


@numba.njit(cache=True)
def _euler(kind: int, a: float, step: float, kicks: Floats) -> Floats:
    path, x, y, z = np.empty(len(kicks)), 1.0, 0.0, 0.0
    for t, kick in enumerate(kicks):
        if kind == VAN_DER_POL:
            y += step * (a * (1 - x * x) * y - x) + kick
            x += step * y
        elif kind == HOPF:
            squared = x * x + y * y
            x += step * ((a - squared) * x - (1 + 0.5 * squared) * y)
            y += step * ((a - squared) * y + (1 + 0.5 * squared) * x) + kick
        elif kind == DOUBLE_WELL:
            y += step * (x - x * x * x - a * y) + kick
            x += step * y
        elif kind == EXCITABLE:
            x += step * 12 * (x - x * x * x / 3 - y)
            y += step * (x + a) + kick
        else:
            x += step * (-y - z)
            y += step * (x + 0.2 * y) + kick
            z += step * (0.2 + z * (x - a))
        path[t] = x
    return path

"""Nonlinear dynamics that would settle down or cycle, were they not driven by noise."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from chaoslib.kernels.recursions import (
    BILINEAR,
    DOUBLE_WELL,
    EXCITABLE,
    EXPONENTIAL,
    HENON,
    HOPF,
    LOGISTIC,
    RICKER,
    ROSSLER,
    THRESHOLD,
    VAN_DER_POL,
    euler_maruyama,
    kesten_process,
    noisy_map,
    saturating_map,
)
from chaoslib.series.gate import Floats
from chaoslib.systems.processes import WARM_UP, log_uniform, red_noise, waveform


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


def kicked_cycle(n: int, rng: Generator) -> Floats:
    """A stable cycle of period 2 or 4, with kicks too small to make its exponent positive."""
    kind, a = [(LOGISTIC, rng.uniform(3.2, 3.5)), (RICKER, rng.uniform(2.3, 2.6)), (HENON, rng.uniform(0.7, 0.96))][
        rng.integers(3)
    ]
    return _map(n, rng, kind, a, 0.0, noise=log_uniform(rng, 0.001, 0.006))


def random_autoregression(n: int, rng: Generator) -> Floats:
    """A random nonlinear function of three lags, plus noise at least half its size."""
    weights = rng.standard_normal((3, 5)) * [rng.choice([1, 5]), 0.7, 0.3, 1, 0.6]
    draws: list[Any] = [rng.standard_normal, rng.random, rng.exponential]
    noise = np.abs(weights[:, 4]).sum() * log_uniform(rng, 0.35, 1.5) * draws[rng.integers(3)](size=n + WARM_UP)
    return saturating_map(weights, rng.uniform(-0.5, 0.9), noise)[WARM_UP:]


def bursts(n: int, rng: Generator) -> Floats:
    """Random growth factors, which give rare large excursions (a Kesten process)."""
    factors = rng.uniform(0.6, 0.95) * np.exp(rng.uniform(0.1, 0.35) * red_noise(n + WARM_UP, rng).clip(-2, 1))
    return (
        kesten_process(
            np.minimum(factors, 1.02 + 0.3 * rng.random(n + WARM_UP) ** 4), rng.exponential(size=n + WARM_UP)
        )[WARM_UP:]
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
    return noisy_map(kind, a, b, noise * rng.standard_normal(n + WARM_UP))[WARM_UP:]


def _flow(n: int, rng: Generator, kind: int, a: float, noise: float, period: float) -> Floats:
    dt = period / log_uniform(rng, 4, max(min(80, n / 15), 5))
    substeps = math.ceil(dt / 0.02)
    kicks = noise * math.sqrt(dt / substeps) * rng.standard_normal((n + WARM_UP) * substeps)
    return euler_maruyama(kind, a, dt / substeps, kicks)[WARM_UP * substeps :: substeps].copy()

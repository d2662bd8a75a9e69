"""Regular motion given by a formula, at a chosen number of samples a cycle."""

import numpy as np
from numpy.random import Generator
from scipy.special import ellipj, ellipk

from chaoslib.series.gate import Floats
from chaoslib.systems.processes import log_uniform, waveform


def periodic_wave(turns: Floats, rng: Generator) -> Floats:
    return waveform(turns, rng)


def cornered_wave(turns: Floats, rng: Generator) -> Floats:
    """A sawtooth, triangle or square wave, or a train of narrow pulses."""
    phase = turns % 1
    options = [phase, np.abs(phase - 0.5), np.tanh(30 * np.sin(2 * np.pi * turns)), np.sin(np.pi * turns) ** 30]
    return options[rng.integers(len(options))]


def short_cycle(turns: Floats, rng: Generator) -> Floats:
    """A few values, repeated exactly."""
    return np.resize(rng.standard_normal(round(log_uniform(rng, 1.6, 24))), len(turns))


def sum_of_tones(turns: Floats, rng: Generator) -> Floats:
    count = rng.choice([2, 2, 2, 3, 3, 4, 6])
    ratios, sizes = np.append(1, rng.uniform(0.15, 1.3, count - 1)), rng.uniform(0.2, 1, count)
    return np.sin(2 * np.pi * (turns[:, None] * ratios + rng.random(count))) @ sizes


def bent_torus(turns: Floats, rng: Generator) -> Floats:
    """Two unrelated cycles that modulate or distort each other."""
    other = np.sin(2 * np.pi * (turns * rng.uniform(0.05, 0.9) + rng.random()))
    depth, first = rng.uniform(0.2, 1), np.sin(2 * np.pi * turns)
    options = [
        first * (1 + depth * other),
        np.sin(2 * np.pi * turns + 2 * depth * other),
        np.exp(first + depth * other),
    ]
    return [*options, waveform(turns, rng) + depth * other][rng.integers(4)]


def fading_wave(turns: Floats, rng: Generator) -> Floats:
    """An oscillation that decays or grows."""
    carrier = [periodic_wave, sum_of_tones][int(rng.random() < 0.3)](turns, rng)
    return carrier * np.exp(rng.choice([-1, -1, 1]) * log_uniform(rng, 0.3, 12) * np.linspace(0, 1, len(turns)))


def damped_pendulum(turns: Floats, rng: Generator) -> Floats:
    """The exact swing at each amplitude, as friction slowly drains it; the period shortens with the amplitude."""
    progress = np.linspace(0, 1, len(turns))
    decay = np.exp(-log_uniform(rng, 0.2, 4) * progress) * (1 - rng.choice([0, rng.random()]) * progress)
    modulus = np.sin(rng.uniform(0.5, 3.05) * decay / 2)
    quarter = ellipk(modulus**2)
    phase = np.cumsum(np.gradient(turns) * (np.pi / 2) / quarter) % 1
    return 2 * np.arcsin(modulus * ellipj(4 * quarter * phase, modulus**2)[0])


def gliding_tone(turns: Floats, rng: Generator) -> Floats:
    return waveform(turns * (1 + rng.uniform(-0.3, 0.2) * np.linspace(0, 1, len(turns))), rng)


def settling_cycle(turns: Floats, rng: Generator) -> Floats:
    """An oscillation that approaches its limit cycle."""
    transient = np.exp(-log_uniform(rng, 3, 30) * np.linspace(0, 1, len(turns)))
    return waveform(turns, rng) * (1 + rng.uniform(-1, 2) * transient) + rng.uniform(-2, 2) * transient


def hardening_spring(turns: Floats, rng: Generator) -> Floats:
    """A damped Duffing oscillator, whose period lengthens as its swing dies down."""
    swing = np.exp(-log_uniform(rng, 0.2, 4) * np.linspace(0, 1, len(turns)))
    stiffness = 1 + log_uniform(rng, 0.1, 5) * swing**2
    parameter = (1 - 1 / stiffness) / 2
    phase = np.cumsum(np.gradient(turns) * np.sqrt(stiffness / stiffness[0])) % 1
    return swing * ellipj(4 * ellipk(parameter) * phase, parameter)[1]


def slowly_changing_wave(turns: Floats, rng: Generator) -> Floats:
    """A wave whose rate, size and shape each change steadily along the record."""
    progress = np.linspace(0, 1, len(turns)) ** rng.uniform(0.5, 2)
    phase = np.cumsum(np.gradient(turns) * np.exp(rng.uniform(-0.7, 0.3) * progress))
    blend = rng.choice([0, rng.random()]) * progress
    return ((1 - blend) * waveform(phase, rng) + blend * waveform(phase, rng)) * np.exp(rng.uniform(-2, 1) * progress)


def periodic_bursts(turns: Floats, rng: Generator) -> Floats:
    """A long cycle that holds many short ones."""
    count = rng.integers(3, 13)
    return np.maximum(np.sin(2 * np.pi * turns / count) - rng.uniform(-0.5, 0.5), 0) ** 0.5 * (
        waveform(turns, rng) + rng.random()
    )


def exponential_change(turns: Floats, rng: Generator) -> Floats:
    return _rippled(
        np.exp(-log_uniform(rng, 1, 12) * np.linspace(0, 1, len(turns)))[:: rng.choice([-1, 1])], turns, rng
    )


def power_growth(turns: Floats, rng: Generator) -> Floats:
    return _rippled(np.linspace(0, 1, len(turns)) ** rng.choice([1, rng.uniform(0.5, 3)]), turns, rng)


def logistic_growth(turns: Floats, rng: Generator) -> Floats:
    return _rippled(
        np.tanh(log_uniform(rng, 2, 12) * (np.linspace(0, 1, len(turns)) - rng.uniform(0.2, 0.7))), turns, rng
    )


def overdamped_return(turns: Floats, rng: Generator) -> Floats:
    """The sum of two decays, which may overshoot once."""
    progress, rate = np.linspace(0, 1, len(turns)), log_uniform(rng, 1, 6)
    return np.exp(-rate * progress) + rng.uniform(-1.5, 1.5) * np.exp(-rate * rng.uniform(2, 6) * progress)


def _rippled(curve: Floats, turns: Floats, rng: Generator) -> Floats:
    return curve + rng.choice([0, 0, rng.uniform(0.03, 0.4)]) * np.sin(2 * np.pi * turns)

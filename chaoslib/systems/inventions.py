"""Systems whose equations are drawn at random, so that no two are alike. Their parameter `a` scales the drive."""

from math import cos, exp, pi, sin, tanh

import numpy as np
from numpy.random import Generator

from chaoslib.series.gate import Floats
from chaoslib.systems.processes import log_uniform
from chaoslib.systems.system import Equations, System

TRIADS, BENDS = 4, 3


def random_community(rng: Generator) -> System:
    """Up to four species or stages, which survive, breed or mature, and crowd each other."""
    order, staged = int(rng.integers(1, 5)), rng.random() < 0.5
    crowding = rng.exponential(0.3, (order, order)) * (rng.random((order, order)) < 0.6) + np.eye(order) * (not staged)
    rates = rng.uniform(1.5, 4.5, order)
    if staged:
        rates[1:], crowding[1:] = rng.uniform(-0.5, 0, order - 1), crowding[1:] * (rng.random((order - 1, 1)) < 0.5)
        crowding[0, rng.integers(order)] += 0.5
    survival = rng.uniform(0, 0.6, order) ** 2 * (rng.random(order) < 0.5)
    shared = [staged, rng.choice([0, log_uniform(rng, 0.02, 0.3)]), rng.choice([0, 0, log_uniform(rng, 1e-3, 0.1)])]
    shared += [rng.choice([0, 0, rng.uniform(0, 0.5)]), 2 * pi / rng.choice([2, 3, 4, 6, 12])]
    return _system(_community, [shared, np.column_stack([rates, survival, crowding])], order, (0.1, 1), dt=None)


def _community(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    order, softness, season = len(state), parameters[2], parameters[4] * cos(parameters[5] * t)
    for i in range(order):
        row, crowd = 6 + i * (order + 2), 0.0
        for j in range(order):
            crowd += parameters[row + 2 + j] * abs(state[j])
        left = (1 + softness * crowd) ** (-1 / softness) if softness else exp(-crowd)
        parents = abs(state[(i + order - 1) % order if parameters[1] else i])
        growth = exp(parameters[0] * parameters[row] + season)
        out[i] = parents * growth * left + parameters[row + 1] * abs(state[i]) + parameters[3]


def random_recurrence(rng: Generator) -> System:
    """The next value is a sum of waves, corners or humps in the last three."""
    reach = np.array([1, rng.choice([0, rng.random()]), rng.choice([0, 0, rng.random()])])
    bends = rng.standard_normal((BENDS, 5)) * [*(1.5 * reach), 1, 1.2]
    return _system(_recurrence, [[rng.integers(3), reach[1] * rng.uniform(-0.9, 0.9)], bends], 3, (-1, 1), dt=None)


def _recurrence(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    total = parameters[2] * state[1]
    for row in range(3, 3 + 5 * BENDS, 5):
        u = parameters[row] * state[0] + parameters[row + 1] * state[1] + parameters[row + 2] * state[2]
        u += parameters[row + 3]
        bent = sin(u) if parameters[1] == 0 else min(abs(u), 3.0) - 1 if parameters[1] == 1 else 2 / (1 + u * u) - 1
        total += parameters[0] * parameters[row + 4] * bent
    out[0], out[1], out[2] = total, state[0], state[1]


def random_oscillator(rng: Generator) -> System:
    """A forced mass in a lopsided or rippled well, whose friction may depend on where it is."""
    well = [rng.uniform(-1.5, 1), rng.choice([0, rng.uniform(-1, 1)]), log_uniform(rng, 0.1, 2)]
    friction = [rng.uniform(0.05, 0.4), 0] if rng.random() < 0.7 else log_uniform(rng, 0.2, 2) * np.array([-1, 1])
    forcing = [log_uniform(rng, 0.3, 3), rng.uniform(0.6, 1.8), rng.choice([0, 0, rng.uniform(0, 1)])]
    return _system(_oscillator, [well, friction, forcing, rng.choice([0, rng.uniform(0, 2)])], 2, (-1, 1), dt=0.25)


def _oscillator(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, rate = state
    spring = x * (parameters[1] + x * (parameters[2] + x * parameters[3])) + parameters[9] * sin(2 * x)
    force = parameters[0] * parameters[6] * cos(parameters[7] * t) * (1 + parameters[8] * x)
    out[0], out[1] = rate, force - spring - (parameters[4] + parameters[5] * x * x) * rate


def random_fluid(rng: Generator) -> System:
    """Three to five forced and damped modes, which trade energy in pairs, as the modes of a fluid do."""
    order = int(rng.integers(3, 6))
    pairs = np.array([rng.permutation(order)[:2] for _ in range(TRIADS)])
    triads = np.column_stack([pairs, rng.integers(order, size=TRIADS), rng.standard_normal((TRIADS, 2))])
    modes = np.column_stack([rng.uniform(-0.15, 0.4, order), rng.standard_normal(order) * (rng.random(order) < 0.5)])
    return _system(_fluid, [triads, modes], order, (-1, 1), dt=0.25)


def _fluid(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    for i in range(len(state)):
        row = 1 + 5 * TRIADS + 2 * i
        out[i] = parameters[0] * parameters[row + 1] - parameters[row] * state[i]
    for row in range(1, 1 + 5 * TRIADS, 5):
        i, j, k = int(parameters[row]), int(parameters[row + 1]), int(parameters[row + 2])
        turning = parameters[row + 3] * state[k] + 0.5 * parameters[row + 4]
        out[i] += turning * state[j]
        out[j] -= turning * state[i]


def random_circuit(rng: Generator) -> System:
    """Three integrators in a loop, closed through a random saturating, rectifying or squaring stage."""
    stage = rng.standard_normal(4) * [1, 2, 1, 0.5] * (rng.random(4) < [1, 0.5, 0.5, 0.4])
    others = [rng.uniform(0.25, 0.9), log_uniform(rng, 1, 6), rng.standard_normal()]
    return _system(_circuit, [stage, others], 3, (-0.5, 0.5), dt=0.35)


def _circuit(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    stage = parameters[1] * x + parameters[2] * tanh(parameters[6] * x) + parameters[3] * (abs(x - parameters[7]) - 1)
    out[0], out[1] = y, z
    out[2] = parameters[0] * (stage + parameters[4] * (x * x - 1)) - y - parameters[5] * z


def _system(equations: Equations, numbers: list, order: int, start: tuple[float, float], dt: float | None) -> System:
    """A map, without a `dt`."""
    flat = np.concatenate([np.ravel(group) for group in numbers])
    parameters = {"a": 1.0} | {f"c{place}": float(value) for place, value in enumerate(flat)}
    step = dt or 1.0
    return System("invented", "unknown", equations, parameters, (start,) * order, step, step, 1000 * step, dt is None)

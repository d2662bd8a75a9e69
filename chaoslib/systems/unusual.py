"""Chaos of less common kinds: bursting, intermittent, discontinuous, conservative, and of higher dimension."""

from math import cos, exp, pi, sin

from chaoslib.series.gate import Floats
from chaoslib.systems.system import chaotic_flow, chaotic_map


def rulkov(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    out[0] = parameters[0] / (1 + x * x) + y
    out[1] = y - 0.01 * (x + 1)


def chialvo(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    out[0] = x * x * exp(y - x) + 0.03
    out[1] = 0.89 * y - parameters[0] * x + 0.28


def intermittent(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    out[0] = (state[0] + 0.002 + abs(state[0]) ** parameters[0]) % 1


def skew_tent(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    out[0] = 0.999 * min(state[0] / parameters[0], (1 - state[0]) / (1 - parameters[0]))


def circle_map(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    out[0] = (state[0] + 0.38 - parameters[0] / (2 * pi) * sin(2 * pi * state[0])) % 1


def standard_map(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    out[0] = (state[0] + parameters[0] * sin(state[1]) + pi) % (2 * pi) - pi
    out[1] = (state[1] + out[0]) % (2 * pi)


def coupled_logistic(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    first, second = parameters[0] * x * (1 - x), 0.97 * parameters[0] * y * (1 - y)
    out[0] = 0.94 * first + 0.06 * second
    out[1] = 0.94 * second + 0.06 * first


def sine_network(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    """A different smooth map of three lags for each `a`, from which the weights are scrambled."""
    x, y, z = state
    a = 1000 * parameters[0]
    out[0] = 0.9 * cos(a) ** 3 * x
    for neuron in range(1, 4):
        drive = (
            3 * sin(a * (neuron + 0.1)) * x + 2 * sin(a * (neuron + 0.3)) ** 3 * y + sin(a * (neuron + 0.6)) ** 5 * z
        )
        out[0] += 0.8 * sin(a * (neuron + 0.8)) * sin(drive + a * neuron)
    out[1], out[2] = x, y


def lorenz_96(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    for site in range(len(state)):
        out[site] = (state[(site + 1) % len(state)] - state[site - 2]) * state[site - 1] - state[site] + parameters[0]


def absolute_jerk(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    out[0], out[1], out[2] = y, z, -parameters[0] * z - y + abs(x) - 1


def colpitts(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    out[0], out[1], out[2] = 5 * y, -0.0797 * (x + z) - 0.6898 * y, parameters[0] * (y + 1 - exp(-x))


MAP_STARTS, FLOW_STARTS = (0.1, 0.6), (0.0, 0.3)

UNUSUAL = (
    chaotic_map(rulkov, a=4.4, start_box=(MAP_STARTS,) * 2),
    chaotic_map(chialvo, a=0.18, start_box=(MAP_STARTS,) * 2),
    chaotic_map(intermittent, a=1.5, start_box=(MAP_STARTS,)),
    chaotic_map(skew_tent, a=0.3, start_box=(MAP_STARTS,)),
    chaotic_map(circle_map, a=5.0, start_box=(MAP_STARTS,)),
    chaotic_map(standard_map, a=8.0, start_box=(MAP_STARTS,) * 2),
    chaotic_map(coupled_logistic, a=3.95, start_box=(MAP_STARTS,) * 2),
    chaotic_map(sine_network, a=1.1, start_box=(MAP_STARTS,) * 3),
    chaotic_flow(lorenz_96, a=10, start_box=(FLOW_STARTS,) * 5, dt=0.08),
    chaotic_flow(absolute_jerk, a=0.6, start_box=(FLOW_STARTS,) * 3, dt=0.3),
    chaotic_flow(colpitts, a=6.2723, start_box=(FLOW_STARTS,) * 3, dt=0.3),
)

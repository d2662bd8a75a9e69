"""Delay equations, as maps on their history: one iteration is a step of a fortieth of the delay `a`."""

from math import sin

from chaoslib.series.gate import Floats
from chaoslib.systems.system import System

STEPS_PER_DELAY = 40


def mackey_glass(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    delayed, step = (state[-1] + state[-2]) / 2, parameters[0] / STEPS_PER_DELAY
    out[0] = (state[0] * (1 - 0.05 * step) + step * 0.2 * delayed / (1 + delayed**10)) / (1 + 0.05 * step)
    for lag in range(1, len(state)):
        out[lag] = state[lag - 1]


def ikeda_delay(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    delayed, step = (state[-1] + state[-2]) / 2, parameters[0] / STEPS_PER_DELAY
    out[0] = (state[0] * (1 - step / 2) + step * 4 * sin(delayed)) / (1 + step / 2)
    for lag in range(1, len(state)):
        out[lag] = state[lag - 1]


_HISTORY = ((0.5, 1.2),) * (STEPS_PER_DELAY + 1)
DELAY_SYSTEMS = (
    System("mackey_glass", "chaotic", mackey_glass, {"a": 17}, _HISTORY, dt=5, transient=10_000, is_map=True),
    System("ikeda_delay", "chaotic", ikeda_delay, {"a": 2}, _HISTORY, dt=5, transient=10_000, is_map=True),
)

"""Further population models, each with one free parameter `a` that takes it from cycles into chaos."""

from math import cos, exp, pi

from chaoslib.series.gate import Floats
from chaoslib.systems.system import chaotic_map


def maynard_smith(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    out[0] = 5 * state[0] / (1 + state[0] ** parameters[0])


def surviving_adults(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    out[0] = state[0] * (0.005 + exp(parameters[0] - state[0]))


def seasonal_ricker(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    out[0] = state[0] * exp(parameters[0] * (1 + 0.15 * cos(pi / 2 * t) - state[0]))


def delayed_ricker(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    out[0], out[1] = state[0] * exp(parameters[0] * (1 - 0.85 * state[0] - 0.15 * state[1])), state[0]


def two_stages(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    young, old = state
    out[0], out[1] = parameters[0] * (young + old) * exp(-0.1 * (young + old)), 0.7 * young


def competitors(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    out[0], out[1] = x * exp(parameters[0] * (1 - x - 0.2 * y)), y * exp(0.9 * parameters[0] * (1 - y - 0.3 * x))


def flour_beetles(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    """Larvae, pupae and adults; `a` is the rate at which adults eat pupae."""
    larvae, pupae, adults = state
    out[0], out[1] = 6.6 * adults * exp(-0.012 * larvae - 0.0116 * adults), 0.79 * larvae
    out[2] = pupae * exp(-parameters[0] * adults) + 0.04 * adults


def grazed_prey(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    prey, predators = state
    out[0], out[1] = prey * (parameters[0] * (1 - prey) - predators), 3.5 * prey * predators


SOME = (0.2, 0.6)
POPULATIONS = (
    chaotic_map(maynard_smith, a=6, start_box=(SOME,)),
    chaotic_map(surviving_adults, a=3.4, start_box=(SOME,)),
    chaotic_map(seasonal_ricker, a=3, start_box=(SOME,)),
    chaotic_map(delayed_ricker, a=3.6, start_box=(SOME,) * 2),
    chaotic_map(two_stages, a=30, start_box=((5, 20),) * 2),
    chaotic_map(competitors, a=3, start_box=(SOME,) * 2),
    chaotic_map(flour_beetles, a=0.35, start_box=((20, 200),) * 3),
    chaotic_map(grazed_prey, a=3.9, start_box=((0.2, 0.4), (0.1, 0.3))),
)

"""Chaotic maps from the literature, each with one free parameter `a`."""

from math import cos, exp, pi, sin

from chaoslib.series.gate import Floats
from chaoslib.systems.system import chaotic_map


def logistic(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x = state[0]
    a = parameters[0]
    out[0] = a * x * (1 - x)


def henon(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = 1 - a * x * x + y
    out[1] = 0.3 * x


def lozi(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = 1 - a * abs(x) + y
    out[1] = 0.5 * x


def ikeda(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    angle = 0.4 - 6 / (1 + x * x + y * y)
    out[0] = 1 + a * (x * cos(angle) - y * sin(angle))
    out[1] = a * (x * sin(angle) + y * cos(angle))


def tinkerbell(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = x * x - y * y + a * x - 0.6013 * y
    out[1] = 2 * x * y + 2 * x + 0.5 * y


def ricker(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x = state[0]
    a = parameters[0]
    out[0] = x * exp(a * (1 - x))


def cubic(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x = state[0]
    a = parameters[0]
    out[0] = a * x * (1 - x * x)


def sine_map(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x = state[0]
    a = parameters[0]
    out[0] = a * sin(pi * x)


def gauss_map(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x = state[0]
    a = parameters[0]
    out[0] = exp(-6.2 * x * x) + a


def tent(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x = state[0]
    a = parameters[0]
    out[0] = a * min(x, 1 - x)


def burgers(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = 0.75 * x - y * y
    out[1] = a * y + x * y


def holmes(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = y
    out[1] = -0.2 * x + a * y - y * y * y


def delayed_logistic(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = a * x * (1 - y)
    out[1] = x


def predator_prey(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = x * exp(a * (1 - x) - 5 * y)
    out[1] = x * (1 - exp(-5 * y))


def henon_3d(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = a - y * y - 0.1 * z
    out[1] = x
    out[2] = y


def hassell(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x = state[0]
    a = parameters[0]
    out[0] = a * x / (1 + x) ** 8


MAPS = (
    chaotic_map(logistic, a=4, start_box=((0.1, 0.9),)),
    chaotic_map(henon, a=1.4, start_box=((0, 0.1), (0, 0.1))),
    chaotic_map(lozi, a=1.7, start_box=((0, 0.1), (0, 0.1))),
    chaotic_map(ikeda, a=0.9, start_box=((0, 0.1), (0, 0.1))),
    chaotic_map(tinkerbell, a=0.9, start_box=((-0.73, -0.71), (-0.65, -0.63))),
    chaotic_map(ricker, a=3.0, start_box=((0.2, 0.9),)),
    chaotic_map(cubic, a=2.9, start_box=((0.1, 0.9),)),
    chaotic_map(sine_map, a=0.97, start_box=((0.1, 0.9),)),
    chaotic_map(gauss_map, a=-0.5, start_box=((0, 0.3),)),
    chaotic_map(tent, a=1.8, start_box=((0.1, 0.9),)),
    chaotic_map(burgers, a=1.75, start_box=((-0.15, -0.05), (0.05, 0.15))),
    chaotic_map(holmes, a=2.77, start_box=((1.5, 1.6), (0, 0.1))),
    chaotic_map(delayed_logistic, a=2.27, start_box=((0.001, 0.002), (0.001, 0.002))),
    chaotic_map(predator_prey, a=3, start_box=((0.45, 0.55), (0.45, 0.55))),
    chaotic_map(henon_3d, a=1.76, start_box=((0.9, 1), (0, 0.1), (0, 0.1))),
    chaotic_map(hassell, a=60, start_box=((0.2, 0.9),)),
)

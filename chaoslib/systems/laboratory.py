"""Apparatus whose chaos is conservative, transient, of more than three dimensions, or slow to switch between wells.

Each has one free parameter `a`. A pendulum's rates come first, and its angles, which are not wrapped, last.
"""

from math import cos, pi, sin, tanh

from chaoslib.series.gate import Floats
from chaoslib.systems.system import chaotic_flow


def double_pendulum(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    """Equal masses and arms, with the friction `a`."""
    inner_rate, outer_rate, inner, outer = state
    along, across = cos(inner - outer), sin(inner - outer)
    on_inner = -across * outer_rate**2 - 2 * sin(inner) - parameters[0] * inner_rate
    on_outer = across * inner_rate**2 - sin(outer) - parameters[0] * outer_rate
    out[0] = (on_inner - along * on_outer) / (2 - along * along)
    out[1] = (2 * on_outer - along * on_inner) / (2 - along * along)
    out[2], out[3] = inner_rate, outer_rate


def forced_rotor(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    out[0] = -0.2 * state[0] - sin(state[1]) + parameters[0] * cos(0.8 * t)
    out[1] = state[0]


def shaken_pendulum(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    """Its pivot moves up and down."""
    out[0] = -0.1 * state[0] - (1 + parameters[0] * cos(2 * t)) * sin(state[1])
    out[1] = state[0]


def quartic_well(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, u, v = state
    out[0], out[1] = u, v
    out[2], out[3] = -x * (1 + parameters[0] * y * y), -y * (0.8 + parameters[0] * x * x)


def nose_hoover(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    out[0], out[1], out[2] = y, y * z - x, parameters[0] - y * y


def fluttering_beam(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    """A buckled beam and the wake that it sheds, each driving the other."""
    x, rate, wake, wake_rate = state
    out[0], out[1] = rate, x - x * x * x - 0.3 * rate + parameters[0] * wake
    out[2], out[3] = wake_rate, 0.4 * (1 - wake * wake) * wake_rate - 1.1 * wake + 0.3 * rate


def double_scroll(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    out[0], out[1], out[2] = y, z, -parameters[0] * (x + y + z - tanh(8 * x))


def coupled_rosslers(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    for own, rate in ((0, 0.95), (3, 1.08)):
        x, y, z = state[own], state[own + 1], state[own + 2]
        out[own] = -rate * y - z + 0.04 * (state[3 - own] - x)
        out[own + 1], out[own + 2] = rate * x + 0.2 * y, 0.2 + z * (x - parameters[0])


def hyperchaotic_lorenz(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z, w = state
    out[0], out[1] = 10 * (y - x) + w, x * (28 - z) - y
    out[2], out[3] = x * y - 8 / 3 * z, -y * z - parameters[0] * w


SMALL, ANY_ANGLE = (-1.0, 1.0), (-pi, pi)
PENDULUMS = (
    chaotic_flow(double_pendulum, a=1e-4, start_box=((-2, 2), (-2, 2), ANY_ANGLE, ANY_ANGLE), dt=0.15),
    chaotic_flow(forced_rotor, a=1.3, start_box=(SMALL, ANY_ANGLE), dt=0.35),
    chaotic_flow(shaken_pendulum, a=2, start_box=(SMALL, ANY_ANGLE), dt=0.25),
)
APPARATUS = (
    chaotic_flow(quartic_well, a=4, start_box=(SMALL,) * 4, dt=0.15),
    chaotic_flow(nose_hoover, a=1, start_box=(SMALL, (1, 5), SMALL), dt=0.2),
    chaotic_flow(fluttering_beam, a=0.25, start_box=(SMALL,) * 4, dt=0.3),
    chaotic_flow(double_scroll, a=0.6, start_box=((0.1, 0.5),) * 3, dt=0.35),
    chaotic_flow(coupled_rosslers, a=5.7, start_box=((0, 1),) * 6, dt=0.3),
    chaotic_flow(hyperchaotic_lorenz, a=1, start_box=((1, 2),) * 4, dt=0.03),
)

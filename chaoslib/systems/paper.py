"""Thirteen systems after Augustyn et al. (2025). The five chaotic names are theirs; everything else is our choice.

Each is sampled at 15 to 40 points a cycle, and the regular ones span the chaotic ones' amplitudes. Parameters are
indexed, not unpacked: numba runs a function that unpacks two arrays five times slower.
"""

from math import cos, sqrt

from chaoslib.series.gate import Floats
from chaoslib.systems.system import System

GOLDEN_RATIO = (1 + sqrt(5)) / 2


def ueda(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, v = state
    damping, force = parameters[0], parameters[1]
    out[0] = v
    out[1] = -damping * v - x**3 + force * cos(t)


def lorenz(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    sigma, rho, beta = parameters[0], parameters[1], parameters[2]
    out[0] = sigma * (y - x)
    out[1] = x * (rho - z) - y
    out[2] = x * y - beta * z


def rossler(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a, b, c = parameters[0], parameters[1], parameters[2]
    out[0] = -y - z
    out[1] = x + a * y
    out[2] = b + z * (x - c)


def halvorsen(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = -a * x - 4 * y - 4 * z - y * y
    out[1] = -a * y - 4 * z - 4 * x - z * z
    out[2] = -a * z - 4 * x - 4 * y - x * x


def rucklidge(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    damping, drive = parameters[0], parameters[1]
    out[0] = -damping * x + drive * y - y * z
    out[1] = x
    out[2] = -z + y * y


def oscillator(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, v = state
    frequency, damping, force = parameters[0], parameters[1], parameters[2]
    out[0] = v
    out[1] = -(frequency**2) * x - damping * v + force * cos(GOLDEN_RATIO * frequency * t)


def van_der_pol(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, v = state
    out[0] = v
    out[1] = parameters[0] * (1 - x * x) * v - x


def two_tone_lag(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    slow, fast = parameters[0], parameters[1]
    out[0] = -state[0] + slow * cos(t) + fast * cos(sqrt(5) * t)


def third_order_linear(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, level = state
    frequency, damping, leak = parameters[0], parameters[1], parameters[2]
    out[0] = frequency * y - damping * (x - level) - leak * level
    out[1] = -frequency * (x - level) - damping * y
    out[2] = -leak * level


def _oscillator(name: str, behaviour: str, frequency: float, damping: float, force: float, size: float) -> System:
    parameters = {"frequency": frequency, "damping": damping, "force": force}
    return System(name, behaviour, oscillator, parameters, ((-size, size),) * 2, dt=0.2, max_step=0.04)


# fmt: off
PAPER_SYSTEMS = (
    System("ueda", "chaotic", ueda, {"damping": 0.05, "force": 7.5},
           ((2, 3), (-1, 1)), dt=0.15, max_step=0.015, transient=200),
    System("lorenz", "chaotic", lorenz, {"sigma": 10, "rho": 28, "beta": 8 / 3},
           ((-10, 10), (-10, 10), (15, 35)), dt=0.05, max_step=0.005, transient=50),
    System("rossler", "chaotic", rossler, {"a": 0.2, "b": 0.2, "c": 5.7},
           ((-6, 6), (-6, 6), (0, 1)), dt=0.25, max_step=0.025, transient=300),
    System("halvorsen", "chaotic", halvorsen, {"a": 1.27},
           ((-5.5, -4.5), (-0.5, 0.5), (-0.5, 0.5)), dt=0.08, max_step=0.008, transient=50),
    System("rucklidge", "chaotic", rucklidge, {"damping": 2, "drive": 6.7},
           ((0.5, 2), (-1, 1), (3, 6)), dt=0.2, max_step=0.02, transient=200),
    _oscillator("linear_oscillator", "periodic", frequency=1.0, damping=0, force=0, size=10),
    System("van_der_pol", "periodic", van_der_pol, {"mu": 2},
           ((-3, 3), (-3, 3)), dt=0.25, max_step=0.025, transient=100),
    System("rossler_period_two", "periodic", rossler, {"a": 0.2, "b": 0.2, "c": 3.5},
           ((-4, 4), (-4, 4), (0, 1)), dt=0.25, max_step=0.025, transient=500),
    System("two_tone_lag", "quasi-periodic", two_tone_lag, {"slow": 8, "fast": 10},
           ((-5, 5),), dt=0.15, max_step=0.03, transient=30),
    _oscillator("beating_oscillator", "quasi-periodic", frequency=1.1, damping=0, force=8, size=6),
    _oscillator("damped_oscillator", "decaying", frequency=1.6, damping=0.01, force=0, size=12),
    _oscillator("growing_oscillator", "growing", frequency=1.3, damping=-0.01, force=0, size=4),
    System("damped_third_order", "decaying", third_order_linear, {"frequency": 2, "damping": 0.004, "leak": 0.008},
           ((-10, 10), (-10, 10), (-3, 3)), dt=0.15, max_step=0.03),
)
# fmt: on

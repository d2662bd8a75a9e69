"""Further chaotic flows from the literature, autonomous and forced, each with one free parameter `a`."""

from math import cos, sin

from chaoslib.series.gate import Floats
from chaoslib.systems.system import Equations, System, chaotic_flow


def sprott_b(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y * z
    out[1] = x - y
    out[2] = a - x * y


def sprott_c(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y * z
    out[1] = x - y
    out[2] = a - x * x


def sprott_f(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y + z
    out[1] = -x + a * y
    out[2] = x * x - z


def sprott_g(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = a * x + z
    out[1] = x * z - y
    out[2] = -x + y


def sprott_j(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = 2 * z
    out[1] = -a * y + z
    out[2] = -x + y + y * y


def sprott_k(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = x * y - z
    out[1] = x - y
    out[2] = x + a * z


def sprott_l(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y + a * z
    out[1] = 0.9 * x * x - y
    out[2] = 1 - x


def sprott_m(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = -z
    out[1] = -x * x - y
    out[2] = a + 1.7 * x + y


def sprott_o(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y
    out[1] = x - z
    out[2] = x + x * z + a * y


def sprott_p(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = a * y + z
    out[1] = -x + y * y
    out[2] = x + y


def sprott_q(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = -z
    out[1] = x - y
    out[2] = 3.1 * x + y * y + a * z


def sprott_r(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = a - y
    out[1] = 0.4 + z
    out[2] = x * y - z


def sprott_s(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = -x - a * y
    out[1] = x + z * z
    out[2] = 1 + x


def chen(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = 35 * (y - x)
    out[1] = (a - 35) * x - x * z + a * y
    out[2] = x * y - 3 * z


def chua(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = a * (y - x + 5 / 7 * x + 3 / 14 * (abs(x + 1) - abs(x - 1)))
    out[1] = x - y + z
    out[2] = -28 * y


def thomas(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = sin(y) - a * x
    out[1] = sin(z) - a * y
    out[2] = sin(x) - a * z


def shimizu_morioka(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y
    out[1] = x - a * y - x * z
    out[2] = -0.45 * z + x * x


def burke_shaw(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = -10 * (x + y)
    out[1] = -y - 10 * x * z
    out[2] = 10 * x * y + a


def arneodo(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y
    out[1] = z
    out[2] = a * x - 3.5 * y - z - x * x * x


def genesio_tesi(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y
    out[1] = z
    out[2] = -6 * x - 2.92 * y - a * z + x * x


def moore_spiegel(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y
    out[1] = z
    out[2] = -z - (6 - a + a * x * x) * y - 6 * x


def lorenz_84(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = -y * y - z * z - 0.25 * x + 0.25 * a
    out[1] = x * y - 4 * x * z - y + 1
    out[2] = 4 * x * y + x * z - z


def rikitake(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = -a * x + y * z
    out[1] = -a * y + (z - 5) * x
    out[2] = 1 - x * y


def dadras(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y - 3 * x + 2.7 * y * z
    out[1] = a * y - x * z + z
    out[2] = 2 * x * y - 9 * z


def hindmarsh_rose(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = y - x * x * x + 3 * x * x - z + a
    out[1] = 1 - 5 * x * x - y
    out[2] = 0.006 * (4 * (x + 1.6) - z)


def food_chain(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y, z = state
    a = parameters[0]
    out[0] = x * (1 - x) - 5 * x * y / (1 + a * x)
    out[1] = 5 * x * y / (1 + a * x) - 0.1 * y * z / (1 + 2 * y) - 0.4 * y
    out[2] = 0.1 * y * z / (1 + 2 * y) - 0.01 * z


def duffing(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = y
    out[1] = x - x * x * x - 0.25 * y + a * cos(t)


def driven_pendulum(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    """The angular velocity, then the angle's sine and cosine, which unlike the angle stay bounded."""
    x, y, z = state
    a = parameters[0]
    out[0] = -0.5 * x - y + a * cos(2 / 3 * t)
    out[1] = x * z + y * (1 - y * y - z * z)
    out[2] = -x * y + z * (1 - y * y - z * z)


def forced_brusselator(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = 0.4 + x * x * y - 2.2 * x + 0.05 * cos(a * t)
    out[1] = 1.2 * x - x * x * y


def forced_van_der_pol(t: float, state: Floats, parameters: Floats, out: Floats) -> None:
    x, y = state
    a = parameters[0]
    out[0] = y
    out[1] = 0.2 * (1 - 8 * x * x) * y - x * x * x + a * cos(1.02 * t)


def _flow(equations: Equations, a: float, dt: float, start: tuple[float, ...]) -> System:
    return chaotic_flow(equations, a, tuple((value - 0.01, value + 0.01) for value in start), dt)


FLOWS = (
    _flow(sprott_b, a=1, dt=0.3, start=(0.1, 0.1, 0.1)),
    _flow(sprott_c, a=1, dt=0.3, start=(0.1, 0.1, 0.1)),
    _flow(sprott_f, a=0.5, dt=0.3, start=(0.05, 0.05, 0.05)),
    _flow(sprott_g, a=0.4, dt=0.3, start=(0.05, 0.05, 0.05)),
    _flow(sprott_j, a=2, dt=0.25, start=(0.05, 0.05, 0.05)),
    _flow(sprott_k, a=0.3, dt=0.35, start=(0.05, 0.05, 0.05)),
    _flow(sprott_l, a=3.9, dt=0.17, start=(0, 12, -6)),
    _flow(sprott_m, a=1.7, dt=0.22, start=(1, -0.8, 0)),
    _flow(sprott_o, a=2.7, dt=0.27, start=(0.05, 0.05, 0.05)),
    _flow(sprott_p, a=2.7, dt=0.22, start=(0.05, 0.05, 0.05)),
    _flow(sprott_q, a=0.5, dt=0.2, start=(0.05, 0.05, 0.05)),
    _flow(sprott_r, a=0.9, dt=0.35, start=(2, 0, 0)),
    _flow(sprott_s, a=4, dt=0.2, start=(0.05, 0.05, 0.05)),
    _flow(chen, a=28, dt=0.03, start=(-3, 2, 20)),
    _flow(chua, a=15.6, dt=0.08, start=(0.7, 0, 0)),
    _flow(thomas, a=0.18, dt=0.8, start=(1, 0, -0.3)),
    _flow(shimizu_morioka, a=0.75, dt=0.5, start=(0.1, 0.1, 0.5)),
    _flow(burke_shaw, a=13, dt=0.025, start=(0.6, 0, 0)),
    _flow(arneodo, a=5.5, dt=0.16, start=(0.5, 0.2, 0.1)),
    _flow(genesio_tesi, a=1.14, dt=0.18, start=(0.3, 0.2, 0.1)),
    _flow(moore_spiegel, a=20, dt=0.1, start=(0.2, 0.1, 0.1)),
    _flow(lorenz_84, a=8, dt=0.15, start=(1, 1, 1)),
    _flow(rikitake, a=2, dt=0.15, start=(1, 0.5, 5)),
    _flow(dadras, a=1.7, dt=0.08, start=(1.1, 2.1, -2)),
    _flow(hindmarsh_rose, a=3.2, dt=0.5, start=(-1, -5, 3)),
    _flow(food_chain, a=3, dt=2.0, start=(0.75, 0.2, 9)),
    _flow(duffing, a=0.4, dt=0.3, start=(1, 0)),
    _flow(driven_pendulum, a=1.5, dt=0.45, start=(0.1, 0, 1)),
    _flow(forced_brusselator, a=0.81, dt=0.5, start=(0.4, 2.5)),
    _flow(forced_van_der_pol, a=0.35, dt=0.3, start=(0.3, 0.1)),
)

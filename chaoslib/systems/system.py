"""What a dynamical system is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field

from chaoslib.series.gate import Floats

Equations = Callable[[float, Floats, Floats, Floats], None]


@dataclass(frozen=True)
class System:
    """A flow or a map whose first state variable is the one observed.

    `equations(t, state, parameters, out)` writes the derivative of a flow, or the next state of a map, into `out`.
    It is compiled by numba. Initial states are drawn uniformly from `start_box`, and `transient` units of time are
    discarded. A flow is integrated by the classical Runge-Kutta method with steps of at most `max_step`.
    """

    name: str
    behaviour: str
    equations: Equations = field(repr=False)
    parameters: dict[str, float]
    start_box: tuple[tuple[float, float], ...]
    dt: float = 1.0
    max_step: float = 1.0
    transient: float = 0.0
    is_map: bool = False

    @property
    def order(self) -> int:
        return len(self.start_box)

    @property
    def chaotic(self) -> bool:
        return self.behaviour == "chaotic"

    @property
    def label(self) -> str:
        return "chaotic" if self.chaotic else "non-chaotic"


def chaotic_map(equations: Equations, a: float, start_box: tuple[tuple[float, float], ...]) -> System:
    """A map with the one parameter `a`, named after its function."""
    return System(equations.__name__, "chaotic", equations, {"a": a}, start_box, transient=1000, is_map=True)


def chaotic_flow(equations: Equations, a: float, start_box: tuple[tuple[float, float], ...], dt: float) -> System:
    """A flow with the one parameter `a`, named after its function, with ten steps to a sample."""
    name = equations.__name__
    return System(name, "chaotic", equations, {"a": a}, start_box, dt=dt, max_step=dt / 10, transient=2000 * dt)

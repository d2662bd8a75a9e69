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

"""Seeded trajectories, and each system's label checked against its equations."""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.kernels import integration
from chaoslib.results.figures import with_interval
from chaoslib.results.result import Result
from chaoslib.series.gate import Floats
from chaoslib.series.time_axis import MAX_LENGTH
from chaoslib.systems.catalogue import lookup
from chaoslib.systems.system import System

# Errors in regular motion grow at most polynomially, which over any feasible run is fewer e-foldings than this.
MIN_E_FOLDINGS = 25
BLOCKS = 20
STUDENT_T = 1.729  # its 95% point for that many blocks


@dataclass(frozen=True, repr=False, eq=False)
class Verification(Result):
    """The largest Lyapunov exponent per unit of time, from the equations, and whether the motion stays bounded."""

    system: str
    exponent: float
    standard_error: float
    bounded: bool
    chaotic: bool

    drawn_by = "verified_exponent"

    @property
    def interval(self) -> tuple[float, float]:
        """The exponent's 90% interval, from its spread along the run."""
        return self.exponent - STUDENT_T * self.standard_error, self.exponent + STUDENT_T * self.standard_error

    def answer(self) -> str:
        exponent = with_interval(self.exponent, self.interval, "per unit of time")
        return f"{self.system} is {'' if self.chaotic else 'not '}chaotic: its largest Lyapunov exponent is {exponent}."

    def _notes(self) -> list[str]:
        return ["The motion stays bounded." if self.bounded else "The motion grows without bound."]


def trajectory(system: str | System, n: int = 1000, *, dt: float | None = None, seed: int = 0) -> Floats:
    """`n` samples of all state variables, one row a sample."""
    return _finite(_run(lookup(system), n, dt, seed, source=0)[0])


def simulate(system: str | System, n: int = 1000, *, dt: float | None = None, seed: int = 0) -> Floats:
    """`n` samples of the observed variable, `dt` apart, from a random start."""
    return trajectory(system, n, dt=dt, seed=seed)[:, 0].copy()


def sources(system: str | System, count: int = 1000, n: int = 1000, *, seed: int = 0, first: int = 0) -> Floats:
    """`count` separate trajectories of the observed variable, one a row.

    A source depends only on the system, `seed` and its number, counted from `first`. Ranges of numbers that do not
    overlap therefore make a training and a test set that share no trajectory.
    """
    first = settings.whole("first", first, least=0)
    count = settings.whole("count", count, most=10 * MAX_LENGTH // settings.whole("n", n, most=MAX_LENGTH))
    numbers = range(first, first + count)
    return _finite(np.array([_run(lookup(system), n, None, seed, source)[0][:, 0].copy() for source in numbers]))


def verify(system: str | System, n: int = 50_000, *, seed: int = 0) -> Verification:
    """Decide from the equations whether a system is chaotic: bounded, with a positive Lyapunov exponent."""
    system = lookup(system)
    states, growth = error_growth(system, settings.whole("n", n, least=1000), None, seed, errors=1)
    size = np.abs(states).max(axis=1)
    bounded = bool(np.isfinite(size).all() and np.quantile(size[n // 2 :], 0.99) <= 1.5 * size[: n // 2].max())
    rates = np.array([block.mean() for block in np.array_split(growth, BLOCKS)]) / system.dt
    exponent, error = float(rates.mean()), float(rates.std(ddof=1) / math.sqrt(len(rates)))
    positive = bool(exponent > 3 * error and growth.sum() > MIN_E_FOLDINGS)
    return Verification(system.name, exponent, error, bounded, chaotic=bounded and positive)


def error_growth(system: System, n: int, dt: float | None, seed: int, errors: int) -> tuple[Floats, Floats]:
    """`orbit`, from a random start."""
    return _run(system, n, dt, seed, 0, errors)


def _run(system: System, n: int, dt: float | None, seed: int, source: int, errors: int = 0) -> tuple[Floats, Floats]:
    n = settings.whole("n", n, most=MAX_LENGTH)
    settings.within_memory(n, system.order)
    dt = float(system.dt) if dt is None else settings.number("dt", dt, above=system.dt / 1e4, below=system.dt * 1e4)
    if system.is_map and dt != int(dt):
        raise InputError(f"{system.name} is a map, so dt must be a whole number of iterations, not {dt}.")
    rng = settings.generator(seed, zlib.crc32(system.name.encode()), source)
    start = rng.uniform(*np.array(system.start_box, dtype=float).T)
    # The random start time gives any forcing a random phase.
    return orbit(system, start, rng.uniform(0, 1000), n, dt, math.ceil(system.transient / dt), errors)


def orbit(
    system: System,
    start: Floats,
    start_time: float,
    n: int,
    dt: float,
    skipped: int,
    errors: int,
    kicks: Floats | None = None,
) -> tuple[Floats, Floats]:
    """The states after `skipped` samples and, for that many small `errors`, their log growth over each sample."""
    states, growth = np.empty((n, system.order)), np.empty((n, errors))
    parameters = np.array(list(system.parameters.values()), dtype=float)
    substeps = math.ceil(dt / system.max_step - 1e-9)
    equations = integration.compiled(system.equations)
    kicks = states[:0] if kicks is None else kicks
    integration.run(
        equations, system.is_map, parameters, start, start_time, dt, substeps, skipped, states, growth, kicks
    )
    return states, growth


def _finite(states: Floats) -> Floats:
    if not np.isfinite(states).all():
        raise InputError("The trajectory escapes to infinity. Ask for fewer samples, or change the parameters.")
    return states

"""The largest Lyapunov exponent of a measured series."""

import math
from dataclasses import dataclass

import numpy as np

from chaoslib import settings
from chaoslib.invariants.divergence import Divergence
from chaoslib.invariants.rates import Rate, analyse, rate_by
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.phase_space.embedding import complete_times
from chaoslib.results.figures import figure
from chaoslib.results.result import Estimate
from chaoslib.series.gate import Floats, TableLike, variables_and_units

METHODS = ("auto", "rosenstein", "kantz", "jacobian")
KANTZ_NEIGHBOURS = 2
MAX_DISAGREEMENT = 1.12


@dataclass(frozen=True, repr=False, eq=False)
class Lyapunov(Estimate):
    """`curves` has a row for each of `dims`: the typical log distance of neighbours at each of `times`.

    `region` is the span of time whose slope was read off, and is NaN when the value comes from Jacobians alone.
    """

    method: str
    times: Floats
    curves: Floats
    region: tuple[float, float]
    dims: tuple[int, ...]
    delay: int
    theiler: int
    dt: float

    drawn_by = "divergence"

    def answer(self) -> str:
        return self._stated("largest Lyapunov exponent", self.dt)

    def _notes(self) -> list[str]:
        return [self.reason, self._embedding(self.delay, self.theiler)]


@single_threaded_libraries()
def largest_lyapunov(
    x: TableLike,
    *,
    dt: float = 1.0,
    method: str = "auto",
    dim: int | None = None,
    delay: int | None = None,
    theiler: int | None = None,
) -> Lyapunov:
    """The rate, per unit of time, at which nearby states diverge: d(t) ~ exp(value t). `dt` is the sampling interval.

    Measurement noise is first projected away, as by `reduce_noise`. "rosenstein" then follows each state's nearest
    neighbour and "kantz" the mean distance of its two nearest passes, and both read off the slope where the curves of
    three embedding dimensions are straight and parallel. "jacobian" multiplies local linear maps along the orbit.
    "auto" is the first for a map, and its geometric mean with the last for a flow. A `method`, `dim` or `delay` of your
    own is checked against the automatic choice, and gives no value where the two disagree.

    Noise, regular motion, rhythms that chance perturbs and short records give NaN with a reason, not a number. Tens of
    percent of noise, or more than about four active dimensions, hide real chaos too. Of a long record the latest 30,000
    samples or 1,000 cycles are used, whichever is more, or an earlier stretch if it has fewer gaps.
    """
    dt, method = settings.number("dt", dt), settings.choice("method", method, METHODS)
    values, units = variables_and_units(x, min_length=20)
    dims: tuple[int, ...] = () if dim is None else (settings.whole("dim", dim, most=30),)
    delay = None if delay is None else settings.whole("delay", delay)
    analysis = analyse(values, theiler)
    found, rate = analysis.divergence, analysis.rate
    if method != "auto" or dims or delay:
        dims, delay = dims or found.dims, delay or found.delay
        complete_times(found.scaled, dims[-1], delay, at_least=found.theiler + 2)
        found = Divergence.of(found.scaled, dims, delay, found.theiler, KANTZ_NEIGHBOURS if method == "kantz" else 1)
        rate = rate if isinstance(rate, str) else _checked(rate_by(found, method), rate, dt)

    curves, embedding = (method, found.steps.astype(np.float64) * dt, found.curves), (found.delay, found.theiler, dt)
    part = f" Only {len(found.scaled):,} of the {len(values):,} samples were used." * (len(found.scaled) < len(values))
    if isinstance(rate, str):
        return Lyapunov.declined(rate + part, *curves, (math.nan, math.nan), found.dims, *embedding, units=units)
    value, region = rate.value / dt, (float(rate.region[0] * dt), float(rate.region[1] * dt))
    interval = value / rate.factor, value * rate.factor
    return Lyapunov(value, interval, rate.reason + part, *curves, region, found.dims, *embedding, units=units)


def _checked(chosen: Rate | str, automatic: Rate, dt: float) -> Rate | str:
    """The interval is the automatic one, which is calibrated, widened to be even about the chosen value."""
    if isinstance(chosen, str):
        return chosen
    apart = math.exp(abs(math.log(chosen.value / automatic.value)))
    if apart > MAX_DISAGREEMENT:
        return (
            f"These settings give {figure(chosen.value / dt)}, and the automatic ones {figure(automatic.value / dt)}. "
            "Too low a dimension, or neighbours that are not all close, read high. Leave the settings out."
        )
    return chosen._replace(factor=apart * automatic.factor)

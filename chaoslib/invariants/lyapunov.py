"""The largest Lyapunov exponent of a measured series."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.invariants import jacobians, sensitivity
from chaoslib.invariants.divergence import Divergence
from chaoslib.invariants.slopes import Line, slopes
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import complete_times
from chaoslib.phase_space.noise_reduction import flow_cycle, projected, window_for
from chaoslib.phase_space.predictability import local_and_linear_error
from chaoslib.results.figures import figure
from chaoslib.results.result import Estimate
from chaoslib.series.angles import scaled_state
from chaoslib.series.gaps import fullest_part
from chaoslib.series.gate import Floats, TableLike, variables_and_units
from chaoslib.series.regression import principal_components

METHODS = ("auto", "rosenstein", "kantz", "jacobian")
FLOW_DIMS, MAP_DIMS, TABLE_DIMS = (4, 6, 8), (3, 4, 5), (2, 3, 4)
DELAYS_PER_CYCLE = 5
FILTER_CYCLES = 2.5  # a shorter filter is truer to the signal, but leaves neighbours further apart
KANTZ_NEIGHBOURS = 2
MIN_VECTORS = 250
MAX_SAMPLES, MAX_CYCLES = 30_000, 1000  # whichever is more
MAX_VARIABLES, LEAST_SHARE = 6, 0.005  # of a wide table, its principal components with that share of the variance
BLOCKS = 10
MAX_ERROR_RATIO = 0.95
MIN_DIVERGENCE = 0.7  # e-foldings after the embedding window, for any claim at all
MIN_RISE = 0.6  # e-foldings of straight growth, for a slope to be read off
MAX_DISAGREEMENT = 1.12
MAX_PULL = 0.29  # the Jacobians' log ratio to the slope counts up to this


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


class Rate(NamedTuple):
    """An exponent per sample, whose interval reaches from `value / factor` to `value * factor`."""

    value: float
    factor: float
    reason: str
    region: tuple[float, float] = (math.nan, math.nan)


class Analysis(NamedTuple):
    """The part of the series that was used, as `measured`; its `cycle`; and the rate, or the reason for giving none."""

    measured: Floats
    cycle: float
    divergence: Divergence
    rate: Rate | str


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
        rate = rate if isinstance(rate, str) else _checked(_rate(found, method), rate, dt)

    curves, embedding = (method, found.steps.astype(np.float64) * dt, found.curves), (found.delay, found.theiler, dt)
    part = f" Only {len(found.scaled):,} of the {len(values):,} samples were used." * (len(found.scaled) < len(values))
    if isinstance(rate, str):
        return Lyapunov.declined(rate + part, *curves, (math.nan, math.nan), found.dims, *embedding, units=units)
    value, region = rate.value / dt, (float(rate.region[0] * dt), float(rate.region[1] * dt))
    interval = value / rate.factor, value * rate.factor
    return Lyapunov(value, interval, rate.reason + part, *curves, region, found.dims, *embedding, units=units)


def analyse(values: Floats, theiler: int | None) -> Analysis:
    """Choose the embedding, reduce the noise, follow the neighbours, and read off the automatic rate."""
    scaled = scaled_state(values)
    if scaled[0].size > MAX_VARIABLES:
        scaled = principal_components(scaled, LEAST_SHARE)[:, :MAX_VARIABLES]
    cycle = flow_cycle(scaled[fullest_part(scaled, MAX_SAMPLES)])
    scaled = scaled[fullest_part(scaled, max(MAX_SAMPLES, round(MAX_CYCLES * np.nan_to_num(cycle))))]
    if not np.nanstd(scaled, axis=0).all():
        raise InputError("The series is constant over the long stretch at its end that would be used. Cut that off.")
    is_map, variables = math.isnan(cycle), scaled[0].size
    delay = 1 if is_map else max(min(round(cycle / DELAYS_PER_CYCLE), len(scaled) // 50), 1)
    delay, theiler = delay_and_theiler(scaled, delay, theiler)
    dims = TABLE_DIMS if variables > 2 else MAP_DIMS if is_map or variables == 2 else FLOW_DIMS
    vectors, window = (
        len(complete_times(scaled, dims[-1], delay, at_least=theiler + 2)),
        window_for(scaled, FILTER_CYCLES * cycle),
    )

    objection = ""
    if vectors < MIN_VECTORS:
        objection = f"Too few vectors can be followed: there are {vectors}, and {MIN_VECTORS} free of gaps are needed."
    else:
        leads = np.unique(np.minimum(delay * np.array([1, 2, 4, 8, 16]), len(scaled) // 10))
        local, linear = local_and_linear_error(scaled, dims[0] + 1, delay, theiler, leads, 9 * delay + 1)
        if not (local < MAX_ERROR_RATIO * linear).any():
            objection = "Local maps forecast no better than a linear model, as for noise and for a plain rhythm."
    found = Divergence.of(scaled if objection else projected(scaled, window), dims, delay, theiler)
    return Analysis(scaled, cycle, found, objection or _objection(found, scaled, window) or _rate(found, "auto"))


def _objection(found: Divergence, measured: Floats, window: int) -> str:
    if np.isnan(found.curves[:, :4]).any():
        return "Too few vectors can be followed for long enough between the gaps."
    # While the window still overlaps the one in which the neighbours were chosen, even noise seems to diverge.
    if not found.rise_after((found.dims[0] - 1) * found.delay + 1, 0) > MIN_DIVERGENCE:
        return "Neighbours do not keep diverging: they stay close, as in regular motion, or jump apart, as in noise."
    if (line := _steady_rise(found)) is None:
        return "Neighbours diverge, but not at a steady exponential rate."
    return sensitivity.objection(sensitivity.signs(found, line, measured, window))


def _steady_rise(found: Divergence) -> Line | None:
    line = found.straight_part()
    return line if line and line.slope * np.ptp(found.steps[line.region]) >= MIN_RISE else None


def _rate(found: Divergence, method: str) -> Rate | str:
    by_jacobians = math.nan
    if method == "jacobian" or (method == "auto" and found.smooth):
        growths = in_threads(
            lambda dim: jacobians.by_nearest_passes(found.scaled, dim, found.delay, found.theiler, found.smooth),
            found.dims[-2:],
        )
        if min(map(len, growths)) >= MIN_VECTORS / 2:
            by_jacobians = float(np.mean([growth.mean() for growth in growths]))
    if method == "jacobian":
        if not by_jacobians > 0:
            return "The Jacobians of local linear maps do not stretch a small error, or gaps leave too few in a row."
        return Rate(by_jacobians, 1.0, "The Jacobians of local linear maps stretch small errors.")
    if (line := _steady_rise(found)) is None:
        return "Neighbours diverge, but not at a steady exponential rate."
    times = found.steps[line.region].astype(float)
    rise, disagreement = line.slope * np.ptp(times), math.log(by_jacobians / line.slope) if by_jacobians > 0 else 0.0
    blocks = np.array([found.slope(block, line) for block in np.array_split(found.logs[found.middle], BLOCKS)])
    blocks = blocks[np.isfinite(blocks)] / line.slope
    # The weights are fitted: on familiar systems the interval holds the truth in 94% of the runs with an answer.
    margin = math.hypot(
        2.3 * blocks.std(ddof=1) / math.sqrt(len(blocks)) if len(blocks) > 2 else 0.7,
        1.35 * np.ptp(slopes(times, found.curves[:, line.region])) / line.slope,
        0.68 * min(abs(disagreement), 0.7),
        0.15 / rise,
        3.7 * line.misfit,
        0.02,
    )
    value = line.slope * math.exp(np.clip(disagreement, -MAX_PULL, MAX_PULL) / 2)
    reason = f"Neighbours diverge steadily over {rise:.1f} e-foldings."
    return Rate(value, math.exp(margin), reason, (times[0], times[-1]))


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

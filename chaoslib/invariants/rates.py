"""From a series to the rate at which its neighbours diverge, or to the reason why it has none."""

import math
from typing import NamedTuple

import numpy as np

from chaoslib.errors import InputError
from chaoslib.invariants import jacobians, sensitivity
from chaoslib.invariants.divergence import Divergence
from chaoslib.invariants.slopes import Line
from chaoslib.kernels.threads import in_threads
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import complete_times
from chaoslib.phase_space.noise_reduction import flow_cycle, window_for
from chaoslib.phase_space.predictability import local_and_linear_error
from chaoslib.phase_space.projection import projected
from chaoslib.series.angles import scaled_state
from chaoslib.series.gaps import fullest_part
from chaoslib.series.gate import Floats
from chaoslib.series.regression import principal_components

FLOW_DIMS, MAP_DIMS, TABLE_DIMS = (4, 6, 8), (3, 4, 5), (2, 3, 4)
DELAYS_PER_CYCLE = 5
FILTER_CYCLES = 2.5  # a shorter filter is truer to the signal, but leaves neighbours further apart
MIN_VECTORS = 250
MAX_SAMPLES, MAX_CYCLES = 30_000, 1000  # whichever is more
MAX_VARIABLES, LEAST_SHARE = 6, 0.005  # of a wide table, its principal components with that share of the variance
BLOCKS = 10
MAX_ERROR_RATIO = 0.95
MIN_DIVERGENCE = 0.7  # e-foldings after the embedding window, for any claim at all
MIN_RISE = 0.6  # e-foldings of straight growth, for a slope to be read off
MAX_PULL = 0.29  # the Jacobians' log ratio to the slope counts up to this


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


def analyse(values: Floats, theiler: int | None) -> Analysis:
    """Choose the embedding, reduce the noise, follow the neighbours, and read off the automatic rate."""
    scaled = _state(values, MAX_SAMPLES)
    cycle = flow_cycle(scaled)
    if len(values) > len(scaled) and MAX_CYCLES * cycle > MAX_SAMPLES:
        scaled = _state(values, round(MAX_CYCLES * cycle))
    is_map, variables = math.isnan(cycle), scaled[0].size
    delay = 1 if is_map else max(min(round(cycle / DELAYS_PER_CYCLE), len(scaled) // 50), 1)
    delay, theiler = delay_and_theiler(scaled, delay, theiler)
    dims = TABLE_DIMS if variables > 2 else MAP_DIMS if is_map or variables == 2 else FLOW_DIMS
    vectors = len(complete_times(scaled, dims[-1], delay, at_least=theiler + 2))
    window = window_for(scaled, FILTER_CYCLES * cycle)

    objection, error_ratio = "", math.nan
    if vectors < MIN_VECTORS:
        objection = f"Too few vectors can be followed: there are {vectors}, and {MIN_VECTORS} free of gaps are needed."
    else:
        leads = np.unique(np.minimum(delay * np.array([1, 2, 4, 8, 16]), len(scaled) // 10))
        local, linear = local_and_linear_error(scaled, dims[0] + 1, delay, theiler, leads, 9 * delay + 1)
        error_ratio = np.fmin.reduce(local / (linear + 1e-300))
        if not error_ratio < MAX_ERROR_RATIO:
            objection = "Local maps forecast no better than a linear model, as for noise and for a plain rhythm."
    found = Divergence.of(scaled if objection else projected(scaled, window), dims, delay, theiler)
    return Analysis(scaled, cycle, found, objection or _objection(found, scaled, error_ratio) or rate_by(found, "auto"))


def _state(values: Floats, length: int) -> Floats:
    values = values[fullest_part(values, length)]
    if not np.nanstd(values - np.nanmin(values, axis=0), axis=0).all():
        raise InputError(
            f"The series is constant over the {length:,} samples that would be used. Cut that stretch off."
        )
    scaled = scaled_state(values)
    return scaled if scaled[0].size <= MAX_VARIABLES else principal_components(scaled, LEAST_SHARE)[:, :MAX_VARIABLES]


def _objection(found: Divergence, measured: Floats, error_ratio: float) -> str:
    if np.isnan(found.curves[:, :4]).any():
        return "Too few vectors can be followed for long enough between the gaps."
    # While the window still overlaps the one in which the neighbours were chosen, even noise seems to diverge.
    if not found.rise_after((found.dims[0] - 1) * found.delay + 1) > MIN_DIVERGENCE:
        return "Neighbours do not keep diverging: they stay close, as in regular motion, or jump apart, as in noise."
    if (line := _steady_rise(found)) is None:
        return "Neighbours diverge, but not at a steady exponential rate."
    return sensitivity.objection(sensitivity.signs(found, line, measured, error_ratio), len(measured))


def _steady_rise(found: Divergence) -> Line | None:
    line = found.straight_part()
    return line if line and line.slope * np.ptp(found.steps[line.region]) >= MIN_RISE else None


def rate_by(found: Divergence, method: str) -> Rate | str:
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
        1.35 * found.discord(line),
        0.68 * min(abs(disagreement), 0.7),
        0.15 / rise,
        3.7 * line.misfit,
        0.02,
    )
    value = line.slope * math.exp(np.clip(disagreement, -MAX_PULL, MAX_PULL) / 2)
    reason = f"Neighbours diverge steadily over {rise:.1f} e-foldings."
    return Rate(value, math.exp(margin), reason, (times[0], times[-1]))

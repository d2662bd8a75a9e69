"""The largest Lyapunov exponent of a measured series."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chaoslib import settings
from chaoslib.invariants import divergence, jacobians
from chaoslib.invariants.slopes import bend, slopes, straightest
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.phase_space.choices import delay_and_theiler, is_smooth
from chaoslib.phase_space.embedding import complete_times
from chaoslib.phase_space.predictability import MAX_ERROR_RATIO, local_and_linear_error
from chaoslib.results.result import Estimate
from chaoslib.series.gate import Floats, Ints, SeriesLike, standardised, values_and_units

METHODS = ("auto", "rosenstein", "kantz", "jacobian")
DIMS = (4, 5, 6)
KANTZ_NEIGHBOURS = 6
JACOBIAN_NEIGHBOURS = 25
MIN_VECTORS = 250
BLOCKS = 10
STRAIGHT = 0.012
MIN_DIVERGENCE = 0.5  # e-foldings after the embedding window, for any claim at all
MIN_RISE = 0.8  # e-foldings of straight growth, for a slope to be read off
PRECISE = 0.1
NOISE_JUMP = 0.15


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


class _Rate(NamedTuple):
    """An exponent per sample."""

    value: float
    margin: float
    reason: str
    region: tuple[float, float] = (math.nan, math.nan)
    shortfall: float = 0.0


@single_threaded_libraries()
def largest_lyapunov(
    x: SeriesLike,
    *,
    dt: float = 1.0,
    method: str = "auto",
    dim: int | None = None,
    delay: int | None = None,
    theiler: int | None = None,
) -> Lyapunov:
    """The rate, per unit of time, at which nearby states diverge: d(t) ~ exp(value t). `dt` is the sampling interval.

    "rosenstein" follows each state's nearest neighbour and "kantz" the mean distance of its six nearest, and both read
    off the slope where the curves of three embedding dimensions are straight and parallel. "jacobian" multiplies the
    slopes of local linear maps along the orbit, which bears noise better. "auto" is the first where that is good
    to 10%, the last where noise hides the start of the growth, and otherwise their mean, weighted by precision.

    Noise, regular motion and short records give NaN with a reason, not a number: neighbours must keep diverging after
    the embedding window has passed, and local maps must forecast clearly better than a linear model. Tens of percent
    of noise, or more than about four active dimensions, hide real chaos too.
    """
    dt, method = settings.number("dt", dt), settings.choice("method", method, METHODS)
    values, units = values_and_units(x, min_length=20)
    scaled = standardised(values)
    delay, theiler = delay_and_theiler(scaled, delay, theiler)
    dims = DIMS if dim is None else (settings.whole("dim", dim, most=30),)
    vectors = len(complete_times(scaled, dims[-1], delay, at_least=theiler + 2))

    count, smooth = KANTZ_NEIGHBOURS if method == "kantz" else 1, is_smooth(scaled)
    pairs = in_threads(lambda dim: divergence.neighbourhoods(scaled, dim, delay, theiler, count, smooth), dims)
    steps = divergence.steps_to_saturation(pairs[-1])
    logs = [_followed_to_the_end(one.log_distances(steps, np.arange(len(one.references)))) for one in pairs]
    curves = np.array([divergence.typical(one) for one in logs])

    rate: _Rate | str = _reason_to_decline(scaled, vectors, steps, curves, dims, delay, theiler)
    if not rate:
        fit_jacobians = functools.partial(_by_jacobians, scaled, dims, delay, theiler)
        rate = fit_jacobians() if method == "jacobian" else _by_divergence(steps, curves, logs)
        if method == "auto":
            rate = _best_of(rate, fit_jacobians, _noisy(steps, curves, (dims[0] - 1) * delay))

    times = steps.astype(np.float64) * dt
    if isinstance(rate, str):
        return Lyapunov.declined(
            rate, method, times, curves, (math.nan, math.nan), dims, delay, theiler, dt, units=units
        )
    interval = (rate.value - rate.margin) / dt, (rate.value + rate.margin + rate.shortfall) / dt
    region = float(rate.region[0] * dt), float(rate.region[1] * dt)
    return Lyapunov(
        rate.value / dt, interval, rate.reason, method, times, curves, region, dims, delay, theiler, dt, units=units
    )


def _followed_to_the_end(logs: Floats) -> Floats:
    """Pairs that drop out on the way would put steps into the curve, so they go, unless gaps make that most of them."""
    whole = ~np.isnan(logs).any(axis=1)
    return logs[whole] if whole.mean() > 0.3 else logs


def _reason_to_decline(
    scaled: Floats, vectors: int, steps: Ints, curves: Floats, dims: tuple[int, ...], delay: int, theiler: int
) -> str:
    if vectors < MIN_VECTORS or np.isnan(curves[:, :4]).any():
        return f"Too few vectors can be followed: there are {vectors}, and {MIN_VECTORS} free of gaps are needed."
    span = (dims[0] - 1) * delay
    # While the window still overlaps the one in which the neighbours were chosen, even noise seems to diverge.
    rise = np.nanmax(curves[0]) - np.interp(span + 1, steps, curves[0])
    if not rise > MIN_DIVERGENCE:
        return "Neighbours do not keep diverging: they stay close, as in regular motion, or jump apart, as in noise."
    halfway = steps[np.argmax(curves[0] > (curves[0, 0] + np.nanmax(curves[0])) / 2)]
    leads = np.unique(np.ceil(max(halfway, 1) * np.array([0.1, 0.25, 0.5, 1])).astype(np.int64))
    local, linear = local_and_linear_error(scaled, dims[len(dims) // 2], delay, theiler, leads, 3 * span + 1)
    if not (local < MAX_ERROR_RATIO * linear).any():
        return "Neighbours diverge, but local maps forecast no better than a linear model, so noise can explain it."
    return ""


def _by_divergence(steps: Ints, curves: Floats, logs: list[Floats]) -> _Rate | str:
    mean = curves.mean(axis=0)
    top = min(np.nanmax(mean), 0.0)
    below_saturation = max(np.argmax(mean > top - min(1.5, 0.35 * (top - mean[0]))) + 1, 4)
    times = steps.astype(float)
    line = straightest(
        times[:below_saturation], curves[:, :below_saturation], min_points=4, tolerance=STRAIGHT, by_rise=True
    )
    if line is None or line.slope * np.ptp(times[line.region]) < MIN_RISE:
        return "Neighbours diverge, but not at a steady exponential rate."
    times, fitted = times[line.region], curves[:, line.region]
    blocks = [divergence.typical(block[:, line.region]) for block in np.array_split(logs[len(logs) // 2], BLOCKS)]
    rise = line.slope * np.ptp(times)
    # The last term is the systematic error, which grows as the straight stretch gets shorter.
    margin = math.hypot(
        _sampling_margin(slopes(times, np.array(blocks))),
        np.ptp(slopes(times, fitted)),
        bend(times, fitted),
        0.15 / rise * line.slope,
    )
    if not margin < line.slope:
        return "The rate at which neighbours diverge is not the same across dimensions or along the record."
    return _Rate(line.slope, margin, f"Neighbours diverge steadily over {rise:.1f} e-foldings.", (times[0], times[-1]))


def _best_of(by_divergence: _Rate | str, fit_jacobians: Callable[[], _Rate | str], noisy: bool) -> _Rate | str:
    if isinstance(by_divergence, str) or noisy:
        return fit_jacobians()
    if by_divergence.margin < PRECISE * by_divergence.value or isinstance(by_jacobians := fit_jacobians(), str):
        return by_divergence
    weight = by_divergence.margin**2 / (by_divergence.margin**2 + by_jacobians.margin**2)
    return _Rate(
        by_divergence.value + weight * (by_jacobians.value - by_divergence.value),
        by_divergence.margin + weight * (by_jacobians.margin - by_divergence.margin),
        f"{by_divergence.reason} {by_jacobians.reason}",
        by_divergence.region,
        weight * by_jacobians.shortfall,
    )


def _noisy(steps: Ints, curves: Floats, span: int) -> bool:
    """Neighbours chosen for their noise jump apart within the embedding window, then wait for the growth to show."""
    if steps[-1] < 2 * span + 2:
        return False
    start, chosen, later = np.interp([0, span + 1, 2 * span + 2], steps, curves[0])
    return bool((chosen - start) - (later - chosen) > NOISE_JUMP)


def _by_jacobians(scaled: Floats, dims: tuple[int, ...], delay: int, theiler: int) -> _Rate | str:
    found = in_threads(
        lambda dim: jacobians.log_growth(scaled, dim, delay, theiler, max(JACOBIAN_NEIGHBOURS, 3 * dim)), dims
    )
    growths, errors = zip(*found, strict=True)
    if min(map(len, growths)) < MIN_VECTORS / 2:
        return "The stretches between gaps are too short to carry a tangent vector along."
    by_dim = np.array([growth.mean() for growth in growths])
    blocks = np.mean([[block.mean() for block in np.array_split(growth, BLOCKS)] for growth in growths], axis=0)
    value = float(np.median(by_dim))
    margin = math.hypot(_sampling_margin(blocks), np.ptp(by_dim), 0.15 * value)
    if not margin < value:
        return "The Jacobians of local linear maps do not clearly stretch a small error."
    # Noise in a regression's inputs flattens its slopes, so the truth lies above the value by more the noisier they
    # are.
    shortfall = value * min(15 * min(errors), 2)
    return _Rate(value, margin, "The Jacobians of local linear maps stretch small errors.", shortfall=shortfall)


def _sampling_margin(by_block: Floats) -> float:
    by_block = by_block[np.isfinite(by_block)]
    return float(2.3 * by_block.std(ddof=1) / math.sqrt(len(by_block))) if len(by_block) > 2 else math.inf

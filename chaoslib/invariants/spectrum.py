"""The spectrum of Lyapunov exponents, from a measured series or from a system's equations."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.invariants.polynomial_maps import PolynomialMaps
from chaoslib.invariants.rates import Analysis, Rate, analyse
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.results.figures import figure, with_interval
from chaoslib.results.result import SeriesResult
from chaoslib.results.units import Units, counted
from chaoslib.series.gate import Floats, TableLike, variables_and_units
from chaoslib.systems.catalogue import lookup
from chaoslib.systems.simulation import error_growth
from chaoslib.systems.system import System

MAX_COORDINATES = 5
LAGS_PER_CYCLE = 12
STEPS = 3000
CLEAN = 0.001  # the median forecast error, in standard deviations
GAIN = 10  # in forecast error, for which more coordinates are worth their spurious exponents
BLOCKS, STUDENT_T = 10, 1.833
MAX_APART = 1.0  # the log ratio of two fits of a negative exponent
EQUATION_SAMPLES, MAX_EXPONENTS = 200_000, 12


@dataclass(frozen=True, repr=False, eq=False)
class Spectrum(SeriesResult):
    """`values` are the exponents that could be resolved, largest first, and `intervals` has a row for each.

    `kaplan_yorke` is the dimension at which their running sum passes zero, or NaN if it never does.
    """

    values: Floats
    intervals: Floats
    kaplan_yorke: float
    kaplan_yorke_interval: tuple[float, float]
    reason: str
    dt: float

    drawn_by = "spectrum"

    def answer(self) -> str:
        if not len(self.values):
            return "No Lyapunov spectrum can be given."
        values = ", ".join(map(figure, self.values, np.ptp(self.intervals, axis=1)))
        text = f"The Lyapunov exponents are {values} per {self.units.unit_of_dt(self.dt)}"
        if math.isnan(self.kaplan_yorke):
            return f"{text}; those that would give a dimension are not resolved."
        return (
            f"{text}, and the Kaplan-Yorke dimension is {with_interval(self.kaplan_yorke, self.kaplan_yorke_interval)}."
        )

    def _notes(self) -> list[str]:
        return [self.reason]

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame(np.column_stack([self.values, self.intervals]), columns=["value", "lower", "upper"])


@single_threaded_libraries()
def lyapunov_spectrum(x: TableLike | System | str, *, dt: float = 1.0, theiler: int | None = None) -> Spectrum:
    """The rates, per unit of time, at which a small volume of states is stretched and squeezed along each of its axes.

    For a series or a table, cubic maps are fitted round each state, and their Jacobians are multiplied along the orbit
    (Brown, Bryant and Abarbanel, 1991). Each coordinate too many would add a spurious exponent, so the maps take the
    fewest that forecast nearly as well as five do. The fit is repeated with another lag and more neighbours, and an
    exponent on which the two disagree is left out, with all below it and all past the first negative sum. Negative
    exponents need a long record with under 0.1% of noise. There is no spectrum unless `largest_lyapunov` finds an
    exponent, and the first one here agrees with it.

    For a `System`, or the name of one, up to 12 exponents come from its equations, in its own unit of time (Benettin et
    al., 1980). The zero that belongs to the phase of a forcing is not among them.
    """
    if isinstance(x, System | str):
        settings.unused("for a system, which has its own unit of time", dt=dt != 1, theiler=theiler is not None)
        return _from_equations(lookup(x))
    dt, (values, units) = settings.number("dt", dt), variables_and_units(x, min_length=20)
    analysis = analyse(values, theiler)
    exponents, intervals, reason = _from_data(analysis)
    return Spectrum(exponents / dt, intervals / dt, *_dimension(exponents, intervals), reason, dt, units=units)


def kaplan_yorke(exponents: Floats) -> float:
    """k + (the sum of the first k) / |the next|, for the last k at which that sum is not negative."""
    sums = np.append(0, np.cumsum(exponents))
    if sums[-1] >= 0:
        return math.nan
    whole = int(np.argmax(sums < 0)) - 1
    return float(whole - sums[whole] / exponents[whole])


def _dimension(exponents: Floats, intervals: Floats) -> tuple[float, tuple[float, float]]:
    if math.isnan(value := kaplan_yorke(exponents)):
        return value, (math.nan, math.nan)
    lower, upper = (kaplan_yorke(bounds) for bounds in intervals.T)
    return value, (lower, float(len(exponents)) if math.isnan(upper) else upper)


def _from_equations(system: System) -> Spectrum:
    # Short steps, since a direction that shrinks a million times within one is lost in the rounding.
    dt = 1.0 if system.is_map else min(system.dt, 5 * system.max_step)
    states, growth = error_growth(system, EQUATION_SAMPLES, dt, 0, min(system.order, MAX_EXPONENTS))
    if not np.isfinite(states).all():
        raise InputError(f"The trajectory of {system.name} escapes to infinity, so it has no spectrum.")
    exponents, margins = (one[np.argsort(-growth.mean(axis=0))] for one in _mean_and_margin(growth / dt))
    intervals = np.column_stack([exponents - margins, exponents + margins])
    # An exponent that is zero within its error counts as zero, or a limit cycle would get a dimension of 0 by chance.
    snapped = np.where(np.abs(exponents) <= margins + 5 / (dt * len(growth)), 0.0, exponents)
    dimension = _dimension(snapped, np.where(snapped[:, None] == 0, 0.0, intervals))
    reason = f"From the equations of {system.name}, over {len(growth) * dt:,.0f} units of time."
    return Spectrum(exponents, intervals, *dimension, reason, 1.0, units=Units(time="unit of time"))


def _from_data(analysis: Analysis) -> tuple[Floats, Floats, str]:
    rate, found, nothing = analysis.rate, analysis.divergence, (np.empty(0), np.empty((0, 2)))
    if isinstance(rate, str):
        return *nothing, rate
    lag = 1 if math.isnan(analysis.cycle) else max(round(analysis.cycle / LAGS_PER_CYCLE), 1)
    options = range(3 if found.smooth else 1, MAX_COORDINATES + 1)
    # Under noise, a high degree fits the noise.
    for scaled, degree in ((analysis.measured, 3), (found.scaled, 2), (found.scaled, 1)):
        maps = PolynomialMaps(scaled, degree, found.theiler, stride=max(lag // 2, 1))
        errors = in_threads(partial(maps.error, lag=lag), options)
        enough = [option for option, error in zip(options, errors, strict=True) if error <= GAIN * min(errors) + 1e-7]
        is_clean = degree == 3 and min(errors) < CLEAN
        for coordinates in enough[:2]:
            exponents, intervals = _agreed(maps, coordinates, lag, is_clean)
            if len(exponents) and _is_plausible(exponents, intervals, rate, is_flow=found.smooth):
                reason = f"From local maps of degree {degree} in {counted(coordinates, 'coordinate')}."
                reason += "" if is_clean else " They fit too loosely to show how volumes shrink."
                return exponents, intervals, reason
    return *nothing, (
        "Neighbours diverge, but no local maps reproduce that rate and, for a flow, a zero exponent. "
        "The record is too short or too noisy for more than largest_lyapunov."
    )


def _agreed(maps: PolynomialMaps, coordinates: int, lag: int, is_clean: bool) -> tuple[Floats, Floats]:
    """The exponents per sample on which two fits agree, and their intervals."""
    first, second = in_threads(
        lambda job: maps.fit(coordinates, *job).growth, [(lag, STEPS, 1), (round(0.6 * lag), STEPS, 2)]
    )
    if min(len(first), len(second)) < 10 * BLOCKS:
        return np.empty(0), np.empty((0, 2))
    (exponents, sampling), others = _mean_and_margin(first), second.mean(axis=0)
    scale = abs(exponents[0])
    margins = np.sqrt(sampling**2 + (1.5 * (exponents - others)) ** 2 + ((0.05 if is_clean else 0.15) * scale) ** 2)
    intervals = np.column_stack([exponents - margins, exponents + margins])
    resolved = np.abs(exponents - others) < 0.35 * scale
    for row in np.flatnonzero((exponents < -scale) & (others < 0)):
        # The faster a direction shrinks, the thinner the attractor is along it, and the less the data say about it.
        apart, thinness = abs(math.log(exponents[row] / others[row])), min(0.05 - 0.03 * exponents[row] / scale, 1.5)
        factor = math.exp(math.hypot(1.5 * apart, sampling[row] / exponents[row], thinness))
        intervals[row], resolved[row] = (exponents[row] * factor, exponents[row] / factor), apart < MAX_APART
    # Past the exponent that makes the sum negative, a spurious one looks like any other. Under noise, so does that one.
    resolved &= np.cumsum(exponents) - exponents >= 0 if is_clean else intervals[:, 1] > 0
    kept = int(np.cumprod(resolved).sum())
    return exponents[:kept], intervals[:kept]


def _is_plausible(exponents: Floats, intervals: Floats, largest: Rate, is_flow: bool) -> bool:
    agrees = 1 / max(largest.factor, 1.15) < exponents[0] / largest.value < max(largest.factor, 1.15)
    return bool(agrees and (not is_flow or ((intervals[1:, 0] < 0) & (intervals[1:, 1] > 0)).any()))


def _mean_and_margin(growth: Floats) -> tuple[Floats, Floats]:
    blocks = np.array([block.mean(axis=0) for block in np.array_split(growth, BLOCKS)])
    return growth.mean(axis=0), STUDENT_T * blocks.std(axis=0, ddof=1) / math.sqrt(BLOCKS)

"""The curves behind dimensions, exponents and entropies."""

import math

import numpy as np
from matplotlib.axes import Axes

from chaoslib.invariants.correlation import CorrelationSums
from chaoslib.invariants.dimension import CorrelationEntropy, Scaling
from chaoslib.invariants.divergence_slope import DivergenceSlope
from chaoslib.invariants.entropy import Entropy
from chaoslib.invariants.lyapunov import Lyapunov
from chaoslib.invariants.recurrences import Recurrence
from chaoslib.invariants.spectrum import Spectrum
from chaoslib.plots.axes import family, in_time, labelled
from chaoslib.plots.style import GREY, given_or_new, plain
from chaoslib.results.figures import in_unit
from chaoslib.systems.simulation import Verification


def correlation_sums(sums: CorrelationSums, ax: Axes | None = None, title: str = "") -> Axes:
    ax = given_or_new(ax)
    family(ax, sums.radii, np.where(sums.values > 0, sums.values, np.nan), sums.dims, "dim")
    yscale = "log" if sums.values.any() else "linear"
    return labelled(ax, title, in_unit("radius", sums.units.value), "correlation sum", xscale="log", yscale=yscale)


def local_slopes(result: Scaling | CorrelationSums, ax: Axes | None = None, title: str = "") -> Axes:
    """A plateau that all higher dimensions share is a correlation dimension; the one that was found is shaded."""
    ax, sums = given_or_new(ax), result.sums if isinstance(result, Scaling) else result
    family(ax, sums.radii, sums.local_slopes(), sums.dims, "dim")
    if isinstance(result, Scaling) and not math.isnan(result.value):
        ax.axvspan(*result.region, color="0.92", zorder=0)
        ax.axhline(result.value, color="k", linestyle=":")
    ax.set(xlim=(sums.radii.min() / 1.1, sums.radii.max() * 1.1), ylim=(0, min(ax.get_ylim()[1], 8)))
    return labelled(ax, title, in_unit("radius", sums.units.value), "local slope", xscale="log")


def entropy_by_dimension(result: CorrelationEntropy, ax: Axes | None = None, title: str = "") -> Axes:
    """K2 from each embedding dimension. The estimate is dotted, and its interval shaded."""
    ax = given_or_new(ax)
    ax.plot(result.sums.dims, result.by_dim, "o-")
    if not math.isnan(result.value):
        ax.axhspan(*result.interval, color="0.92", zorder=0)
        ax.axhline(result.value, color="k", linestyle=":")
    return labelled(ax, title, "embedding dimension", f"K2 (per {result.units.unit_of_dt(result.dt)})")


def divergence(
    result: Lyapunov | DivergenceSlope, ax: Axes | None = None, title: str = "", time_unit: str = ""
) -> Axes:
    """The fitted stretch is shaded, and the dotted line has the exponent as its slope. `time_unit` names that of dt."""
    ax, units, stretch = given_or_new(ax), result.units, 1.0
    if not time_unit and (units.timed or result.dt == 1):
        time_unit, stretch = in_time("time", units), units.step / result.dt
    family(ax, stretch * result.times, result.curves, result.dims, "dim")
    if not math.isnan(result.region[0]):
        span = np.array(result.region)
        start = np.interp(span[0], result.times, result.curves[-1]) + 0.3
        ax.axvspan(*stretch * span, color="0.92", zorder=0)
        ax.plot(stretch * span, start + result.value * (span - span[0]), "k:")
    return labelled(ax, title, time_unit or "time (in the unit of dt)", "log distance (sd)")


def spectrum(result: Spectrum, ax: Axes | None = None, title: str = "") -> Axes:
    """Each exponent with its interval. The axis is linear up to the largest, and logarithmic beyond."""
    ax, places = given_or_new(ax), np.arange(1, len(result.values) + 1)
    ax.errorbar(places, result.values, np.abs(result.intervals.T - result.values), fmt="o", capsize=4)
    ax.axhline(0, color=GREY, linewidth=0.8)
    if len(places) and -result.values[-1] > 10 * result.values[0] > 0:
        ax.set_yscale("symlog", linthresh=10.0 ** math.ceil(math.log10(result.values[0])))
    unit = result.units.unit_of_dt(result.dt)
    return labelled(ax, title, "rank", f"Lyapunov exponent (per {unit})", xticks=places, xlim=(0.5, len(places) + 0.6))


def entropy_curve(result: Entropy, ax: Axes | None = None, title: str = "") -> Axes:
    ax, places = given_or_new(ax), np.arange(1, len(result.curve) + 1)
    if result.method == "sample":
        ax.plot(places, result.curve, "o-")
        return labelled(ax, title, "dimension", "sample entropy (nats)", xticks=places)
    ax.plot(places, np.sort(result.curve)[::-1], ".-", label="observed")
    ax.axhline(1 / math.factorial(result.dim), color=GREY, linestyle=":", label="white noise")
    ax.legend()
    return labelled(ax, title, "rank pattern, commonest first", "share", yscale="log")


def recurrence_plot(result: Recurrence, ax: Axes | None = None, title: str = "") -> Axes:
    ax, size = given_or_new(ax, height=4.2), len(result.image) * result.samples_per_pixel * result.units.step
    ax.imshow(result.image, cmap="Greys", origin="lower", extent=(0, size, 0, size), vmin=0)
    return labelled(ax, title, in_time("time", result.units), in_time("time", result.units))


def verified_exponent(result: Verification, ax: Axes | None = None, title: str = "") -> Axes:
    """The exponent and its interval, beside zero."""
    ax = given_or_new(ax, height=1.5)
    ax.errorbar(result.exponent, [plain(result.system)], xerr=np.ptp(result.interval) / 2, fmt="o", capsize=4)
    ax.axvline(0, color=GREY, linewidth=0.8)
    return labelled(ax, title, "largest Lyapunov exponent (per unit of time)", "")

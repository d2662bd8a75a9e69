"""The curves behind each estimate. Every function draws one result on the axes that it is given."""

import math

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from chaoslib.forecasters.local_linear import DVS
from chaoslib.invariants.correlation import CorrelationSums
from chaoslib.invariants.dimension import Scaling
from chaoslib.invariants.lyapunov import Lyapunov
from chaoslib.invariants.recurrences import Recurrence
from chaoslib.nulls.rank_test import SurrogateTest
from chaoslib.phase_space.autocorrelation import Delay
from chaoslib.phase_space.separation import Separation
from chaoslib.plots.style import BLUE, GREY, ORANGE, RED, plain, shades
from chaoslib.series.gate import Floats, SeriesLike, as_series

MAX_DRAWN = 4000


def series(x: SeriesLike, ax: Axes, title: str = "") -> None:
    """The values against time, broken at gaps; a long series is drawn as its envelope."""
    unit = getattr(x, "attrs", {}).get("unit", "value")
    record = as_series(x, allow_constant=True)
    times = record.index.to_timestamp() if isinstance(record.index, pd.PeriodIndex) else record.index
    dated = isinstance(times, pd.DatetimeIndex)
    axis = times if dated else np.arange(len(record))
    if len(record) <= 4 * MAX_DRAWN:
        ax.plot(axis, record.to_numpy(), linewidth=0.7)
    else:
        step = len(record) // MAX_DRAWN
        blocks = record.groupby(np.arange(len(record)) // step)
        ax.fill_between(axis[::step], blocks.min(), blocks.max(), color=BLUE, linewidth=0.5)
    ax.set(title=plain(title), xlabel="" if dated else "sample", ylabel=plain(unit))


def delay_curve(delay: Delay, ax: Axes, title: str = "", max_lag: int | None = None) -> None:
    ax.plot(delay.curve[: None if max_lag is None else max_lag + 1])
    if delay.value is not None:
        ax.plot(delay.value, delay.curve[delay.value], "o", color=RED, label=f"delay {delay.value}")
        ax.legend()
    ax.set(title=title, xlabel="lag (samples)", ylabel=delay.method)


def separation(result: Separation, ax: Axes, title: str = "") -> None:
    _family(ax, result.distances.index, result.distances.to_numpy().T, result.distances.columns, "quantile")
    ax.axvline(result.theiler, color="k", linestyle=":")
    ax.set(title=title, xlabel="lag (samples); dotted: Theiler window", ylabel="distance")


def correlation_sums(sums: CorrelationSums, ax: Axes, title: str = "") -> None:
    _family(ax, sums.radii, np.where(sums.values > 0, sums.values, np.nan), sums.dims, "dim")
    ax.set(title=title, xscale="log", yscale="log", xlabel="radius", ylabel="correlation sum")


def local_slopes(result: Scaling | CorrelationSums, ax: Axes, title: str = "") -> None:
    """A plateau that all higher dimensions share is a correlation dimension; the one that was found is shaded."""
    sums = result.sums if isinstance(result, Scaling) else result
    _family(ax, sums.radii, sums.local_slopes(), sums.dims, "dim")
    if isinstance(result, Scaling) and not math.isnan(result.value):
        ax.axvspan(*result.region, color="0.92", zorder=0)
        ax.axhline(result.value, color="k", linestyle=":")
    ax.set(title=title, xscale="log", xlabel="radius", ylabel="local slope", ylim=(0, min(ax.get_ylim()[1], 8)))


def divergence(result: Lyapunov, ax: Axes, title: str = "", time_unit: str = "time") -> None:
    """The fitted stretch is shaded, and the dotted line has the exponent as its slope."""
    _family(ax, result.times, result.curves, result.dims, "dim")
    if not math.isnan(result.region[0]):
        span = np.array(result.region)
        ax.axvspan(*span, color="0.92", zorder=0)
        ax.plot(span, np.interp(span[0], result.times, result.curves[-1]) + 0.3 + result.value * (span - span[0]), "k:")
    ax.set(title=title, xlabel=time_unit, ylabel="log distance (sd)")


def recurrence_plot(result: Recurrence, ax: Axes, title: str = "") -> None:
    size = len(result.image) * result.samples_per_pixel
    ax.imshow(result.image, cmap="Greys", origin="lower", extent=(0, size, 0, size), vmin=0)
    ax.set(title=title, xlabel="sample", ylabel="sample")


def surrogate_ranks(test: SurrogateTest, ax: Axes, title: str = "", statistic: str = "statistic") -> None:
    sns.histplot(test.surrogate_statistics, bins=12, color=GREY, ax=ax, label="surrogates")
    ax.axvline(test.statistic, color=RED, label=f"data (p = {test.pvalue:.2g})")
    ax.set(title=title, xlabel=statistic, ylabel="count")
    ax.locator_params(axis="x", nbins=5)
    ax.legend(fontsize="small")


def dvs_plot(result: DVS, ax: Axes, title: str = "") -> None:
    _family(ax, result.errors.columns, result.errors.to_numpy(), result.errors.index, "dim")
    ax.plot(result.best_k, result.errors.loc[result.best_dim, result.best_k], "*", color=ORANGE, markersize=11)
    ax.set(title=title, xscale="log", xlabel="neighbours k", ylabel="mean absolute error (sd)")
    if result.errors.to_numpy().max() > 10 * result.errors.to_numpy().min() > 0:
        ax.set_yscale("log")


def _family(ax: Axes, x: object, curves: Floats, labels: object, name: str) -> None:
    for curve, label, colour in zip(curves, np.asarray(labels), shades(len(curves)), strict=True):
        ax.plot(np.asarray(x), curve, color=colour, label=f"{label:g}")
    ax.legend(title=name, fontsize="x-small", title_fontsize="x-small", ncols=1 + len(curves) // 7, handlelength=1)

"""The curves behind a delay, a Theiler window and an embedding dimension."""

import numpy as np
from matplotlib.axes import Axes

from chaoslib.phase_space.autocorrelation import Delay
from chaoslib.phase_space.cc_method import CCDelay
from chaoslib.phase_space.embedding_dimension import EmbeddingDimension
from chaoslib.phase_space.return_maps import ReturnMap
from chaoslib.phase_space.separation import Separation
from chaoslib.plots.axes import family, in_time, labelled
from chaoslib.plots.style import GREY, RED, given_or_new
from chaoslib.results.figures import in_unit
from chaoslib.results.units import Units


def delay_curve(delay: Delay, ax: Axes | None = None, title: str = "", max_lag: int | None = None) -> Axes:
    ax, curve = given_or_new(ax), delay.curve[: None if max_lag is None else max_lag + 1]
    ax.plot(np.arange(len(curve)) * delay.units.step, curve)
    if delay.value is not None:
        _mark_delay(ax, delay.value, delay.curve[delay.value], delay.units)
    ylabel = in_unit(delay.method, "nats" if delay.method == "mutual information" else "")
    return labelled(ax, title, in_time("lag", delay.units), ylabel)


def cc_curves(result: CCDelay, ax: Axes | None = None, title: str = "") -> Axes:
    ax = given_or_new(ax)
    for name, style in {"spread": "-", "total": "--"}.items():
        ax.plot(result.curves.index * result.units.step, result.curves[name], style, label=name)
    if result.value is not None:
        _mark_delay(ax, result.value, result.curves["spread"][result.value], result.units)
    ax.legend()
    return labelled(ax, title, in_time("lag", result.units), "dependence")


def separation(result: Separation, ax: Axes | None = None, title: str = "") -> Axes:
    ax, units, distances = given_or_new(ax), result.units, result.distances
    family(ax, distances.index * units.step, distances.to_numpy().T, distances.columns, "quantile")
    ax.axvline(result.theiler * units.step, color="k", linestyle=":")
    return labelled(ax, title, f"{in_time('lag', units)}; dotted: Theiler window", in_unit("distance", units.value))


def dimension_curves(result: EmbeddingDimension, ax: Axes | None = None, title: str = "") -> Axes:
    ax, by_cao = given_or_new(ax), "E1" in result.curves
    for name, style in zip(result.curves, ("o-", "s--"), strict=False):
        ax.plot(result.curves[name], style, label=name if by_cao else None)
    if result.value is not None:
        ax.axvline(result.value, color=RED, linestyle=":", label=f"dimension {result.value}")
    if by_cao or result.value is not None:
        ax.legend()
    return labelled(ax, title, "embedding dimension", "Cao's ratio" if by_cao else "share of false neighbours")


def _mark_delay(ax: Axes, delay: int, height: float, units: Units) -> None:
    ax.plot(delay * units.step, height, "o", color=RED, label=f"delay {units.samples(delay)}")
    ax.legend()


def successive_peaks(result: ReturnMap, ax: Axes | None = None, title: str = "") -> Axes:
    """A point on the dotted diagonal repeats at once."""
    ax, what = given_or_new(ax), "value" if result.is_map else "peak"
    ax.plot(*result.pairs[-10_000:].T, ".", markersize=6 if result.period else 2)
    if len(result.peaks):
        ax.axline((result.peaks[0],) * 2, slope=1, color=GREY, linestyle=":", linewidth=0.8)
    return labelled(ax, title, in_unit(what, result.units.value), in_unit(f"next {what}", result.units.value))

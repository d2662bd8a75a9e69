"""Axes in the series' own dates, times and units."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes

from chaoslib.plots.style import plain, shades
from chaoslib.results.units import Units
from chaoslib.series.gate import Floats


def times_of(index: pd.Index, units: Units) -> pd.Index:
    """Where each sample is drawn, named by the axis' label: at its date, its time, its label or its position."""
    index = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if isinstance(index, pd.DatetimeIndex):
        return index.rename("date" if units.time in ("day", "month", "year") else "date and time")
    if isinstance(index, pd.TimedeltaIndex) and units.timed:
        return pd.Index(index / (index[1] - index[0]) * units.step, name=in_time("time", units))
    if isinstance(index, pd.RangeIndex):
        return (
            pd.Index(index / abs(index.step) * units.step, name="time (seconds)")
            if units.timed
            else index.rename("sample")
        )
    if not units.timed and index.dtype.kind in "iuf" and index.is_monotonic_increasing:
        return index.rename(index.name or "time")
    return times_of(pd.RangeIndex(len(index)), units)


def label_record(ax: Axes, times: pd.Index, unit: str, title: str) -> Axes:
    if isinstance(times, pd.DatetimeIndex):
        locator = dates.AutoDateLocator(times.tz, minticks=3, maxticks=9)
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, times.tz))
    if ax.get_yscale() == "linear":
        ax.ticklabel_format(axis="y", useOffset=False)  # a lake's level is 372.15, not 0.15 and a note
    return labelled(ax, title, times.name, unit or "value")


def labelled(ax: Axes, title: str, xlabel: Any, ylabel: Any, **others: Any) -> Axes:
    ax.set(title=plain(title), xlabel=plain(xlabel), ylabel=plain(ylabel), **others)
    return ax


def in_time(what: str, units: Units) -> str:
    return f"{what} ({units.time}s)"


def family(ax: Axes, x: Any, curves: Floats, labels: Any, name: str) -> None:
    """A curve for each of the ordered `labels`."""
    for curve, label, colour in zip(curves, np.asarray(labels), shades(len(curves)), strict=True):
        ax.plot(np.asarray(x), curve, color=colour, label=f"{label:g}")
    ax.legend(title=name, fontsize="x-small", title_fontsize="x-small", ncols=1 + len(curves) // 7, handlelength=1)

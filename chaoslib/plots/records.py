"""Series against time."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from chaoslib.benchmark.cases import Case
from chaoslib.hypothesis_tests.surrogates import Surrogates
from chaoslib.plots.axes import label_record, labelled, times_of
from chaoslib.plots.style import BLUE, COLOURS, RED, given_or_new, plain
from chaoslib.results.units import Units
from chaoslib.series.gate import SeriesLike, as_series, by_variable
from chaoslib.series.screening import Screening
from chaoslib.store.tables import StoredResult
from chaoslib.systems.kuramoto_sivashinsky import Field

MAX_DRAWN = 4000
SURROGATES_DRAWN = 2


def series(x: SeriesLike, ax: Axes | None = None, title: str = "", **look: Any) -> Axes:
    """The values against time, broken at gaps; a long series is drawn as its envelope. `look` is for matplotlib."""
    record = as_series(x, allow_constant=True)
    ax, units = given_or_new(ax), Units.of(record)
    times = times_of(record.index, units)
    if len(record) <= 4 * MAX_DRAWN:
        ax.plot(times, record.to_numpy(), linewidth=0.7, **look)
    else:
        step = len(record) // MAX_DRAWN
        blocks = record.groupby(np.arange(len(record)) // step)
        ax.fill_between(times[::step], blocks.min(), blocks.max(), linewidth=0.5, **{"color": BLUE} | look)
    return label_record(ax, times, units.value, title)


def screened_series(result: Screening, ax: Axes | None = None, title: str = "") -> Axes:
    """The record, with what was left out in red."""
    ax, original = series(result.cleaned, ax, title, label="kept"), result.original
    left_out = (original.notna() & result.cleaned.isna()).to_numpy()
    if left_out.any():
        ax.plot(
            times_of(original.index, Units.of(original))[left_out], original[left_out], ".", color=RED, label="left out"
        )
        ax.legend()
    return ax


def surrogate_series(result: Surrogates, ax: Axes | None = None, title: str = "", first: int = 1000) -> Axes:
    """The `first` values of the data and of two surrogates; of a table, its first variable."""
    original = result.original if result.original.ndim == 1 else result.original.iloc[:, 0]
    start = int(original.notna().argmax())
    data = original.iloc[start : start + first]
    ax = series(data, ax, title, color="k", label="data", zorder=3)
    for number, values in enumerate(result.values[:SURROGATES_DRAWN]):
        look = {"color": COLOURS[number], "linewidth": 0.7, "label": f"{result.method} surrogate {number + 1}"}
        ax.plot(times_of(data.index, Units.of(data)), by_variable(values)[0, start : start + first], **look)
    ax.margins(y=0.2)
    ax.legend(ncols=3, loc="upper left", fontsize="small", columnspacing=1)
    return ax


def benchmark_case(case: Case, ax: Axes | None = None, title: str = "") -> Axes:
    return series(case.x, ax, title or f"{case.label}: {case.family}")


def space_time_field(field: Field, ax: Axes | None = None, title: str = "", run: int = 0) -> Axes:
    ax, extent = given_or_new(ax), (0, field.u.shape[1] * field.dt, 0, field.size)
    ax.imshow(field.u[run].T, cmap="RdBu_r", origin="lower", aspect="auto", extent=extent)
    return labelled(ax, title, "time", "place on the ring")


def stored_columns(
    result: StoredResult, ax: Axes | None = None, title: str = "", columns: list[str] | None = None
) -> Axes:
    """The named `columns` of a stored table, by default the first few that hold fractions, row by row."""
    ax, table = given_or_new(ax), result.table
    for name in columns or table.select_dtypes(float).columns[:6]:
        ax.plot(table[name].to_numpy(), ".", label=plain(name))
        ax.legend()
    return labelled(ax, title, "row", "value")

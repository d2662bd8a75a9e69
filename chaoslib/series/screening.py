"""Find stretches that were filled in, stuck or clipped. They are perfectly predictable, and so mimic determinism."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from chaoslib.results.result import Result
from chaoslib.series.gaps import run_edges
from chaoslib.series.gate import Floats, SeriesLike, as_series

MIN_RUN = 10
TIMES_THE_USUAL = 6
MIN_CLIPPED = 5
MAX_LEFT_OUT = 0.5


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Result):
    """`cleaned` is the series with gaps for the `stretches`, a table of `kind`, `start`, `end` and `samples`."""

    cleaned: pd.Series
    stretches: pd.DataFrame
    reason: str
    original: pd.Series = field(repr=False)

    drawn_by = "screened_series"

    def answer(self) -> str:
        return self.reason

    def _table(self) -> pd.DataFrame:
        return self.stretches.loc[self.stretches["samples"].astype(int).nlargest(8).index]


def screen(x: SeriesLike) -> Screening:
    """Leave out flat, linearly interpolated and clipped stretches.

    A run counts as flat or interpolated if it has ten samples or more and is six times as long as such runs usually are
    in this series, so that mere rounding is spared. An extreme counts as clipping if it recurs in runs, far more often
    than the values next to it; a floor of zero does not. If that would be most of the series, it is the signal, and
    stays.
    """
    series = as_series(x, allow_constant=True)
    values = series.to_numpy()
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    rounding = max(1.01 * np.quantile(steps, 0.02) if len(steps) else 0, 1e-13 * np.nanmax(np.abs(values)))
    found = {
        "clipped": _clipped(values),
        "flat": _flat(values, rounding),
        "interpolated": _interpolated(values, rounding),
    }
    suspect, rows = np.zeros(len(values), bool), []
    for kind, parts in found.items():
        for part in parts:
            if not suspect[part].all():
                suspect[part] = True
                rows.append((kind, part.start, part.stop - 1, part.stop - part.start))
    table = pd.DataFrame(rows, columns=["kind", "start", "end", "samples"])
    table = table.assign(**{end: series.index[table[end].to_numpy(dtype=int)] for end in ("start", "end")})
    if suspect.sum() > MAX_LEFT_OUT * series.count():
        return Screening(
            series,
            table[:0],
            "Most of the series is flat, straight or at its extremes, so that is taken to be its nature.",
            series,
        )
    kinds = ", ".join(f"{count} {kind}" for kind, count in table["kind"].value_counts().items())
    reason = (
        f"{suspect.sum():,} values are left out. Stretches: {kinds}."
        if rows
        else "No stretch is flat, interpolated or clipped."
    )
    return Screening(series.mask(suspect), table, reason, series)


def _unusually_long(marks: np.ndarray, order: int) -> list[slice]:
    """Long runs of true marks, as slices of the series whose differences of that `order` they describe."""
    edges = run_edges(marks) + [0, order]
    lengths = edges[:, 1] - edges[:, 0]
    common = lengths[lengths > 3]
    limit = max(MIN_RUN, TIMES_THE_USUAL * np.median(common) if len(common) >= 20 else 0)
    return [slice(start, stop) for start, stop in edges[lengths >= limit]]


def _clipped(values: Floats) -> list[slice]:
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    runs = []
    for end, inner in ((0, slice(1, 6)), (-1, slice(-6, -1))):
        if len(levels) > 12 and levels[end] != 0 and counts[end] >= max(MIN_CLIPPED, 5 * counts[inner].max()):
            runs += [slice(start, stop) for start, stop in run_edges(values == levels[end])]
    return runs


def _flat(values: Floats, rounding: float) -> list[slice]:
    """A run that is both entered and left by the smallest step is a slow turn, rounded."""
    padded = np.pad(values, 1, mode="edge")
    runs = _unusually_long(np.diff(values) == 0, order=1)
    return [run for run in runs if not np.abs(padded[[run.start, run.stop + 1]] - values[run.start]).max() <= rounding]


def _interpolated(values: Floats, tolerance: float) -> list[slice]:
    """Straight to within the rounding, in a series that is otherwise rougher than that. The ends were measured."""
    bends = np.abs(np.diff(values, 2))
    if np.isnan(bends).all() or np.nanmedian(bends) <= tolerance:
        return []
    straight = []
    for run in _unusually_long(bends <= tolerance, order=2):
        part = values[run]
        off_line = np.abs(part - np.linspace(part[0], part[-1], len(part))).max()
        if off_line <= tolerance and abs(part[-1] - part[0]) > 4 * tolerance:
            straight.append(slice(run.start + 1, run.stop - 1))
    return straight

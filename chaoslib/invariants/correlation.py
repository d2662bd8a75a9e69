"""Correlation sums (Grassberger and Procaccia, 1983)."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.invariants.slopes import slopes
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import MAX_DIM, complete_times
from chaoslib.phase_space.pairs import count_pairs, refuse_too_many_pairs
from chaoslib.results.figures import figure, with_unit
from chaoslib.results.result import SeriesResult
from chaoslib.series.angles import as_state
from chaoslib.series.gate import Floats, Ints, TableLike, variables_and_units

MAX_RADII = 200


@dataclass(frozen=True, repr=False, eq=False)
class CorrelationSums(SeriesResult):
    """`values[i, j]` is the share, and `counts[i, j]` the number, of pairs in `dims[i]` closer than `radii[j]`."""

    radii: Floats
    values: Floats
    dims: tuple[int, ...]
    delay: int
    theiler: int
    counts: Ints = field(repr=False)

    drawn_by = "correlation_sums"

    def local_slopes(self, points: int = 5) -> Floats:
        """d log C / d log r through `points` radii around each one; NaN where a sum rests on under 100 pairs."""
        logs = np.log(np.where(self.counts >= 100, self.values, np.nan))
        local = np.full(logs.shape, np.nan)
        for first in range(len(self.radii) - points + 1):
            window = slice(first, first + points)
            local[:, first + points // 2] = slopes(np.log(self.radii[window]), logs[:, window])
        return local

    def slopes_between(self, low: float, high: float) -> Floats:
        """The classical estimate of the dimension: a slope for each of `dims`, where C is between two values."""
        low = settings.number("low", low, below=1)
        inside = (self.values >= low) & (self.values <= settings.number("high", high, above=low, below=1))
        return np.array(
            [
                slopes(np.log(self.radii[used]), np.log(row[used])) if used.sum() > 1 else np.nan
                for row, used in zip(self.values, inside, strict=True)
            ]
        )

    def answer(self) -> str:
        radii = with_unit(f"{figure(self.radii.min())} to {figure(self.radii.max())}", self.units.value)
        return f"Correlation sums in dimensions {min(self.dims)} to {max(self.dims)}, at radii of {radii}."

    def _notes(self) -> list[str]:
        return [
            self._embedding(self.delay, self.theiler),
            "The table has the share of pairs that are closer than each radius.",
        ]

    def _table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.values.T, columns=[f"dim {dim}" for dim in self.dims])
        table.insert(0, "radius", self.radii)
        return table.iloc[:: -(-len(table) // 8)]


def correlation_sum(
    x: TableLike,
    *,
    dims: Iterable[int] | int = range(1, 11),
    delay: int | None = None,
    theiler: int | None = None,
    radii: Iterable[float] | float | None = None,
) -> CorrelationSums:
    """The exact share of pairs of delay vectors that are strictly closer than each radius, in the maximum norm.

    Pairs at most `theiler` samples apart are left out, since they are close for no better reason than continuity.
    Each dimension uses all of its own complete vectors. `radii` are in the unit of `x`; by default 40 of them run
    geometrically from 1/200 of its typical spread to just past its range. The time grows as the square of the length.
    A table is put in standard deviations, with its angles on their circles, and `dims` counts the lags of all its
    columns.
    """
    values, units = variables_and_units(x)
    values = values if values.ndim == 1 else as_state(values)
    refuse_too_many_pairs(values)
    dims = settings.wholes("dims", dims, most=MAX_DIM)
    delay, theiler = delay_and_theiler(values, delay, theiler)
    if radii is None:
        grid = np.geomspace(typical_spread(values) / 200, 1.01 * (np.nanmax(values) - np.nanmin(values)), 40)
    else:
        grid = np.array(
            [settings.number("radii", radius) for radius in settings.one_or_more("radii", radii, MAX_RADII)]
        )
    return replace(exact_sums(values, grid, dims, delay, theiler), units=units)


def exact_sums(values: Floats, radii: Floats, dims: tuple[int, ...], delay: int, theiler: int) -> CorrelationSums:
    times = complete_times(values, max(dims), delay, at_least=2)
    if times[-1] - times[0] <= theiler:
        raise InputError(
            f"Dimension {max(dims)}, delay {delay} and a Theiler window of {theiler} need at least "
            f"{(max(dims) - 1) * delay + theiler + 2} samples. Give a longer series, or lower one of them."
        )
    counts = count_pairs(values, np.append(radii, np.inf), max(dims), delay, theiler)[np.array(dims) - 1]
    return CorrelationSums(radii, counts[:, :-1] / counts[:, -1:], dims, delay, theiler, counts[:, :-1])


def typical_spread(values: Floats) -> float:
    """The standard deviation or, for a skewed series such as a river's, the smaller interquartile range."""
    low, high = np.nanquantile(values - np.nanmedian(values, axis=0), [0.25, 0.75])
    return float(min(np.nanstd(values, axis=0).max(), high - low or np.inf))

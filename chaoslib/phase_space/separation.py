"""The space-time separation plot (Provenzale, Smith, Vio and Murante, 1992)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import MAX_DIM, complete_times, delay_vectors, spread_rows
from chaoslib.results.result import SeriesResult
from chaoslib.series.gate import SeriesLike, values_and_units

SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)
MAX_LAGS = 300
MAX_PAIRS = 5000


@dataclass(frozen=True, repr=False, eq=False)
class Separation(SeriesResult):
    """`distances` has a row for each lag and a column for each quantile. `theiler` is the automatic window."""

    distances: pd.DataFrame
    theiler: int
    dim: int
    delay: int

    drawn_by = "separation"

    def answer(self) -> str:
        return f"States count as separate visits when over {self.units.samples(self.theiler)} apart."

    def _notes(self) -> list[str]:
        embedding = f"dimension {self.dim} and a delay of {self.units.samples(self.delay)}"
        return [f"That is the automatic Theiler window. The curves are for {embedding}."]


def space_time_separation(
    x: SeriesLike, *, dim: int = 3, delay: int | None = None, max_lag: int | None = None
) -> Separation:
    """Quantiles of the distance between delay vectors, in the maximum norm, against the time between them.

    While the curves still rise, closeness in state only means closeness in time: the Theiler window must cover those
    lags. Curves that never level off mean that the record is too short to revisit its states.
    """
    (values, units), dim = values_and_units(x, min_length=20), settings.whole("dim", dim, most=MAX_DIM)
    delay, theiler = delay_and_theiler(values, delay, None)
    times = complete_times(values, dim, delay, at_least=10)
    longest = (times[-1] - times[0]) // 2
    max_lag = min(4 * theiler + 10, longest) if max_lag is None else settings.whole("max_lag", max_lag, most=longest)
    complete, rows = np.isin(np.arange(len(values) + max_lag), times), {}
    times = times[spread_rows(len(times), MAX_PAIRS)]
    for lag in range(1, max_lag + 1, -(-max_lag // MAX_LAGS)):
        if len(earlier := times[complete[times + lag]]):
            offsets = delay_vectors(values, earlier + lag, dim, delay) - delay_vectors(values, earlier, dim, delay)
            rows[lag] = np.quantile(np.abs(offsets).max(axis=1), SHARES)
    distances = pd.DataFrame.from_dict(rows, orient="index", columns=pd.Index(SHARES, name="quantile"))
    return Separation(distances.rename_axis("lag"), theiler, dim, delay, units=units)

"""The two forecasts that any model has to beat."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chaoslib.forecasters.model import Fitted, Record
from chaoslib.series.gate import Ints

DAYS = 366
HALF_WINDOW_DAYS = 15


@dataclass(frozen=True)
class Persistence:
    """Repeat the last value."""

    def fit(self, past: Record, leads: tuple[int, ...], seed: int) -> Fitted:
        return Fitted(lambda record, origins, lead: record.values[origins], {})


@dataclass(frozen=True)
class Climatology:
    """The past mean within 15 days of the same date; without two years of dates, the mean of all the past."""

    def fit(self, past: Record, leads: tuple[int, ...], seed: int) -> Fitted:
        mean = np.nanmean(past.values)
        days = day_of_year(past.index)
        if days is None:
            return Fitted(lambda record, origins, lead: np.full(len(origins), mean), {"seasonal": False})
        measured = ~np.isnan(past.values)
        window = (np.arange(DAYS)[:, None] + np.arange(-HALF_WINDOW_DAYS, HALF_WINDOW_DAYS + 1)) % DAYS
        totals = np.bincount(days[measured], past.values[measured], DAYS)[window].sum(axis=1)
        counts = np.bincount(days[measured], minlength=DAYS)[window].sum(axis=1)
        means = np.divide(totals, counts, out=np.full(DAYS, mean), where=counts > 0)
        return Fitted(
            lambda record, origins, lead: means[day_of_year(record.index)][origins + lead], {"seasonal": True}
        )


def day_of_year(index: pd.Index) -> Ints | None:
    """Days from 0 to 365, or None unless the index is dated and spans two years."""
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if not isinstance(index, pd.DatetimeIndex) or (index[-1] - index[0]).days < 730:
        return None
    return index.day_of_year.to_numpy(dtype=np.int64) - 1

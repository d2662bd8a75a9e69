"""The two forecasts that any model has to beat."""

from dataclasses import dataclass

import numpy as np

from chaoslib.forecasters.model import Fitted, Forecasts
from chaoslib.forecasters.record import Record
from chaoslib.series.gate import Ints

SLOTS = 366
HALF_WINDOW = 15


@dataclass(frozen=True)
class Persistence:
    """Repeat the last value."""

    uses_drivers = False

    def fit(self, past: Record, leads: tuple[int, ...], seed: int) -> Fitted:
        return Fitted(lambda record, origins, lead: Forecasts(origins, record.values[origins]), {})


@dataclass(frozen=True)
class Climatology:
    """The past mean within 15 days of the same date, or an hour of the same time of day; without dates, the mean."""

    uses_drivers = False

    def fit(self, past: Record, leads: tuple[int, ...], seed: int) -> Fitted:
        mean, cycle = np.nanmean(past.values), past.calendar_cycle()
        if cycle is None:
            return Fitted(
                lambda record, origins, lead: Forecasts(origins, np.full(len(origins), mean)), {"cycle": None}
            )

        def slots(record: Record, lead: int) -> Ints:
            return (record.phase(cycle, lead) * SLOTS).astype(np.int64) % SLOTS

        measured = ~np.isnan(past.values)
        window = (np.arange(SLOTS)[:, None] + np.arange(-HALF_WINDOW, HALF_WINDOW + 1)) % SLOTS
        totals = np.bincount(slots(past, 0)[measured], past.values[measured], SLOTS)[window].sum(axis=1)
        counts = np.bincount(slots(past, 0)[measured], minlength=SLOTS)[window].sum(axis=1)
        means = np.divide(totals, counts, out=np.full(SLOTS, mean), where=counts > 0)
        return Fitted(
            lambda record, origins, lead: Forecasts(origins, means[slots(record, lead)[origins]]), {"cycle": cycle}
        )

"""A series with what else a forecaster may know: the time of year, and drivers such as rainfall."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from chaoslib.errors import InputError
from chaoslib.series.gate import Floats, Ints, SeriesLike, as_series

VALIDATION_SHARE = 0.25
MAX_DRIVERS = 20
DAY = pd.Timedelta(days=1)
DAYS_A_YEAR = 365.2425


@dataclass(frozen=True)
class Record:
    """`values` on an evenly spaced `index`, and `drivers` with a column for each."""

    values: Floats
    index: pd.Index
    drivers: Floats
    attrs: dict[Any, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    def head(self, count: int) -> "Record":
        return Record(self.values[:count], self.index[:count], self.drivers[:count], self.attrs)

    def series(self) -> pd.Series:
        series = pd.Series(self.values, self.index)
        series.attrs = self.attrs
        return series

    @property
    def validation_start(self) -> int:
        """Where the last quarter of the measured values begins. Models choose their settings on that part."""
        measured = np.flatnonzero(~np.isnan(self.values))
        return int(measured[int((1 - VALIDATION_SHARE) * len(measured))])

    @property
    def never_negative(self) -> bool:
        return bool(np.nanmin(self.values) >= 0)

    def scorable(self, lead: int, first: int = 0) -> Ints:
        """The origins from `first` on whose own value and whose outcome are both measured."""
        return first + np.flatnonzero(~np.isnan(self.values[first:-lead] + self.values[first + lead :]))

    def calendar_cycle(self) -> float | None:
        """The length in days of the longest calendar cycle, a year or a day, that the record resolves and repeats."""
        days = self._days()
        if days is None:
            return None
        return next(
            (cycle for cycle in (DAYS_A_YEAR, 1.0) if 3.9 * (days[1] - days[0]) < cycle < np.ptp(days) / 2), None
        )

    def phase(self, cycle: float, lead: int = 0) -> Floats:
        """How far through that cycle, from 0 to 1, the time `lead` steps after each sample is."""
        days = self._days()
        assert days is not None
        step = (days[min(len(days) - 1, 48)] - days[0]) / min(len(days) - 1, 48)
        return (days + lead * step) / cycle % 1

    def _days(self) -> Floats | None:
        times = self.index.to_timestamp() if isinstance(self.index, pd.PeriodIndex) else self.index
        if not isinstance(times, pd.DatetimeIndex):
            return None
        return ((times.tz_localize(None) - pd.Timestamp("2000-01-01")) / DAY).to_numpy()


def as_record(x: SeriesLike, drivers: Any) -> Record:
    series = as_series(x)
    columns = [_aligned(name, column, x, series) for name, column in _columns(drivers).items()]
    return Record(series.to_numpy(), series.index, np.array(columns).reshape(len(columns), len(series)).T, series.attrs)


def _columns(drivers: Any) -> dict[Any, Any]:
    if drivers is None:
        return {}
    if isinstance(drivers, Mapping | pd.DataFrame):
        columns = dict(drivers.items())
    elif np.ndim(drivers) == 2:
        columns = dict(enumerate(np.asarray(drivers).T))
    else:
        columns = {getattr(drivers, "name", None) or "drivers": drivers}
    if len(columns) > MAX_DRIVERS:
        raise InputError(
            f"Got {len(columns)} drivers, and the limit is {MAX_DRIVERS}. Give one column for each driver."
        )
    return columns


def _aligned(name: Any, column: Any, x: SeriesLike, series: pd.Series) -> Floats:
    """A driver with labels of its own is matched by label, and a bare one row by row."""
    labelled = isinstance(x, pd.Series | pd.DataFrame)
    by_label = (
        labelled
        and isinstance(column, pd.Series)
        and (not isinstance(column.index, pd.RangeIndex) or series.index.dtype.kind in "iu")
    )
    try:
        if not by_label:
            values = as_series(np.asanyarray(column), allow_constant=True).to_numpy()
            if len(values) != len(x):
                raise InputError(
                    f"It has {len(values)} values and the series {len(x)}. Give both the same rows, or dates."
                )
            column = pd.Series(values, x.index if isinstance(x, pd.Series | pd.DataFrame) else None)
        driver = as_series(column, allow_constant=True)
        values = (driver if driver.index.equals(series.index) else driver.reindex(series.index)).to_numpy()
        if np.count_nonzero(~np.isnan(values)) < min(len(driver), len(series)) / 10:
            raise InputError("Hardly any of its times are the series' own. Give both the same index.")
    except (ValueError, TypeError) as error:
        raise InputError(f"Driver {name!r}: {error}") from None
    return values

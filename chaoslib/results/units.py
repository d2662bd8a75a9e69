"""What a series is measured in, and how far apart its samples are."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True)
class Units:
    """The values are in `value`, and the samples are `step` apart in the unit `time`."""

    value: str = ""
    step: float = 1.0
    time: str = "sample"

    @classmethod
    def of(cls, series: pd.Series | pd.DataFrame) -> "Units":
        """From the evenly spaced index of `series`, and the `unit` and `samples_per_second` in its `attrs`."""
        index, value = series.index, str(series.attrs.get("unit") or "")
        if isinstance(index, pd.PeriodIndex | pd.DatetimeIndex | pd.TimedeltaIndex) and len(index) > 1:
            return cls(value, *_time_step(index[:13]))
        if rate := series.attrs.get("samples_per_second"):
            # A slice such as x[::10] keeps the rate of the whole.
            return cls(value, abs(getattr(index, "step", 1)) / rate, "second")
        return cls(value)

    @property
    def timed(self) -> bool:
        return self.time != "sample"

    def duration(self, samples: float) -> str:
        return counted(samples * self.step, self.time)

    def samples(self, count: int) -> str:
        """As a setting takes it, and in time where that is known."""
        return counted(count, "sample") + (f" ({self.duration(count)})" if self.timed else "")

    def unit_of_dt(self, dt: float) -> str:
        """The unit of time in which the sampling interval is `dt`."""
        if math.isclose(dt, self.step, rel_tol=1e-3):
            return self.time
        if dt == 1:
            return "sample"
        seconds = self.step * SECONDS.get(self.time, math.nan)
        fitting = (name for name, size in SECONDS.items() if math.isclose(dt * size, seconds, rel_tol=1e-3))
        return next(fitting, "unit of time")


def counted(amount: float, noun: str) -> str:
    number = f"{amount:,.0f}" if amount >= 1000 else f"{amount:.4g}"
    return f"{number} {noun}{'' if number == '1' else 's'}"


def _time_step(times: pd.Index) -> tuple[float, str]:
    times = times.to_timestamp() if isinstance(times, pd.PeriodIndex) else times
    if isinstance(times, pd.DatetimeIndex):
        clock = times.tz_localize(None)
        if (clock[1] - clock[0]).days >= 28 and (clock.day.nunique() == 1 or clock.is_month_end.all()):
            months = 12 * (clock[1].year - clock[0].year) + clock[1].month - clock[0].month
            return (months, "month") if months % 12 else (months // 12, "year")
    seconds = float(np.median((times[1:] - times[:-1]) / pd.Timedelta(seconds=1)))  # a clock change makes one odd day
    name = next((name for name, size in SECONDS.items() if seconds % size == 0), "second")
    return seconds / SECONDS[name], name

"""The named records, and the one function that loads any of them."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chaoslib import paths
from chaoslib.datasets import downloads, usgs
from chaoslib.errors import InputError
from chaoslib.series.gate import as_series

When = str | int | datetime.date | None

SOYANG = downloads.Download(
    "soyang.csv",
    "https://raw.githubusercontent.com/hyunholee26/Rainfall-Runoff-ML-basecode/"
    "638c02c51bccb485d4196881b170b69133494583/soyang.csv",
    "3def816b83058f78239a26300cf838b7d63e90a855572b4a77e10dbea7dc1e30",
)


@dataclass(frozen=True)
class Dataset:
    description: str
    unit: str
    read: Callable[[], pd.Series]
    bundled: bool = True
    samples_per_second: float | None = None


def _bundled(name: str) -> pd.Series:
    table = pd.read_csv(paths.DATA / "records" / f"{name}.csv")
    if "date" in table:
        table = table.set_index(pd.to_datetime(table["date"]))
    return table["value"]


def _yearly(name: str) -> pd.Series:
    """One of statsmodels' tables, with a row for each year and a column for each equal part of it."""
    import statsmodels.datasets

    table = getattr(statsmodels.datasets, name).load_pandas().data
    values = table.iloc[:, 1:].to_numpy()
    frequency = "YS" if values.shape[1] == 1 else "MS"
    return pd.Series(values.ravel(), pd.date_range(f"{table.iloc[0, 0]:.0f}", periods=values.size, freq=frequency))


def _soyang(column: str) -> pd.Series:
    table = pd.read_csv(SOYANG.fetch())
    return table[column].set_axis(pd.to_datetime(table["OBSYMD"], format="%Y%m%d").rename("date"))


DATASETS = {
    "eagle_creek": Dataset("Daily flow at USGS 09447000, 2001-2010", "m³/s", lambda: _bundled("eagle_creek")),
    "laser": Dataset("Far-infrared laser in a chaotic state (Santa Fe set A)", "counts", lambda: _bundled("laser")),
    "pulse": Dataset("A clean pulse wave of 24 beats", "counts", lambda: _bundled("pulse"), True, 100.0),
    "pulse_noisy": Dataset("A pulse wave with drop-outs", "counts", lambda: _bundled("pulse_noisy"), True, 116.99),
    "pulse_long": Dataset("Eleven minutes of pulse wave", "counts", lambda: _bundled("pulse_long"), True, 100.42),
    "sunspots": Dataset("Yearly sunspot number, 1700-2008", "number", lambda: _yearly("sunspots")),
    "nile": Dataset("Yearly flow of the Nile at Aswan, 1871-1970", "10⁸ m³", lambda: _yearly("nile")),
    "el_nino": Dataset("Monthly Pacific sea surface temperature, 1950-2010", "°C", lambda: _yearly("elnino")),
    "soyang": Dataset("Daily inflow to Soyang Dam, 1974-2017", "m³/s", lambda: _soyang("IQTY"), bundled=False),
    "soyang_rain": Dataset("Daily rain above Soyang Dam, 1974-2017", "mm", lambda: _soyang("RF"), bundled=False),
}


def catalogue() -> pd.DataFrame:
    """Every named record. Those that are not bundled are downloaded once."""
    rows = {name: (entry.description, entry.unit, entry.bundled) for name, entry in DATASETS.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["description", "unit", "bundled"])


def load(name: str, *, start: When = None, end: When = None) -> pd.Series:
    """A named record, or the mean daily discharge at a gauge such as "USGS-02232400", with NaN in its gaps.

    `start` and `end` are dates, months or years, both included. `attrs["unit"]` holds the unit.
    """
    first, last = _day("start", start), _day("end", end)
    if first and last and first > last:
        raise InputError(f"The period starts on {first}, after its end on {last}. Swap the two.")
    if isinstance(name, str) and re.fullmatch(r"USGS-[0-9]{8,15}", name.upper()):
        name = name.upper()
        dataset = Dataset(f"Daily flow at {name}", "ft³/s", lambda: usgs.daily_flow(name, first, last))
    elif isinstance(name, str) and name.lower() in DATASETS:
        dataset = DATASETS[name.lower()]
    else:
        raise InputError(f"No record is called {name!r}. Give a gauge such as USGS-02232400, or {', '.join(DATASETS)}.")

    series = as_series(dataset.read(), min_length=1, allow_constant=True).rename(name)
    if first or last:
        if not isinstance(series.index, pd.DatetimeIndex):
            raise InputError(f"{name} has no dates. Leave out start and end, and slice the result.")
        whole, series = series, series.loc[slice(first and str(first), last and str(last))]
        if np.isnan(series.to_numpy()).all():
            raise InputError(f"{name} runs from {whole.index[0]:%F} to {whole.index[-1]:%F}. Choose a period in there.")
    series.attrs = {"unit": dataset.unit, "description": dataset.description}
    if dataset.samples_per_second:
        series.attrs["samples_per_second"] = dataset.samples_per_second
    return series


def _day(which: str, when: When) -> datetime.date | None:
    """The first or the last day of a year, a month or a day."""
    if when is None:
        return None
    text = when.isoformat()[:10] if isinstance(when, datetime.date) else str(when)
    try:
        if re.fullmatch(r"\d{4}(-\d\d?){0,2}", text):
            return (pd.Period(text).start_time if which == "start" else pd.Period(text).end_time).date()
    except ValueError:
        pass
    raise InputError(f"{which} must be a year, month or date such as 1974, '1974-03' or '1974-03-31', not {when!r}.")

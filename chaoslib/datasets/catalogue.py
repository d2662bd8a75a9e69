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
from chaoslib.reading.files import read_series
from chaoslib.series.gate import as_series

GAUGE = re.compile(r"USGS-[0-9]{8,15}", re.IGNORECASE)
When = str | int | datetime.date | None


def _on_github(filename: str, repository: str, commit: str, path: str, sha256: str) -> downloads.Download:
    return downloads.Download(filename, f"https://raw.githubusercontent.com/{repository}/{commit}/{path}", sha256)


SOYANG = _on_github(
    "soyang.csv",
    "hyunholee26/Rainfall-Runoff-ML-basecode",
    "638c02c51bccb485d4196881b170b69133494583",
    "soyang.csv",
    "3def816b83058f78239a26300cf838b7d63e90a855572b4a77e10dbea7dc1e30",
)
OSCILLATOR = _on_github(
    "electrochemical_oscillator.csv",
    "JuliaDynamics/NonlinearDynamicsTextbook",
    "cb2c30b55627e027f42b0ed89b2892d105a1f532",
    "exercise_data/12.csv",
    "fbe94cd6540eb0ec0e0fb8dc1df1f489c463b9ba264a253c2fafdd5c155525ca",
)
PENDULUM = _on_github(
    "pendulum_single.mat",
    "dynamicslab/MultiArm-Pendulum",
    "e99a7e13fe2adc8fc647321a156b6cb59a48a698",
    "ParameterEstimation/SinglePendulum/SinglePendulumDataForParameterEstimation.mat",
    "f3b8cdda4a6e86405ec37ff32b98be76fd37806a609cba7870628c1e40377a98",
)
TIDE = _on_github(
    "tide_hourly_1998.dtf",
    "wesleybowman/UTide",
    "8fabe121752bc317931472a10a42e306715106de",
    "notebooks/can1998.dtf",
    "19db27be948fa10b216be15e9adc9775c2147a00f43bac1875b3f24f12a82385",
)
HEARTBEATS = _on_github(
    "rr_intervals_nsr.npy",
    "PGomes92/pyhrv",
    "73ea446ecf7d3416fef86fc4025ddcc242398e3f",
    "pyhrv/files/SampleNNISeriesLong.npy",
    "819b269d6c7bad8a74e1e48e15d9ce73d650eb10e5a7008104d1a6e0d2608f34",
)
WRISTBAND = _on_github(
    "ppg_empatica_e4_BVP.csv",
    "im-ethz/flirt",
    "d9bdcc56107edaa3457db5428b32fbe2080778d0",
    "test/wearable-data/empatica/BVP.csv",
    "7cfa4c94632386cb3970d57ea6b92bf69920ba0f9f76e408567d9b4b3f7e80b8",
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
    return table[column].set_axis(pd.to_datetime(table["OBSYMD"].astype(str), format="%Y%m%d").rename("date"))


def _pendulum() -> pd.Series:
    from scipy.io import loadmat

    parts = loadmat(PENDULUM.fetch())
    return pd.Series(np.hstack([*parts["Y_id"].ravel(), *parts["Y_vad"].ravel()])[0])


def _tide() -> pd.Series:
    level, flag = (read_series(TIDE.fetch(), column, missing=[]) for column in (5, 6))
    return level.mask(flag == 2)


def _from_file(download: downloads.Download) -> Callable[[], pd.Series]:
    return lambda: read_series(download.fetch())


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
    "oscillator": Dataset("A chaotic electrochemical oscillator", "as recorded", _from_file(OSCILLATOR), bundled=False),
    "pendulum": Dataset("The angle of a damped pendulum", "rad", _pendulum, False, 1000.0),
    "tide": Dataset("Hourly sea level, 1998", "m", _tide, bundled=False),
    "heartbeats": Dataset("An hour of heartbeat intervals", "ms", _from_file(HEARTBEATS), bundled=False),
    "wristband": Dataset(
        "A pulse wave from an Empatica E4, with movement", "as recorded", _from_file(WRISTBAND), False, 64.0
    ),
}


def catalogue() -> pd.DataFrame:
    """Every named record. Those that are not bundled are downloaded once."""
    rows = {name: (entry.description, entry.unit, entry.bundled) for name, entry in DATASETS.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["description", "unit", "bundled"])


def is_known(name: str) -> bool:
    return name.lower() in DATASETS or bool(GAUGE.fullmatch(name))


def load(name: str, *, start: When = None, end: When = None) -> pd.Series:
    """A named record, or the mean daily discharge at a gauge such as "USGS-02232400", with NaN in its gaps.

    `start` and `end` are dates, months or years, both included. `attrs["unit"]` holds the unit.
    """
    first, last = _day("start", start), _day("end", end)
    if first and last and first > last:
        raise InputError(f"The period starts on {first}, after its end on {last}. Swap the two.")
    if isinstance(name, str) and GAUGE.fullmatch(name):
        name = name.upper()
        dataset = Dataset(f"Daily flow at {name}", "ft³/s", lambda: usgs.daily_flow(name, first, last))
    elif isinstance(name, str) and name.lower() in DATASETS:
        dataset = DATASETS[name.lower()]
    else:
        raise InputError(f"No record is called {name!r}. Give a gauge such as USGS-02232400, or {', '.join(DATASETS)}.")

    series = as_series(dataset.read(), min_length=1, allow_constant=True).rename(name)
    series = within(series, start, end) if first or last else series
    series.attrs = {"unit": dataset.unit, "description": dataset.description}
    if dataset.samples_per_second:
        series.attrs["samples_per_second"] = dataset.samples_per_second
    return series


def within(series: pd.Series, start: When, end: When) -> pd.Series:
    """The part of a dated series from `start` to `end`, both included."""
    if not isinstance(series.index, pd.DatetimeIndex):
        raise InputError(f"{series.name} has no dates. Leave out start and end, and slice the result.")
    first, last = _day("start", start), _day("end", end)
    part = series.loc[slice(first and str(first), last and str(last))]
    if part.isna().all():
        raise InputError(
            f"The record runs from {series.index[0]:%F} to {series.index[-1]:%F}. Choose a period in there."
        )
    return part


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

"""Mean daily discharge from the USGS Water Data service, through dataretrieval."""

import datetime
import logging
from pathlib import Path

import pandas as pd

from chaoslib import paths
from chaoslib.datasets.downloads import check_can_download, own_files
from chaoslib.errors import DataUnavailable, InputError
from chaoslib.series.gate import as_series
from chaoslib.store.files import replacing

DISCHARGE, DAILY_MEAN = "00060", "00003"


def daily_flow(gauge: str, first: datetime.date | None, last: datetime.date | None) -> pd.Series:
    """In ft³/s. A file in CHAOSLIB_DATA serves only if it spans the period asked for."""
    held = ""
    for path in own_files(f"{gauge}.csv") + own_files(f"{gauge}_*.csv"):
        flow = _read(path)
        begins, ends = flow.index[0].date(), flow.index[-1].date()
        if begins <= (first or begins) and (last or ends) <= ends:
            return flow
        held = f" {path.name} there spans only {begins} to {ends}."

    cached = paths.cache() / "downloads" / f"{gauge}_{first or 'first'}_{last or 'last'}.csv"
    if not cached.exists():
        what = f"{gauge} from {first or 'its first day'} to {last or 'its last day'}"
        remedy = f"Put {gauge}.csv, with the columns date and q_cfs, in the folder named by CHAOSLIB_DATA.{held}"
        check_can_download(what, remedy)
        flow = _download(gauge, first, last, what, remedy)
        with replacing(cached) as scratch:
            flow.rename("q_cfs").rename_axis("date").to_csv(scratch)
    return _read(cached)


def _download(gauge: str, first: datetime.date | None, last: datetime.date | None, what: str, remedy: str) -> pd.Series:
    # On import it warns that geopandas is absent, which matters only to maps.
    logging.getLogger("dataretrieval.ogc.shaping").setLevel(logging.ERROR)
    from dataretrieval import waterdata
    from dataretrieval.exceptions import DataRetrievalError

    try:
        rows, _ = waterdata.get_daily(
            monitoring_location_id=gauge,
            parameter_code=DISCHARGE,
            statistic_id=DAILY_MEAN,
            time=f"{first or '..'}/{last or '..'}" if first or last else None,
            skip_geometry=True,
        )
    except DataRetrievalError as error:
        raise DataUnavailable(f"Could not download {what}. Try again later. {remedy} The cause: {error}") from None
    if rows.empty or rows["value"].isna().all():
        raise DataUnavailable(
            f"The USGS has no mean daily discharge for {what}. Check the gauge's number and the years."
        )
    return as_series(rows["value"].set_axis(pd.to_datetime(rows["time"])), min_length=1, allow_constant=True)


def _read(path: Path) -> pd.Series:
    try:
        table = pd.read_csv(path)
        flow = table["q_cfs"].set_axis(pd.to_datetime(table["date"], format="ISO8601"))
        return as_series(flow, min_length=1, allow_constant=True)
    except (KeyError, ValueError) as error:
        raise InputError(f"{path} needs the columns date (year-month-day) and q_cfs. The cause: {error}") from None

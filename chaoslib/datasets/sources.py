"""A source is a file, a record's name or a gauge."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from chaoslib import settings
from chaoslib.datasets.catalogue import DATASETS, is_known, load, within
from chaoslib.datasets.downloads import own_files
from chaoslib.errors import DataUnavailable, InputError
from chaoslib.reading.files import read_series
from chaoslib.store.files import existing_file, not_found


def open_source(
    source: str, column: str | int | None = None, *, start: Any = None, end: Any = None, **options: Any
) -> pd.Series:
    """`read_series` for a file, with its `options`, and `load` otherwise. Without dates, `start` and `end` count
    samples.
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"The source must be text, not {source!r}. Write a gauge as USGS-02232400, so that it keeps its zeros."
        )
    source, start, end = str(source), start or None, None if end == "" else end
    is_file = names_a_file(source)
    if not is_file:
        given = {name: value is not (True if name == "use_times" else None) for name, value in options.items()}
        settings.unused(f"for {source}, which is a named record and not a file", **given)
    if is_file:
        series = read_series(source_file(source), column, **options)
    elif column is not None and f"{source}_{column}".lower() not in DATASETS:
        raise InputError(f"{source} has no column {column!r}; only files have columns to choose from.")
    elif source.lower() in DATASETS:
        series = load(source if column is None else f"{source}_{column}")
    else:
        return load(source, start=start, end=end)
    if start is None and end is None:
        return series
    if isinstance(series.index, pd.DatetimeIndex):
        return within(series, start, end)
    if not all(str(bound or 0).isdigit() for bound in (start, end)):
        raise InputError("The series has no dates, so start and end must be sample numbers, counted from 0.")
    return series.iloc[int(start or 0) : None if end is None else int(end) + 1]


def names_a_file(source: str) -> bool:
    """A file comes before a record of the same name, and a folder does not."""
    return not is_known(source) or Path(source).is_file()


def source_file(source: str) -> Path:
    if source.isdigit() and not Path(source).exists():
        raise InputError(f"{not_found(Path(source))} For a USGS gauge, write USGS-{source}.")
    return existing_file(source)


def own_folder(name: str) -> Path:
    """A folder of that name under CHAOSLIB_DATA."""
    if not (found := [path for path in own_files(name) if path.is_dir()]):
        searched = os.environ.get("CHAOSLIB_DATA") or "not set"
        raise DataUnavailable(
            f"There is no folder {name!r} under CHAOSLIB_DATA, which is {searched}. "
            "Put one there, or give the notebook your own (see docs/data.md)."
        )
    return found[0]

"""Values that JSON lacks, such as dates and infinities, each written as an object with one tag."""

import datetime
import math
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from chaoslib.errors import InputError

READERS: dict[str, Callable[[Any], Any]] = {
    "$float": float,
    "$time": pd.Timestamp,
    "$date": datetime.date.fromisoformat,
    "$duration": pd.Timedelta,
    "$period": lambda pair: pd.Period(*pair),
}


def encoded(value: Any) -> Any:
    """Tuples and arrays become lists, and paths and the keys of a dict become text."""
    match value:
        case np.datetime64() | np.timedelta64():
            return encoded(pd.Index([value])[0])
        case np.floating():
            return encoded(float(value))
        case np.generic():
            return encoded(value.item())
        case float():
            return value if math.isfinite(value) else {"$float": repr(value)}
        case None | str() | int():
            return value
        case _ if value is pd.NaT or value is pd.NA:
            return None
        case datetime.datetime():
            return {"$time": value.isoformat()}
        case datetime.date():
            return {"$date": value.isoformat()}
        case datetime.timedelta():
            return {"$duration": str(pd.Timedelta(value))}
        case pd.Period():
            return {"$period": [str(value), value.freqstr]}
        case os.PathLike() | pd.Interval():
            return str(value)
        case Mapping():
            return {str(key): encoded(item) for key, item in value.items()}
        case np.ndarray() if not value.ndim:
            return encoded(value[()])
        case list() | tuple() | range() | np.ndarray() | pd.Series() | pd.Index():
            return list(map(encoded, value))
    raise InputError(f"A {type(value).__name__} cannot be stored. Convert it to numbers, text, dates, lists or dicts.")


def decoded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(decoded, value))
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (tag := next(iter(value))) in READERS:
        return READERS[tag](value[tag])
    return {key: decoded(item) for key, item in value.items()}

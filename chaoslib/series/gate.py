"""The one input gate: every public function passes its series through here."""

from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chaoslib.errors import InputError
from chaoslib.results.units import Units
from chaoslib.series.time_axis import on_regular_axis, refuse_if_too_long

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
SeriesLike: TypeAlias = Sequence[float] | NDArray[Any] | pd.Series

# Squared errors are reported in the series' own unit, so squares must stay finite and non-zero.
LARGEST_VALUE = 1e140
SMALLEST_RANGE = 1e-140


def as_series(x: SeriesLike, *, min_length: int = 2, allow_constant: bool = False) -> pd.Series:
    """Return a float copy of `x` on an evenly spaced index, with NaN in every gap.

    Rows that are absent from a dated or numbered index become NaN, so time never closes over a gap.
    `min_length` counts measured values only.
    """
    column = _as_one_column(x)
    series = on_regular_axis(_as_numbers(column))
    values = series.to_numpy()
    measured = values[~np.isnan(values)]
    if np.isinf(measured).any():
        raise InputError(
            f"The series is infinite at {series.index[np.isinf(values)][0]}. Replace infinite values with NaN."
        )
    if len(measured) < min_length:
        raise InputError(
            f"The series has {len(measured)} measured values and at least {min_length} are needed. "
            "Give a longer series."
        )
    if np.abs(measured).max() > LARGEST_VALUE or 0 < np.ptp(measured) < SMALLEST_RANGE:
        raise InputError(
            f"The values exceed {LARGEST_VALUE:g} or vary by less than {SMALLEST_RANGE:g}. Rescale the series."
        )
    if not allow_constant and np.ptp(measured) == 0:
        raise InputError(f"The series is constant at {measured[0]:g}, so it has no dynamics. Check the column chosen.")
    series.attrs = {name: column.attrs[name] for name in ("unit", "samples_per_second") if name in column.attrs}
    return series


def as_values(x: SeriesLike, *, min_length: int = 2, allow_constant: bool = False) -> Floats:
    """`as_series`, for callers that need no index."""
    return as_series(x, min_length=min_length, allow_constant=allow_constant).to_numpy(copy=True)


def values_and_units(x: SeriesLike, *, min_length: int = 2) -> tuple[Floats, Units]:
    """`as_values`, and what a result needs to word itself."""
    series = as_series(x, min_length=min_length)
    return series.to_numpy(copy=True), Units.of(series)


def standardised(values: Floats) -> Floats:
    """Shift and scale to zero mean and unit variance, leaving gaps in place."""
    raised = values - np.nanmin(values)  # exact for whole numbers, so that a large offset leaves no trace
    centred = raised - np.nanmean(raised)
    return centred / np.nanstd(centred)


def _as_one_column(x: Any) -> pd.Series:
    if isinstance(x, pd.DataFrame):
        if x.shape[1] != 1:
            raise InputError(
                f"Got a table with the columns {list(x.columns)[:12]}. Pass one column, such as table[name]."
            )
        return x.iloc[:, 0]
    if isinstance(x, pd.Series):
        return x
    if isinstance(x, str | bytes) or not (isinstance(x, Sequence) or hasattr(x, "__array__")):
        raise InputError(
            f"Expected a list, an array or a pandas Series, not {type(x).__name__}. Open files with read_series."
        )
    try:
        array = np.asanyarray(x)
    except ValueError:
        raise InputError("Got nested lists of unequal length. Pass one flat sequence of numbers.") from None
    if array.ndim == 0 or sum(size != 1 for size in array.shape) > 1:
        raise InputError(f"Got an array of shape {array.shape}. Pass one variable, such as array[:, 0].")
    if array.dtype.kind in "biuf":
        array = np.ma.filled(array.astype(np.float64), np.nan)
    return pd.Series(np.asarray(array).reshape(-1))


def _as_numbers(column: pd.Series) -> pd.Series:
    refuse_if_too_long(len(column))
    if column.dtype.kind not in "biuf":
        for label, value in column.dropna().items():
            if not isinstance(value, Real | Decimal):
                raise InputError(
                    f"The series holds {value!r} at {label}, which is not a real number. "
                    "Convert it, with NaN for missing values."
                )
    values = column.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    return pd.Series(values, index=column.index, name=column.name)

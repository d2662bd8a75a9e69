"""The one input gate: every public function passes its series through here."""

from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from chaoslib.errors import InputError
from chaoslib.results.units import Units
from chaoslib.series.time_axis import on_regular_axis, refuse_if_too_long

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
SeriesLike: TypeAlias = Sequence[float] | NDArray[Any] | pd.Series
TableLike: TypeAlias = SeriesLike | Sequence[Sequence[float]] | pd.DataFrame

# Squared errors are reported in the series' own unit, so squares must stay finite and non-zero.
LARGEST_VALUE = 1e140
SMALLEST_RANGE = 1e-140
MAX_VARIABLES = 20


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


def as_variables(x: TableLike, *, min_length: int = 2) -> pd.Series | pd.DataFrame:
    """`as_series` for one variable. Several give a table with a column each, in which a gap takes its whole row."""
    shape = _shape(x)
    if len(shape) != 2 or 1 in shape and not (isinstance(x, pd.DataFrame) and shape[1] > 1):
        return as_series(x, min_length=min_length)
    if not 1 < shape[1] <= MAX_VARIABLES:
        raise InputError(
            f"Got {shape[0]:,} rows of {shape[1]:,} variables, and a table may have 1 to {MAX_VARIABLES}. "
            "Give a row for each time and a column for each variable: transpose it, or choose some columns."
        )
    given = x if isinstance(x, pd.DataFrame) else pd.DataFrame(dict(enumerate(np.asanyarray(x).T)))
    columns = [_as_variable(name, column, min_length) for name, column in given.items()]
    values = np.column_stack(columns)
    values[np.isnan(values).any(axis=1)] = np.nan
    table = pd.DataFrame(values, columns[0].index, given.columns)
    for name, column in table.items():  # the others' gaps may have left it too little
        _as_variable(name, column.reset_index(drop=True), min_length)
    table.attrs = {name: value for name, value in given.attrs.items() if name == "samples_per_second"}
    return table


def variables_and_units(x: TableLike, *, min_length: int = 2) -> tuple[Floats, Units]:
    """`values_and_units`, for one variable or a table of several."""
    variables = as_variables(x, min_length=min_length)
    return variables.to_numpy(copy=True), Units.of(variables)


def standardised(values: Floats) -> Floats:
    """Shift and scale each variable to zero mean and unit variance, leaving gaps in place."""
    raised = values - np.nanmin(values, axis=0)  # exact for whole numbers, so that a large offset leaves no trace
    centred = raised - np.nanmean(raised, axis=0)
    return centred / np.nanstd(centred, axis=0)


def normal_scores(values: Floats) -> Floats:
    """Each value's rank as a quantile of the normal law, which undoes any monotonic distortion. Ties stay tied."""
    ranks = np.array([pd.Series(one).rank() for one in by_variable(values)])
    return ndtri(ranks / (np.count_nonzero(~np.isnan(ranks[0])) + 1)).T.reshape(values.shape)


def by_variable(values: Floats) -> Floats:
    """A contiguous row for each variable, of a series or of a table."""
    return np.ascontiguousarray(values.reshape(len(values), -1).T)


def _shape(x: Any) -> tuple[int, ...]:
    try:
        return np.shape(x) if hasattr(x, "shape") or np.ndim(x[0]) else ()
    except (ValueError, TypeError, LookupError):  # `as_series` names the fault
        return ()


def _as_variable(name: Any, column: pd.Series, min_length: int) -> pd.Series:
    try:
        series = as_series(column, min_length=min_length)
    except InputError as error:
        raise InputError(f"Column {name!r}: {error}") from None
    steps = series.diff().dropna()
    if len(steps) > 1 and steps.min() > 0 and steps.std() < 0.01 * steps.mean():
        raise InputError(f"Column {name!r} rises evenly, like a clock. Make it the index, or leave it out.")
    return series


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

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaoslib import InputError, settings
from chaoslib.series.gate import as_series, as_values


@pytest.mark.parametrize(
    "x",
    [
        [1, None, 3],
        (1.0, np.nan, 3.0),
        np.ma.array([1, -999, 3], mask=[0, 1, 0]),
        pd.Series([1, pd.NA, 3], dtype="Int16"),
        pd.DataFrame({"flow": [1, np.nan, 3]}),
        np.array([[1], [np.nan], [3]], dtype=np.float32),
    ],
)
def test_every_container_gives_the_same_floats(x):
    np.testing.assert_array_equal(as_values(x), [1, np.nan, 3])


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([], "0 measured values"),
        ([np.nan] * 5, "0 measured values"),
        ([2, 2, 2], "constant at 2"),
        ([1, np.inf, 2], "infinite at 1"),
        ([1, 1e200], "Rescale"),
        (["1", "Ice"], "not a real number"),
        ([1j, 2], "not a real number"),
        (np.ones((3, 2)), r"shape \(3, 2\)"),
        ([[1], [1, 2]], "unequal length"),
        (pd.DataFrame({"a": [1, 2], "b": [3, 4]}), "Pass one column"),
        (pd.Series(pd.date_range("2000", periods=3)), "not a real number"),
        ("flow.csv", "not str"),
        ({1, 2}, "not set"),
        (pd.Series([1, 2, 3], pd.to_datetime(["2000-01-01", "2000-01-01", "2000-01-02"])), "different values"),
        (pd.Series([1, 2, 3], pd.to_datetime(["2000-01-01", None, "2000-01-02"])), "missing date"),
        (pd.Series([1, 2, 3], pd.to_datetime([0, 810, 1700], unit="ms")), "not evenly spaced"),
        (pd.Series([1, 2, 3], pd.to_datetime([0, 1, 10**9], unit="s")), "mistyped date"),
    ],
)
def test_bad_input_names_its_cause(x, message):
    with pytest.raises(InputError, match=message):
        as_series(x)


INDEXES = {
    "days": pd.date_range("2000-02-20", periods=40),
    "local days over a clock change": pd.date_range("2021-03-10", periods=40, tz="Europe/Paris"),
    "local hours over a clock change": pd.date_range("2021-10-30 12:00", periods=40, freq="h", tz="Europe/Paris"),
    "weeks": pd.date_range("2000", periods=40, freq="W"),
    "month starts": pd.date_range("2000", periods=40, freq="MS"),
    "month ends": pd.date_range("2000", periods=40, freq="ME"),
    "mid-month": pd.date_range("2000", periods=40, freq="MS") + pd.Timedelta(days=14),
    "years": pd.date_range("1960", periods=40, freq="YS"),
    "periods": pd.period_range("2000-01", periods=40, freq="M"),
    "durations": pd.timedelta_range(0, periods=40, freq="15625us"),
    "numbers": pd.Index(np.arange(1900, 1980, 2)),
    "seconds": pd.Index(np.arange(40) * 0.01),
}


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
@given(absent=st.sets(st.integers(1, 38), max_size=10))
def test_time_never_closes_over_absent_rows(index, absent):
    whole = pd.Series(np.arange(40.0), index)
    result = as_series(whole.drop(index[sorted(absent)]))
    np.testing.assert_array_equal(result, whole.mask(whole.isin(absent)))
    assert result.index[-1] == index[-1]


def test_dates_are_sorted_and_equal_repeats_merged():
    days = [datetime.date(2000, 1, day) for day in (4, 1, 2, 1)]
    np.testing.assert_array_equal(as_values(pd.Series([4, 1, 2, 1], days)), [1, 2, np.nan, 4])


def test_labels_that_are_not_times_keep_the_order_of_the_rows():
    for labels in (["b", "a", "c"], [7, 2, 5], [0.0, 0.81, 1.7]):
        np.testing.assert_array_equal(as_values(pd.Series([1, 2, 3], labels)), [1, 2, 3])


@pytest.mark.parametrize("value", [0, 2.5, True, "3", None, np.nan])
def test_a_whole_number_is_nothing_else(value):
    with pytest.raises(InputError, match="dim must be a whole number"):
        settings.whole("dim", value)

import pytest

import chaoslib as cl


@pytest.mark.parametrize(
    ("name", "length", "first", "mean"),
    [
        ("eagle_creek", 3652, "2001-01-01", 1.3264),
        ("sunspots", 309, "1700-01-01", 49.752),
        ("nile", 100, "1871-01-01", 919.35),
        ("el_nino", 732, "1950-01-01", 23.093),
        ("soyang", 15990, "1974-01-01", None),
    ],
)
def test_dated_records(name, length, first, mean):
    record = cl.datasets.load(name)
    assert (len(record), f"{record.index[0]:%F}") == (length, first)
    assert mean is None or record.mean() == pytest.approx(mean, rel=1e-4)


def test_every_bundled_record_loads_with_a_unit():
    lengths = {name: len(cl.datasets.load(name)) for name in cl.datasets.catalogue().query("bundled").index}
    assert (lengths["laser"], lengths["pulse"]) == (10093, 2483)
    assert cl.datasets.load("pulse").attrs["samples_per_second"] == 100


def test_st_johns_keeps_its_gap_and_its_backward_flows():
    flow = cl.datasets.load("USGS-02232400", start=1990, end=2024)
    assert (len(flow), flow.isna().sum(), (flow <= 0).sum()) == (12784, 109, 192)


def test_a_period_includes_both_ends():
    assert len(cl.datasets.load("eagle_creek", start=2004, end="2004-02")) == 60


@pytest.mark.parametrize(
    ("name", "period", "message"),
    [
        ("USGS-../x", {}, "No record is called"),
        ("laser", {"start": 2000}, "has no dates"),
        ("nile", {"start": 1990}, "runs from 1871"),
        ("nile", {"start": "01/02/1900"}, "must be a year"),
        ("nile", {"start": 1950, "end": 1900}, "Swap"),
    ],
)
def test_bad_requests(name, period, message):
    with pytest.raises(cl.InputError, match=message):
        cl.datasets.load(name, **period)

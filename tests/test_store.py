import datetime
import functools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import noise

import chaoslib as cl
from chaoslib.store import long_runs


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CHAOSLIB_CACHE", str(tmp_path_factory.mktemp("cache")))


def stored(folder, table, settings=None):
    return cl.store.read_result(cl.store.write_result(folder / "table.json", table, settings or {}, overwrite=True))


def test_a_checkpoint_is_reused_only_for_the_same_settings_and_data():
    calls = []

    def run(seed, data):
        return cl.store.checkpoint(
            "test", lambda: calls.append(1) or {"n": len(calls)}, settings={"seed": seed}, data=[data]
        )

    assert [run(*given)["n"] for given in [(0, [1.0]), (0, [1.0]), (1, [1.0]), (0, [2.0]), (0, [1.0])]] == [
        1,
        1,
        2,
        3,
        1,
    ]


def test_a_stored_table_comes_back_with_its_settings_and_versions(tmp_path):
    table = pd.DataFrame({"gauge": ["02232400", "=1"], "skill": [0.25, float("nan")]})
    back = cl.store.read_result(cl.store.write_result(tmp_path / "table.json", table, {"seeds": [0, 1]}))
    assert back.table.equals(table)
    assert back.settings == {"seeds": [0, 1]}
    assert back.versions["pandas"] == pd.__version__


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    path = cl.store.write_result(tmp_path / "table.json", pd.DataFrame({"a": [1]}), {})

    def fill_the_disk(self, text, **options):
        self.write_bytes(text[:10].encode())
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        cl.store.write_result(path, pd.DataFrame({"a": [2]}), {}, overwrite=True)
    assert cl.store.read_result(path).table["a"].tolist() == [1]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2000-01-01", periods=300),
        pd.date_range("2021-03-18", periods=300, freq="h", tz="Europe/Paris"),
        pd.date_range("2000", periods=300, freq="15625001ns"),
        pd.period_range("1990-01", periods=300, freq="M"),
        pd.timedelta_range(0, periods=300, freq="4ms"),
        pd.RangeIndex(300),
    ],
    ids=lambda index: str(index.dtype),
)
def test_the_librarys_own_tables_come_back_whole(index, tmp_path):
    x = pd.Series(noise(300), index)
    test, outlook = cl.backtest(x, leads=2, models="climatology"), cl.forecast(x, leads=(1, 9), model="climatology")
    for table in (
        test.forecasts,
        test.scores,
        outlook.forecasts,
        outlook.quantiles,
        cl.screen(x).stretches,
        x.to_frame("x"),
    ):
        back = stored(tmp_path, table, test.settings)
        pd.testing.assert_frame_equal(
            back.table,
            table,
            check_freq=False,
            check_names=False,
            check_exact=True,
            check_column_type=False,
            check_dtype=len(table) > 0,
        )
    assert back.settings["trained_until"] == test.settings["trained_until"]


def test_an_index_of_two_levels_is_kept(tmp_path):
    orders = cl.arma_orders(noise(200), max_p=1, max_q=1)
    pd.testing.assert_frame_equal(stored(tmp_path, orders).table, orders)


@given(st.lists(st.floats(), min_size=1, max_size=5))
def test_any_floats_come_back_from_strict_json(tmp_path_factory, values):
    folder, table = tmp_path_factory.getbasetemp(), pd.DataFrame({"value": values, "curve": [values] * len(values)})
    back = stored(folder, table, {"radii": np.array(values), "day": datetime.date(2000, 1, 2), "file": Path("a")})
    np.testing.assert_array_equal([back.table["value"], back.table["curve"][0], back.settings["radii"]], [values] * 3)
    assert (back.settings["day"], back.settings["file"]) == (datetime.date(2000, 1, 2), "a")
    json.loads((folder / "table.json").read_text(), parse_constant=pytest.fail)


def test_what_cannot_be_stored_whole_is_refused(tmp_path):
    for table, message in [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "Two columns"),
        (pd.DataFrame({"a": [print]}), "cannot be stored"),
    ]:
        with pytest.raises(cl.InputError, match=message):
            stored(tmp_path, table)
    assert not list(tmp_path.iterdir())


def test_a_table_of_version_1_opens(tmp_path):
    (tmp_path / "old.json").write_text(
        '{"format": "chaoslib-results", "version": 1, "date": "2027-01-02", "settings": {"seeds":[0,1]},'
        '"versions": {"python":"3.11.7"}, "rows": [{"a":1,"b":null,"c":{"$float":"text"}},{"a":2,"b":0.5,"c":"x"}]}'
    )
    back = cl.store.read_result(tmp_path / "old.json")
    assert back.table.equals(pd.DataFrame({"a": [1, 2], "b": [np.nan, 0.5], "c": [{"$float": "text"}, "x"]}))
    assert back.settings == {"seeds": [0, 1]}


def test_a_checkpoint_keeps_nan_infinity_and_dates_and_outlives_damage():
    calls, made = [], {"skill": np.nan, "curve": np.array([np.inf, 1]), "origin": pd.Timestamp("2000-01-02")}

    def run():
        return cl.store.checkpoint("odd", lambda: calls.append(1) or made, settings={"radius": np.inf})

    for found in (run(), run()):
        np.testing.assert_equal(found, made)
    assert len(calls) == 1
    next(cl.paths.cache().rglob("*.json")).write_text("")
    np.testing.assert_equal(run(), made)


METHOD = """
import functools
import numpy as np, pandas as pd
SCALE, weights, table = 2, [1, 2], pd.DataFrame({"a": [1.0, 2.0]})
class Model:
    def gain(self): return 1
@functools.cache
def helper(x): return x + 1
STEPS = {"last": lambda x: x * 10}
def work(offset, power=1):
    calls.append(1)
    total = helper(SCALE) * sum(w**power for w in weights) + offset + table["a"].sum() + Model().gain()
    return {"n": STEPS["last"](total)}
compute = functools.partial(work, 5)
"""


@pytest.mark.parametrize(
    "edit",
    [
        "x + 1|x + 2",
        "= 2,|= 3,",
        "[1, 2]|[1, 3]",
        "2.0|3.0",
        "x * 10|x * 11",
        "power=1|power=2",
        "work, 5|work, 6",
        "return 1|return 2",
        "+ offset|- offset",
    ],
)
def test_a_checkpoint_goes_stale_with_any_part_of_its_method(edit):
    calls = []

    def run(source):
        notebook = {"__name__": "__main__", "calls": calls}
        exec(source, notebook)
        return cl.store.checkpoint("method", notebook["compute"], settings={})["n"]

    assert run(METHOD) == run("# a comment\nunrelated = 1" + METHOD) == 180
    assert len(calls) == 1
    assert run(METHOD.replace(*edit.split("|"))) != 180


def test_a_checkpoint_goes_stale_with_chaoslib_and_with_the_labels_of_its_data(monkeypatch):
    calls = []
    run = functools.partial(cl.store.checkpoint, "own", lambda: calls.append(1) or {}, settings={})
    for start in ("2000", "2000", "2001"):
        run(data=[pd.Series([1.0, 2.0], pd.date_range(start, periods=2)), None])
    assert len(calls) == 2
    run()
    monkeypatch.setattr(long_runs, "own_fingerprint", lambda: "another")
    run()
    assert len(calls) == 4


def test_a_checkpoint_resumes_in_a_new_process():
    script = f"""{METHOD}
import chaoslib as cl
from sklearn.linear_model import Ridge
calls, models = [], {{"ridge": Ridge(), "arma": cl.forecasters.Arma((1, 0)), "names": {{"a", "b", "c"}}}}
cl.store.checkpoint("again", lambda: models and compute(), settings={{}}, data=[cl.datasets.load("eagle_creek")])
print(len(calls))"""
    assert [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)] == ["1\n", "0\n"]


def test_a_published_table_stands_only_for_its_own_settings():
    published = cl.store.published("lstm")
    same = published.settings | {"seeds": tuple(published.settings["seeds"])}
    assert cl.store.long_run("lstm", pytest.fail, rerun=False, **same).table.equals(published.table)
    for changed, message in [({"epochs": 5}, "epochs=1000, not epochs=5"), ({"noise": 0.1}, "no noise")]:
        with pytest.raises(cl.InputError, match=message):
            cl.store.long_run("lstm", pytest.fail, rerun=False, **same | changed)
    assert (
        cl.store.long_run("lstm", lambda epochs: pd.DataFrame({"a": [epochs]}), rerun=True, epochs=5).table["a"][0] == 5
    )


def test_a_cache_that_cannot_be_written_is_noticed_before_the_work(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CHAOSLIB_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(cl.InputError, match="CHAOSLIB_CACHE"):
        cl.store.checkpoint("name", pytest.fail, settings={})

import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from reference import start_command, wait_until
from typer.testing import CliRunner

import chaoslib as cl
from chaoslib.commands.cli import app
from chaoslib.commands.grids import read_grid
from chaoslib.commands.runs import usable_cores

DEFAULTS = {"gauge": "", "seed": 0, "rate": 1.0, "fast": False, "units": [8]}
PRELUDE = """
import time
from pathlib import Path
import pandas as pd
import chaoslib as cl
def keep(**row):
    cl.store.keep("results", pd.DataFrame([row]))
"""
BODY = """
import os, pathlib, time
import pandas as pd
from chaoslib import store
(pathlib.Path(os.environ["STARTS"]) / f"{os.getpid()} {os.getppid()}").touch()
time.sleep(pause)
text = pathlib.Path(source).read_text()
assert text != "bad", "a bad file"
row = {"text": text, "seen": os.path.abspath(source), "threads": os.environ["OMP_NUM_THREADS"]}
store.keep("results", pd.DataFrame([row]))
"""


@pytest.fixture
def grid(tmp_path):
    def read(text):
        (tmp_path / "grid.yml").write_text(text)
        return read_grid(tmp_path / "grid.yml", DEFAULTS)

    return read


def test_values_take_their_parameters_types_and_gauges_keep_their_zeros(grid):
    runs = grid("gauge: [02232400, no]\nseed: [1, 2]\nrate: 3\nfast: false\nunits: [[8, 16]]")
    assert len(runs) == 4
    assert json.dumps(runs[0]) == '{"gauge": "02232400", "seed": 1, "rate": 3.0, "fast": false, "units": [8, 16]}'
    assert runs[-1]["gauge"] == "no"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead: [1]", "Did you mean seed"),
        ("seed: [1, 1.5]", "like 0, not '1.5'"),
        ("seed: 010", "not '010'"),
        ("fast: maybe", "like False"),
        ("units: [8, 16]", "list of lists"),
        ("seed: []", "no values"),
        ("seed: 1\nseed: 2", "twice"),
        ("gauge: {files: '*.none'}", "No file matches"),
        ("gauge: {files: '~no such user*.csv'}", "No file matches"),
        ("gauge: *.csv", "not valid YAML"),
        ("- 1", "must give each parameter"),
        (f"seed: {list(range(200))}\nrate: {list(range(200))}", "40,000 combinations"),
    ],
)
def test_a_bad_grid_is_refused(grid, text, message):
    with pytest.raises(cl.InputError, match=message):
        grid(text)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A notebook that reads a file, and a function that starts a sweep of it over files with the given texts."""
    home = tmp_path / "client {x}"
    (home / "in").mkdir(parents=True)
    (tmp_path / "starts").mkdir()
    monkeypatch.setenv("STARTS", str(tmp_path / "starts"))
    cells = [new_code_cell("source = ''\npause = 0.0", metadata={"tags": ["parameters"]}), new_code_cell(BODY)]
    nbformat.write(new_notebook(cells=cells), home / "read.ipynb")

    def start(texts, *options, pause=0):
        for number, text in enumerate(texts):
            (home / "in" / f"{number}.txt").write_text(text)
        (home / "grid.yml").write_text(f"source: {{files: 'in/*.txt'}}\npause: {pause}")
        command = [sys.executable, "-m", "chaoslib", "sweep", "read.ipynb", "--grid", "grid.yml", *options]
        return start_command(command, home)

    start.out, start.starts = home / "sweep", lambda: [path.name for path in (tmp_path / "starts").iterdir()]
    return start


def test_one_failure_does_not_stop_the_rest_and_only_changed_inputs_are_redone(project):
    assert project(["=1+1", "bad", "007"]).wait(120) == 1
    with (project.out / "results.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert [(row["status"], row["text"]) for row in rows] == [("done", "'=1+1"), ("failed", ""), ("done", "007")]
    assert "a bad file" in rows[1]["error"]
    assert project(["=1+1", "mended", "007"]).wait(120) == 0
    assert len(project.starts()) == 4
    assert cl.store.read_result(project.out / "results.json").table["text"].tolist() == ["=1+1", "mended", "007"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_sweep_resumes(project, how):
    first = project("abc", "--jobs", "1")
    wait_until(lambda: list(project.out.glob("runs/*/outcome.json")))
    os.killpg(first.pid, how)
    said = first.communicate(timeout=60)[1]
    assert how == signal.SIGKILL or (first.returncode, "Traceback" in said, "resumes" in said) == (130, False, True)
    assert "1 of them already done" in project("abc").communicate(timeout=120)[0]
    assert cl.store.read_result(project.out / "results.json").table["text"].tolist() == list("abc")


@pytest.fixture
def cluster(tmp_path, project, monkeypatch):
    """The address of a scheduler, and its process and those of two workers of two threads each."""
    pytest.importorskip("distributed")
    for name, time in {"TIMEOUT": "10s", "VALIDATION_INTERVAL": "1s"}.items():  # frees a killed worker's cores sooner
        monkeypatch.setenv(f"DASK_DISTRIBUTED__SCHEDULER__LOCKS__LEASE_{name}", time)
    dask, contact = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        str(contact),
    ]
    commands = [["scheduler", "--port", "0", *local], *[["worker", "--no-nanny", "--nthreads", "2", *local]] * 2]
    started = [subprocess.Popen([*dask, *command], cwd=tmp_path, stderr=subprocess.DEVNULL) for command in commands]
    try:
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        yield json.loads(contact.read_text())["address"], started
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_without_the_clients_files_survives_a_killed_worker(project, cluster):
    address, processes = cluster
    sweep = project("abcd", "--scheduler", address, pause=1)
    wait_until(project.starts)
    os.kill(int(project.starts()[0].split()[1]), signal.SIGKILL)  # the worker that runs the first kernel
    assert sweep.wait(180) == 0
    assert [process.poll() for process in processes].count(-signal.SIGKILL) == 1
    table = cl.store.read_result(project.out / "results.json").table
    assert table["text"].tolist() == list("abcd")
    assert all("chaoslib-run-" in path for path in table["seen"])
    assert table["threads"].astype(int).max() <= usable_cores()


@pytest.fixture
def sweep(tmp_path, monkeypatch):
    """A function that sweeps a notebook of the given cells over a grid, and returns what it said and its table."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")

    def run(parameters, body, grid, *options):
        cells = [
            new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            new_code_cell(PRELUDE + body),
            new_code_cell("pass"),
        ]
        nbformat.write(new_notebook(cells=cells), "../own.ipynb")
        Path("../grid.yml").write_text(grid)
        done = CliRunner().invoke(app, ["sweep", "../own.ipynb", "--grid", "../grid.yml", *options])
        if isinstance(done.exception, cl.InputError):
            raise done.exception
        return done.stdout, cl.store.read_result("sweep/results.json").table

    return run


def write_files(contents):
    for name, text in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_nested_folders_wfdb_segments_and_windows_paths_reach_a_worker_whole(sweep, cluster, tmp_path):
    wfdb = pytest.importorskip("wfdb")
    write_files({"in/in/deep/a.txt": "deep", "other/b.txt": "beside", tmp_path / "far" / "c.txt": "far"})
    write_files({"records/whole.hea": "# two parts\nwhole/2 1 64 100\none 50\ntwo 50\n"})
    for name, value in (("one", 1.0), ("two", 2.0)):
        wfdb.wrsamp(name, 64, ["mV"], ["ECG"], value * np.sin(np.arange(50))[:, None], fmt=["16"], write_dir="records")
    body = """
began = time.time()
time.sleep(1)
texts = [Path(folder, "in/deep/a.txt").read_text(), Path(file).read_text(), Path(unswept).read_text()]
keep(texts=texts, samples=len(cl.read_series(record)), began=began, ended=time.time())"""
    parameters = f"folder = ''\nfile = ''\nrecord = ''\nseed = 0\nunswept = {str(tmp_path / 'far' / 'c.txt')!r}"
    grid = "folder: in\nfile: other\\b.txt\nrecord: records/whole.hea\nseed: [0, 1, 2, 3]"
    table = sweep(parameters, body, grid, "--scheduler", cluster[0])[1]
    assert table[["error", "texts", "samples"]].to_numpy().tolist() == [["", ["deep", "beside", "far"], 100]] * 4
    at_once = [((table["began"] <= moment) & (moment < table["ended"])).sum() for moment in table["began"]]
    assert max(at_once) <= usable_cores()


def test_a_run_goes_stale_with_a_subfolder_a_default_file_or_chaoslib(sweep, monkeypatch):
    write_files({"deep/er/a.txt": "1", "../default.txt": "2"})
    Path("deep/circle").symlink_to(Path.cwd())
    body = "keep(text=Path(folder, 'deep/er/a.txt').read_text() + Path(other).read_text())"

    def run():
        said, table = sweep("folder = ''\nother = '../default.txt'", body, "folder: .")
        return "1 of them already done" in said, table["text"][0]

    assert [run(), run()] == [(False, "12"), (True, "12")]
    write_files({"deep/er/a.txt": "3"})
    assert run() == (False, "32")
    write_files({"../default.txt": "4"})
    assert run() == (False, "34")
    monkeypatch.setattr("chaoslib.commands.sweep.own_fingerprint", lambda: "another")
    assert run() == (False, "34")


def test_a_run_goes_stale_with_the_modules_that_it_imports(sweep):
    write_files({"mine.py": "from parts.size import SIZE", "parts/size.py": "SIZE = 1", "other.py": ""})
    arguments = "k = 0", "import os, mine\nkeep(size=mine.SIZE)", "k: 1"
    assert sweep(*arguments)[1]["size"][0] == 1
    write_files({"other.py": "unused = 1"})
    assert "1 of them already done" in sweep(*arguments)[0]
    write_files({"parts/size.py": "SIZE = 22"})
    assert sweep(*arguments)[1]["size"][0] == 22


def test_no_parameter_or_result_is_lost_to_a_name_that_is_taken(sweep):
    grid = "error: 0.5\nstatus: wet\nseconds: 7\nrun: 3\nparameter_run: 4"
    body = "keep(status='mine', result_status='also mine', day=pd.Timestamp('2000-01-02'), slope=float('inf'))"
    row = sweep("error = 0.0\nstatus = ''\nseconds = 0\nrun = 0\nparameter_run = 0", body, grid)[1].iloc[0].to_dict()
    expected = {"parameter_error": 0.5, "parameter_status": "wet", "parameter_seconds": 7, "parameter_run": 4}
    expected |= {
        "parameter_parameter_run": 3,
        "status": "done",
        "result_status": "also mine",
        "result_result_status": "mine",
    }
    assert row.items() >= (expected | {"day": pd.Timestamp("2000-01-02"), "slope": np.inf}).items()
    assert "1 of them" in sweep("error = 0.0\nstatus = ''\nseconds = 0\nrun = 0\nparameter_run = 0", body, grid)[0]


def test_a_damaged_run_is_redone(sweep):
    arguments = "k = 0", "keep(double=2 * k)", "k: [1, 2, 3, 4]"
    runs = [Path("sweep/runs", key) for key in sweep(*arguments)[1]["run"]]
    (runs[0] / "outcome.json").write_text("")
    (runs[1] / "tables" / "results.json").write_text("{")
    (runs[2] / "tables" / "results.json").unlink()
    said, table = sweep(*arguments)
    assert ("1 of them already done" in said, table["double"].tolist()) == (True, [2, 4, 6, 8])


def test_a_notebook_may_end_itself(sweep):
    body = "keep(double=2 * k)\nraise [SystemExit(0), SystemExit(1), KeyboardInterrupt()][k]"
    assert sweep("k = 0", body, "k: [0, 1, 2]")[1]["status"].tolist() == ["done", "failed", "failed"]


def test_a_table_that_a_sweep_did_not_leave_is_never_replaced(sweep):
    arguments = "k = 0", "keep(double=2 * k)", "k: [1]"
    for name in ("sweep/results.csv", "sweep/results.json"):
        write_files({name: "mine", "sweep/runs/monday.txt": ""})
        with pytest.raises(cl.InputError, match="would be overwritten"):
            sweep(*arguments)
        assert Path(name).read_text() == "mine"
        Path(name).unlink()
    sweep(*arguments)
    annotated = pd.read_csv("sweep/results.csv").assign(note="check this")
    annotated.to_csv("sweep/results.csv", index=False)
    with pytest.raises(cl.InputError, match="would be overwritten"):
        sweep(*arguments)


def test_the_tables_of_format_version_1_are_known_as_a_sweeps(sweep):
    rows = [
        {"k": 1, "run": "ab", "status": "done", "double": 2},
        {"k": 2, "run": "cd", "status": "failed", "double": None},
    ]
    earlier = {
        "format": "chaoslib-results",
        "version": 1,
        "date": "",
        "settings": {"notebook": "own.ipynb"},
        "versions": {},
    }
    text = '"k","run","status","double"\n1,"ab","done",2.0\n2,"cd","failed",""\n'
    write_files({"sweep/results.json": json.dumps(earlier | {"rows": rows}), "sweep/results.csv": text})
    assert sweep("k = 0", "keep(double=2 * k)", "k: [5]")[1]["double"].tolist() == [10]

import csv
import json
import os
import signal
import subprocess
import sys
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from reference import start_command

import chaoslib as cl
from chaoslib.commands.grids import read_grid
from chaoslib.commands.runs import usable_cores

DEFAULTS = {"gauge": "", "seed": 0, "rate": 1.0, "fast": False, "units": [8]}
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


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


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
    first.wait()
    assert "1 of them already done" in project("abc").communicate(timeout=120)[0]
    assert cl.store.read_result(project.out / "results.json").table["text"].tolist() == list("abc")


def test_a_cluster_without_the_clients_files_survives_a_killed_worker(project, tmp_path):
    pytest.importorskip("distributed")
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
    commands = [["scheduler", "--port", "0", *local], *[["worker", "--no-nanny", "--nthreads", "1", *local]] * 2]
    started = [subprocess.Popen([*dask, *command], cwd=tmp_path, stderr=subprocess.DEVNULL) for command in commands]
    try:
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        sweep = project("abcd", "--scheduler", json.loads(contact.read_text())["address"], pause=1)
        wait_until(project.starts)
        os.kill(int(project.starts()[0].split()[1]), signal.SIGKILL)  # the worker that runs the first kernel
        assert sweep.wait(180) == 0
        assert [process.poll() for process in started].count(-signal.SIGKILL) == 1
    finally:
        for process in started:
            process.kill()
            process.wait()
    table = cl.store.read_result(project.out / "results.json").table
    assert table["text"].tolist() == list("abcd")
    assert all("chaoslib-run-" in path for path in table["seen"])
    assert table["threads"].astype(int).max() <= usable_cores()

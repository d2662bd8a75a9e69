"""Run a notebook over a grid, resumably, and gather the results in one table."""

import csv
import json
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from chaoslib import settings, store
from chaoslib.commands import pools
from chaoslib.commands.execution import defaults
from chaoslib.commands.grids import read_grid
from chaoslib.commands.runs import Made, Run
from chaoslib.commands.study import find_notebooks
from chaoslib.errors import InputError
from chaoslib.series.documents import replacing

OUTCOME = "outcome.json"


def run_sweep(name: str, grid: Path, out: Path, jobs: int, scheduler: str) -> bool:
    """Whether every run succeeded."""
    notebook, jobs = _find(name), settings.whole("--jobs", jobs, least=0, most=4096)
    content = notebook.read_bytes()
    runs = [Run(notebook.name, content, parameters) for parameters in read_grid(grid, defaults(notebook))]
    by_key = {run.key(): run for run in runs}
    if not (out / "runs").is_dir() and (taken := sorted(out.glob("results.*"))):
        raise InputError(f"{taken[0]} was not made by a sweep, and would be overwritten. Choose another --out.")
    (out / "runs").mkdir(parents=True, exist_ok=True)

    todo = {key: run for key, run in by_key.items() if _outcome(out / "runs" / key)["status"] != "done"}
    print(f"{len(by_key)} runs, {len(by_key) - len(todo)} of them already done.", flush=True)
    if todo:
        finished = pools.on_cluster(todo, jobs, scheduler) if scheduler else pools.on_this_computer(todo, jobs)
        for key, made in tqdm(finished, total=len(todo), unit="run"):
            _save(out / "runs" / key, by_key[key], made)
            if made[0].status != "done":
                tqdm.write(f"{by_key[key].parameters} {made[0].status}: {made[0].cause}")

    table = pd.DataFrame([row for key, run in by_key.items() for row in _rows(out / "runs" / key, run)], dtype=object)
    store.write_result(out / "results.json", table, {"notebook": notebook.name}, overwrite=True)
    with replacing(out / "results.csv") as scratch:
        table.rename(columns=_inert).map(_inert).to_csv(scratch, index=False, quoting=csv.QUOTE_NONNUMERIC)
    unfinished = table.loc[table["status"] != "done", "run"].nunique()
    print(f"{len(by_key) - unfinished} done, {unfinished} not. See {out / 'results.csv'}")
    return not unfinished


def _find(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    found = find_notebooks([name])
    if len(found) > 1:
        raise InputError(f"{name!r} could be any of {', '.join(path.stem for path in found)}.")
    return found[0]


def _save(folder: Path, run: Run, made: Made) -> None:
    """The outcome goes last, so that a run counts as done only when all its files are there."""
    outcome, files = made
    for name, content in files.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
    row = {
        "status": outcome.status,
        "seconds": round(outcome.seconds, 1),
        "error": " ".join(filter(None, [outcome.cause, outcome.place and f"In {outcome.place}"])),
    }
    store.write_result(folder / OUTCOME, pd.DataFrame([row]), run.parameters, overwrite=True)


def _outcome(folder: Path) -> dict[str, Any]:
    if not (folder / OUTCOME).exists():
        return {"status": "unfinished"}
    return store.read_result(folder / OUTCOME).table.iloc[0].to_dict()


def _rows(folder: Path, run: Run) -> list[dict[str, Any]]:
    about = {**run.parameters, "run": folder.name, **_outcome(folder)}
    kept = folder / "tables" / "results.json"
    rows = store.read_result(kept).table.to_dict("records") if about["status"] == "done" and kept.exists() else []
    return [
        about | {f"result_{name}" if name in about else name: value for name, value in row.items()}
        for row in rows or [{}]
    ]


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    if isinstance(value, list | dict):
        return json.dumps(value)
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ")[:1] in tuple("=+-@\t\r") else value

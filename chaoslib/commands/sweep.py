"""Run a notebook over a grid, resumably."""

import contextlib
import shutil
from pathlib import Path

import nbformat
import pandas as pd
from tqdm import tqdm

from chaoslib import settings, store
from chaoslib.commands import pools, sweep_tables
from chaoslib.commands.execution import defaults
from chaoslib.commands.grids import read_grid
from chaoslib.commands.inputs import InputFiles, with_forward_slashes
from chaoslib.commands.runs import Made, Run
from chaoslib.commands.study import find_notebooks
from chaoslib.errors import InputError
from chaoslib.store.files import existing_file, replacing, require_writable
from chaoslib.store.fingerprints import fingerprint, own_fingerprint
from chaoslib.store.tables import index_as_columns

OUTCOME, KEPT = "outcome.json", "tables/results.json"


def run_sweep(name: str, grid: Path, out: Path, jobs: int, scheduler: str) -> bool:
    """Whether every run succeeded."""
    notebook, jobs = _find(name), settings.whole("--jobs", jobs, least=0, most=4096)
    content, given = notebook.read_bytes(), defaults(notebook)
    combinations = with_forward_slashes(read_grid(grid, given))
    require_writable(out)
    require_writable(out / "runs")
    sweep_tables.refuse_to_replace(out)

    code = [cell.source for cell in nbformat.read(notebook, 4).cells if cell.cell_type == "code"]
    method, inputs = fingerprint([own_fingerprint(), code]), InputFiles(code, given, out)
    runs = {fingerprint([method, sorted(one.items()), inputs.checksums(one)])[:16]: one for one in combinations}
    todo = {key: one for key, one in runs.items() if _read_run(out / "runs" / key)[0]["status"] != "done"}
    for parameters in todo.values() if scheduler else []:
        inputs.check_sendable(parameters)
    print(f"{len(runs)} runs, {len(runs) - len(todo)} of them already done.", flush=True)
    if todo:
        if scheduler:
            packed = ((key, Run(notebook.name, content, *inputs.packed(one))) for key, one in todo.items())
            finished = pools.on_cluster(packed, jobs, scheduler)
        else:
            finished = pools.on_this_computer(
                {key: Run(notebook.name, content, one) for key, one in todo.items()}, jobs
            )
        with contextlib.closing(finished):
            for key, made in tqdm(finished, total=len(todo), unit="run"):
                _save_run(out / "runs" / key, runs[key], made)
                if made[0].status != "done":
                    tqdm.write(f"{runs[key]} {made[0].status}: {made[0].cause}")

    gathered = [(one, *_read_run(out / "runs" / key)) for key, one in runs.items()]
    sweep_tables.write(out, notebook.name, gathered)
    unfinished = sum(outcome["status"] != "done" for _, outcome, _ in gathered)
    print(f"{len(runs) - unfinished} done, {unfinished} not. See {out / 'results.csv'}")
    return not unfinished


def _find(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    try:
        found = find_notebooks([name])
    except InputError:
        if name.endswith(".ipynb") or len(Path(name).parts) > 1:
            return existing_file(name)
        raise
    if len(found) > 1:
        raise InputError(f"{name!r} could be any of {', '.join(path.stem for path in found)}.")
    return found[0]


def _save_run(folder: Path, parameters: sweep_tables.Row, made: Made) -> None:
    """The outcome goes last, so that a run counts as done only when all its files are there."""
    outcome, files = made
    if folder.exists():  # what a failed attempt left must not pass for this one's
        shutil.rmtree(folder)
    for name, content in files.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
    row = {
        "status": outcome.status,
        "seconds": round(outcome.seconds, 1),
        "error": " ".join(filter(None, [outcome.cause, outcome.place and f"In {outcome.place}"])),
        "has_table": KEPT in files,
    }
    store.write_result(folder / OUTCOME, pd.DataFrame([row]), parameters, overwrite=True)


def _read_run(folder: Path) -> tuple[sweep_tables.Row, list[sweep_tables.Row]]:
    """How it went, and the rows that it kept. A run whose files are missing or damaged is unfinished."""
    try:
        outcome = store.read_result(folder / OUTCOME).table.to_dict("records")[0]
        has_rows = outcome.pop("has_table") and outcome["status"] == "done"
        rows = index_as_columns(store.read_result(folder / KEPT).table).to_dict("records") if has_rows else []
    except (InputError, LookupError):
        outcome, rows = {"status": "unfinished"}, []
    return {"run": folder.name, **outcome}, rows

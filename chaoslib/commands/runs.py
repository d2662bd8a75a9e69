"""One run of a sweep, in a form that can travel to a worker and back."""

import os
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chaoslib.commands.execution import Outcome, execute
from chaoslib.commands.inputs import Contents
from chaoslib.store.fingerprints import own_fingerprint

THREAD_VARIABLES = (
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)
Made = tuple[Outcome, dict[str, bytes]]


@dataclass(frozen=True)
class Run:
    """`inputs` holds the files that the parameters name, for a worker that cannot see them."""

    name: str
    notebook: bytes
    parameters: dict[str, Any]
    inputs: Contents = field(default_factory=dict)
    library: str = field(default_factory=own_fingerprint)


def perform(run: Run, threads: int, stop: threading.Event | None = None) -> Made:
    """Execute the notebook in a scratch folder, and return how it went and every file that it made."""
    if run.library != own_fingerprint():
        return Outcome("failed", 0.0, "The worker has another chaoslib. Install the same one on every machine."), {}
    try:
        with tempfile.TemporaryDirectory(prefix="chaoslib-run-") as scratch:
            return _perform_in(Path(scratch), run, threads, stop)
    except Exception as error:  # one run's trouble, such as a kernel that does not start, must not stop the others
        return failure(error)


def failure(error: Exception) -> Made:
    return Outcome("failed", 0.0, f"{type(error).__name__}: {error}"), {}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _perform_in(home: Path, run: Run, threads: int, stop: threading.Event | None) -> Made:
    working, out = home / "inputs", home / "out"
    for name, content in run.inputs.items():
        if content is None:
            (working / name).mkdir(parents=True, exist_ok=True)
        else:
            (working / name).parent.mkdir(parents=True, exist_ok=True)
            (working / name).write_bytes(content)
    (home / run.name).write_bytes(run.notebook)
    environment = {"CHAOSLIB_OUT": str(out), **dict.fromkeys(THREAD_VARIABLES, str(threads))}
    options: dict[str, Any] = {"progress": False, "folder": working if run.inputs else None, "stop": stop}
    outcome = execute(home / run.name, out / run.name, run.parameters, environment, **options)
    return outcome, {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}

"""Execute one notebook through papermill, and say how it went."""

import ast
import functools
import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError
from papermill.exceptions import PapermillExecutionError

from chaoslib.commands.jupyter_kernel import own_kernel
from chaoslib.errors import InputError
from chaoslib.store.files import replacing

SKIPPING_ERRORS = ("DataUnavailable", "NetworksUnavailable")


@dataclass(frozen=True)
class Outcome:
    status: str  # "done", "skipped" for want of a download or of TensorFlow, or "failed"
    seconds: float
    cause: str = ""
    place: str = ""
    bad_input: bool = False


def execute(
    notebook: Path,
    target: Path,
    parameters: Mapping[str, Any],
    environment: Mapping[str, str],
    *,
    progress: bool = True,
    folder: Path | None = None,
    stop: threading.Event | None = None,
) -> Outcome:
    """Run `notebook` in `folder`, in a fresh kernel of this Python. `target` gets the result, even if a cell fails.

    Ctrl-C, or `stop` from another thread, kills the kernel and raises KeyboardInterrupt, with `target` as it was.
    """
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    started, status, cause, place, bad_input = time.perf_counter(), "done", "", "", False
    with replacing(target) as scratch, own_kernel(environment) as kernel:
        work = functools.partial(
            papermill.execute_notebook,
            _without_templates(notebook),
            _without_templates(scratch),
            parameters=dict(parameters),
            kernel_name="python3",
            language="python",
            progress_bar=progress and {"desc": notebook.stem, "leave": False},
            resources={"metadata": {"path": folder and str(folder)}},  # `cwd` would move every thread
            kernel_manager_class=kernel.manager,
        )
        try:
            _interruptibly(work, kernel.kill, stop or threading.Event())
        except PapermillExecutionError as error:
            status = "skipped" if error.ename in SKIPPING_ERRORS else "failed"
            bad_input = error.ename in (*SKIPPING_ERRORS, "InputError")
            cause = error.evalue if bad_input else f"{error.ename}: {error.evalue}"
            place = f"cell [{error.exec_count}], which begins `{error.source.strip().splitlines()[0]}`"
        except DeadKernelError:
            status, cause = "failed", "The kernel died, perhaps for want of memory."
            code = [cell for cell in nbformat.read(scratch, as_version=4).cells if cell.cell_type == "code"]
            place = f"cell [{sum(cell.metadata.papermill.status != 'pending' for cell in code)}]"
    return Outcome(status, time.perf_counter() - started, cause, place, bad_input)


def _interruptibly(work: Callable[[], Any], kill: Callable[[], None], stop: threading.Event) -> None:
    """In the main thread papermill would swallow Ctrl-C, and return the notebook as if it had ended by itself."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        try:
            while wait([running], timeout=0.2).not_done:
                if stop.is_set():
                    raise KeyboardInterrupt
        except KeyboardInterrupt:
            while not running.done():  # the kernel may be yet to start
                kill()
                wait([running], timeout=0.1)
            raise
    running.result()


def _without_templates(path: Path) -> str:
    """papermill fills in anything between braces in a path."""
    return str(path.resolve()).replace("{", "{{").replace("}", "}}")


def defaults(notebook: Path) -> dict[str, Any]:
    """The literals in the notebook's `parameters` cell."""
    found = {}
    try:
        cells = [cell for cell in nbformat.read(notebook, 4).cells if "parameters" in cell.metadata.get("tags", [])]
        for statement in (statement for cell in cells for statement in ast.parse(cell.source).body):
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None:
                name = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
                found[ast.unparse(name)] = ast.literal_eval(statement.value)
    except (ValueError, SyntaxError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{notebook} is not a notebook whose `parameters` cell holds only literals.") from None
    return found

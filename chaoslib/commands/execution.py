"""Execute one notebook through papermill, and say how it went."""

import ast
import logging
import os
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import papermill
from ipykernel.kernelspec import make_ipkernel_cmd
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from papermill.exceptions import PapermillExecutionError

from chaoslib.errors import InputError
from chaoslib.series.documents import replacing


@dataclass(frozen=True)
class Outcome:
    status: str  # "done", "skipped" for want of a download, or "failed"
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
) -> Outcome:
    """Run `notebook` in `folder`, in a fresh kernel of this Python. `target` gets the result, even if a cell fails."""

    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    started, status, cause, place, bad_input = time.perf_counter(), "done", "", "", False
    with replacing(target) as scratch, tempfile.TemporaryDirectory() as sockets:
        try:
            papermill.execute_notebook(
                _without_templates(notebook),
                _without_templates(scratch),
                parameters=dict(parameters),
                kernel_name="python3",
                language="python",
                progress_bar=progress and {"desc": notebook.stem, "leave": False},
                resources={"metadata": {"path": folder and str(folder)}},  # `cwd` would move every thread
                kernel_manager_class=_kernel_manager(environment, Path(sockets)),
            )
        except PapermillExecutionError as error:
            status = "skipped" if error.ename == "DataUnavailable" else "failed"
            bad_input = error.ename in ("DataUnavailable", "InputError")
            cause = error.evalue if bad_input else f"{error.ename}: {error.evalue}"
            place = f"cell [{error.exec_count}], which begins `{error.source.strip().splitlines()[0]}`"
        except DeadKernelError:
            status, cause = "failed", "The kernel died, perhaps for want of memory."
            cells = nbformat.read(scratch, as_version=4).cells
            place = (
                "cell "
                f"[{sum(cell.cell_type == 'code' and cell.metadata.papermill.status != 'pending' for cell in cells)}]"
            )
        else:
            # papermill swallows Ctrl-C, and returns the notebook as far as it got.
            cells = nbformat.read(scratch, as_version=4).cells
            if any(cell.metadata.papermill.status != "completed" or _was_interrupted(cell) for cell in cells):
                raise KeyboardInterrupt
    return Outcome(status, time.perf_counter() - started, cause, place, bad_input)


def _kernel_manager(environment: Mapping[str, str], sockets: Path) -> type:
    class OwnPython(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # Kernels that start together can pick the same free TCP port.
            transport = "ipc" if os.name == "posix" else "tcp"
            super().__init__(transport=transport, connection_file=str(sockets / "kernel.json"), **options)

        @property
        def kernel_spec(self) -> KernelSpec:
            # An installed "python3" kernel may belong to another environment.
            command = make_ipkernel_cmd(extra_arguments=["--log-level=ERROR", "--HistoryManager.enabled=False"])
            literal = {name: value.replace("$", "$$") for name, value in environment.items()}
            return KernelSpec(argv=command, language="python", env=literal)

    return OwnPython


def _without_templates(path: Path) -> str:
    """papermill fills in anything between braces in a path."""
    return str(path.resolve()).replace("{", "{{").replace("}", "}}")


def _was_interrupted(cell: Any) -> bool:
    return any(output.get("ename") == "KeyboardInterrupt" for output in cell.get("outputs", []))


def defaults(notebook: Path) -> dict[str, Any]:
    """The literals in the notebook's `parameters` cell."""
    found = {}
    try:
        cells = [cell for cell in nbformat.read(notebook, 4).cells if "parameters" in cell.metadata.get("tags", [])]
        for statement in (statement for cell in cells for statement in ast.parse(cell.source).body):
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None:
                name = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
                found[ast.unparse(name)] = ast.literal_eval(statement.value)
    except (ValueError, SyntaxError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{notebook} is not a notebook whose `parameters` cell holds only literals.") from error
    return found

"""One run of a sweep, in a form that can travel to a worker and back."""

import dataclasses
import hashlib
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

import chaoslib
from chaoslib.commands.execution import Outcome, execute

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
    """`inputs` holds the content of the files that the parameters name, for a worker that cannot see them."""

    name: str
    notebook: bytes
    parameters: dict[str, Any]
    inputs: dict[str, dict[str, bytes]] = dataclasses.field(default_factory=dict)

    def input_files(self) -> dict[str, list[Path]]:
        found = {}
        for value in self.parameters.values():
            for text in value if isinstance(value, list) else [value]:
                # Unlike Path's methods, these bear text that is too long for a path.
                if isinstance(text, str) and os.path.isdir(text):  # noqa: PTH112
                    found[text] = sorted(path for path in Path(text).iterdir() if path.is_file())
                elif isinstance(text, str) and os.path.isfile(text):  # noqa: PTH113
                    partners = [
                        Path(text).with_suffix(suffix) for suffix in (".hea", ".dat") if text.endswith((".hea", ".dat"))
                    ]
                    found[text] = sorted({Path(text), *filter(Path.is_file, partners)})
        return found

    def key(self) -> str:
        """Changes with the notebook's code, the parameters, the content of the input files and chaoslib's version."""
        code = [cell.source for cell in nbformat.reads(self.notebook.decode(), 4).cells if cell.cell_type == "code"]
        digest = hashlib.sha256(json.dumps([chaoslib.__version__, code, self.parameters], sort_keys=True).encode())
        for path in (path for paths in self.input_files().values() for path in paths):
            with path.open("rb") as stream:
                digest.update(os.fsencode(path.name) + hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()[:16]

    def packed(self) -> "Run":
        inputs = {text: {path.name: path.read_bytes() for path in paths} for text, paths in self.input_files().items()}
        return dataclasses.replace(self, inputs=inputs)


def perform(run: Run, threads: int) -> Made:
    """Execute the notebook in a scratch folder, and return how it went and every file that it made."""
    with tempfile.TemporaryDirectory(prefix="chaoslib-run-") as scratch:
        home, places = Path(scratch), {}
        for number, (text, files) in enumerate(run.inputs.items()):
            (folder := home / "inputs" / str(number)).mkdir(parents=True)
            for name, content in files.items():
                (folder / name).write_bytes(content)
            places[text] = str(folder / Path(text).name if Path(text).name in files else folder)

        def placed(value: Any) -> Any:
            return [*map(placed, value)] if isinstance(value, list) else places.get(value, value)

        (home / run.name).write_bytes(run.notebook)
        environment = {"CHAOSLIB_OUT": str(home / "out"), **dict.fromkeys(THREAD_VARIABLES, str(threads))}
        parameters = {name: placed(value) for name, value in run.parameters.items()}
        outcome = execute(home / run.name, home / "out" / run.name, parameters, environment, progress=False)
        made = [path for path in (home / "out").rglob("*") if path.is_file()]
        return outcome, {path.relative_to(home / "out").as_posix(): path.read_bytes() for path in made}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

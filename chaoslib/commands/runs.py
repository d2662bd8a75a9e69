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
        values = [
            item for value in self.parameters.values() for item in (value if isinstance(value, list) else [value])
        ]
        return {text: files for text in values if isinstance(text, str) and (files := _files_named(text))}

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
        home = Path(scratch)
        places = {
            text: _unpack(text, files, home / "inputs", number)
            for number, (text, files) in enumerate(run.inputs.items())
        }

        def placed(value: Any) -> Any:
            return [*map(placed, value)] if isinstance(value, list) else places.get(value, value)

        (home / run.name).write_bytes(run.notebook)
        environment = {"CHAOSLIB_OUT": str(home / "out"), **dict.fromkeys(THREAD_VARIABLES, str(threads))}
        parameters, folder = (
            {name: placed(value) for name, value in run.parameters.items()},
            home / "inputs" if places else None,
        )
        outcome = execute(
            home / run.name, home / "out" / run.name, parameters, environment, progress=False, folder=folder
        )
        made = [path for path in (home / "out").rglob("*") if path.is_file()]
        return outcome, {path.relative_to(home / "out").as_posix(): path.read_bytes() for path in made}


def _files_named(text: str) -> list[Path]:
    """A file, with the other half of a WFDB record, or the files in a folder."""
    try:
        path = Path(text).expanduser()
        if text.strip("./~") and path.is_dir():
            return sorted(filter(Path.is_file, path.iterdir()))
        partners = [path.with_suffix(suffix) for suffix in (".hea", ".dat") if path.suffix in (".hea", ".dat")]
        return sorted(filter(Path.is_file, {path, *partners}))
    except (OSError, RuntimeError):  # text that cannot be a path
        return []


def _unpack(text: str, files: dict[str, bytes], working_folder: Path, number: int) -> str:
    """Write the files, and return the text that names them here.

    A relative path keeps its text, which may after all be a column's name that a file happens to share.
    """
    path = Path(text)
    if path.is_absolute() or ".." in path.parts or text.startswith("~"):
        text = str(path := Path(f"elsewhere-{number}") / path.name.replace("..", "parent"))
    folder = working_folder / (path.parent if path.name in files else path)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return text


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

"""Checkpoints of long runs, and the published tables that they end in."""

import datetime
import hashlib
import json
import platform
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import paths
from chaoslib.results import Result
from chaoslib.series.documents import read_document, write_document

FORMAT = "chaoslib-results"
RECORDED_LIBRARIES = {"numpy", "scipy", "pandas", "numba", "scikit-fuzzy", "statsmodels", "keras", "tensorflow"}


@dataclass(frozen=True, repr=False, eq=False)
class StoredResult(Result):
    """A table, with the settings and seeds that made it, the libraries' versions and the date."""

    table: pd.DataFrame
    settings: dict[str, Any]
    versions: dict[str, str]
    date: str


def checkpoint(
    name: str,
    compute: Callable[[], dict[str, Any]],
    *,
    settings: Mapping[str, Any],
    data: Iterable[Any] = (),
    resume: bool = True,
) -> dict[str, Any]:
    """Return `compute()`, or what it returned earlier for the same `name`, `settings` and arrays in `data`.

    Without `resume`, nothing is read or stored, so that one loop serves a live run and a long one.
    """
    if not resume:
        return compute()
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for array in map(np.asarray, data):
        digest.update(repr(array.shape).encode())
        digest.update(repr(array.tolist()).encode() if array.dtype == object else array.tobytes())
    path = paths.cache() / "checkpoints" / name / f"{digest.hexdigest()[:24]}.json"
    if not path.exists():
        write_document(path, FORMAT, _content([compute()], settings), overwrite=True)
    row: dict[str, Any] = read_document(path, FORMAT)["rows"][0]
    return row


def write_result(
    path: str | Path, table: pd.DataFrame, settings: Mapping[str, Any], *, overwrite: bool = False
) -> Path:
    """Store the columns of a table, with what is needed to repeat it (see docs/formats.md)."""
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return write_document(path, FORMAT, _content(rows, settings), overwrite=overwrite)


def read_result(path: str | Path) -> StoredResult:
    document = read_document(path, FORMAT)
    return StoredResult(pd.DataFrame(document["rows"]), document["settings"], document["versions"], document["date"])


def published(name: str) -> StoredResult:
    """A long run's table that ships with the project."""
    return read_result(paths.DATA / "results" / f"{name}.json")


def keep(name: str, table: pd.DataFrame) -> None:
    """Save a table beside the executed notebook, if a command runs it. A sweep gathers those named "results"."""
    if path := paths.output(f"tables/{name}.json"):
        write_result(path, table, {}, overwrite=True)


def long_run(name: str, compute: Callable[..., pd.DataFrame], *, rerun: bool, **settings: Any) -> StoredResult:
    """The published table `name` or, with `rerun`, a new one from `compute(**settings)`, saved for publication."""
    if not rerun:
        return published(name)
    path = paths.output(f"data/results/{name}.json") or paths.cache() / "results" / f"{name}.json"
    return read_result(write_result(path, compute(**settings), settings, overwrite=True))


def _content(rows: list[Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    installed = {package.name.replace("_", "-"): package.version for package in metadata.distributions()}
    versions = {name: installed[name] for name in sorted(installed) if name.removesuffix("-cpu") in RECORDED_LIBRARIES}
    return {
        "date": datetime.date.today().isoformat(),
        "settings": dict(settings),
        "versions": {"python": platform.python_version(), **versions},
        "rows": rows,
    }

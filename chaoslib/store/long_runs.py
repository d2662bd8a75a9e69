"""Checkpoints of long runs, and the published tables that they end in."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

from chaoslib import paths
from chaoslib.errors import InputError
from chaoslib.store.documents import read_document, write_document
from chaoslib.store.files import require_writable
from chaoslib.store.fingerprints import dependencies, fingerprint, library_versions, own_fingerprint
from chaoslib.store.tables import StoredResult, read_result, write_result
from chaoslib.store.values import decoded, encoded

FORMAT = "chaoslib-checkpoint"


def checkpoint(
    name: str,
    compute: Callable[[], dict[str, Any]],
    *,
    settings: Mapping[str, Any],
    data: Iterable[Any] = (),
    resume: bool = True,
) -> dict[str, Any]:
    """Return `compute()`, or what it returned earlier for the same `name`, `settings`, arrays in `data` and method.

    The method is the code of `compute` and of your functions that it calls, the variables that they read, chaoslib's
    code and the libraries' versions. Files that it opens are not seen, so pass their values as `data`. Without
    `resume`, nothing is read or stored, so that one loop serves a live run and a long one.
    """
    if not resume:
        return compute()
    key = fingerprint([sorted(encoded(settings).items()), list(data), own_fingerprint(), library_versions()])
    path, before = paths.cache() / "checkpoints" / name / f"{key}.json", dependencies(compute)
    with contextlib.suppress(InputError, KeyError):  # there is none, or it is damaged
        stored = read_document(path, FORMAT)
        if stored["method"].items() <= before.items():
            return decoded(stored["value"])
    require_writable(path.parent, paths.CACHE_REMEDY)
    value = encoded(compute())
    # What the run itself changed, such as a log, is no part of its method.
    method = dict(sorted(before.items() & dependencies(compute).items()))
    write_document(path, FORMAT, {"method": method, "value": value}, overwrite=True)
    return decoded(value)


def published(name: str) -> StoredResult:
    """A long run's table that ships with the project."""
    tables = {path.stem: path for path in sorted(paths.DATA.glob("results/*.json"))}
    if name not in tables:
        raise InputError(f"No table {name!r} is published in {paths.DATA / 'results'}, only {', '.join(tables)}.")
    return read_result(tables[name])


def long_run(name: str, compute: Callable[..., pd.DataFrame], *, rerun: bool, **settings: Any) -> StoredResult:
    """With `rerun`, a new table from `compute(**settings)`, saved for publication.

    Otherwise it is the published table `name`, which must have been made with those settings.
    """
    asked = encoded(settings)
    if rerun:
        path = paths.output(f"data/results/{name}.json") or paths.cache() / "results" / f"{name}.json"
        require_writable(path.parent, paths.CACHE_REMEDY)
        return read_result(write_result(path, compute(**settings), settings, overwrite=True))
    stored = published(name)
    made_with = encoded(stored.settings)
    for setting, value in asked.items():
        if setting not in made_with or made_with[setting] != value:
            was = f"{setting}={made_with[setting]}" if setting in made_with else f"no {setting}"
            raise InputError(
                f"The published table {name!r} was made with {was}, not {setting}={value}. "
                "Use its settings, or run it again with rerun=True (in a notebook, profile='paper')."
            )
    return stored

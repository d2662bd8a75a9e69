"""Tables of results, stored with what is needed to repeat them."""

import contextlib
import datetime
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import paths
from chaoslib.errors import InputError
from chaoslib.results.result import Result
from chaoslib.results.units import counted
from chaoslib.store.documents import read_document, write_document
from chaoslib.store.fingerprints import library_versions
from chaoslib.store.values import decoded, encoded

FORMAT = "chaoslib-results"


@dataclass(frozen=True, repr=False, eq=False)
class StoredResult(Result):
    """A table, with the settings and seeds that made it, the libraries' versions and the date."""

    table: pd.DataFrame
    settings: dict[str, Any]
    versions: dict[str, str]
    date: str

    drawn_by = "stored_columns"

    def answer(self) -> str:
        columns = ", ".join(map(str, self.table.columns))
        return f"A table of {counted(len(self.table), 'row')}, made on {self.date}, with the columns {columns}."

    def _notes(self) -> list[str]:
        return [
            f"{title}: {', '.join(f'{name}={value}' for name, value in listed.items())}."
            for title, listed in {"Settings": self.settings, "Versions": self.versions}.items()
            if listed
        ]


def write_result(
    path: str | Path, table: pd.DataFrame, settings: Mapping[str, Any], *, overwrite: bool = False
) -> Path:
    """Store a table, with its index unless that only numbers the rows (see docs/formats.md)."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Expected a DataFrame, not {type(table).__name__}. Pass a result's table, such as .scores.")
    flat = index_as_columns(table)
    keys = list(map(str, flat.columns))
    if len(set(keys)) < len(keys):
        raise InputError(f"Two columns are called {max(keys, key=keys.count)!r}. Rename one of them.")
    rows = flat.astype(object).where(flat.notna(), None).set_axis(keys, axis="columns").to_dict("records")
    content = {
        "date": datetime.date.today().isoformat(),
        "settings": settings,
        "versions": {"python": platform.python_version(), **library_versions()},
        "index": [] if flat is table else list(table.index.names),
        "columns": [{"name": name, "type": str(kind)} for name, kind in flat.dtypes.items()],
        "rows": rows,
    }
    return write_document(path, FORMAT, encoded(content), overwrite=overwrite)


def read_result(path: str | Path) -> StoredResult:
    document = read_document(path, FORMAT)
    try:
        stored = decoded(document) if document["version"] > 1 else document
        table = _typed_table(stored) if document["version"] > 1 else pd.DataFrame(stored["rows"])
        return StoredResult(table, dict(stored["settings"]), dict(stored["versions"]), stored["date"])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error!r}). Write the table again.") from None


def keep(name: str, table: pd.DataFrame) -> None:
    """Save a table beside the executed notebook, if a command runs it. A sweep gathers those named "results"."""
    if path := paths.output(f"tables/{name}.json"):
        write_result(path, table, {}, overwrite=True)


def index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The table itself, if its index only numbers the rows or repeats its columns."""
    numbered = table.index.dtype.kind in "iu" and table.index.name is None
    repeated = all(
        name in table.columns and np.array_equal(table.index.get_level_values(name), table[name])
        for name in table.index.names
    )
    return table if numbered or repeated else table.reset_index(allow_duplicates=True)


def _typed_table(stored: dict[str, Any]) -> pd.DataFrame:
    columns = {}
    for column in stored["columns"]:
        name = tuple(column["name"]) if isinstance(column["name"], list) else column["name"]
        cells = pd.Series([row[str(name)] for row in stored["rows"]], dtype=object)
        columns[name] = pd.Series(cells.tolist())
        if column["type"] != "object":
            with contextlib.suppress(TypeError, ValueError):  # the values are whole even if their type is unknown here
                columns[name] = cells.astype(column["type"])
    table, levels = pd.DataFrame(columns), stored["index"]
    return table.set_index(list(columns)[: len(levels)]).rename_axis(levels) if levels else table

"""Digests of code and of values, by which a stored result is known to be stale."""

import contextlib
import dataclasses
import dis
import functools
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import paths

LIBRARIES = ("keras", "numba", "numpy", "pandas", "scikit-fuzzy", "scikit-learn", "scipy", "statsmodels")
PACKAGE = Path(__file__).resolve().parents[1]


@functools.cache
def library_versions() -> dict[str, str]:
    versions = {}
    for name in (*LIBRARIES, "tensorflow", "tensorflow-cpu"):
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


@functools.cache
def own_fingerprint() -> str:
    """Changes with chaoslib's code, its model and its bundled records, whatever its version number says."""
    files = [*PACKAGE.rglob("*.py"), *paths.DATA.glob("models/*.json"), *paths.DATA.glob("records/*.csv")]
    ours = [path for path in files if ".ipynb_checkpoints" not in path.parts]
    return _hashed(sorted(_hashed(path.read_text(encoding="utf-8")) for path in ours))


def fingerprint(value: Any) -> str:
    return _Walk().digest(value)


def dependencies(function: Any) -> dict[str, str]:
    """A digest for the code of `function` and of each function of the user's that it calls, and for each value read."""
    walk = _Walk()
    walk.note("itself", function)
    return walk.found


class _Walk:
    """Installed libraries are known by name alone. Everything else is followed."""

    def __init__(self) -> None:
        self.found: dict[str, str] = {}
        self._owners: list[Any] = []
        self._open: set[int] = set()

    def note(self, name: str, value: Any) -> None:
        self.found[name] = self.digest(value)

    def digest(self, value: Any) -> str:
        if id(value) in self._open:  # it holds itself
            return ""
        self._open.add(id(value))
        described = self._described(value)
        self._open.remove(id(value))
        return _hashed(described)

    def _described(self, value: Any) -> Any:
        match value:
            case None | int() | float() | complex() | str() | bytes() | range() | Path():
                return value
            case np.ndarray() if value.dtype != object:
                return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).hexdigest()
            case pd.Series() | pd.DataFrame():
                labels = [np.asarray(axis) if axis.dtype.kind in "iuf" else list(axis.map(str)) for axis in value.axes]
                return self.digest([*labels, value.to_numpy()])
            case list() | tuple() | np.ndarray():
                return list(map(self.digest, value.tolist() if isinstance(value, np.ndarray) and value.ndim else value))
            case set() | frozenset():
                return sorted(map(self.digest, value))
            case dict():
                return self.digest(list(value.items()))
            case CodeType():
                return value.co_code, value.co_names, self.digest(value.co_consts)
            case ModuleType():
                return value.__name__ if _installed(value) else Path(str(value.__file__)).read_bytes()
            case functools.partial():
                return self._each(value, {"function": value.func, **dict(enumerate(value.args)), **value.keywords})
            case MethodType():
                return self._each(value, {"function": value.__func__, "self": value.__self__})
            case FunctionType() | type() if _installed(sys.modules.get(value.__module__)):
                return value.__module__, value.__qualname__
            case FunctionType():
                return self._each(value, {"its code": value.__code__, **_read_by(value)})
            case type():
                own = {
                    name: getattr(part, "__func__", getattr(part, "fget", part)) for name, part in vars(value).items()
                }
                parts = {name: part for name, part in own.items() if name[:2] != "__" or isinstance(part, FunctionType)}
                return self._each(value, {"its bases": value.__bases__, **parts})
        if isinstance(wrapped := getattr(value, "__wrapped__", None), FunctionType):  # cached or compiled
            return self.digest(wrapped)
        if dataclasses.is_dataclass(value):
            return self.digest([type(value), *(getattr(value, field.name) for field in dataclasses.fields(value))])
        return self.digest(type(value)), _state(value)

    def _each(self, owner: Any, parts: dict[Any, Any]) -> int:
        """Note each part of a function on its own, and stand for the function by its place in the walk."""
        for place, known in enumerate(self._owners):
            if known is owner:
                return place
        self._owners.append(owner)
        place = len(self._owners) - 1
        for name, part in parts.items():
            self.note(f"{place} {name}", part)
        return place


def _read_by(function: FunctionType) -> dict[str, Any]:
    """Its defaults, and the variables around it that it uses."""
    around = {
        name: function.__globals__[name] for name in _global_names(function.__code__) if name in function.__globals__
    }
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not assigned yet
            around[name] = cell.cell_contents
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return around | {f"default {place}": value for place, value in enumerate(defaults)}


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _global_names(instruction.argval)


def _installed(module: ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    homes = [PACKAGE, sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    return not file or any(Path(file).resolve().is_relative_to(Path(str(home)).resolve()) for home in homes)


def _state(value: Any) -> str:
    import joblib

    try:
        return joblib.hash(value)
    except Exception:  # such as an open file, whose state is no part of a method
        return ""


def _hashed(described: Any) -> str:
    return hashlib.sha256(repr(described).encode()).hexdigest()[:24]

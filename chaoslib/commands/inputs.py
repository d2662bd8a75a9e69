"""The files that a sweep's notebook names: their content decides whether a run is stale, and travels to workers."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from chaoslib.errors import InputError
from chaoslib.paths import in_full
from chaoslib.reading.binary import record_files
from chaoslib.store.files import checksum

MAX_FILES = 100_000
MAX_SENT_BYTES = 2_000_000_000
NOT_DATA = {".git", ".ipynb_checkpoints", ".venv", "__pycache__"}
PATH_PARAMETER = re.compile("dir|file|folder|path|root|source", re.IGNORECASE)
IMPORT = re.compile(r"^\s*(?:from +(\w+)|import +([^#\n]+))", re.MULTILINE)

Contents = dict[str, bytes | None]  # by path, with forward slashes; None for a folder


class InputFiles:
    """For a notebook with this `code` and these `defaults`, swept into `out`. Each file is found and hashed once."""

    def __init__(self, code: list[str], defaults: dict[str, Any], out: Path) -> None:
        self._modules, self._defaults, self._out = _own_modules(code), defaults, out.resolve()
        self._checksum, self._files = functools.cache(checksum), functools.cache(self._find)

    def checksums(self, parameters: dict[str, Any]) -> list[tuple[str, str, str]]:
        return [
            (text, name, self._checksum(file))
            for text in self._paths_among(parameters)
            for name, file in self._files(text).items()
        ]

    def check_sendable(self, parameters: dict[str, Any]) -> None:
        paths = self._paths_among(parameters)
        if (size := sum(file.stat().st_size for text in paths for file in self._files(text).values())) > MAX_SENT_BYTES:
            raise InputError(
                f"One run would send {size / 1e9:.1f} GB to its worker, and the limit is {MAX_SENT_BYTES / 1e9:g} GB. "
                f"Name single files in place of {', '.join(paths)}."
            )

    def packed(self, parameters: dict[str, Any]) -> tuple[dict[str, Any], Contents]:
        """The parameters as a worker needs them, and what to put in its working folder."""
        contents: Contents = {}
        moved = {}
        for number, text in enumerate(self._paths_among(parameters)):
            path = in_full(text)
            # A relative path keeps its text, which may after all be a column's name that a file happens to share.
            if path.anchor or ".." in path.parts:
                moved[text] = f"elsewhere-{number}/{path.resolve().name if path.is_dir() else path.name}"
            place = PurePosixPath(moved.get(text, path.as_posix()))
            home = place if path.is_dir() else place.parent
            contents |= {str(home): None} | {
                str(home / name): file.read_bytes() for name, file in self._files(text).items()
            }
        given = self._defaults | parameters
        placed = {name: _for_each_text(lambda text: moved.get(text, text), value) for name, value in given.items()}
        return {name: value for name, value in placed.items() if name in parameters or value != given[name]}, contents

    def _paths_among(self, parameters: dict[str, Any]) -> list[str]:
        texts = self._modules.copy()
        for name, value in (self._defaults | parameters).items():
            found: list[str] = []
            _for_each_text(found.append, value)
            # A lone dot or slash is more often a decimal mark or a separator than a folder.
            texts += [text for text in found if text.strip("./\\~ ") or (text.strip() and PATH_PARAMETER.search(name))]
        return [text for text in dict.fromkeys(texts) if _exists(text)]

    def _find(self, text: str) -> dict[str, Path]:
        """By their path from the named folder, or from the named file's."""
        path = in_full(text)
        if not path.is_dir():
            return {file.relative_to(path.parent).as_posix(): file for file in record_files(path)}
        files: dict[str, Path] = {}
        for file in self._walk(path, frozenset()):
            files[file.relative_to(path).as_posix()] = file
            if len(files) > MAX_FILES:
                raise InputError(
                    f"The folder {text} holds over {MAX_FILES:,} files, which is the limit. Name a part of it."
                )
        return files

    def _walk(self, folder: Path, above: frozenset[Path]) -> Iterator[Path]:
        """Links are followed, except round in a circle."""
        real = folder.resolve()
        if real in above or real == self._out / "runs" or not os.access(folder, os.R_OK | os.X_OK):
            return
        for entry in sorted(folder.iterdir()):
            if entry.is_dir() and entry.name not in NOT_DATA:
                yield from self._walk(entry, above | {real})
            elif entry.is_file() and os.access(entry, os.R_OK) and not (real == self._out and entry.stem == "results"):
                yield entry


def with_forward_slashes(value: Any) -> Any:
    """Every system reads those, so a path written on Windows holds on any client and any worker."""

    def portable(text: str) -> str:
        slashed = text.replace("\\", "/")
        is_own_name = os.sep == "/" and _exists(text)
        return slashed if text.strip("\\") and _exists(slashed) and not is_own_name else text

    return _for_each_text(portable, value)


def _own_modules(code: list[str]) -> list[str]:
    """The modules in the current folder that the code imports, and those that they import."""
    found, unread = [], code.copy()
    while unread:
        statements = " ".join(map("".join, IMPORT.findall(unread.pop())))
        for name in sorted(set(re.findall(r"\w+", statements)) - {"chaoslib"}):
            for module in filter(Path.is_file, [Path(f"{name}.py"), *Path(name).rglob("*.py")]):
                if module.as_posix() not in found:
                    found.append(module.as_posix())
                    unread.append(module.read_text(encoding="latin-1"))
    return found


def _for_each_text(change: Callable[[str], Any], value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_for_each_text(change, item) for item in value)
    if isinstance(value, dict):
        return {key: _for_each_text(change, item) for key, item in value.items()}
    return change(value) if isinstance(value, str) else value


def _exists(text: str) -> bool:
    return os.path.exists(in_full(text))  # noqa: PTH110  (this bears text that cannot be a path)

"""Where the notebooks, the bundled data and the user's caches are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries both folders inside the package; a checkout has them beside it.
_HOME = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent

NOTEBOOKS = _HOME / "notebooks"
DATA = _HOME / "data"
CACHE_REMEDY = "Set CHAOSLIB_CACHE to a folder that you can write in."


def in_full(path: str | os.PathLike[str]) -> Path:
    """With ~ spelt out. `Path.expanduser` fails on a name that merely begins with one."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def output(relative: str) -> Path | None:
    """Where a notebook saves a figure or a table: under CHAOSLIB_OUT, which the commands set. Otherwise nowhere."""
    if not (folder := os.environ.get("CHAOSLIB_OUT")):
        return None
    path = Path(folder) / relative
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def cache() -> Path:
    """The folder for downloads and checkpoints: CHAOSLIB_CACHE, or the system's cache folder."""
    return in_full(os.environ.get("CHAOSLIB_CACHE") or platformdirs.user_cache_dir("chaoslib"))

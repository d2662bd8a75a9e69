"""Files that are not bundled: taken from CHAOSLIB_DATA, else from the cache, else downloaded and checked."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from chaoslib import paths
from chaoslib.errors import DataUnavailable, InputError
from chaoslib.store.files import require_writable


def own_files(pattern: str) -> list[Path]:
    """The files that match `pattern` anywhere under the folder named by CHAOSLIB_DATA."""
    folder = os.environ.get("CHAOSLIB_DATA")
    if not folder:
        return []
    if not paths.in_full(folder).is_dir():
        raise InputError(f"CHAOSLIB_DATA is {folder!r}, which is not a folder. Correct it or unset it.")
    return sorted(paths.in_full(folder).rglob(pattern))


def check_can_download(what: str, remedy: str) -> None:
    if os.environ.get("CHAOSLIB_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        searched = " or ".join(filter(None, [os.environ.get("CHAOSLIB_DATA"), str(paths.cache() / "downloads")]))
        raise DataUnavailable(f"{what} is not in {searched}, and CHAOSLIB_OFFLINE forbids downloads. {remedy}")
    try:
        require_writable(paths.cache() / "downloads", paths.CACHE_REMEDY)
    except InputError as error:
        raise DataUnavailable(f"{what} has to be downloaded. {error}") from None


@dataclass(frozen=True)
class Download:
    filename: str
    url: str
    sha256: str

    def fetch(self) -> Path:
        """The path of a copy whose hash is right."""
        with warnings.catch_warnings(action="ignore"):  # in a notebook, its progress bar asks for ipywidgets
            import pooch

        own, cached = own_files(self.filename), paths.cache() / "downloads" / self.filename
        for path in [*own, cached]:
            if path.is_file() and pooch.file_hash(str(path)) == self.sha256:
                return path
        remedy = f"Get {self.url} and put it, unchanged, in the folder named by CHAOSLIB_DATA."
        if own:
            raise InputError(f"{own[0]} does not have the expected SHA256 hash. {remedy}")
        check_can_download(self.filename, remedy)
        try:
            return Path(pooch.retrieve(self.url, f"sha256:{self.sha256}", self.filename, cached.parent))
        except (OSError, ValueError) as error:  # a failed connection; a wrong hash
            raise DataUnavailable(f"Could not download {self.filename}. {remedy} The cause: {error}") from None

"""Find files, and write them so that an interruption never damages an earlier one."""

import hashlib
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chaoslib.errors import InputError
from chaoslib.paths import in_full


def existing_file(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not {type(path).__name__}.")
    file = in_full(path)
    if os.path.isdir(file):  # noqa: PTH112  (unlike Path's, these bear a name that is too long)
        raise InputError(f"{file} is a folder. Give the path of a file.")
    if not os.path.isfile(file):  # noqa: PTH113
        raise InputError(f"{not_found(file)} Check the name, or give the whole path.")
    return file


def not_found(file: Path) -> str:
    folder = file.parent.resolve()
    return f"There is no file {file.name!r} in {folder}."


def require_writable(folder: Path, remedy: str = "Choose another --out.") -> None:
    """Refuse before the work, without making the folder. Only a trial shows what a mount or an access list allows."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Nothing can be written in {folder.absolute()}: {error.strerror}. {remedy}") from None


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as stream:
            os.fsync(stream)  # or a power cut could leave the new name on an empty file
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)

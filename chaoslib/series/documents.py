"""Versioned JSON files, written so that an interruption never damages an earlier one."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chaoslib.errors import InputError

FORMAT_VERSIONS = {
    "chaoslib-subsequences": 1,
    "chaoslib-results": 1,
    "chaoslib-verdict": 1,
    "chaoslib-summary": 1,
    "chaoslib-classifier": 1,
}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_document(path: str | Path, kind: str, content: dict[str, Any], *, overwrite: bool) -> Path:
    path = Path(path)
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or pass overwrite=True.")
    fields = {"format": kind, "version": FORMAT_VERSIONS[kind], **content}
    body = ",\n".join(f"{_compact(name)}: {_one_record_a_line(value)}" for name, value in fields.items())
    with replacing(path) as scratch:
        scratch.write_text(f"{{\n{body}\n}}\n", encoding="utf-8")
    return path


def read_document(path: str | Path, kind: str) -> dict[str, Any]:
    try:
        document = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as a {kind} file: {error}") from error
    if not isinstance(document, dict) or document.get("format") != kind:
        raise InputError(f"{path} is not a {kind} file. Check the path.")
    if document.get("version") != FORMAT_VERSIONS[kind]:
        raise InputError(
            f"{path} has format version {document.get('version')!r} and this chaoslib reads version "
            f"{FORMAT_VERSIONS[kind]}. Upgrade chaoslib."
        )
    return document


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False, default=lambda numeric: numeric.tolist())


def _one_record_a_line(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(map(_compact, value)) + "\n]"
    return _compact(value)

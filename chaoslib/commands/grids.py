"""Read a sweep's grid, and check it against the notebook's parameters before anything runs."""

import difflib
import glob
import itertools
import math
import os
import re
from pathlib import Path
from typing import Any

import yaml

from chaoslib.errors import InputError
from chaoslib.paths import in_full
from chaoslib.store.files import existing_file

MAX_GRID_BYTES = 1_000_000
MAX_RUNS = 20_000
TRUTH = {"true": True, "yes": True, "false": False, "no": False}


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text, since YAML would read the gauge 02232400 as an octal number."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = [key.value for key, _ in node.value]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"The grid gives {repeated[0]} twice. List its values once.")
        return super().construct_mapping(node, deep)

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise InputError("The grid uses a YAML alias (*name). Write the values out, and put patterns in quotes.")
        return super().compose_node(parent, index)


def read_grid(path: Path, defaults: dict[str, Any]) -> list[dict[str, Any]]:
    """Every combination of the grid's values, each converted to the type of the notebook's default."""
    if (path := existing_file(path)).stat().st_size > MAX_GRID_BYTES:
        raise InputError(f"The grid {path} is over {MAX_GRID_BYTES / 1e6:g} MB, which is the limit. Split it.")
    try:
        grid = yaml.load(path.read_bytes(), _TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(grid, dict) or not grid:
        raise InputError(f"{path} must give each parameter its values, such as `seed: [0, 1, 2]`.")
    axes = {}
    for name, given in grid.items():
        if name not in defaults:
            hint = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name, defaults, 1))
            raise InputError(f"The notebook has no parameter {name!r}.{hint} It has: {', '.join(defaults) or 'none'}.")
        values = given if isinstance(given, list) else [given]
        if isinstance(given, dict):
            values = _files(name, given, path.parent)
        if not values:
            raise InputError(f"The grid gives {name} no values.")
        axes[name] = list(
            {repr(value): value for value in (_typed(name, text, defaults[name]) for text in values)}.values()
        )
    if (runs := math.prod(map(len, axes.values()))) > MAX_RUNS:
        raise InputError(f"The grid has {runs:,} combinations, and the limit is {MAX_RUNS:,}. Split it.")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _files(name: str, given: dict[str, Any], home: Path) -> list[str]:
    if list(given) != ["files"] or not isinstance(given["files"], str):
        raise InputError(f'{name} must be a value, a list of values, or a pattern such as {{files: "rivers/*.csv"}}.')
    pattern = os.path.expandvars(in_full(given["files"].replace("\\", "/")))
    for root in (Path(), home):
        matches = [root / match for match in sorted(glob.glob(pattern, root_dir=root, recursive=True))]  # noqa: PTH207
        if files := [str(match) for match in matches if match.is_file()]:
            return files
    raise InputError(f"No file matches {pattern!r}, in {Path.cwd()} or in the grid's folder, {home.resolve()}.")


def _typed(name: str, text: Any, default: Any) -> Any:
    if isinstance(default, list | tuple):
        if not isinstance(text, list):
            raise InputError(f"{name} takes a list, so its values are a list of lists, such as [{list(default)}].")
        return [_typed(name, item, default[0] if default else None) for item in text]
    if isinstance(text, str):
        if isinstance(default, str):
            return text
        if isinstance(default, bool | None) and text.lower() in TRUTH:
            return TRUTH[text.lower()]
        numeric = not isinstance(default, bool) and not re.match(r"[-+]?0\d", text)
        if numeric and re.fullmatch(r"[-+]?\d{1,30}", text):
            return float(text) if isinstance(default, float) else int(text)
        if numeric and not isinstance(default, int) and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
            return float(text)
        if default is None:
            return None if text.lower() in ("null", "none", "~") else text
    raise InputError(f"{name} takes values like {default!r}, not {text!r}.")

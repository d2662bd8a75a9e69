"""Execute the notebooks, and publish what they make."""

import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import nbformat

from chaoslib import paths, settings
from chaoslib.commands.execution import Outcome, defaults, execute
from chaoslib.errors import InputError
from chaoslib.store.files import replacing, require_writable

PROFILES = ("quick", "paper")
MARK = ".chaoslib-study"  # left first, since an interrupted study has saved figures but no notebook
SAVED_BY_NOTEBOOKS = (
    "summary.json",
    "tables/results.json",
    "figures/[0-9][0-9]_*.png",
    *(f"data/{folder}/*.json" for folder in ("models", "refined", "results")),
)


def find_notebooks(names: Sequence[str] = ()) -> list[Path]:
    """The study's notebooks whose names begin with one of `names`, or all of them."""
    every = sorted(paths.NOTEBOOKS.glob("[0-9]*.ipynb"))
    for name in names:
        if not any(path.name.startswith(name) for path in every):
            raise InputError(f"No notebook begins with {name!r}. There are: {', '.join(path.stem for path in every)}.")
    return [path for path in every if not names or path.name.startswith(tuple(names))]


def run_study(notebooks: Sequence[Path], out: Path, profile: str) -> dict[Path, Outcome]:
    """Write the executed notebooks, their figures and their tables under `out`. One failure does not stop the rest."""
    settings.choice("profile", profile, PROFILES)
    out = out.resolve()
    if (out / "notebooks").resolve() == paths.NOTEBOOKS:
        raise InputError(
            "That folder holds the project's own notebooks, which only `make publish` rewrites. Choose another."
        )
    for folder in (out, *(out / name for name in ("notebooks", "figures", "tables", "data"))):
        require_writable(folder)
    _refuse_to_replace(out, notebooks)
    out.mkdir(parents=True, exist_ok=True)
    (out / MARK).touch()
    outcomes = {}
    for number, notebook in enumerate(notebooks, 1):
        parameters = {"profile": profile} if profile != "quick" and "profile" in defaults(notebook) else {}
        target = out / "notebooks" / notebook.name
        outcome = outcomes[notebook] = execute(notebook, target, parameters, {"CHAOSLIB_OUT": str(out)})
        print(f"[{number}/{len(notebooks)}] {notebook.stem}: {outcome.status} in {outcome.seconds:.0f} s", flush=True)
        if outcome.status == "failed":
            print(f"    {notebook.name} failed in {outcome.place}. See {target}")
        if outcome.cause:
            print(f"    {outcome.cause}", flush=True)
    return outcomes


def _refuse_to_replace(out: Path, notebooks: Sequence[Path]) -> None:
    """A study replaces what an earlier one made, which is known by its mark or by the notebooks that it executed."""
    executed = [path for one in find_notebooks() if _made_by_a_study(path := out / "notebooks" / one.name)]
    others = [path for one in notebooks if (path := out / "notebooks" / one.name).exists() and path not in executed]
    if not executed and not (out / MARK).exists():
        others += [path for pattern in SAVED_BY_NOTEBOOKS for path in out.glob(pattern)]
    if (out / "report.html").exists():
        others += out.glob("summary.json")
    if others:
        raise InputError(f"{others[0]} was not made by a study, and could be overwritten. Choose another --out.")


def _made_by_a_study(path: Path) -> bool:
    """papermill notes where it wrote the notebook, which for a study is the scratch name that `replacing` gave."""
    try:
        written_to = json.loads(path.read_bytes())["metadata"]["papermill"]["output_path"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return bool(re.search(r"\.[0-9a-f]{32}\.ipynb$", str(written_to)))


def publish(notebooks: Sequence[Path], profile: str) -> bool:
    """Rewrite the committed notebooks, figures and data, if none of the notebooks fails.

    The long protocols come first, so that the notebooks, which are always committed at their defaults, show them.
    """
    home = paths.NOTEBOOKS.parent
    if not (home / "pyproject.toml").exists():
        raise InputError("Publishing needs a checkout of the project. Use `chaoslib study` instead.")
    require_writable(home, "Publish from a checkout that you can write in.")
    if settings.choice("profile", profile, PROFILES) == "paper":
        long_ones = [notebook for notebook in notebooks if "profile" in defaults(notebook)]
        if not _run_and_copy(long_ones, "paper", home, ["data"]):
            return False
    return _run_and_copy(notebooks, "quick", home, ["data", "figures", "notebooks"])


def _run_and_copy(notebooks: Sequence[Path], profile: str, home: Path, folders: list[str]) -> bool:
    out = Path(tempfile.mkdtemp(prefix="chaoslib-publish-"))
    outcomes = run_study(notebooks, out, profile)
    if any(outcome.status == "failed" for outcome in outcomes.values()):
        return False
    for notebook, outcome in outcomes.items():
        executed = out / "notebooks" / notebook.name
        if outcome.status == "done":
            _drop_run_details(executed)
        else:
            executed.unlink()
    for made in sorted(path for folder in folders for path in (out / folder).rglob("*.*")):
        with replacing(home / made.relative_to(out)) as scratch:
            shutil.copyfile(made, scratch)
    shutil.rmtree(out)
    return True


def _drop_run_details(path: Path) -> None:
    """Timings and paths would change with every run."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
    nbformat.write(notebook, path)

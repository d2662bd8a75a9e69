import re
from pathlib import Path

import pytest
import yaml

import chaoslib as cl
from chaoslib.commands.execution import defaults
from chaoslib.commands.grids import read_grid
from chaoslib.commands.study import find_notebooks

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    text, names = page.read_text(encoding="utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(example, names)
    for target in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert not [name for name in cl.__all__ if not re.search(rf"`{name}\b", text)]


@pytest.mark.parametrize(("grid", "notebook", "runs"), [("lstm", "04", 9), ("rivers", "12", 4)])
def test_the_example_grids_fit_their_notebooks(grid, notebook, runs):
    assert len(read_grid(ROOT / "grids" / f"{grid}.yml", defaults(find_notebooks([notebook])[0]))) == runs


def test_binder_can_read_the_python_version():
    dependencies = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert re.fullmatch(r"python=3\.\d+", dependencies[0])
    assert "--editable ." in dependencies[-1]["pip"]

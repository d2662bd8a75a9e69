import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from typer.testing import CliRunner

from chaoslib import paths
from chaoslib.commands.cli import app
from chaoslib.commands.execution import defaults

COMMITTED = sorted(paths.NOTEBOOKS.glob("*.ipynb"))


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A function that adds a notebook of the given cells to a project of its own."""
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "pyproject.toml").touch()
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")
    monkeypatch.delenv("CHAOSLIB_DATA", raising=False)

    def add(name, *sources):
        cells = [new_code_cell("profile = 'quick'", metadata={"tags": ["parameters"]}), *map(new_code_cell, sources)]
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        nbformat.write(new_notebook(cells=cells, metadata=metadata), paths.NOTEBOOKS / f"{name}.ipynb")
        return paths.NOTEBOOKS / f"{name}.ipynb"

    return add


SAVE = "import chaoslib\nchaoslib.paths.output(f'{folder}/{profile}.txt').write_text('made')"


def test_a_failure_names_its_notebook_and_cell_and_a_missing_download_skips(checkout, tmp_path):
    checkout("01_fails", "x = 1", "assert x == 2, 'wrong'")
    checkout("02_needs_data", "import chaoslib\nchaoslib.datasets.load('soyang')")
    before = checkout("03_works", "folder = 'figures'", SAVE).read_bytes()
    result = CliRunner().invoke(app, ["study", "--out", str(tmp_path / "out $HOME")])
    assert result.exit_code == 1
    assert "01_fails.ipynb failed in cell [3], which begins `assert x == 2" in result.stdout
    assert "02_needs_data: skipped" in result.stdout
    assert "CHAOSLIB_DATA" in result.stdout
    assert "1 done, 1 skipped, 1 failed" in result.stdout
    assert (tmp_path / "out $HOME" / "figures" / "quick.txt").exists()
    assert (paths.NOTEBOOKS / "03_works.ipynb").read_bytes() == before


def test_a_dead_kernel_is_a_failure(checkout, tmp_path):
    checkout("01_dies", "import os\nos._exit(1)")
    assert "The kernel died" in CliRunner().invoke(app, ["study", "--out", str(tmp_path / "out")]).stdout


def test_the_study_will_not_write_over_the_committed_notebooks(checkout, tmp_path):
    checkout("01_works", "1")
    assert "only `make publish`" in str(CliRunner().invoke(app, ["study", "--out", str(tmp_path)]).exception)


@pytest.mark.parametrize("name", ["notebooks/01_works.ipynb", "summary.json", "figures/01_mine.png"])
def test_the_study_replaces_its_own_files_and_no_others(checkout, tmp_path, name):
    checkout("01_works", "1")
    command, mine = ["study", "--out", str(tmp_path / "out")], tmp_path / "out" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert "not made by a study" in str(CliRunner().invoke(app, command).exception)
    assert mine.read_text() == "mine"
    mine.unlink()
    assert [CliRunner().invoke(app, command).exit_code for _ in range(2)] == [0, 0]


def test_a_study_that_saved_a_figure_and_was_then_stopped_can_be_run_again(checkout, tmp_path):
    checkout("01_works", "import chaoslib\nchaoslib.paths.output('figures/01_first.png').touch()")
    command = ["study", "--out", str(tmp_path / "out")]
    CliRunner().invoke(app, command)
    (tmp_path / "out/notebooks/01_works.ipynb").unlink()
    assert CliRunner().invoke(app, command).exit_code == 0


@pytest.mark.parametrize("command", ["study", "report laser", "sweep 01 --grid grid.yml"])
def test_a_folder_that_cannot_be_written_is_refused_before_any_work(checkout, tmp_path, monkeypatch, command):
    checkout("01_works", "1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("papermill.execute_notebook", lambda *_, **__: pytest.fail("It began."))
    (tmp_path / "grid.yml").write_text("profile: quick")
    refusal = CliRunner().invoke(app, [*command.split(), "--out", "grid.yml/out"]).exception
    assert "Nothing can be written" in str(refusal)


def test_figures_are_shown_whatever_backend_is_set(checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    plain = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"
    checkout(
        "01_draws",
        plain,
        "plt.switch_backend('agg')\nfrom chaoslib import plots\nplots.series([1, 2])\nplots.show('one')",
    )
    assert CliRunner().invoke(app, ["study", "--out", str(tmp_path / "out")]).exit_code == 0
    assert (tmp_path / "out/notebooks/01_draws.ipynb").read_text().count('"image/png": "') == 2


def test_publishing_stores_the_long_run_and_commits_the_default_one(checkout, tmp_path):
    notebook = checkout("01_works", "folder = 'data'", SAVE)
    assert CliRunner().invoke(app, ["publish", "--profile", "paper"]).exit_code == 0
    assert {path.name for path in (tmp_path / "data").iterdir()} == {"paper.txt", "quick.txt"}
    assert [cell.execution_count for cell in nbformat.read(notebook, 4).cells] == [1, 2, 3]
    assert "papermill" not in notebook.read_text()


def test_publishing_changes_nothing_if_a_notebook_fails(checkout, tmp_path):
    checkout("01_fails", "folder = 'figures'", SAVE, "1 / 0")
    assert CliRunner().invoke(app, ["publish"]).exit_code == 1
    assert not (tmp_path / "figures").exists()


@pytest.mark.parametrize("path", COMMITTED, ids=lambda path: path.stem)
def test_committed_notebooks_are_executed_small_and_quiet(path):
    cells = nbformat.read(path, 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert defaults(path)
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [output for cell in code for output in cell.outputs if output.get("name") == "stderr"]
    assert "## Conclusion" in cells[-1].source
    assert path.stat().st_size < 1_100_000

"""The `chaoslib` command. Each subcommand imports what it needs, so that --help is instant."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from chaoslib.errors import InputError

app = typer.Typer(
    help="Is a measured series chaotic, regular or stochastic, and how well can it be forecast?",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Names = Annotated[list[str] | None, typer.Argument(help="Only the notebooks whose names begin so, such as 03.")]
Profile = Annotated[str, typer.Option(help="quick, or paper for the long protocols, which resume where they stopped.")]
Out = Annotated[Path, typer.Option(help="The folder for the results.", file_okay=False)]


@contextlib.contextmanager
def on_interrupt(consequence: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print(f"\nInterrupted. {consequence}", file=sys.stderr)
        raise typer.Exit(130) from None


@app.command()
@on_interrupt("The notebooks that had finished are kept.")
def study(notebooks: Names = None, profile: Profile = "quick", out: Out = Path("study")) -> None:
    """Execute the study's notebooks. Tracked files stay untouched."""
    from chaoslib.commands.study import find_notebooks, run_study

    statuses = [outcome.status for outcome in run_study(find_notebooks(notebooks or []), out, profile).values()]
    print(", ".join(f"{statuses.count(status)} {status}" for status in ("done", "skipped", "failed")) + f". See {out}")
    raise typer.Exit("failed" in statuses)


@app.command()
@on_interrupt("Long runs resume where they stopped.")
def publish(notebooks: Names = None, profile: Profile = "quick") -> None:
    """In a checkout, rewrite the committed notebooks, figures/ and data/."""
    from chaoslib.commands import study

    raise typer.Exit(not study.publish(study.find_notebooks(notebooks or []), profile))


@app.command()
@on_interrupt("No report was written.")
def report(
    source: Annotated[str, typer.Argument(help="A file, a record's name, or a gauge such as USGS-02232400.")],
    column: Annotated[str, typer.Option(help="The column's name, or its position from 0.")] = "",
    out: Annotated[Path | None, typer.Option(help="The folder for the report.  [default: report/SOURCE]")] = None,
    start: Annotated[str, typer.Option(help="The first year, month or day; without dates, the first sample.")] = "",
    end: Annotated[str, typer.Option(help="The last one.")] = "",
    driver: Annotated[str, typer.Option(help="A column, such as rainfall, that helps the forecast.")] = "",
    rate: Annotated[float, typer.Option(help="Samples per second, for a file that does not say.")] = 0.0,
    dayfirst: Annotated[bool | None, typer.Option("--dayfirst/--monthfirst", help="How to read 01/02/2024.")] = None,
    decimal: Annotated[str, typer.Option(help="The decimal mark: . or ,")] = "",
    missing: Annotated[list[str] | None, typer.Option(help="A code for missing values; may be repeated.")] = None,
    blank_rows: Annotated[str, typer.Option(help="gap or skip, for a file without times.")] = "",
    sheet: Annotated[str, typer.Option(help="The worksheet of an xlsx file.")] = "",
    use_times: Annotated[bool, typer.Option("--use-times/--ignore-times", help="Or take each row as one step.")] = True,
    network: Annotated[bool, typer.Option(help="Try the neural network too; it needs about 1 GB more.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a different report in that folder.")] = False,
) -> None:
    """Write one HTML page on a series: its verdict, the evidence, and its forecast."""
    from chaoslib.commands.report import write_report

    parameters = {"column": column, "start": start, "end": end, "driver": driver, "rate": rate, "decimal": decimal}
    parameters |= {"date_order": {None: "", True: "day", False: "month"}[dayfirst], "missing": missing or []}
    parameters |= {"blank_rows": blank_rows, "sheet": sheet, "use_times": use_times, "network": network}
    raise typer.Exit(not write_report(source, parameters, out, overwrite=overwrite))


@app.command()
@on_interrupt("The same command resumes the sweep.")
def sweep(
    notebook: Annotated[str, typer.Argument(help="A notebook's path, or the start of a study notebook's name.")],
    grid: Annotated[Path, typer.Option(help="A YAML file that lists the values of each parameter.")],
    out: Out = Path("sweep"),
    jobs: Annotated[
        int, typer.Option(help="Notebooks at a time.  [default: one for each core]", show_default=False)
    ] = 0,
    scheduler: Annotated[str, typer.Option(help="The address of a Dask scheduler to run on.")] = "",
) -> None:
    """Run a notebook for every combination of parameters, and gather one table. Run it again to resume."""
    from chaoslib.commands.sweep import run_sweep

    raise typer.Exit(not run_sweep(notebook, grid, out, jobs, scheduler))


def main() -> None:
    try:
        app(prog_name="chaoslib")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)

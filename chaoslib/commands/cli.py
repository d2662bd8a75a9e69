"""The `chaoslib` command. Each subcommand imports what it needs, so that --help is instant."""

import sys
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


@app.command()
def study(notebooks: Names = None, profile: Profile = "quick", out: Out = Path("study")) -> None:
    """Execute the study's notebooks. Tracked files stay untouched."""
    from chaoslib.commands.study import find_notebooks, run_study

    statuses = [outcome.status for outcome in run_study(find_notebooks(notebooks or []), out, profile).values()]
    print(", ".join(f"{statuses.count(status)} {status}" for status in ("done", "skipped", "failed")) + f". See {out}")
    raise typer.Exit("failed" in statuses)


@app.command()
def publish(notebooks: Names = None, profile: Profile = "quick") -> None:
    """In a checkout, rewrite the committed notebooks, figures/ and data/."""
    from chaoslib.commands import study

    raise typer.Exit(not study.publish(study.find_notebooks(notebooks or []), profile))


def main() -> None:
    try:
        app(prog_name="chaoslib")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)

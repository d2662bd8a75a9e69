"""One look for every figure."""

import io
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from IPython import get_ipython
from IPython.display import Image, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chaoslib import paths
from chaoslib.errors import InputError
from chaoslib.store.files import replacing

COLOURS = sns.color_palette("colorblind")
BLUE, ORANGE, _, RED = COLOURS[:4]
GREY = "0.6"
LINE_STYLES = ("-", "--", "-.", ":")
MARKERS = "osD^vP*X"
WIDTH = 10.0
FILE_BACKENDS = ("agg", "cairo", "pdf", "pgf", "ps", "svg", "template")  # clusters choose these, which show nothing


def use_style() -> None:
    """Set the project's look for the figures and tables that follow."""
    pd.set_option("display.max_colwidth", 200)
    sns.set_theme(
        context="paper",
        style="ticks",
        palette="colorblind",
        font_scale=1.05,
        rc={
            "figure.dpi": 90,
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlelocation": "left",
            "legend.frameon": False,
            "lines.linewidth": 1.2,
            "lines.markersize": 4,
        },
    )


def panels(columns: int = 1, rows: int = 1, *, height: float = 2.9, **options: Any) -> Any:
    """The axes of a new figure of the standard width: one, or a flat array of them."""
    axes = plt.subplots(rows, columns, figsize=(WIDTH, height * rows), squeeze=False, **options)[1].ravel()
    return axes[0] if len(axes) == 1 else axes


def given_or_new(ax: Axes | None, height: float = 2.9) -> Axes:
    if ax is None:
        return panels(height=height, layout="constrained")
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be matplotlib axes, not {type(ax).__name__}. Leave it out for a new figure.")
    return ax


def show(name: str, figure: Figure | None = None) -> None:
    """Display the current figure and, when a command runs the notebook, save it as figures/`name`.png."""
    figure = figure or plt.gcf()
    if path := paths.output(f"figures/{name}.png"):
        with replacing(path) as scratch:
            figure.savefig(scratch, dpi=100, metadata={"Software": None})
    if plt.get_backend().lower() in FILE_BACKENDS and getattr(get_ipython(), "kernel", None):
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
        display(Image(picture.getvalue()))
    else:
        plt.show()
    plt.close(figure)


def shades(count: int) -> list[Any]:
    """Ordered colours that also differ in lightness."""
    return list(sns.color_palette("viridis", count))


def plain(text: object) -> str:
    """A user's name or unit, kept from being read as a formula."""
    return str(text).replace("$", r"\$")

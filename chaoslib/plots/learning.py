"""How a classifier learns, and what it confuses."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes


def learning_curves(runs: pd.DataFrame, ax: Axes, title: str = "", by: str = "set") -> None:
    """The median test accuracy over seeds, and its range. Each run has a `curve` of `epoch` and `accuracy` lists."""
    points = pd.concat(
        [pd.DataFrame(run["curve"]).assign(**{by: run[by]}) for _, run in runs.iterrows()], ignore_index=True
    )
    sns.lineplot(points, x="epoch", y="accuracy", hue=by, style=by, estimator="median", errorbar=("pi", 100), ax=ax)
    ax.set(title=title, ylabel="test accuracy")
    ax.legend(loc="lower right")


def confusion_matrix(counts: pd.DataFrame, ax: Axes, title: str = "") -> None:
    """Counts, shaded by their share of the true class."""
    shares = counts.div(counts.sum(axis=1), axis=0)
    sns.heatmap(shares, annot=counts, fmt="d", cmap="Blues", vmin=0, vmax=1, cbar=False, ax=ax)
    ax.set(title=title, xlabel="predicted", ylabel="true")
    ax.tick_params(axis="y", rotation=0)

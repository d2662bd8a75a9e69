"""How a classifier learns, and what it confuses."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from chaoslib.classifiers import Classifier, Training
from chaoslib.plots.axes import labelled
from chaoslib.plots.style import given_or_new, plain


def learning_curves(runs: pd.DataFrame, ax: Axes | None = None, title: str = "", by: str = "set") -> Axes:
    """The median test accuracy over seeds, and its range. Each run has a `curve` of `epoch` and `accuracy` lists."""
    points = pd.concat(
        [pd.DataFrame(run["curve"]).assign(**{by: run[by]}) for _, run in runs.iterrows()], ignore_index=True
    )
    ax = given_or_new(ax)
    sns.lineplot(points, x="epoch", y="accuracy", hue=by, style=by, estimator="median", errorbar=("pi", 100), ax=ax)
    ax.legend(loc="lower right")
    return labelled(ax, title, "epoch", "test accuracy")


def training_curve(training: Training, ax: Axes | None = None, title: str = "") -> Axes:
    ax = given_or_new(ax)
    ax.plot(training.history["epoch"], training.history["accuracy"], ".-")
    return labelled(ax, title, "epoch", "test accuracy")


def output_weights(classifier: Classifier, ax: Axes | None = None, title: str = "") -> Axes:
    """How much each unit of the last hidden layer counts towards each class."""
    weights = pd.DataFrame(classifier.network.get_weights()[-2].T, list(map(plain, classifier.design.classes)))
    ax = sns.heatmap(weights, cmap="RdBu_r", center=0, cbar_kws={"label": "weight"}, ax=given_or_new(ax, height=2))
    ax.tick_params(axis="y", rotation=0)
    return labelled(ax, title, "hidden unit", "class")


def confusion_matrix(counts: pd.DataFrame, ax: Axes | None = None, title: str = "") -> Axes:
    """Counts, shaded by their share of the true class."""
    ax, shares = given_or_new(ax), counts.div(counts.sum(axis=1), axis=0).rename(index=plain, columns=plain)
    sns.heatmap(shares, annot=counts, fmt="d", cmap="Blues", vmin=0, vmax=1, cbar=False, ax=ax)
    ax.tick_params(axis="y", rotation=0)
    return labelled(ax, title, "predicted", "true")

"""Tests against their nulls, and verdicts."""

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes

from chaoslib.benchmark.scoring import Score
from chaoslib.diagnosis.verdict import Diagnosis
from chaoslib.hypothesis_tests.decision_tree import DecisionTree
from chaoslib.hypothesis_tests.independence import BDS
from chaoslib.hypothesis_tests.rank_test import SurrogateTest
from chaoslib.hypothesis_tests.zero_one import ZeroOne
from chaoslib.plots.axes import labelled
from chaoslib.plots.style import BLUE, GREY, RED, given_or_new
from chaoslib.results.figures import percent


def surrogate_ranks(test: SurrogateTest, ax: Axes | None = None, title: str = "", statistic: str = "") -> Axes:
    ax, others = given_or_new(ax), test.surrogate_statistics
    sns.histplot(others[np.isfinite(others)], bins=12, color=GREY, edgecolor=GREY, ax=ax, label="surrogates")
    ax.axvline(test.statistic, color=RED, label=f"data (p = {test.pvalue:.2g})")
    ax.locator_params(axis="x", nbins=5)
    ax.legend(fontsize="small")
    return labelled(ax, title, statistic or test.statistic_name, "count")


def bds_statistics(result: BDS, ax: Axes | None = None, title: str = "") -> Axes:
    ax = given_or_new(ax)
    if not result.permuted.any():
        ax.axhspan(-1.96, 1.96, color="0.92", zorder=0, label="95% of independent series")
    (line,) = ax.plot(result.dims, result.statistic, "o-", markerfacecolor="white")
    rejected = result.pvalue <= 0.05
    ax.plot(result.dims[rejected], result.statistic[rejected], "o", color=line.get_color(), label="rejected at 5%")
    ax.legend()
    return labelled(ax, title, "embedding dimension", "BDS statistic", xticks=result.dims)


def growth_by_frequency(result: ZeroOne, ax: Axes | None = None, title: str = "") -> Axes:
    ax = given_or_new(ax)
    ax.plot(result.frequencies, result.by_frequency, ".")
    ax.axhline(result.value, color="k", linestyle=":", label=f"median {result.value:.3f}")
    ax.legend()
    return labelled(ax, title, "frequency c (radians a step)", "K", ylim=(min(ax.get_ylim()[0], -0.05), 1.05))


def tree_entropies(result: DecisionTree, ax: Axes | None = None, title: str = "") -> Axes:
    """The tree's first step: the data's permutation entropy among its surrogates'."""
    ax = given_or_new(ax, height=2)
    for kind, entropies in result.surrogate_entropies.items():
        ax.plot(entropies, [kind] * len(entropies), "|", color=GREY, markersize=12)
    ax.axvline(result.entropy, color=RED, label="data")
    ax.margins(y=0.6)
    ax.legend()
    return labelled(ax, title or result.verdict, "permutation entropy (nats)", "surrogates")


def verdict_probabilities(result: Diagnosis, ax: Axes | None = None, title: str = "") -> Axes:
    ax, chances = given_or_new(ax, height=2), result.probabilities
    colours = [BLUE if name == result.verdict else GREY for name in chances]
    bars = ax.barh(list(chances), list(chances.values()), color=colours)
    ax.bar_label(bars, list(map(percent, chances.values())), padding=3)
    ax.yaxis.set_inverted(True)
    return labelled(ax, title or result.answer(), "probability", "", xlim=(0, 1.15), xticks=np.linspace(0, 1, 6))


def detector_rates(result: Score, ax: Axes | None = None, title: str = "") -> Axes:
    ax = result.rates.drop(columns="cases").plot.bar(ax=given_or_new(ax), rot=0)
    ax.legend(ncols=2, loc="upper left", fontsize="small")
    return labelled(ax, title, "regime", "share of the cases", ylim=(0, 1.3), yticks=np.linspace(0, 1, 6))

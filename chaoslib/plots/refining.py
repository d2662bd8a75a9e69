"""The pictures of the refinement's six steps."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from chaoslib import settings
from chaoslib.plots.style import BLUE, COLOURS, GREY, LINE_STYLES, MARKERS
from chaoslib.refinement.algorithm import Refinement

TITLES = ("phase portrait", "fuzzy clusters", "nearest to each centre", "apart in time", "groups drawn")


def refinement_step(refinement: Refinement, step: int, ax: Axes) -> None:
    """One of steps 1 to 5, seen along the first two coordinates (or three, on 3-D axes)."""
    steps, step = refinement.steps, settings.whole("step", step, most=5)
    states = steps.states[:, : 3 if ax.name == "3d" else 2]
    ax.plot(*states.T, color=BLUE if step == 1 else "0.85", linewidth=0.5, zorder=0)
    if step == 2:
        for cluster in range(len(steps.centres)):
            ax.plot(*states[steps.clusters == cluster].T, ".", color=COLOURS[cluster % len(COLOURS)], markersize=3)
    if step in (2, 3):
        ax.plot(
            *steps.centres[:, : states.shape[1]].T, "+", color="k" if step == 2 else BLUE, markersize=7, label="centre"
        )
    if step in (3, 4):
        nearest = states[np.concatenate(steps.subclusters)]
        ax.plot(
            *nearest.T, "o", color="k" if step == 3 else GREY, fillstyle="none", markeredgewidth=0.6, label="subcluster"
        )
    if step == 4:
        ax.plot(*states[np.concatenate(steps.separated)].T, "*", color="k", label="kept")
    for group in np.unique(refinement.groups) if step == 5 else []:
        starts = states[refinement.starts[refinement.groups == group]]
        ax.plot(*starts.T, MARKERS[group % len(MARKERS)], markersize=6, label=f"group {group}" if group < 3 else None)
    names = (
        ("value", "slope", "curvature") if refinement.settings["delay"] is None else ("x(t)", "x(t − τ)", "x(t − 2τ)")
    )
    labels = {f"{axis}label": f"{name} (sd)" for axis, name in zip("xyz"[: states.shape[1]], names, strict=False)}
    ax.set(title=f"Step {step}: {TITLES[step - 1]}", **labels)
    if ax.get_legend_handles_labels()[0]:
        ax.margins(y=0.2)
        ax.legend(fontsize="x-small", loc="upper left", ncols=3, handletextpad=0, columnspacing=0, borderaxespad=0)


def refined_group(refinement: Refinement, group: int, ax: Axes, samples: Iterable[int] | None = None) -> None:
    """Step 6: the signals of one group, whole or at the given `samples`."""
    shown = np.arange(refinement.signals.shape[1]) if samples is None else np.array(list(samples))
    for member, row in enumerate(np.flatnonzero(refinement.groups == group)):
        style = LINE_STYLES[member % len(LINE_STYLES)]
        ax.plot(shown, refinement.signals[row, shown], style, label=f"shift {refinement.starts[row]}")
    ax.set(title=f"Step 6: group {group}", xlabel="samples from the start", ylabel="value")
    ax.margins(y=0.3)
    ax.legend(fontsize="x-small", ncols=2, loc="upper left", borderaxespad=0)

"""The pictures of the refinement's six steps."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.plots.axes import labelled
from chaoslib.plots.style import BLUE, COLOURS, GREY, LINE_STYLES, MARKERS, given_or_new, plain
from chaoslib.refinement.algorithm import Refinement
from chaoslib.refinement.sets import SubsequenceSet
from chaoslib.results.figures import in_unit

GROUPS_DRAWN = 30
TITLES = ("phase portrait", "fuzzy clusters", "nearest to each centre", "apart in time", "groups drawn")


def refinement_step(refinement: Refinement, step: int, ax: Axes | None = None) -> Axes:
    """One of steps 1 to 5, seen along the first two coordinates (or three, on 3-D axes)."""
    steps, step = refinement.steps, settings.whole("step", step, most=5)
    ax = given_or_new(ax)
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
    return ax


def refined_group(
    refinement: Refinement, group: int, ax: Axes | None = None, samples: Iterable[int] | None = None
) -> Axes:
    """Step 6: the signals of one group, whole or at the given `samples`."""
    length, units = refinement.signals.shape[1], refinement.units
    if group not in refinement.groups:
        raise InputError(f"There is no group {group!r}. There are {len(set(refinement.groups))}, numbered from 0.")
    shown = (
        np.arange(length)
        if samples is None
        else np.array(settings.wholes("samples", samples, least=-length, most=length - 1))
    )
    ax = given_or_new(ax)
    for member, row in enumerate(np.flatnonzero(refinement.groups == group)):
        style = LINE_STYLES[member % len(LINE_STYLES)]
        ax.plot(shown * units.step, refinement.signals[row, shown], style, label=f"shift {refinement.starts[row]}")
    ax.margins(y=0.3)
    ax.legend(fontsize="x-small", ncols=2, loc="upper left", borderaxespad=0)
    return labelled(ax, f"Step 6: group {group}", f"{units.time}s from the start", units.value or "value")


def group_spread(refinement: Refinement, ax: Axes | None = None, title: str = "") -> Axes:
    """How far the members of each group lie apart, as time goes on."""
    ax, spread, units = given_or_new(ax), refinement.spread(), refinement.units
    times = np.arange(spread.shape[1]) * units.step
    if len(spread):
        ax.plot(times, spread[:GROUPS_DRAWN].T, color="0.8", linewidth=0.6)[0].set_label("single groups")
        ax.plot(times, spread.mean(axis=0), color=BLUE, label="mean")
        ax.legend()
    return labelled(ax, title, f"{units.time}s from the start", in_unit("spread within a group", units.value))


def subsequences(chosen: SubsequenceSet, ax: Axes | None = None, title: str = "") -> Axes:
    """The first few subsequences with each label."""
    ax = given_or_new(ax)
    for number, (label, rows) in enumerate(chosen.table.groupby("label").indices.items()):
        lines = ax.plot(chosen.signals[rows[:3]].T, color=COLOURS[number % len(COLOURS)], linewidth=0.8)
        lines[0].set_label(plain(label))
        ax.legend()
    return labelled(ax, title, "samples from the start", "value")

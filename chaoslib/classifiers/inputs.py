"""What a network is shown: single windows, or whole groups."""

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from chaoslib.errors import InputError
from chaoslib.refinement.sets import NO_GROUP, SubsequenceSet
from chaoslib.series.gate import Floats

SMOOTHING = 11
FLOOR = 1e-3


def window_inputs(signals: Floats, normalise: bool, mean: float, scale: float) -> Floats:
    """Scaled all alike, so that amplitude shows, or each to its own mean and standard deviation."""
    if normalise:
        centred = signals - signals.mean(axis=1, keepdims=True)
        return (centred / (centred.std(axis=1, keepdims=True) + 1e-12 * scale))[:, :, None]
    return ((signals - mean) / scale)[:, :, None]


def group_inputs(subsequences: SubsequenceSet) -> tuple[Floats, pd.DataFrame]:
    """For each group, three channels that depend neither on its unit nor on the order or number of its members."""
    table = subsequences.table.reset_index(drop=True)
    if not len(table) or (table["group"] == NO_GROUP).any():
        raise InputError(
            "The group network needs groups. Build the set with refined_set, from sources that return to their states."
        )
    groups = table.groupby(["source", "group"], sort=False)
    channels = [_channels(subsequences.signals[members.index]) for _, members in groups]
    return np.array(channels), groups["label"].first().reset_index()


def _channels(signals: Floats) -> Floats:
    """The log spread at each time; the same without what a mere shift in time explains; and the log speed."""
    signals = (signals - signals.mean()) / (signals.std() or 1.0)
    offsets, slope = signals - signals.mean(axis=0), np.gradient(signals.mean(axis=0))

    def smoothed(values: Floats) -> Floats:
        return uniform_filter1d(values, SMOOTHING, mode="reflect")

    spread, speed = smoothed(offsets**2), smoothed(slope**2)
    across = spread - smoothed(offsets * slope) ** 2 / (speed + 1e-12)
    sizes = [part.sum(axis=0) / (len(signals) - 1) for part in (spread, across)] + [speed]
    return np.log(np.sqrt(np.abs(np.column_stack(sizes))) + FLOOR) / 2 + 1

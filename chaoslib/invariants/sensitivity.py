"""Whether neighbours part because small differences are stretched, or because chance pushes them.

Under chaos a distance grows in proportion to itself, so the time to part goes with the log of the starting distance.
What chance adds does not depend on the start. Averaged over a cycle's phases, random kicks can still draw a straight
rise, and no one sign tells the two apart for every rhythm. So each sign adds its doubt, and a total of 1 is too much.
"""

from typing import NamedTuple

import numpy as np

from chaoslib.invariants import jacobians
from chaoslib.invariants.divergence import Divergence, neighbourhoods, typical
from chaoslib.invariants.slopes import Line
from chaoslib.series.gate import Floats, by_variable

FAR_REFERENCES, FAR_THINNING = 600, 8
REGRESSION_STEPS, REGRESSION_NEIGHBOURS = 800, 32


class Sign(NamedTuple):
    """Its doubt grows from 0 at the value `harmless`, through 1 at `decisive`, up to `most`."""

    harmless: float
    decisive: float
    most: float
    objection: str

    def doubt(self, value: float) -> float:
        return float(np.clip(np.nan_to_num((value - self.harmless) / (self.decisive - self.harmless)), 0, self.most))


# Set by logistic regression on the built-in chaotic systems against the noise-driven processes.
SIGNS = {
    "head start": Sign(0.66, -0.32, 1.5, "pairs that start closer do not stay closer for longer"),
    "memory": Sign(0.3, -0.7, 0.75, "a pair's later distance hardly depends on its first"),
    "late rise": Sign(1.2, -1.6, 1, "they part at once, and not over many cycles"),
    "stretching": Sign(0.87, -0.75, 0.7, "maps fitted to the series stretch an error far less"),
    "stretching, cleaned": Sign(0.8, -0.23, 0.6, "maps fitted to the series stretch an error far less"),
    "jumps": Sign(0.2, 1.14, 0.55, "a few pairs jump apart while the rest stay together"),
    "standstill": Sign(-0.35, -1.5, 1, "many pairs stand still together while the rest part"),
    "rest": Sign(0.26, 0.5, 0.8, "the series keeps setting off from rest, as random pulses do"),
}


def objection(signs: dict[str, float]) -> str:
    """The weightiest sign that chance parts the neighbours, if all of them together weigh enough."""
    doubts = {name: SIGNS[name].doubt(value) for name, value in signs.items()}
    if sum(doubts.values()) < 1:
        return ""
    return f"Neighbours part, but chance can explain it: {SIGNS[max(doubts, key=doubts.__getitem__)].objection}."


def signs(found: Divergence, line: Line, measured: Floats, filter_window: int) -> dict[str, float]:
    """`found` is for the series that a filter of that window has made from the `measured` one."""
    dim, logs, near = found.dims[found.middle], found.logs[found.middle], found.curves[found.middle]
    embedding = found.delay, found.theiler
    far_pairs = neighbourhoods(found.scaled, dim, *embedding, 1, found.smooth, FAR_REFERENCES, FAR_THINNING)
    risen = (near - near[0]) / (np.nanmax(near) - near[0])
    early, late, latest = (int(np.argmax(risen > share)) for share in (0.4, 0.7, 0.8))
    rising = logs[:, np.flatnonzero(np.isfinite(near[: latest + 1]))]
    skew = np.max(np.nanmean(rising, axis=0) - np.nanmedian(rising, axis=0))
    ends = logs[~np.isnan(logs[:, 0] + logs[:, late])][:, [0, late]]
    head_start = (typical(far_pairs.lasting_logs(found.steps)) - near)[early : latest + 1]
    first = by_variable(measured)[0]
    first = first[~np.isnan(first)]

    def stretching(scaled: Floats, dim: int) -> float:
        count = max(REGRESSION_NEIGHBOURS, 3 * dim * scaled[0].size)
        growth = jacobians.by_regression(scaled, dim, *embedding, count, REGRESSION_STEPS)
        return growth.mean() / line.slope if len(growth) else np.nan

    return {
        "head start": np.nanmean(head_start) if np.isfinite(head_start).any() else 0.0,
        "memory": np.asarray(np.corrcoef(ends.T))[0, 1] if len(ends) > 2 and ends.std(axis=0).all() else 0.0,
        "late rise": found.rise_after(filter_window, found.middle),
        "stretching": stretching(measured, dim),
        "stretching, cleaned": stretching(found.scaled, found.dims[-1] + 1),
        "jumps": skew,
        "standstill": skew,
        "rest": np.histogram(first, np.arange(first.min(), first.max() + 0.3, 0.2))[0].max() / len(first),
    }

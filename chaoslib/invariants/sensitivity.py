"""Whether neighbours part because small differences are stretched, or because chance pushes them.

Under chaos a distance grows in proportion to itself, so the time to part goes with the log of the starting distance.
What chance adds does not depend on the start. Averaged over a cycle's phases, random kicks can still draw a straight
rise, and no one sign tells the two apart for every rhythm. So each sign adds its doubt, and the total decides.
"""

from typing import NamedTuple

import numpy as np

from chaoslib.invariants import jacobians
from chaoslib.invariants.divergence import Divergence, neighbourhoods, typical
from chaoslib.invariants.slopes import Line
from chaoslib.phase_space.predictability import LocalErrors, local_errors
from chaoslib.series.gate import Floats, by_variable

FAR_REFERENCES, FAR_THINNING = 600, 8
REGRESSION_STEPS, REGRESSION_NEIGHBOURS = 800, 32
FORECASTS = 400
MAX_DOUBT = 1.01  # no kind of noise passed it in over 4% of the runs that set the weights
MAX_SHORT_DOUBT, SHORT = 0.93, 1000  # in fewer samples, a noisy cycle shows less of what gives it away


class Sign(NamedTuple):
    """Its doubt grows from 0 at the value `harmless`, by `weight` a unit, up to `most`. Chaos has the `usual` value."""

    harmless: float
    weight: float
    most: float
    usual: float
    objection: str

    def doubt(self, value: float) -> float:
        return float(np.clip(np.nan_to_num(self.weight * (value - self.harmless)), 0, self.most))


# Set by logistic regression: the benchmark's chaos against its noise-driven processes, and against measured records.
SIGNS = {
    "head start": Sign(0.83, -0.278, 0.34, 0.8, "pairs that start closer do not stay closer for longer"),
    "memory": Sign(0.84, -0.192, 0.34, 0.4, "a pair's later distance hardly depends on its first"),
    "scatter": Sign(1.11, 0.108, 0.47, 1.29, "some pairs jump apart while the others stay together"),
    "stretching": Sign(1.0, -0.181, 0.34, 0.95, "maps fitted to the series stretch an error far less"),
    "linearity": Sign(-4.14, 0.0825, 0.41, -1.47, "a linear model forecasts nearly as well as local maps"),
    "averaging": Sign(0.34, -0.23, 0.21, 0.27, "many neighbours together forecast better than the nearest does"),
    "surprises": Sign(-0.2, 0.18, 0.33, 1.26, "a few forecasts fail by far more than the others"),
    "unfolding": Sign(0.7, 0.039, 0.34, 0.47, "neighbours in one embedding are far apart in the next"),
    "discord": Sign(0.01, 0.356, 0.34, 0.03, "the rate depends on the embedding"),
    "rest": Sign(0.08, 0.5, 0.2, 0.1, "the series keeps setting off from rest, as random pulses do"),
}


def objection(signs: dict[str, float], length: int) -> str:
    """The least usual sign that chance parts the neighbours, if all of them together weigh enough."""
    doubts = {name: SIGNS[name].doubt(value) for name, value in signs.items()}
    if sum(doubts.values()) < (MAX_SHORT_DOUBT if length < SHORT else MAX_DOUBT):
        return ""
    worst = max(doubts, key=lambda name: doubts[name] - SIGNS[name].doubt(SIGNS[name].usual))
    return f"Neighbours part, but chance can explain it: {SIGNS[worst].objection}."


def signs(found: Divergence, line: Line, measured: Floats, error_ratio: float) -> dict[str, float]:
    """`found` is for the `measured` series less its noise. Local maps have `error_ratio` of a linear model's error."""
    dim, logs, near = found.dims[found.middle], found.logs[found.middle], found.curves[found.middle]
    embedding, variables = (found.delay, found.theiler), by_variable(measured)
    risen = (near - near[0]) / (np.nanmax(near) - near[0])
    soon, early, late, latest = (int(np.argmax(risen > share)) for share in (0.3, 0.4, 0.7, 0.8))

    far_pairs = neighbourhoods(found.scaled, dim, *embedding, 1, found.smooth, FAR_REFERENCES, FAR_THINNING)
    head_start = (typical(far_pairs.lasting_logs(found.steps)) - near)[early : latest + 1]
    ends = logs[~np.isnan(logs[:, 0] + logs[:, late])][:, [0, late]]
    widest = found.dims[-1] + 1
    count = max(REGRESSION_NEIGHBOURS, 3 * widest * len(variables))
    growth = jacobians.by_regression(found.scaled, widest, *embedding, count, REGRESSION_STEPS)
    first = variables[0][~np.isnan(variables[0])]

    def forecasts(scaled: Floats, lead: int) -> LocalErrors:
        count = 3 * dim * len(variables) + 6
        return local_errors(scaled, dim, *embedding, np.array([lead]), count=count, references=FORECASTS)

    at_once, later = forecasts(found.scaled, found.delay), forecasts(measured, max(found.steps[soon], found.delay + 1))
    return {
        "head start": np.nanmean(head_start) if np.isfinite(head_start).any() else 0.0,
        "memory": np.asarray(np.corrcoef(ends.T))[0, 1] if len(ends) > 2 and ends.std(axis=0).all() else 0.0,
        "scatter": np.nanstd(logs[:, soon]),
        "stretching": growth.mean() / line.slope if len(growth) else np.nan,
        "linearity": np.log(error_ratio + 1e-9),
        "averaging": _mean_log(later.errors) - _mean_log(later.neighbour_errors[:, 0]),
        "surprises": _mean_log(at_once.root_mean_square()) - _mean_log(at_once.errors),
        "unfolding": found.curves[-1, 0] - found.curves[0, 0],
        "discord": found.discord(line),
        "rest": np.histogram(first, np.arange(first.min(), first.max() + 0.3, 0.2))[0].max() / len(first),
    }


def _mean_log(errors: Floats) -> float:
    return float(np.log(np.abs(errors) + 1e-6).mean()) if errors.size else np.nan

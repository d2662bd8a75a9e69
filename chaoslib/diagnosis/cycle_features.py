"""Whether one cycle determines the next: the question that tells chaos from like pulses at random times."""

import numpy as np
from numpy.typing import NDArray

from chaoslib.diagnosis.shape_features import small_log
from chaoslib.kernels.cycles import midway_crossings, turning_points
from chaoslib.phase_space.embedding import spread_rows
from chaoslib.phase_space.neighbours import nearest_apart
from chaoslib.series.gate import Floats
from chaoslib.series.regression import ridge

SWINGS = {"ripple": 0.6, "cycle": 1.5}  # in standard deviations
TRAITS = ("height", "depth", "duration")
MEASURES = ("varies", "follows", "curves", "from one", "typically from one", "from three", "three ahead", "linearly")
MIN_CYCLES = 10
NEIGHBOURS = 4


def cycle_features(bridged: Floats, gaps: NDArray[np.bool_]) -> dict[str, float]:
    found = {}
    for name, swing in SWINGS.items():
        cycles = cycle_table(bridged, gaps, swing)
        found[f"{name} count"] = np.log1p(len(cycles))
        measured = _measures(cycles)
        for column, trait in enumerate(TRAITS):
            found |= {f"{name} {trait} {what}": row[column] for what, row in zip(MEASURES, measured, strict=True)}
    return found


def cycle_table(bridged: Floats, gaps: NDArray[np.bool_], swing: float) -> Floats:
    """For each rise and fall of at least `swing`, its peak, trough and relative duration; NaN if it spans a gap."""
    turns = turning_points(bridged, swing)
    count = (len(turns) - 2) // 2
    if count < 1:
        return np.empty((0, 3))
    turns = turns[: 2 * count + 2]
    before, at, after = (bridged[np.clip(turns + offset, 0, len(bridged) - 1)] for offset in (-1, 0, 1))
    extreme = at + (after - before) ** 2 / (8 * np.where(2 * at != before + after, 2 * at - before - after, np.inf))
    # Halfway up the rise, the time is far less sensitive to noise than at the peak.
    rises = midway_crossings(bridged, turns[::2], turns[1::2])
    durations = np.diff(rises)
    table = np.column_stack([extreme[1:-1:2], extreme[2::2], durations / np.median(durations)])
    gaps_before = np.cumsum(gaps)
    table[gaps_before[turns[3::2]] - gaps_before[turns[:-2:2]] > 1] = np.nan
    return table


def _measures(cycles: Floats) -> Floats:
    """A row for each of MEASURES and a column for each trait. Errors are relative to the trait's own spread."""
    times = np.arange(2, len(cycles) - 3)
    windows = cycles[times[:, None] + np.array([0, -1, -2, 1, 3])]
    complete = ~np.isnan(windows).any(axis=(1, 2))
    times, windows = times[complete], windows[complete]
    if len(times) < MIN_CYCLES:
        return np.full((len(MEASURES), 3), np.nan)
    spread = windows[:, 0].std(axis=0)
    # Traits that hardly vary are noise, and must not count as much as the others in a distance.
    windows = (windows - windows[:, 0].mean(axis=0)) / (spread + 0.02 + 0.2 * spread.max())
    now, before, following, later = windows[:, 0], windows[:, 1], windows[:, 3], windows[:, 4]
    history, rows = windows[:, :3].reshape(len(times), -1), spread_rows(len(times), 300)
    size = following.std(axis=0) + 1e-3

    def errors(states: Floats, outcomes: Floats) -> Floats:
        return (outcomes[nearest_apart(states, times, NEIGHBOURS, 1, rows)].mean(axis=1) - outcomes[rows]) / size

    def root_mean_square(terms: Floats) -> Floats:
        return np.sqrt((terms**2).mean(axis=0))

    from_one = errors(now, following)
    from_three = errors(history * np.repeat([1, 0.7, 0.5], 3), np.stack([following, later], axis=1))
    linear = following - history @ ridge(history, following, 1.0)
    return np.array(
        [
            small_log(spread),
            (now * following).mean(axis=0) / size**2,
            small_log(root_mean_square(before - 2 * now + following) / size),
            small_log(root_mean_square(from_one)),
            small_log(np.median(np.abs(from_one), axis=0)),
            *small_log(root_mean_square(from_three)),
            small_log(root_mean_square(linear) / size),
        ]
    )

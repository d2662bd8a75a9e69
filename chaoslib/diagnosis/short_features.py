"""What a record of 40 to 250 values can show: a map of up to three lags, how it stretches, and a short period."""

import numpy as np

from chaoslib.diagnosis.shape_features import small_log
from chaoslib.invariants.s_map import MIN_STATES, s_maps
from chaoslib.phase_space.autocorrelation import autocorrelation
from chaoslib.phase_space.embedding import spread_rows
from chaoslib.series.gaps import in_gap
from chaoslib.series.gate import Floats, normal_scores, standardised
from chaoslib.series.regression import ridge

THETAS, LEADS = (0, 3, 9), (1, 2, 4)
DIMS = {"plain": (1, 2, 3), "log": (1, 2, 3), "ranked": (1, 2, 5)}
LONGEST_PERIOD = 32
# The offsets in time that a smooth function is given, how fast their weight fades, and those that it is to give.
SMOOTH_FITS = {
    "near past": ((0, -1, -2), 0.6, (1, 2, 3, 4)),
    "far past": ((0, -1, -2, -3, -4, -5), 0.8, (1, 2, 3, 4)),
    "future": ((0, 1, 2), 0.6, (-1, -2)),
    "both sides": ((-1, 1), 1.0, (0,)),
    "both sides, twice": ((-1, 1, -2, 2), 0.85, (0,)),
    "both sides, apart": ((-2, 2, -3, 3), 0.85, (0,)),
}
BUMPS = 40


def short_features(scaled: Floats) -> dict[str, float]:
    # Counts have errors in proportion to their size. Taking the least value as all but zero keeps the offset out.
    raised = scaled - np.nanmin(scaled)
    scales = {
        "plain": scaled,
        "log": standardised(np.log(raised + 0.5 * np.nanquantile(raised, 0.15) + 1e-4)),
        "ranked": standardised(normal_scores(scaled)),
    }
    found: dict[str, float] = {
        f"quantile {share}": np.nanquantile(scaled, share) for share in (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1)
    }
    for name, design in SMOOTH_FITS.items():
        found |= {f"{name} {what}": value for what, value in _smooth_fit(scaled, *design).items()}
    for name, values in scales.items():
        found |= {f"{name} {what}": value for what, value in _periodicity(values).items()}
        for dim in DIMS[name]:
            for theta, fit in zip(THETAS, s_maps(values, dim, THETAS, LEADS), strict=True):
                sizes, growth = np.sqrt((fit.errors**2).mean(axis=0)), fit.growth()
                own = {f"error {lead}": small_log(size) for lead, size in zip(LEADS, sizes, strict=True)}
                own["typical error"] = small_log(np.median(np.abs(fit.errors[:, 0])))
                own["stretching"] = np.arcsinh(3 * growth.mean()) if len(growth) else np.nan
                if theta:
                    own["stretching varies"] = small_log(growth.std()) if len(growth) else np.nan
                    own["error carries"] = np.mean(fit.errors[:, 0] * fit.errors[:, 1]) / (sizes[0] * sizes[1] + 1e-9)
                found |= {f"{name} {dim} {theta} {what}": value for what, value in own.items()}
    return found


def _smooth_fit(values: Floats, known: tuple[int, ...], fading: float, sought: tuple[int, ...]) -> dict[str, float]:
    """The errors of a plane plus Gaussian bumps, each value left out in turn.

    Measurement noise is all that both sides leave unexplained, while a folding map hides its past.
    """
    offsets, weights = np.array(known + sought), fading ** np.arange(len(known))
    table = values[np.arange(-offsets.min(), len(values) - offsets.max())[:, None] + offsets]
    table, errors = table[~in_gap(table)], np.full((1, len(sought)), np.nan)
    if len(table) >= MIN_STATES:
        states, outcomes = table[:, : len(known)] * weights / np.linalg.norm(weights), table[:, len(known) :]
        # Evenly spaced times could all fall on one phase of a cycle.
        spread = spread_rows(len(states), min(BUMPS, len(states) // 3))
        centres = states[np.argsort(states[:, 0], kind="stable")[spread]]
        bumps = np.exp(-1.5 * ((states[:, None] - centres) ** 2).sum(axis=2))
        terms = np.column_stack([bumps, states, np.ones(len(states))])
        blends = terms @ ridge(terms, np.eye(len(terms)), 0.01)
        errors = (outcomes - blends @ outcomes) / (1 - np.diag(blends))[:, None]
    sizes, typical = np.sqrt((errors**2).mean(axis=0)), small_log(errors).mean(axis=0)
    carried = errors[:, 0] @ errors / len(errors) / (sizes[0] * sizes + 1e-9)
    return {
        **{f"error {offset}": small_log(size) for offset, size in zip(sought, sizes, strict=True)},
        **{f"typical error {offset}": size for offset, size in zip(sought, typical, strict=True)},
        **{f"error carries to {offset}": share for offset, share in zip(sought[1:], carried[1:], strict=True)},
    }


def _periodicity(values: Floats) -> dict[str, float]:
    """How well each value is foretold by the others at its phase, and whether what they leave has a law of its own."""
    times = np.flatnonzero(~np.isnan(values))
    periods, left = np.arange(1, min(LONGEST_PERIOD, len(times) // 3) + 1), []
    for period in periods:
        phases = times % period
        counts, sums = np.bincount(phases)[phases], np.bincount(phases, values[times])[phases]
        left.append(values[times] - (sums - values[times]) / np.maximum(counts - 1, 1))
    errors = np.sqrt(np.mean(np.square(left), axis=1))
    best = int(np.argmin(errors.round(9) * (1 + periods / len(times))))
    rest = np.full(len(values), np.nan)
    rest[times] = left[best]
    # In banded chaos a departure from the cycle decides the next one, by a slope of its own at each phase.
    carried = []
    for cycle in (int(periods[best]), 2, 4):
        for lag in (1, cycle):
            pairs = times[times < len(values) - lag]
            pairs = pairs[~np.isnan(rest[pairs + lag])]
            now, later = rest[pairs], rest[pairs + lag]
            shared, own = (np.bincount(pairs % cycle, now * other) for other in (later, now))
            carried.append(np.sum(shared**2 / (own + 1e-12)) / (later @ later + 1e-12) - cycle / len(times))
    correlation = autocorrelation(values, len(values) // 2)
    return {
        "periodic error": small_log(errors[best]),
        "period": np.log(periods[best]),
        **{f"error at period {period}": small_log(errors[period - 1]) for period in (2, 3, 4, 6, 8)},
        **{f"departure carries {place}": share for place, share in enumerate(carried)},
        **{f"correlation {lag}": correlation[lag] for lag in (1, 2, 3, 4, 6, 8)},
        "late correlation": np.nanmax(correlation[len(values) // 4 :], initial=-1),
    }

"""Bring any series to one footing: no unit, offset, sign, spikes or slow drift, and 4 to 40 samples a cycle."""

from dataclasses import dataclass

import numpy as np

from chaoslib.phase_space.autocorrelation import autocorrelation
from chaoslib.series.gate import Floats, standardised

MAX_SAMPLES = 10_000
MIN_THINNED = 250
RESOLVED_RISE = 0.25
GRID = 2.0**20


@dataclass(frozen=True)
class Prepared:
    """`unit` has zero mean and unit variance, and each of its values is the mean of `step` samples."""

    unit: Floats
    step: int
    delay: int
    trend_share: float
    spike_share: float
    fine_roughness: float


def prepare(values: Floats) -> Prepared:
    measured = np.flatnonzero(~np.isnan(values))
    unit = _on_grid(standardised(values[measured[0] : measured[-1] + 1]))
    if (np.nanmean(unit * unit * unit) or unit[0]) < 0:
        unit = -unit
    unit, spike_share = _without_spikes(unit)
    unit, trend_share = _without_trend(unit)

    correlation = autocorrelation(unit, len(unit) // 4)
    lags = np.arange(1, len(correlation) // 2)
    # Uncorrelated noise lowers every lag but 0 alike, so it drops out of this difference.
    rise = 2 * (correlation[lags] - correlation[2 * lags])
    resolved = lags[(np.abs(rise) > RESOLVED_RISE) | ~(correlation[lags] > 0.3)]
    step = max(min(resolved[0] if len(resolved) else len(unit), len(unit) // MIN_THINNED), 1)
    thinned = _most_complete_part(_block_means(unit, step) if step > 1 else unit)
    if not np.nanstd(thinned) > 0:
        step, thinned = 1, unit
    halved = np.append(np.flatnonzero(correlation[::step] < 0.5), len(correlation))[0]
    return Prepared(
        unit=_on_grid(standardised(thinned)),
        step=int(step),
        delay=int(np.clip(halved, 2, 4)),
        trend_share=trend_share,
        spike_share=spike_share,
        fine_roughness=float(np.nan_to_num(1 - correlation[1], nan=1.0)),
    )


def _on_grid(unit: Floats) -> Floats:
    """Rounding errors depend on the unit, and would otherwise decide between tied neighbours."""
    return np.round(unit * GRID) / GRID


def _without_spikes(unit: Floats) -> tuple[Floats, float]:
    """Lone values far outside the rest become gaps, and whole peaks that far out are compressed."""
    low, high = np.nanquantile(unit, [0.02, 0.98])
    if high == low:
        return unit, 0.0
    excess = np.maximum(unit - high, low - unit) / (high - low)
    around = np.pad(unit, 1, mode="reflect")
    lone = np.fmin(np.abs(unit - around[2:]), np.abs(unit - around[:-2])) > 0.6 * (high - low)
    spikes = (excess > 0.25) & lone
    inside = np.clip(unit, low - (high - low), high + (high - low))
    squeezed = inside + np.arcsinh((unit - inside) / (high - low)) * (high - low) / 4
    return standardised(np.where(spikes, np.nan, squeezed)), float(spikes.mean())


def _without_trend(unit: Floats) -> tuple[Floats, float]:
    """Take out a cubic, unless it is nearly all there is, and return its share of the variance."""
    measured = ~np.isnan(unit)
    powers = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(unit)), 3)
    rest = (
        unit - powers @ np.linalg.lstsq(powers[measured].T @ powers[measured], powers[measured].T @ unit[measured])[0]
    )
    share = float(1 - np.nanvar(rest))
    # A small share is chance, and taking it out would only blur a clean attractor.
    return standardised(rest) if 0.02 < share < 0.8 else unit, share


def _block_means(unit: Floats, step: int) -> Floats:
    blocks = unit[: len(unit) // step * step].reshape(-1, step)
    counts = np.count_nonzero(~np.isnan(blocks), axis=1)
    return np.nansum(blocks, axis=1) / np.where(counts > step / 2, counts, np.nan)


def _most_complete_part(unit: Floats) -> Floats:
    if len(unit) <= MAX_SAMPLES:
        return unit
    gaps_before = np.append(0, np.cumsum(np.isnan(unit)))
    first = np.argmin(gaps_before[MAX_SAMPLES:] - gaps_before[:-MAX_SAMPLES])
    return unit[first : first + MAX_SAMPLES]

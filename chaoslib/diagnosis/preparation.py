"""Bring any series to one footing: no unit, offset, sign, spikes or slow drift, and 4 to 40 samples a cycle."""

from dataclasses import dataclass

import numpy as np

from chaoslib.phase_space.autocorrelation import autocorrelation
from chaoslib.series.gate import Floats, standardised
from chaoslib.series.regression import detrended

MAX_SAMPLES = 10_000
MIN_THINNED = 250
RESOLVED_RISE = 0.25
LEVELS_PER_SD = 2.0**20


@dataclass(frozen=True)
class Prepared:
    """`scaled` has zero mean and unit variance, and each of its values is the mean of `step` samples."""

    scaled: Floats
    step: int
    delay: int
    trend_share: float
    spike_share: float
    fine_roughness: float


def prepare(values: Floats) -> Prepared:
    measured = np.flatnonzero(~np.isnan(values))
    scaled = _quantised(standardised(values[measured[0] : measured[-1] + 1]))
    if (np.nanmean(scaled * scaled * scaled) or scaled[0]) < 0:
        scaled = -scaled
    scaled, spike_share = _without_spikes(scaled)
    scaled, trend_share = _without_trend(scaled)

    correlation = autocorrelation(scaled, len(scaled) // 4)
    lags = np.arange(1, len(correlation) // 2)
    # Uncorrelated noise lowers every lag but 0 alike, so it drops out of this difference.
    rise = 2 * (correlation[lags] - correlation[2 * lags])
    resolved = lags[(np.abs(rise) > RESOLVED_RISE) | ~(correlation[lags] > 0.3)]
    step = max(min(resolved[0] if len(resolved) else len(scaled), len(scaled) // MIN_THINNED), 1)
    thinned = _most_complete_part(_block_means(scaled, step) if step > 1 else scaled)
    if not np.nanstd(thinned) > 0:
        step, thinned = 1, scaled
    halved = np.append(np.flatnonzero(correlation[::step] < 0.5), len(correlation))[0]
    return Prepared(
        scaled=_quantised(standardised(thinned)),
        step=int(step),
        delay=int(np.clip(halved, 2, 4)),
        trend_share=trend_share,
        spike_share=spike_share,
        fine_roughness=float(np.nan_to_num(1 - correlation[1], nan=1.0)),
    )


def _quantised(scaled: Floats) -> Floats:
    """Rounding errors depend on the unit, and would otherwise decide between tied neighbours."""
    return np.round(scaled * LEVELS_PER_SD) / LEVELS_PER_SD


def _without_spikes(scaled: Floats) -> tuple[Floats, float]:
    """Lone values far outside the rest become gaps, and whole peaks that far out are compressed."""
    low, high = np.nanquantile(scaled, [0.02, 0.98])
    if high == low:
        return scaled, 0.0
    excess = np.maximum(scaled - high, low - scaled) / (high - low)
    around = np.pad(scaled, 1, mode="reflect")
    lone = np.fmin(np.abs(scaled - around[2:]), np.abs(scaled - around[:-2])) > 0.6 * (high - low)
    spikes = (excess > 0.25) & lone
    inside = np.clip(scaled, low - (high - low), high + (high - low))
    squeezed = inside + np.arcsinh((scaled - inside) / (high - low)) * (high - low) / 4
    return standardised(np.where(spikes, np.nan, squeezed)), float(spikes.mean())


def _without_trend(scaled: Floats) -> tuple[Floats, float]:
    """Take out a cubic, unless it is nearly all there is, and return its share of the variance."""
    rest = detrended(scaled, 3)
    share = float(1 - np.nanvar(rest))
    # A small share is chance, and taking it out would only blur a clean attractor.
    return standardised(rest) if 0.02 < share < 0.8 else scaled, share


def _block_means(scaled: Floats, step: int) -> Floats:
    blocks = scaled[: len(scaled) // step * step].reshape(-1, step)
    counts = np.count_nonzero(~np.isnan(blocks), axis=1)
    return np.nansum(blocks, axis=1) / np.where(counts > step / 2, counts, np.nan)


def _most_complete_part(scaled: Floats) -> Floats:
    if len(scaled) <= MAX_SAMPLES:
        return scaled
    gaps_before = np.append(0, np.cumsum(np.isnan(scaled)))
    first = np.argmin(gaps_before[MAX_SAMPLES:] - gaps_before[:-MAX_SAMPLES])
    return scaled[first : first + MAX_SAMPLES]

"""Bring any series to one footing: no unit, offset, sign, wraps, spikes or trend, and at most 40 samples a cycle."""

from dataclasses import dataclass

import numpy as np

from chaoslib.diagnosis.parts import Parts
from chaoslib.phase_space.autocorrelation import autocorrelation
from chaoslib.phase_space.choices import is_smooth
from chaoslib.phase_space.predictability import local_errors
from chaoslib.series.angles import Angles, as_state
from chaoslib.series.gaps import block_means, fullest_part
from chaoslib.series.gate import Floats, standardised

MAX_SAMPLES = 10_000
MIN_THINNED = 250
SHORT_UP_TO = 250
RESOLVED_RISE = 0.25
LEVELS_PER_SD = 2.0**20


@dataclass(frozen=True)
class Prepared:
    """`whole` has zero mean and unit variance, and each of its values is the mean of `step` samples.

    `scaled` is the part of it that is judged, and `unrhythmic` is that less its rhythm.
    """

    whole: Floats
    scaled: Floats
    unrhythmic: Floats
    step: int
    delay: int
    spike_share: float
    fine_roughness: float


def observed(values: Floats) -> Floats:
    """The series itself. For an angle that wraps, its steps or, where noise hides that, a coordinate."""
    angles = Angles(values)
    if angles.turns:
        steps, circle = angles.as_steps(), as_state(values)
        varies = np.nanstd(steps) > 1e-6 * angles.turns[0]
        values = steps if varies and is_smooth(steps) else circle[:, np.nanvar(circle, axis=0).argmax()]
    return values


def unit_free(values: Floats) -> Floats:
    """Standardised and rounded: the last bits depend on the unit, and would decide between tied neighbours."""
    return np.round(standardised(values) * LEVELS_PER_SD) / LEVELS_PER_SD


def is_short(values: Floats) -> bool:
    return bool(np.count_nonzero(~np.isnan(values)) <= SHORT_UP_TO)


def prepare(parts: Parts, *, without_season: bool = False) -> Prepared:
    rhythm = parts.rhythm - parts.season * without_season
    scaled = unit_free(parts.rest + rhythm)
    if (np.nanmean(scaled * scaled * scaled) or scaled[0]) < 0:
        scaled = -scaled
    # In a short record the rare large values are much of the evidence.
    scaled, spike_share = (scaled, 0.0) if is_short(scaled) else _without_spikes(scaled)

    correlation = autocorrelation(scaled, len(scaled) // 4)
    step = _step(scaled, correlation)
    whole = block_means(scaled, step)
    part = fullest_part(whole, MAX_SAMPLES)
    if not np.nanmax(whole[part], initial=-np.inf) > np.nanmin(whole[part], initial=np.inf):
        step, whole, part = 1, scaled, slice(None)
    judged, rhythm = unit_free(whole[part]), block_means(rhythm, step)[part]
    rhythm = np.where(np.isnan(judged), 0, rhythm)
    halved = np.append(np.flatnonzero(correlation[::step] < 0.5), len(correlation))[0]
    return Prepared(
        whole=unit_free(whole),
        scaled=judged,
        unrhythmic=judged - rhythm * np.nansum(judged * rhythm) / (rhythm @ rhythm + 1e-300),
        step=step,
        delay=int(np.clip(halved, 2, 4)),
        spike_share=spike_share,
        fine_roughness=float(np.nan_to_num(1 - correlation[1], nan=1.0)),
    )


def _step(scaled: Floats, correlation: Floats) -> int:
    """How many samples to average, so that noise is reduced and no motion is lost."""
    lags = np.arange(1, len(correlation) // 2)
    # Uncorrelated noise lowers every lag but 0 alike, so it drops out of this difference.
    rise = 2 * (correlation[lags] - correlation[2 * lags])
    resolved = lags[(np.abs(rise) > RESOLVED_RISE) | ~(correlation[lags] > 0.3)]
    step = int(max(min(resolved[0] if len(resolved) else len(scaled), len(scaled) // MIN_THINNED), 1))
    return 1 if step > 1 and _is_rough_by_law(scaled[fullest_part(scaled, MAX_SAMPLES // 2)]) else step


def _is_rough_by_law(scaled: Floats) -> bool:
    """Fast motion between slow switches looks like noise to the autocorrelation, but it can be forecast."""
    bends = np.abs(np.diff(scaled, 2))
    bends = bends[~np.isnan(bends)]
    if len(bends) < MIN_THINNED or np.median(bends) < 0.1:
        return False
    errors = local_errors(scaled, 4, 1, 8, np.array([1]), count=16, references=200).errors
    return bool(len(errors) and np.median(np.abs(errors)) < 0.25 * np.median(bends))  # white noise has 0.45


def _without_spikes(scaled: Floats) -> tuple[Floats, float]:
    """Lone values far outside the rest become gaps, and whole peaks that far out are compressed."""
    low, high = np.nanquantile(scaled, [0.02, 0.98])
    if high - low < 1e-3:
        return scaled, 0.0
    excess = np.maximum(scaled - high, low - scaled) / (high - low)
    around = np.pad(scaled, 1, mode="reflect")
    lone = np.fmin(np.abs(scaled - around[2:]), np.abs(scaled - around[:-2])) > 0.6 * (high - low)
    spikes = (excess > 0.25) & lone
    inside = np.clip(scaled, low - (high - low), high + (high - low))
    squeezed = inside + np.arcsinh((scaled - inside) / (high - low)) * (high - low) / 4
    return standardised(np.where(spikes, np.nan, squeezed)), float(spikes.mean())

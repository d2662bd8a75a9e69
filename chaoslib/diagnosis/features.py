"""What the verdict rests on: a few hundred named numbers, none of which depends on the unit."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from chaoslib.diagnosis.cycle_features import cycle_features
from chaoslib.diagnosis.forecast_features import forecast_features
from chaoslib.diagnosis.parts import Parts, take_apart
from chaoslib.diagnosis.preparation import Prepared, is_short, observed, prepare, unit_free
from chaoslib.diagnosis.shape_features import distribution_features, small_log, spectrum_features
from chaoslib.diagnosis.short_features import short_features
from chaoslib.errors import InputError
from chaoslib.hypothesis_tests.independence import Histories, autoregression_errors
from chaoslib.phase_space.autocorrelation import autocorrelation
from chaoslib.phase_space.predictability import local_and_linear_error
from chaoslib.series.gaps import fullest_part, measured_span
from chaoslib.series.gate import Floats, normal_scores

BDS_SAMPLES = 3000
# Shares of the variance.
BARE, LEAST_SEASON, LEAST_BESIDE_SEASON = 1e-10, 0.2, 1e-3


@dataclass(frozen=True)
class View:
    """A series as it is judged: without its trend, and perhaps `without_season`."""

    parts: Parts
    prepared: Prepared
    without_season: bool

    @functools.cached_property
    def features(self) -> dict[str, float]:
        """For each of the two lengths always the same names, with NaN for what cannot be measured."""
        return _features(self.parts, self.prepared, self.without_season)


def parts_of(values: Floats) -> Parts:
    return take_apart(unit_free(observed(values[measured_span(values)])))


def views(parts: Parts) -> Iterator[View]:
    """The whole and then, if a season may hide a law, what is under it. A bare trend has neither."""
    if parts.shares["trend"] > 1 - BARE:
        return
    yield View(parts, prepare(parts), without_season=False)
    detrended = parts.rest + parts.rhythm
    season, beside = np.var(parts.season), np.nanvar(detrended - parts.season)
    if season > LEAST_SEASON * np.nanvar(detrended) and beside > LEAST_BESIDE_SEASON * season:
        under = prepare(parts, without_season=True)
        local, linear = local_and_linear_error(under.scaled, 3, under.delay - 1, 4, np.array([1, 2, 4, 8]), 16)
        if (local + 0.01 < 0.9 * (linear + 0.01)).any():
            yield View(parts, under, without_season=True)


def _features(parts: Parts, prepared: Prepared, without_season: bool) -> dict[str, float]:
    scaled, shares = prepared.scaled, parts.shares
    measured = np.flatnonzero(~np.isnan(scaled))
    # Spectra and peaks need an unbroken curve. Nothing that judges a forecast sees this one.
    bridged = np.interp(np.arange(len(scaled)), measured, scaled[measured])
    memory = autocorrelation(parts.rest, 8) if np.nanstd(parts.rest) > 0 else np.zeros(9)
    found = {
        "length": np.log(len(measured)),
        "gaps": np.sqrt(1 - len(measured) / len(scaled)),
        "trend": shares["trend"],
        "beside trend": np.log(1 - shares["trend"] + 1e-8),
        "trend degree": np.log1p(parts.degree),
        "rhythm": parts.rhythm_share,
        "beside rhythm": small_log(np.sqrt(1 - parts.rhythm_share)),
        "rhythm lines": np.log1p(parts.lines),
        "rhythm skirts": parts.skirts,
        "without season": float(without_season),
        **{f"rest memory {lag}": memory[lag] for lag in (1, 2, 4, 8)},
        **distribution_features(bridged),
        **cycle_features(bridged, np.isnan(scaled)),
    }
    if is_short(parts.rest):
        return found | short_features(scaled)
    return found | {
        "step": np.log(prepared.step),
        "delay": prepared.delay,
        "spikes": np.sqrt(prepared.spike_share),
        "fine roughness": small_log(prepared.fine_roughness),
        "nonlinearity": np.arcsinh(_nonlinearity(scaled[fullest_part(scaled, BDS_SAMPLES)])),
        **spectrum_features(bridged),
        **forecast_features(scaled, prepared.unrhythmic, prepared.delay),
    }


def _nonlinearity(scaled: Floats) -> float:
    try:
        errors = autoregression_errors(normal_scores(scaled))[0]
        return float(np.abs(Histories(errors, max_dim=4, distance=1).statistic()).max())
    except InputError:  # a linear recurrence fits exactly, or gaps leave nothing to test
        return math.nan

"""Describe each origin by its past: recent values, running means, the calendar and the drivers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from chaoslib.forecasters.record import Record
from chaoslib.series.gate import Floats, Ints

LAGS = (0, 1, 2, 3, 4, 5, 7, 10, 14)
MEMORIES = (4, 15, 60, 300)
DRIVER_MEMORIES = (3, 10, 40, 120)
HARMONICS = 4
MIN_SKEW = 0.7


@dataclass(frozen=True)
class Scale:
    """Fixed from the training period. A skewed, non-negative series is seen through its logarithm as well."""

    centre: float
    spread: float
    skewed: bool
    offset: float

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        measured = values[~np.isnan(values)]
        if not len(measured) or not np.ptp(measured):
            return cls(0.0, np.inf, False, 1.0)
        mean, spread = measured.mean(), measured.std()
        bounded_near_zero = np.quantile(measured, 0.02) > -0.1 * mean and 0 < mean < 5 * spread
        skewed = bounded_near_zero and np.mean(((measured - mean) / spread) ** 3) > MIN_SKEW
        return cls(0.0 if skewed else mean, mean if skewed else spread, bool(skewed), 0.03)

    def scaled(self, values: Floats) -> Floats:
        return (values - self.centre) / self.spread

    def restore(self, scaled: Floats) -> Floats:
        return scaled * self.spread + self.centre

    def asinh(self, scaled: Floats) -> Floats:
        """Like a logarithm for floods, and linear through zero."""
        return np.arcsinh(scaled / self.offset) / 2 if self.skewed else scaled

    def sinh(self, transformed: Floats) -> Floats:
        return np.sinh(np.clip(2 * transformed, -30, 30)) * self.offset if self.skewed else transformed


@dataclass(frozen=True)
class Predictors:
    """One row a sample, from the record up to that sample only. Gaps are bridged by the last value."""

    scaled: Floats
    plain: Floats  # in proportion to the series, for a linear model of the mean
    transformed: Floats  # compressed, for trees and for a model of the median
    calendar: Floats
    essential: Floats  # the few terms that even a short record can afford

    def rows(self, origins: Ints) -> "Predictors":
        return Predictors(**{name: table[origins] for name, table in vars(self).items()})


@dataclass(frozen=True)
class FeatureExtractor:
    scale: Scale
    driver_scales: tuple[Scale, ...]
    cycle: float | None

    @classmethod
    def of(cls, past: Record) -> "FeatureExtractor":
        return cls(Scale.of(past.values), tuple(map(Scale.of, past.drivers.T)), past.calendar_cycle())

    def __call__(self, record: Record) -> Predictors:
        typical = float(self.scale.skewed)
        scaled = pd.Series(self.scale.scaled(record.values)).ffill().fillna(typical).to_numpy()
        transformed = self.scale.asinh(scaled)
        rise = np.maximum(scaled - _lagged(scaled, 1), 0)
        means = [_running_mean(transformed, memory) for memory in MEMORIES]
        lows = [pd.Series(transformed).rolling(window, min_periods=1).min().to_numpy() for window in (10, 60)]
        plain = [scaled, *(_lagged(scaled, a) - _lagged(scaled, b) for a, b in zip(LAGS, LAGS[1:], strict=False))]
        plain += [rise, _lagged(rise, 1), *map(self.scale.sinh, means + lows)]
        steps = [_lagged(transformed, a) - _lagged(transformed, b) for a, b in zip(LAGS, LAGS[1:], strict=False)]
        compressed = [
            transformed,
            *steps,
            np.maximum(steps[0], 0),
            *(transformed - mean for mean in means[:2] + lows),
            *means[1:],
        ]
        compressed.append(np.sqrt(_running_mean(steps[0] ** 2, 15)))
        if self.scale.skewed:
            plain += [np.sqrt(np.abs(column)) for column in (scaled, _lagged(scaled, 1), rise)]

        essential = [*plain[:3], *map(self.scale.sinh, means[1:3])]
        wetness = np.sqrt(np.abs(scaled)) if self.scale.skewed else np.tanh(scaled)
        for scale, driver in zip(self.driver_scales, self._drivers(record), strict=True):
            recent = [_lagged(driver, lag) for lag in range(3)] + [_running_mean(driver, m) for m in DRIVER_MEMORIES]
            plain += [*recent, *(wetness * term for term in recent[:2])]
            essential += [*recent[:2], wetness * driver]
            if scale.skewed:  # rain runs off more than in proportion, and more on wet ground
                plain += [np.abs(driver) ** 1.5 / 3, wetness * np.abs(driver) ** 1.5 / 3, driver * recent[4]]
                recent = [np.sqrt(np.abs(term)) for term in recent] + [driver / 4]
            compressed += recent

        calendar = self._calendar(record)
        return Predictors(
            scaled,
            np.column_stack(plain),
            np.column_stack(compressed),
            calendar,
            np.column_stack([*essential, wetness, calendar[:, :4]]),
        )

    def windows(self, record: Record, origins: Ints, length: int) -> Floats:
        """By origin, step (oldest first) and channel: the series with its gaps, each driver, then the calendar."""
        channels = np.column_stack(
            [self.scale.scaled(record.values), *self._drivers(record), self._calendar(record)[:, :2]]
        )
        padded = np.pad(channels, ((length, 0), (0, 0)), constant_values=np.nan)
        return padded[origins[:, None] + np.arange(1, length + 1)]

    def _drivers(self, record: Record) -> list[Floats]:
        """A driver's gap is filled with its mean."""
        columns = zip(self.driver_scales, record.drivers.T, strict=True)
        return [np.nan_to_num(scale.scaled(column), nan=float(scale.skewed)) for scale, column in columns]

    def _calendar(self, record: Record) -> Floats:
        if self.cycle is None:
            return np.empty((len(record), 0))
        angles = 2 * np.pi * record.phase(self.cycle)[:, None] * np.arange(1, HARMONICS + 1)
        return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(record), -1)


def _lagged(values: Floats, lag: int) -> Floats:
    return values[np.maximum(np.arange(len(values)) - lag, 0)]


def _running_mean(values: Floats, memory: float) -> Floats:
    weights = [1], [1, 1 / memory - 1]
    return lfilter(*weights, values) / lfilter(*weights, np.ones(len(values)))

"""The autocorrelation function, and the delay that it suggests."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.fft import next_fast_len

from chaoslib import settings
from chaoslib.results.result import SeriesResult
from chaoslib.series.gate import Floats, SeriesLike, standardised, values_and_units


@dataclass(frozen=True, repr=False, eq=False)
class Delay(SeriesResult):
    """A delay in samples, or None when the criterion is not met. `curve[lag]` is the criterion at `lag`."""

    value: int | None
    reason: str
    curve: Floats
    method: str

    drawn_by = "delay_curve"

    def answer(self) -> str:
        found = "gives no delay" if self.value is None else f"gives a delay of {self.units.samples(self.value)}"
        return f"The {self.method} {found}."

    def _notes(self) -> list[str]:
        return [self.reason]


def autocorrelation_delay(x: SeriesLike, *, threshold: float = 1 / math.e, max_lag: int | None = None) -> Delay:
    """The first lag at which the autocorrelation falls to `threshold`; pass 0 for its first zero.

    Lags are searched up to `max_lag`, by default a tenth of the series, beyond which the estimate falls merely because
    the record is finite. The criterion is linear, so for a map, whose values may be uncorrelated, it gives 1.
    """
    values, units = values_and_units(x, min_length=10)
    threshold = settings.number("threshold", threshold, above=-1, below=1)
    max_lag = lag_limit(values, max_lag)
    curve = autocorrelation(values, max_lag)
    fallen = np.flatnonzero(curve <= threshold)
    if not len(fallen):
        reason = f"The autocorrelation stays above {threshold:.3g} up to lag {max_lag}, the last one searched."
        return Delay(None, reason, curve, "autocorrelation", units=units)
    return Delay(
        int(fallen[0]),
        f"The autocorrelation first falls to {threshold:.3g} here.",
        curve,
        "autocorrelation",
        units=units,
    )


def lag_limit(values: Floats, max_lag: int | None) -> int:
    return max(len(values) // 10, 1) if max_lag is None else settings.whole("max_lag", max_lag, most=len(values) - 2)


def autocorrelation(values: Floats, max_lag: int) -> Floats:
    """The usual estimate, which tapers as 1 - lag / n; at each lag only pairs of measured values count.

    statsmodels' `acf` gives the same without gaps, but with them it shrinks towards zero, and takes a second to import.
    """
    measured = ~np.isnan(values)
    size = next_fast_len(int(len(values) + max_lag), real=True)

    def lagged_sums(terms: Floats) -> Floats:
        return np.fft.irfft(np.abs(np.fft.rfft(terms, size)) ** 2)[: max_lag + 1]

    products = lagged_sums(np.where(measured, standardised(values), 0.0))
    if measured.all():
        return products / len(values)
    pairs = lagged_sums(measured.astype(float)).round()
    return products / np.where(pairs > 0, pairs, np.nan) * (1 - np.arange(max_lag + 1) / len(values))

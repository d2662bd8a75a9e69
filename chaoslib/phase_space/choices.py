"""The delay and the Theiler window that the methods use unless told otherwise."""

import math
import statistics

import numpy as np

from chaoslib import settings
from chaoslib.phase_space.autocorrelation import autocorrelation, lag_limit
from chaoslib.phase_space.information import information_delay
from chaoslib.series.gate import Floats, SeriesLike, as_values, by_variable

# A sine at five samples a cycle, or a smooth signal with 20% noise, is about this rough.
MAX_SMOOTH_ROUGHNESS = 0.3


def embedding_delay(x: SeriesLike) -> int:
    """The lag at which the autocorrelation falls to 1/e, brought forward to the mutual information's first minimum.

    The minimum may shorten it by a factor of four at most, since binning gives a clean cycle spurious early minima.
    A rough series that decorrelates within three samples is taken for a map and gets 1. Where the autocorrelation
    stays high, as for a random walk, no delay is right and a hundredth of the length is used.
    """
    return delay_and_theiler(as_values(x, min_length=20), None, 0)[0]


def theiler_window(x: SeriesLike) -> int:
    """How far apart in time two states must be to count as independent visits.

    It is three times the lag at which the autocorrelation falls to 1/e, up to a tenth of the length; or, if that is
    longer, the last lag at which an oscillating autocorrelation still reaches 1/e, up to a fiftieth of the length.
    """
    return delay_and_theiler(as_values(x, min_length=20), 1, None)[1]


def delay_and_theiler(values: Floats, delay: int | None, theiler: int | None) -> tuple[int, int]:
    """Check the two settings, and choose those that are None. A table gets its median delay and its longest window."""
    if values.ndim == 2:
        delays, windows = zip(*(delay_and_theiler(one, delay, theiler) for one in by_variable(values)), strict=True)
        return statistics.median_low(delays), max(windows)
    if delay is None or theiler is None:
        limit = lag_limit(values, None)
        curve = autocorrelation(values, limit)
        fallen = np.flatnonzero(curve <= 1 / math.e)
        memory = int(fallen[0]) if len(fallen) else None
        if delay is None:
            delay = _delay(values, memory)
        if theiler is None:
            ringing = np.flatnonzero(np.abs(curve[: limit // 5 + 1]) > 1 / math.e)[-1]
            theiler = min(max(3 * (memory or limit), ringing), limit)
    return settings.whole("delay", delay), settings.whole("theiler", theiler, least=0)


def roughness(values: Floats) -> float:
    """The error of a cubic through each value's four neighbours in time, in standard deviations."""
    errors = np.diff(values, 4) / 6
    errors = errors[~np.isnan(errors)]
    return float(np.sqrt(np.mean(errors**2)) / np.nanstd(values)) if len(errors) else math.inf


def is_smooth(values: Floats) -> bool:
    """Whether the samples can be interpolated, as those of a flow can and those of a map cannot."""
    return all(roughness(one) < MAX_SMOOTH_ROUGHNESS for one in by_variable(values))


def samples_per_cycle(scaled: Floats) -> float:
    """The period of a sine that changes as fast as the series does, white noise apart; NaN where gaps hide that.

    The mean square change over a short lag is the noise's share plus (frequency * lag)^2, so two lags give the latter.
    """

    def change(lag: int) -> float:
        squares = (scaled[lag:] - scaled[:-lag]) ** 2
        return float(np.nanmean(squares)) if np.isfinite(squares).any() else math.nan

    lag = 1
    while change(2 * lag) < min(1.5 * change(lag), 0.4) and lag < len(scaled) // 100:
        lag *= 2
    return 2 * math.pi * lag * math.sqrt(3 / max(change(2 * lag) - change(lag), change(lag) / 2, 1e-12))


def _delay(values: Floats, memory: int | None) -> int:
    longest = max(len(values) // 100, 1)
    if memory is None:
        return longest
    if memory == 1 or (memory <= 3 and not is_smooth(values)):
        return 1
    minimum = information_delay(values, min(2 * memory + 3, len(values) - 2)).value or memory
    # Ten dimensions have to fit into half the series.
    return min(max(minimum, -(-memory // 4)), memory, 5 * longest)

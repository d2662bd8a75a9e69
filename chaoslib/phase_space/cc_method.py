"""The C-C method for the delay and the embedding window (Kim, Eykholt and Salas, 1999)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import spread_rows
from chaoslib.phase_space.pairs import count_pairs
from chaoslib.results.result import SeriesResult
from chaoslib.series.gate import Floats, SeriesLike, standardised, values_and_units

MAX_DIM = 5
RADII = np.array([0.5, 1.0, 1.5, 2.0, np.inf])
MIN_SUBSERIES_LENGTH = 30
MAX_SUBSERIES_LENGTH = 5000
MAX_SUBSERIES = 12


@dataclass(frozen=True, repr=False, eq=False)
class CCDelay(SeriesResult):
    """The delay and the embedding `window`, (dim - 1) delay, in samples, or None. `curves` has a row for each lag."""

    value: int | None
    window: int | None
    reason: str
    curves: pd.DataFrame

    drawn_by = "cc_curves"

    def answer(self) -> str:
        if self.value is None:
            return "The C-C method gives no delay."
        window = "no embedding window" if self.window is None else f"a window of {self.units.samples(self.window)}"
        return f"The C-C method gives a delay of {self.units.samples(self.value)}, and {window}."

    def _notes(self) -> list[str]:
        return [self.reason]


def cc_delay(x: SeriesLike, *, max_lag: int | None = None) -> CCDelay:
    """The first minimum of the dependence S = C(m, r) - C(1, r)^m between values a lag apart.

    For each lag, S is averaged over up to 12 of the subseries x[s::lag], over m from 2 to 5, and r from 0.5 to 2
    standard deviations. The delay is the first minimum of its range over r (`spread`), and the window is the lag
    with the least `spread + |mean|`. Lags are searched up to `max_lag`, by default 12 automatic delays.
    """
    values, units = values_and_units(x, min_length=4 * MIN_SUBSERIES_LENGTH)
    scaled = standardised(values)
    longest = len(scaled) // MIN_SUBSERIES_LENGTH
    if max_lag is None:
        max_lag = min(12 * delay_and_theiler(scaled, None, 0)[0], longest, 400)
    lags = pd.RangeIndex(1, settings.whole("max_lag", max_lag, least=3, most=longest) + 1, name="lag")
    dependence = np.array([_dependence(scaled, lag) for lag in lags])
    curves = pd.DataFrame(
        {"mean": dependence.mean(axis=(1, 2)), "spread": np.ptp(dependence, axis=2).mean(axis=1)}, lags
    )
    curves["total"] = curves["spread"] + curves["mean"].abs()

    spread = curves["spread"].to_numpy()
    if not spread[0] > 0.5 / np.sqrt(min(len(scaled), MAX_SUBSERIES_LENGTH)):
        return CCDelay(
            None,
            None,
            "Even successive values look independent, so no delay is better than another.",
            curves,
            units=units,
        )
    for place in range(1, len(spread) - 1):
        ahead = spread[place : place + place // 4 + 2]
        if spread[: place + len(ahead)].argmin() == place and ahead.max() > 1.03 * spread[place]:
            window = int(curves["total"].idxmin())
            reason = "The dependence has its first minimum here."
            return CCDelay(place + 1, window if window < max_lag else None, reason, curves, units=units)
    return CCDelay(
        None, None, f"The dependence has no minimum up to lag {max_lag}, the last one searched.", curves, units=units
    )


def _dependence(scaled: Floats, lag: int) -> Floats:
    """S by dimension and radius."""
    total, used = np.zeros((MAX_DIM - 1, len(RADII) - 1)), 0
    for start in spread_rows(lag, MAX_SUBSERIES):
        counts = count_pairs(scaled[start::lag][:MAX_SUBSERIES_LENGTH].copy(), RADII, MAX_DIM, delay=1, theiler=0)
        if counts[-1, -1]:
            shares = counts[:, :-1] / counts[:, -1:]
            total, used = total + shares[1:] - shares[0] ** np.arange(2, MAX_DIM + 1)[:, None], used + 1
    return total / used if used else np.full(total.shape, np.nan)
